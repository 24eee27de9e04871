"""An overrides file to start from: a row for each thing that may want correcting."""

from collections.abc import Iterator, Sequence

from plymill.events.choices import System
from plymill.events.overrides import Override, in_force
from plymill.events.report import EventReport, Player
from plymill.events.tiebreaks import absences


def starter(report: EventReport, overrides: Sequence[Override] = ()) -> list[Override]:
    """Return the *overrides* in force, and then rows that change nothing until filled in."""
    players = sorted(report.players, key=lambda player: player.name.casefold())
    kept = in_force(overrides)
    named = {
        key for row in kept if not row.result for key in (row.fide_id, row.player, row.new_name)
    }
    return [
        *kept,
        *(row for player in players for row in _open_rounds(report, player)),
        *(
            Override(player.name, player.fide_id, note=_standing(player))
            for player in players
            if (player.fide_id or player.name) not in named
        ),
    ]


def _open_rounds(report: EventReport, player: Player) -> Iterator[Override]:
    for outing in player.rounds:
        if outing.kind == "unfinished" and outing.color != "black":
            opponent = report.games[outing.game].black if outing.color else None
            note = "Result: win, draw or loss"
            yield Override(
                player.name, player.fide_id, round=outing.round, opponent=opponent, note=note
            )
    if report.system == System.SWISS and not report.teams:
        last = max(outing.round or 0 for outing in player.rounds)
        for round in absences(player.rounds, report.rounds):
            if round < last:
                note = "No entry. Result, if any: half bye, full bye"
                yield Override(player.name, player.fide_id, round=round, note=note)


def _standing(player: Player) -> str:
    if not player.rating:
        return "Now unrated"
    return f"Now rated {player.rating}" + (f" with K {player.k}" if player.k else "")
