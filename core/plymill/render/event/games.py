"""The tables that list games and faults."""

from collections import Counter
from collections.abc import Iterable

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
from plymill.render.event.sheet import (
    CSV_ONLY,
    SHOWN,
    WIDE,
    Cell,
    Field,
    Layout,
    decimal,
    halves,
    name_of,
    plain,
    result_of,
    signed,
)
from plymill.render.spreadsheet import POINTS

_Seated = tuple[Player, Outing]
_GRAVE: tuple[Severity, ...] = ("error", "warning")


def faults(report: EventReport) -> Layout[Fault]:
    def game(fault: Fault) -> Cell:
        if fault.game is None:
            return plain(None)
        return plain(fault.game + 1)._replace(game_id=report.games[fault.game].id)

    fields: list[Field[Fault]] = [
        Field("severity", "Kind", lambda fault: plain(fault.severity), "text"),
        Field("code", "", lambda fault: plain(fault.code), media=CSV_ONLY),
        Field("round", "Round", lambda fault: plain(fault.round)),
        Field("board", "Board", lambda fault: plain(fault.board)),
        Field("game", "Game", game),
        Field("players", "Players", lambda fault: plain(" - ".join(fault.players)), "name"),
        Field("message", "What was found", lambda fault: plain(fault.message), "prose"),
    ]
    note = (
        "An error leaves the standings in doubt, a warning wants a look, and a note tells how "
        "something was read. Games are numbered as they stand in the input."
    )
    return Layout("Faults in the data", report.faults, fields, [note], None, soundness(report))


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


def assumptions(report: EventReport) -> Layout[str]:
    return Layout("Assumptions", report.assumptions, [Field("assumption", "", plain, "prose")])


def _side(side: str) -> Field[EventGame]:
    def cell(game: EventGame) -> Cell:
        return plain(getattr(game, side))._replace(player_id=getattr(game, f"{side}_id"))

    return Field(side, side.capitalize(), cell, "name")


def _points(side: str) -> Field[EventGame]:
    def cell(game: EventGame) -> Cell:
        scored = POINTS.get(game.result, (0, 0))[side == "black"]
        return decimal(None if game.kind in ("void", "unfinished") else scored, 1, game.overridden)

    return Field(f"{side}_points", "", cell, media=CSV_ONLY)


_WHERE: list[Field[EventGame]] = [
    Field("game", "Game", lambda game: plain(game.index + 1), media=CSV_ONLY),
    Field("round", "Round", lambda game: plain(game.round)),
    Field("board", "Board", lambda game: plain(game.board), media=WIDE),
]
_GAME: list[Field[EventGame]] = [
    *_WHERE,
    _side("white"),
    _side("black"),
    # A spreadsheet would take 1-0 for a date.
    Field("result", "Result", result_of, "round", SHOWN),
    _points("white"),
    _points("black"),
    Field("moves", "Moves", lambda game: plain((game.plies + 1) // 2 or None), media=WIDE),
    Field(
        "opening",
        "Opening",
        lambda game: plain(game.opening.name if game.opening else None),
        "prose",
        WIDE,
    ),
    Field("white_accuracy", "W acc.", lambda game: decimal(game.white_accuracy, 1)),
    Field("black_accuracy", "B acc.", lambda game: decimal(game.black_accuracy, 1)),
]


def games(report: EventReport) -> Layout[EventGame]:
    def kind(game: EventGame) -> Cell:
        return Cell(game.kind, "" if game.kind == "played" else game.kind)

    return Layout("Games", report.games, [*_GAME, Field("kind", "", kind, "text")])


def best_games(report: EventReport) -> Layout[EventGame]:
    which = f"decisive games of {LEAST_MOVES_OF_A_BEST_GAME} moves or more"
    return Layout(
        "Best games",
        [report.games[index] for index in report.best_games],
        _GAME,
        [f"The {which} with the highest accuracy of both sides together."],
        f"There are no analysed, {which}.",
    )


def brilliant_moves(report: EventReport) -> Layout[BrilliantMove]:
    players = {player.id: player for player in report.players}

    def of_game(field: Field[EventGame]) -> Field[BrilliantMove]:
        return Field(
            field.key,
            field.title,
            lambda move: field.cell(report.games[move.game]),
            field.style,
            field.media,
        )

    def opponent(move: BrilliantMove) -> Cell:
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
    if_empty = "None were found. Only the standard and deep presets look for them."
    return Layout("Brilliant moves", report.brilliant_moves, fields, if_empty=if_empty)


def rated_games(report: EventReport, players: Iterable[Player] | None = None) -> Layout[_Seated]:
    """Return the rounds of *players*, by default of all, each with its change in rating."""
    by_id = {player.id: player for player in report.players}

    def opponent(seated: _Seated) -> Cell:
        key = seated[1].opponent_id
        return name_of(by_id[key]) if key else Cell(None, "bye")

    def their_rating(seated: _Seated) -> Cell:
        other = by_id.get(seated[1].opponent_id or "")
        return plain(other.rating, "rating" in other.overridden) if other else plain(None)

    def points(seated: _Seated) -> Cell:
        outing = seated[1]
        text = {"forfeit": f"{halves(outing.points)}F", "unfinished": "*"}.get(outing.kind)
        game_id = report.games[outing.game].id
        return Cell(outing.points, text or halves(outing.points), outing.overridden, None, game_id)

    def accuracy(seated: _Seated) -> Cell:
        game = report.games[seated[1].game]
        return decimal(
            game.white_accuracy if seated[1].color == "white" else game.black_accuracy, 1
        )

    def change(seated: _Seated) -> Cell:
        return signed(seated[1].rating_change, 2, seated[1].rating_overridden)

    whose: list[Field[_Seated]] = [
        Field("player", "Player", lambda seated: name_of(seated[0]), "name"),
        Field("fide_id", "", lambda seated: plain(seated[0].fide_id), media=CSV_ONLY),
        Field("rating", "", lambda seated: plain(seated[0].rating), media=CSV_ONLY),
        Field("k", "", lambda seated: plain(seated[0].k), media=CSV_ONLY),
    ]
    fields: list[Field[_Seated]] = [
        *(whose if players is None else ()),
        Field("round", "Round", lambda seated: plain(seated[1].round)),
        Field("color", "Colour", lambda seated: plain(seated[1].color), "text", WIDE),
        Field("opponent", "Opponent", opponent, "name"),
        Field("opponent_rating", "Rating", their_rating),
        Field("kind", "", lambda seated: plain(seated[1].kind), media=CSV_ONLY),
        Field("points", "Score", points, "main"),
        Field("expected", "Expected", lambda seated: decimal(seated[1].expected, 2)),
        Field("rating_change", "Change", change),
        Field("accuracy", "Accuracy", accuracy, media=WIDE),
    ]
    chosen = report.players if players is None else players
    seats = [(player, outing) for player in chosen for outing in player.rounds]
    return Layout("Game by game", seats, fields, ["F is a forfeit, which is not rated."])
