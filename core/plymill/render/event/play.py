"""The table of how well each player played."""

from functools import partial

from plymill.events.report import EventReport, Player
from plymill.model.record import Label
from plymill.render.event.sheet import CSV_ONLY, Cell, Field, Layout, decimal, plain
from plymill.render.event.standings import FIDE_ID, NAME, RANK

_PHASES = {"opening": "Open.", "middlegame": "Middle", "endgame": "End"}
_ERRORS: dict[Label, str] = {"inaccuracy": "?!", "mistake": "?", "miss": "Miss", "blunder": "??"}


def play(report: EventReport) -> Layout[Player]:
    fields: list[Field[Player]] = [
        RANK,
        NAME,
        FIDE_ID,
        Field("games", "Games", lambda player: plain(player.analysed_games)),
        Field("accuracy", "Accuracy", lambda player: decimal(player.accuracy, 1), "main"),
        Field("acpl", "ACPL", lambda player: decimal(player.acpl, 0)),
        *(
            Field(f"{phase}_accuracy", title, partial(_phase, phase))
            for phase, title in _PHASES.items()
        ),
        *(Field(label, title, partial(_count, label)) for label, title in _ERRORS.items()),
        # Beside a rating, on a public sheet, an estimate would read as a screening.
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
    return Layout("Quality of play", analysed, fields, [order, note], "No game has been analysed.")


def _phase(phase: str, player: Player) -> Cell:
    return decimal(getattr(player.phases, phase, None), 1)


def _count(label: Label, player: Player) -> Cell:
    return plain((player.labels or {}).get(label, 0))


def _estimate(part: str, player: Player) -> Cell:
    return plain(getattr(player.estimated_rating, part, None))
