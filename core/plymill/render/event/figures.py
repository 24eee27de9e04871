"""Each player's figures beside the standings: the change in rating, and the quality of play."""

from functools import partial

from plymill.events.report import EventReport, Player
from plymill.model.record import Label
from plymill.ratings.fide import TimeControl
from plymill.render.event.columns import (
    FIDE_ID,
    NAME,
    RANK,
    RATING,
    change_decimals,
    own_field,
    round_field,
)
from plymill.render.event.crosstables import has_round_columns
from plymill.render.table import (
    CSV_ONLY,
    WIDE,
    Cell,
    Field,
    Table,
    decimal,
    plain,
    signed,
)

_PHASES = {"opening": "Open.", "middlegame": "Middle", "endgame": "End"}
_ERRORS: dict[Label, str] = {"inaccuracy": "?!", "mistake": "?", "miss": "Miss", "blunder": "??"}


def ratings(report: EventReport) -> Table:
    decimals = change_decimals(report)

    def in_round(round: int, player: Player) -> Cell:
        own = [pairing for pairing in player.rounds if pairing.round == round]
        changes = [each.rating_change for each in own if each.rating_change is not None]
        total = sum(changes) if changes else None
        return signed(total, decimals, any(each.rating_overridden for each in own))

    rounds = report.rounds if has_round_columns(report) else ()
    fields: list[Field[Player]] = [
        RANK,
        NAME,
        FIDE_ID,
        RATING,
        own_field("k", "K"),
        own_field("rated_games", "Games", media=("terminal", "csv")),
        own_field("expected", "Expected", partial(decimal, decimals=2), media=("terminal", "csv")),
        *(round_field(round, partial(in_round, round), WIDE) for round in rounds),
        own_field("rating_change", "Change", partial(signed, decimals=decimals), "main"),
        own_field("new_rating", "New"),
        *(
            Field(f"{each}_change", each.capitalize(), partial(_other_change, each))
            for each in TimeControl
            if any(each in player.other_rating_changes for player in report.players)
        ),
    ]
    note = (
        "K is assumed, unless a rating list or an override gives it. The new rating is a forecast "
        "from this event alone."
    )
    rated = [player for player in report.players if player.new_rating is not None]
    return Table.of("Rating changes", rated, fields, [note], "No game here is rated.")


def _other_change(time_control: TimeControl, player: Player) -> Cell:
    return signed(player.other_rating_changes.get(time_control), 1)


def play(report: EventReport) -> Table:
    fields: list[Field[Player]] = [
        RANK,
        NAME,
        FIDE_ID,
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
        Field("rating_scale", "", _scale, media=CSV_ONLY),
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


def _scale(player: Player) -> str:
    return player.estimated_rating.scale.value if player.estimated_rating else ""


def _estimate(part: str, player: Player) -> Cell:
    return plain(getattr(player.estimated_rating, part, None))
