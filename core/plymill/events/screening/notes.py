"""What a screening's reader must be told of its baseline."""

import math
from collections.abc import Iterator, Sequence
from statistics import median

from plymill.events.screening.baseline import Baseline
from plymill.events.screening.field import Field, listed_today
from plymill.events.screening.report import BaselineUsed, Conditions, ScreeningRow
from plymill.model.text import counted
from plymill.planning.presets import QUICK_NODES, limits_named

# From here on, the baseline's own error in z is worth the reader's attention.
NOTABLE_ERROR = 0.2
# A field whose median z is this far from zero, and further than chance, is unlike the baseline's.
NOTABLE_SHIFT = 0.5
CHANCE_DEVIATIONS = 3
# At depth 7, the strongest engines' games look like a master's.
LEAST_SEARCH = {"depth": 12, "nodes": QUICK_NODES}
VENUES = {
    "fide": "FIDE ratings",
    "lichess": "online ratings",
    "chesscom": "Chess.com's ratings",
    "daily": "days for each move",
}


def notes_on(
    field: Field, offered: Baseline, used: BaselineUsed, rows: Sequence[ScreeningRow]
) -> tuple[str, ...]:
    if field.conditions is None:
        return ("No game was analysed, so there is nothing to screen.",)
    if used.kind == "unsuited":
        return (_on_mismatch(offered, field.conditions),)
    notes = []
    if field.unlike_games:
        notes.append(
            f"Left out: {counted(field.unlike_games, 'game')} of another variant, or searched "
            f"otherwise than with {field.conditions.engine} and {field.conditions.preset}."
        )
    limits = limits_named(field.conditions.preset)
    if any(limits.get(name, least) < least for name, least in LEAST_SEARCH.items()):
        notes.append(
            "The search is shallower than the preset quick, and may miss even a player whose "
            "every move is a strong engine's."
        )
    notes += _on_fitted(field, used, rows)
    if any(listed_today(each.entrant) != each.entrant.rating for each in field.players):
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
    # Not the mean, which a few players with help would shift.
    shift = median(row.z for row in rows) if rows else 0.0
    if abs(shift) >= NOTABLE_SHIFT and abs(shift) * math.sqrt(len(rows)) >= CHANCE_DEVIATIONS:
        yield (
            f"The field's median z is {shift:+.1f}, so as a whole it is unlike the baseline's "
            "players. Check the time control and which list the ratings are from."
        )


def _on_mismatch(baseline: Baseline, event: Conditions) -> str:
    fitted = baseline.conditions
    fitted = fitted.model_copy(update={"venue": fitted.venue or event.venue})
    its_words, our_words = _in_words(fitted), _in_words(event)
    but_for_engine = fitted.model_copy(update={"engine": event.engine, "network": event.network})
    differences = [
        (theirs, ours) for theirs, ours in zip(its_words, our_words, strict=True) if theirs != ours
    ]
    # With a reason of another kind, the baseline's search was not even made.
    if baseline.preset and not baseline.for_games(event):
        differences = [each for each in differences if each[0] != its_words[-1]]
    if not baseline.for_games(but_for_engine):
        differences.append((" or ".join(baseline.engines), f"{event.engine} ({event.network})"))
    theirs, ours = (" and ".join(words) for words in zip(*differences, strict=True))
    is_online = fitted.venue == "fide" and event.venue in ("lichess", "chesscom")
    return (
        f"The baseline is for {theirs}, but this screening is for {ours}. So nobody has a "
        "z-score. To get one, analyse earlier events of this kind with `--preset screening`, fit "
        "a baseline to them with `plymill baseline`, and screen against that."
    ) + " If the ratings are FIDE's after all, set the event's rating scale to `fide`." * is_online


def _in_words(conditions: Conditions) -> tuple[str, ...]:
    preset, plan = conditions.search
    return (
        f"{conditions.time_control} games",
        VENUES[conditions.venue or "fide"],
        "Chess960" if conditions.chess960 else "the usual start position",
        f"the search {preset} (plan {plan})",
    )
