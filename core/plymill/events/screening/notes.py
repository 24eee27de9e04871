"""What a screening's reader must be told of its baseline."""

import math
import re
from collections.abc import Iterator, Sequence
from statistics import fmean

from plymill.events.screening.baseline import Baseline
from plymill.events.screening.field import Field
from plymill.events.screening.report import BaselineUsed, Conditions, ScreeningRow
from plymill.planning.presets import NODES_AT_DEPTH_14

# From here on, the baseline's own error in z is worth the reader's attention.
NOTABLE_ERROR = 0.2
# A field whose mean z is this far from zero, and further than chance, is unlike the baseline's.
NOTABLE_SHIFT = 0.5
CHANCE_DEVIATIONS = 3
# The search of `quick`. At depth 7, the strongest engines' games look like a master's.
LEAST_SEARCH = {"depth": 14, "nodes": NODES_AT_DEPTH_14}


def notes_on(
    field: Field, offered: Baseline, used: BaselineUsed | None, rows: Sequence[ScreeningRow]
) -> tuple[str, ...]:
    if field.conditions is None:
        return ("No game was analysed, so there is nothing to screen.",)
    notes = []
    limit = re.match(r"(depth|nodes)-([0-9]+)", field.conditions.preset)
    if limit and int(limit[2]) < LEAST_SEARCH[limit[1]]:
        notes.append(
            "The search is shallower than the preset quick, and may miss even a player whose "
            "every move is a strong engine's."
        )
    if used and used.kind == "fitted":
        notes += _on_fitted(field, used, rows)
    else:
        notes.append(_on_mismatch(offered.conditions, field.conditions, has_own=used is not None))
    if any(
        each.performance and each.performance.rating != each.entrant.rating
        for each in field.players
    ):
        notes.append(
            "The games predate March 2024, so ratings under 2000 count as FIDE then raised them."
        )
    return tuple(notes)


def _on_fitted(field: Field, used: BaselineUsed, rows: Sequence[ScreeningRow]) -> Iterator[str]:
    sample = used.sample
    if used.error >= NOTABLE_ERROR:
        yield (
            f"The baseline is small: {sample.games:,} games. Its own error, about "
            f"±{used.error:.1f} in z, shifts players of like rating alike. The intervals allow "
            "for it, and a flag is harder to reach."
        )
    keys = {row.key for row in rows}
    outside = sum(
        not sample.lowest_rating <= player.performance.rating <= sample.highest_rating
        for player in field.players
        if player.performance and player.entrant.key in keys
    )
    if outside:
        yield (
            f"The baseline knows ratings from {sample.lowest_rating} to {sample.highest_rating}, "
            f"and is extrapolated for {outside:,} of the players."
        )
    shift = fmean(row.z for row in rows) if rows else 0.0
    if abs(shift) >= NOTABLE_SHIFT and abs(shift) * math.sqrt(len(rows)) >= CHANCE_DEVIATIONS:
        yield (
            f"The field's mean z is {shift:+.1f}, so as a whole it is unlike the baseline's "
            "players. Check the time control and which list the ratings are from."
        )


def _on_mismatch(fitted: Conditions, event: Conditions, *, has_own: bool) -> str:
    differences = [
        (theirs, ours)
        for theirs, ours in zip(_in_words(fitted), _in_words(event), strict=True)
        if theirs != ours
    ]
    theirs, ours = (" and ".join(words) for words in zip(*differences, strict=True))
    outcome = (
        "Players are therefore measured against the field itself, which hides whatever many of "
        "them share."
        if has_own
        else "The event has too few rated players or moves to serve as its own, so nobody has a "
        "z-score."
    )
    return (
        f"The baseline is for {theirs}, but this screening is for {ours}. {outcome} "
        "`plymill baseline` fits one from your earlier events."
    )


def _in_words(conditions: Conditions) -> tuple[str, ...]:
    return (
        f"{conditions.engine} ({conditions.network})",
        f"the preset {conditions.preset} (plan {conditions.plan})",
        f"{conditions.time_control} games",
        "Chess960" if conditions.chess960 else "the usual start position",
    )
