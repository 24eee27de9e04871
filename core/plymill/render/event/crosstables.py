"""Who met whom: everyone against everyone, or round by round."""

from collections.abc import Callable, Sequence
from functools import partial

from plymill.events.choices import System
from plymill.events.pairings import OPEN
from plymill.events.report import EventReport, Outing, Player, Team, TeamRound
from plymill.render.event.columns import (
    NAME,
    NO_TEAMS,
    POINTS,
    own_field,
    round_field,
)
from plymill.render.table import (
    Cell,
    Field,
    Table,
    decimal,
)
from plymill.render.text import halves

# What fits across A4.
MOST_ROUND_COLUMNS = 15
MOST_GRID_PLAYERS = 24

_LEGENDS = {
    "forfeit": "+ and - are forfeits.",
    "running": "* is a game with no result yet.",
    "unfinished": "* is a game with no result yet.",
}
_UNCOUNTED = "A result in brackets is not counted in the points."
_FORFEIT_SIGNS = {1: "+", 0: "-", 0.5: "="}


def has_grid(report: EventReport) -> bool:
    is_all_play_all = report.system == System.ROUND_ROBIN and not report.teams
    return is_all_play_all and len(report.players) <= MOST_GRID_PLAYERS


def has_round_columns(report: EventReport) -> bool:
    are_numbered = all(
        each.round or not each.counts for player in report.players for each in player.rounds
    )
    return are_numbered and len(report.rounds) <= MOST_ROUND_COLUMNS


def _score(pairing: Outing) -> str:
    if pairing.kind == "forfeit":
        return _FORFEIT_SIGNS[pairing.points]
    return "*" if pairing.kind in ("running", "unfinished") else halves(pairing.points)


def crosstable(report: EventReport) -> Table:
    """Return everyone against everyone for a round robin, and otherwise round by round."""
    numbers = {player.id: number for number, player in enumerate(report.players, 1)}

    def against_whom(pairing: Outing) -> str:
        if not pairing.opponent_id:
            return f"bye {_score(pairing)}"
        return f"{numbers[pairing.opponent_id]}{(pairing.color or ' ')[0]}{_score(pairing)}"

    def cell(pairings: Sequence[Outing], text: Callable[[Outing], str]) -> Cell:
        games = tuple(
            (text(each) if each.counts else f"({text(each)})", report.games[each.game].id)
            for each in pairings
            if each.counts or each.kind not in OPEN
        )
        joined = " ".join(part for part, _ in games)
        return Cell(joined, joined, any(each.overridden for each in pairings), games=games)

    def against(opponent: Player, player: Player) -> Cell:
        met = [pairing for pairing in player.rounds if pairing.opponent_id == opponent.id]
        if player is opponent:
            return Cell(None, "\N{MULTIPLICATION SIGN}")
        # A spreadsheet gets the points, which it can add up.
        scored = [each.points for each in met if each.counts]
        return cell(met, _score)._replace(value=sum(scored) if scored else None)

    def in_round(round: int, player: Player) -> Cell:
        return cell([pairing for pairing in player.rounds if pairing.round == round], against_whom)

    outings = [each for player in report.players for each in player.rounds]
    kinds = {each.kind for each in outings if each.counts}
    notes = list(dict.fromkeys(legend for kind, legend in _LEGENDS.items() if kind in kinds))
    if any(not each.counts and each.opponent_id and each.kind not in OPEN for each in outings):
        notes.append(_UNCOUNTED)
    if has_grid(report):
        results = [
            Field(f"against_{number}", str(number), partial(against, opponent), "round")
            for number, opponent in enumerate(report.players, 1)
        ]
    else:
        results = [round_field(round, partial(in_round, round)) for round in report.rounds]
        notes.insert(0, "12w1 is a win with White against number 12.")
    number: Field[Player] = Field("number", "No.", lambda player: numbers[player.id])
    return Table.of("Crosstable", report.players, [number, NAME, *results, POINTS], notes)


def team_crosstable(report: EventReport) -> Table:
    numbers = {team.name: number for number, team in enumerate(report.teams, 1)}

    def match(own: TeamRound) -> str:
        against = f"{numbers[own.opponent]}{(own.color or ' ')[0]}" if own.opponent else "bye "
        return f"{against}{halves(own.game_points)}{'*' * (own.kind in OPEN)}"

    def in_round(round: int, team: Team) -> str:
        return " ".join(match(each) for each in team.rounds if each.round == round)

    fields: list[Field[Team]] = [
        Field("number", "No.", lambda team: numbers[team.name]),
        own_field("name", "Team", style="name"),
        *(round_field(each, partial(in_round, each)) for each in report.rounds),
        own_field("match_points", "MP", style="main"),
        own_field("game_points", "GP", partial(decimal, decimals=1)),
    ]
    note = "12w2½ is 2½ game points against number 12, with White on board 1."
    return Table.of("Teams, round by round", report.teams, fields, [note], NO_TEAMS)
