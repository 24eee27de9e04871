"""The tables with a row for each player or team: standings, crosstable, ratings and play."""

from collections.abc import Callable, Sequence
from functools import partial

from plymill.events.choices import System
from plymill.events.report import EventReport, Outing, Player, Team
from plymill.events.tiebreaks.codes import Tiebreak, order_in_words
from plymill.model.record import Label
from plymill.render.table import (
    CSV_ONLY,
    EVERYWHERE,
    WIDE,
    Cell,
    Field,
    Medium,
    Style,
    Table,
    decimal,
    plain,
    signed,
)
from plymill.render.text import halves

# What fits across A4.
MOST_ROUND_COLUMNS = 15
MOST_GRID_PLAYERS = 24

_LEGENDS = {"forfeit": "+ and - are forfeits.", "unfinished": "* is a game with no result."}
_FORFEIT_SIGNS = {1: "+", 0: "-", 0.5: "="}
_PHASES = {"opening": "Open.", "middlegame": "Middle", "endgame": "End"}
_ERRORS: dict[Label, str] = {"inaccuracy": "?!", "mistake": "?", "miss": "Miss", "blunder": "??"}


def name_of(player: Player) -> Cell:
    return Cell(player.name, player.name, "name" in player.overridden, player_id=player.id)


def _own(
    key: str,
    title: str,
    cell: Callable[..., Cell] = plain,
    style: Style = "number",
    media: tuple[Medium, ...] = EVERYWHERE,
) -> Field[Player | Team]:
    """Return the column of the attribute *key*, marked where overrides affect it."""
    return Field(
        key,
        title,
        lambda each: cell(getattr(each, key), is_overridden=key in each.overridden),
        style,
        media,
    )


_RANK = _own("rank", "Rank")
_NAME: Field[Player] = Field("name", "Player", name_of, "name")
_FIDE_ID = _own("fide_id", "FIDE id", media=CSV_ONLY)
_RATING = _own("rating", "Rating")
_POINTS = _own("points", "Points", partial(decimal, decimals=1), "main")
_PERFORMANCE = _own("performance", "Perf.")


def _tiebreak(name: str) -> Field[Player | Team]:
    tiebreak = Tiebreak.of(name)
    return Field(
        name.replace("-", "_"),
        tiebreak.code,
        lambda each: decimal(
            each.tiebreaks.get(name), tiebreak.decimals, "tiebreaks" in each.overridden
        ),
    )


def standings(report: EventReport) -> Table:
    fields: list[Field[Player]] = [
        _RANK,
        _own("title", "", style="text", media=WIDE),
        _NAME,
        _FIDE_ID,
        _own("team", "Team" if report.teams else "From", style="name", media=WIDE),
        _RATING,
        _own("games", "Games", media=WIDE),
        _POINTS,
        *map(_tiebreak, report.tiebreaks),
        _PERFORMANCE,
        _own("rating_change", "Change", partial(signed, decimals=_change_decimals(report))),
    ]
    note = f"Ordered by points, then {order_in_words(report.tiebreaks)}."
    return Table.of("Standings", report.players, fields, [note], "No game names its players.")


def teams(report: EventReport) -> Table:
    others = [each for each in report.team_tiebreaks if each != "game-points"]
    fields: list[Field[Team]] = [
        _RANK,
        _own("name", "Team", style="name"),
        *(_own(key, key.capitalize()) for key in ("matches", "won", "drawn", "lost")),
        _own("match_points", "Points", style="main"),
        *map(_tiebreak, others),
        _own("game_points", "GP", partial(decimal, decimals=1)),
    ]
    note = f"Ordered by match points, then {order_in_words(report.team_tiebreaks)}."
    return Table.of("Team standings", report.teams, fields, [note], "This is no team event.")


def has_grid(report: EventReport) -> bool:
    is_all_play_all = report.system == System.ROUND_ROBIN and not report.teams
    return is_all_play_all and len(report.players) <= MOST_GRID_PLAYERS


def has_round_columns(report: EventReport) -> bool:
    are_numbered = all(game.round for game in report.games if game.kind != "void")
    return are_numbered and len(report.rounds) <= MOST_ROUND_COLUMNS


def crosstable(report: EventReport) -> Table:
    """Return everyone against everyone for a round robin, and otherwise round by round."""
    numbers = {player.id: number for number, player in enumerate(report.players, 1)}

    def score(pairing: Outing) -> str:
        if pairing.kind == "forfeit":
            return _FORFEIT_SIGNS[pairing.points]
        return "*" if pairing.kind in ("running", "unfinished") else halves(pairing.points)

    def against_whom(pairing: Outing) -> str:
        if not pairing.opponent_id:
            return f"bye {score(pairing)}"
        return f"{numbers[pairing.opponent_id]}{(pairing.color or ' ')[0]}{score(pairing)}"

    def cell(pairings: Sequence[Outing], text: Callable[[Outing], str]) -> Cell:
        games = tuple((text(each), report.games[each.game].id) for each in pairings)
        joined = " ".join(part for part, _ in games)
        return Cell(joined, joined, any(each.overridden for each in pairings), games=games)

    def against(opponent: Player, player: Player) -> Cell:
        met = [pairing for pairing in player.rounds if pairing.opponent_id == opponent.id]
        if player is opponent:
            return Cell(None, "\N{MULTIPLICATION SIGN}")
        # A spreadsheet gets the points, which it can add up.
        return cell(met, score)._replace(value=sum(each.points for each in met) if met else None)

    def in_round(round: int, player: Player) -> Cell:
        return cell([pairing for pairing in player.rounds if pairing.round == round], against_whom)

    kinds = {game.kind for game in report.games}
    notes = [legend for kind, legend in _LEGENDS.items() if kind in kinds]
    if has_grid(report):
        results = [
            Field(f"against_{number}", str(number), partial(against, opponent), "round")
            for number, opponent in enumerate(report.players, 1)
        ]
    else:
        results = [_round(round, partial(in_round, round)) for round in report.rounds]
        notes.insert(0, "12w1 is a win with White against number 12.")
    number: Field[Player] = Field("number", "No.", lambda player: numbers[player.id])
    return Table.of("Crosstable", report.players, [number, _NAME, *results, _POINTS], notes)


def ratings(report: EventReport) -> Table:
    decimals = _change_decimals(report)

    def in_round(round: int, player: Player) -> Cell:
        own = [pairing for pairing in player.rounds if pairing.round == round]
        changes = [each.rating_change for each in own if each.rating_change is not None]
        total = sum(changes) if changes else None
        return signed(total, decimals, any(each.rating_overridden for each in own))

    rounds = report.rounds if has_round_columns(report) else ()
    fields: list[Field[Player]] = [
        _RANK,
        _NAME,
        _FIDE_ID,
        _RATING,
        _own("k", "K"),
        _own("rated_games", "Games", media=("terminal", "csv")),
        _own("expected", "Expected", partial(decimal, decimals=2), media=("terminal", "csv")),
        *(_round(round, partial(in_round, round), WIDE) for round in rounds),
        _own("rating_change", "Change", partial(signed, decimals=decimals), "main"),
        _own("new_rating", "New"),
    ]
    note = "K is assumed, unless it is marked. The new rating is a forecast from this event alone."
    rated = [player for player in report.players if player.new_rating is not None]
    return Table.of("Rating changes", rated, fields, [note], "No game here is rated.")


def _round(
    round: int, cell: Callable[[Player], Cell], media: tuple[Medium, ...] = EVERYWHERE
) -> Field[Player]:
    return Field(f"round_{round}", f"R{round}", cell, "round", media)


def _change_decimals(report: EventReport) -> int:
    """Return as many as leave every change unrounded: only a K such as 38 needs two."""
    return 2 if any((player.k or 0) % 10 for player in report.players) else 1


def play(report: EventReport) -> Table:
    fields: list[Field[Player]] = [
        _RANK,
        _NAME,
        _FIDE_ID,
        Field("games", "Games", lambda player: player.analysed_games),
        Field("accuracy", "Accuracy", lambda player: decimal(player.accuracy, 1), "main"),
        Field("acpl", "ACPL", lambda player: decimal(player.acpl, 0)),
        *(
            Field(f"{phase}_accuracy", title, partial(_phase, phase))
            for phase, title in _PHASES.items()
        ),
        *(Field(label, title, partial(_count, label)) for label, title in _ERRORS.items()),
        # Beside a rating, on a public table, an estimate would read as a screening.
        *(
            Field(key, "", partial(_estimate, part), media=CSV_ONLY)
            for part, key in (("value", "estimated_rating"), ("low", "low"), ("high", "high"))
        ),
    ]
    note = (
        "Accuracy, in all and by phase, and ACPL (the average loss in centipawns) are means over "
        "the games. ?! counts inaccuracies, ? mistakes, Miss missed chances and ?? blunders."
    )
    analysed = [player for player in report.players if player.analysed_games]
    # A mean over a game or two is too much a matter of luck to head the list.
    enough = (max((player.analysed_games for player in analysed), default=0) + 1) // 2
    analysed.sort(key=lambda player: (player.analysed_games < enough, -(player.accuracy or 0)))
    order = "The most accurate come first, and Rank is the place in the standings."
    if any(player.analysed_games < enough for player in analysed):
        order += f" Those with under {enough} analysed games follow the others."
    return Table.of(
        "Quality of play", analysed, fields, [order, note], "No game has been analysed."
    )


def _phase(phase: str, player: Player) -> Cell:
    return decimal(getattr(player.phases, phase, None), 1)


def _count(label: Label, player: Player) -> int:
    return (player.labels or {}).get(label, 0)


def _estimate(part: str, player: Player) -> Cell:
    return plain(getattr(player.estimated_rating, part, None))
