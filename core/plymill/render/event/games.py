"""The tables that list games and faults."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from plymill.events.pairings import OPEN
from plymill.events.play import LEAST_MOVES_OF_A_BEST_GAME
from plymill.events.report import (
    BrilliantMove,
    EventGame,
    EventReport,
    Fault,
    Outing,
    Player,
    Severity,
)
from plymill.model.text import counted
from plymill.players.totals import POINTS
from plymill.render.event.columns import name_of
from plymill.render.table import (
    CSV_ONLY,
    SHOWN,
    WIDE,
    Cell,
    Field,
    Table,
    Value,
    decimal,
    plain,
    signed,
)
from plymill.render.text import halves


class _PlayerRound(NamedTuple):
    player: Player
    pairing: Outing


_GRAVE: tuple[Severity, ...] = ("error", "warning")


def faults(report: EventReport) -> Table:
    def game(fault: Fault) -> Cell:
        if fault.game is None:
            return plain(None)
        return plain(fault.game + 1)._replace(game_id=report.games[fault.game].id)

    fields: list[Field[Fault]] = [
        Field("severity", "Kind", lambda fault: fault.severity, "text"),
        Field("code", "", lambda fault: fault.code, media=CSV_ONLY),
        *([Field("section", "Section", _section, "name")] if report.sections else []),
        Field("round", "Round", lambda fault: fault.round),
        Field("board", "Board", lambda fault: fault.board),
        Field("game", "Game", game),
        Field("players", "Players", lambda fault: " - ".join(fault.players), "name"),
        Field("message", "What was found", lambda fault: fault.message, "prose"),
    ]
    note = (
        "An error leaves the standings in doubt, a warning wants a look, and a note tells how "
        "something was read. Games are numbered as they stand in the input."
    )
    return Table.of(
        "Faults in the data", report.faults, fields, [note], if_empty="", lead=soundness(report)
    )


def _section(fault: Fault) -> str | None:
    return fault.section


def soundness(report: EventReport) -> str:
    """Say in one sentence whether the data is sound."""
    found = Counter(fault.severity for fault in report.faults)
    errors, warnings = (
        counted(found[kind], kind) if found[kind] else f"no {kind}s" for kind in _GRAVE
    )
    notes = f"; {counted(found['note'], 'note')}" if found["note"] else ""
    return f"{errors} and {warnings}{notes}.".capitalize()


def grave_faults(report: EventReport) -> int:
    return sum(fault.severity in _GRAVE for fault in report.faults)


def assumptions(report: EventReport) -> Table:
    return Table.of("Assumptions", report.assumptions, [Field("assumption", "", plain, "prose")])


def result_of(game: EventGame) -> Cell:
    return Cell(game.result, game.result.replace("1/2", "½"), game.overridden, game_id=game.id)


def _side(side: str) -> Field[EventGame]:
    def cell(game: EventGame) -> Cell:
        return plain(getattr(game, side))._replace(player_id=getattr(game, f"{side}_id"))

    return Field(side, side.capitalize(), cell, "name")


def _points(side: str) -> Field[EventGame]:
    def cell(game: EventGame) -> Cell:
        scored = POINTS.get(game.result, (0, 0))[side == "black"]
        return decimal(None if game.kind in ("void", *OPEN) else scored, 1, game.overridden)

    return Field(f"{side}_points", "", cell, media=CSV_ONLY)


_WHERE: list[Field[EventGame]] = [
    Field("game", "Game", lambda game: game.index + 1, media=CSV_ONLY),
    Field("round", "Round", lambda game: game.round),
    Field("board", "Board", lambda game: game.board, media=WIDE),
]
_GAME: list[Field[EventGame]] = [
    *_WHERE,
    _side("white"),
    _side("black"),
    # A spreadsheet would take 1-0 for a date.
    Field("result", "Result", result_of, "round", SHOWN),
    _points("white"),
    _points("black"),
    Field("moves", "Moves", lambda game: (game.plies + 1) // 2 or None, media=WIDE),
    Field(
        "opening",
        "Opening",
        lambda game: game.opening.name if game.opening else None,
        "prose",
        WIDE,
    ),
    Field("white_accuracy", "W acc.", lambda game: decimal(game.white_accuracy, 1)),
    Field("black_accuracy", "B acc.", lambda game: decimal(game.black_accuracy, 1)),
]


def games(report: EventReport) -> Table:
    def kind(game: EventGame) -> Cell:
        return Cell(game.kind, "" if game.kind == "played" else game.kind)

    return Table.of("Games", report.games, [*_GAME, Field("kind", "", kind, "text")])


def best_games(report: EventReport) -> Table:
    which = f"decisive games of {LEAST_MOVES_OF_A_BEST_GAME} moves or more"
    return Table.of(
        "Best games",
        [report.games[index] for index in report.best_games],
        _GAME,
        [f"The {which} with the highest accuracy of both sides together."],
        f"There are no analysed, {which}.",
    )


def brilliant_moves(report: EventReport) -> Table:
    players = {player.id: player for player in report.players}

    def of_game(field: Field[EventGame]) -> Field[BrilliantMove]:
        return Field(
            field.key,
            field.title,
            lambda move: field.cell(report.games[move.game]),
            field.style,
            field.media,
        )

    def opponent(move: BrilliantMove) -> Cell | Value:
        game = report.games[move.game]
        return _side("black" if game.white_id == move.player_id else "white").cell(game)

    def played(move: BrilliantMove) -> Cell:
        return Cell(move.move, f"{move.move}!!", game_id=report.games[move.game].id)

    fields: list[Field[BrilliantMove]] = [
        *map(of_game, _WHERE),
        Field("player", "Player", lambda move: name_of(players[move.player_id]), "name"),
        Field("move", "Move", played, "text"),
        Field("opponent", "Against", opponent, "name"),
    ]
    if_empty = "None were found. Under the default model, that takes the standard or deep preset."
    return Table.of("Brilliant moves", report.brilliant_moves, fields, if_empty=if_empty)


def rated_games(report: EventReport, players: Iterable[Player] | None = None) -> Table:
    """Return the rounds of *players*, by default of all, each with its change in rating."""
    by_id = {player.id: player for player in report.players}

    def opponent(row: _PlayerRound) -> Cell:
        key = row.pairing.opponent_id
        return name_of(by_id[key]) if key else Cell(None, "bye")

    def their_rating(row: _PlayerRound) -> Cell:
        other = by_id.get(row.pairing.opponent_id or "")
        return plain(other.rating, "rating" in other.overridden) if other else plain(None)

    def points(row: _PlayerRound) -> Cell:
        own = row.pairing
        text = {"forfeit": f"{halves(own.points)}F", **dict.fromkeys(OPEN, "*")}.get(own.kind)
        game_id = report.games[own.game].id
        return Cell(own.points, text or halves(own.points), own.overridden, None, game_id)

    def accuracy(row: _PlayerRound) -> Cell:
        game = report.games[row.pairing.game]
        return decimal(
            game.white_accuracy if row.pairing.color == "white" else game.black_accuracy, 1
        )

    def other_list(row: _PlayerRound) -> str | None:
        own = report.games[row.pairing.game].time_control
        return own if own != report.time_control else None

    def change(row: _PlayerRound) -> Cell:
        return signed(row.pairing.rating_change, 2, row.pairing.rating_overridden)

    whose: list[Field[_PlayerRound]] = [
        Field("player", "Player", lambda row: name_of(row.player), "name"),
        Field("fide_id", "", lambda row: row.player.fide_id, media=CSV_ONLY),
        Field("rating", "", lambda row: row.player.rating, media=CSV_ONLY),
        Field("k", "", lambda row: row.player.k, media=CSV_ONLY),
    ]
    fields: list[Field[_PlayerRound]] = [
        *(whose if players is None else ()),
        Field("round", "Round", lambda row: row.pairing.round),
        Field("color", "Colour", lambda row: row.pairing.color, "text", WIDE),
        Field("opponent", "Opponent", opponent, "name"),
        Field("opponent_rating", "Rating", their_rating),
        Field("kind", "", lambda row: row.pairing.kind, media=CSV_ONLY),
        Field("points", "Score", points, "main"),
        Field("list", "", other_list, "text", SHOWN),
        Field("expected", "Expected", lambda row: decimal(row.pairing.expected, 2)),
        Field("rating_change", "Change", change),
        Field("accuracy", "Accuracy", accuracy, media=WIDE),
    ]
    chosen = report.players if players is None else players
    rows = [_PlayerRound(player, each) for player in chosen for each in player.rounds]
    return Table.of("Game by game", rows, fields, ["F is a forfeit, which is not rated."])
