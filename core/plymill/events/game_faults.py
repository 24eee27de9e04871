"""What is wrong with single games."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from plymill.events.entries import Entry
from plymill.events.pairings import AT_THE_BOARD, Pairing
from plymill.events.play import Play
from plymill.events.report import Fault, Severity
from plymill.events.rules import time_control_of
from plymill.games.faults import quote
from plymill.ratings.fide import TimeControl
from plymill.render.notices import notice_text

# Players do repeat a known trap, and a known draw at far greater length.
LEAST_PLIES_OF_A_COPY = 24
LEAST_PLIES_OF_A_COPIED_DRAW = 70

_DATE = re.compile(r"[0-9]{4}\.[0-9]{2}\.[0-9]{2}")


def game_faults(pairing: Pairing, play: Play | None) -> Iterator[Fault]:
    if not (entry := pairing.entry):
        return
    if pairing.replaced_by:
        yield _duplicate(pairing, pairing.replaced_by)
        return
    if entry.error:
        counts = "Its result counts" if pairing.kind == "played" else "It is not analysed"
        severity: Severity = "warning" if pairing.kind == "played" else "error"
        cause = notice_text("Not readable", entry.error)
        yield pairing.fault(entry.error.code, severity, f"{cause} {counts}.")
    for warning in entry.warnings:
        severity = "warning" if warning.code == "conflicting_tags" else "note"
        yield pairing.fault(warning.code, severity, notice_text("As read", warning))
    if not pairing.overridden:
        yield from _unplayed(pairing, entry)
    if (
        signal := play.signal
        if play and play.status == "done"
        else entry.signals.get(pairing.result)
    ):
        yield pairing.fault(
            "result_signal",
            "note",
            f"The last move, {signal}, looks like the king being put in the centre to tell the "
            "board the result. It is not judged.",
        )
    if play and play.status in ("failed", "cancelled") and pairing.kind == "played":
        cause = play.error or "Its search was cancelled or deleted."
        yield pairing.fault("not_analysed", "warning", f"{cause} It has no figures of play.")


def _duplicate(pairing: Pairing, later: Pairing) -> Fault:
    severity: Severity = "note"
    differs = ""
    if pairing.result != later.result:
        severity, differs = "error", f", which says {later.result} where this says {pairing.result}"
    elif len({each.entry and each.entry.moves_digest for each in (pairing, later)}) > 1:
        severity, differs = "warning", ", with other moves"
    # A broadcast's unfinished copy gives way without any doubt.
    if pairing.result == "*":
        severity = "note"
    message = f"Entered again as game {later.index + 1}{differs}. Only that one counts."
    return pairing.fault("duplicate", severity, message)


def _unplayed(pairing: Pairing, entry: Entry) -> Iterator[Fault]:
    written = entry.tags.get("Result", "*")
    match pairing.kind:
        case "void" if pairing.white and pairing.black:
            yield pairing.fault("same_player", "error", "One player has both sides. Not counted.")
        case "void" if entry.tags.keys() & {"White", "Black"} or not entry.error:
            yield pairing.fault("missing_player", "error", "A player is not named. Not counted.")
        case "unfinished":
            what = "There is no result" if written == "*" else f"{quote(written)} is no result"
            message = f"{what}, so nobody scores. Give it in the overrides."
            yield pairing.fault("missing_result", "error", message)
        case "bye":
            worth = {1: "a point", 0.5: "half a point", 0: "no points"}
            points = pairing.points[0 if pairing.white else 1]
            yield pairing.fault("bye", "note", f"A bye, for {worth[points]}.")
        case "forfeit" if entry.has_play and written not in AT_THE_BOARD:
            message = f"{written} is no result of play. It scores, but is not rated or analysed."
            yield pairing.fault("odd_result", "warning", message)
        case "forfeit":
            moves = "one move" if entry.plies else "no moves"
            # Nobody forfeits half a game: its moves are more likely missing.
            is_drawn = written == "1/2-1/2"
            message = (
                f"Taken as {'not played' if is_drawn else 'a forfeit'}: {written} with {moves}."
            )
            yield pairing.fault("forfeit", "warning" if is_drawn else "note", message)


def copies(pairings: Sequence[Pairing]) -> list[list[Pairing]]:
    """Return each set of pairings that have the same moves, which at most one of them played."""
    alike: defaultdict[str, list[Pairing]] = defaultdict(list)
    for pairing in pairings:
        if pairing.kind == "played" and pairing.entry:
            alike[pairing.entry.moves_digest].append(pairing)
    return [group for group in alike.values() if len(group) > 1 and _is_too_long(group)]


def _is_too_long(group: list[Pairing]) -> bool:
    are_drawn = all(each.points == AT_THE_BOARD["1/2-1/2"] for each in group)
    least = LEAST_PLIES_OF_A_COPIED_DRAW if are_drawn else LEAST_PLIES_OF_A_COPY
    return bool(group[0].entry and group[0].entry.plies >= least)


def copy_faults(group: list[Pairing]) -> Iterator[Fault]:
    for pairing in group:
        other = group[pairing is group[0]]
        names = " - ".join(person.name for person in other.players)
        yield pairing.fault(
            "same_moves",
            "warning",
            f"It has the same moves as game {other.index + 1} ({names}, {other.result}). "
            "Both results count, but the moves count for nobody.",
        )


def clock_faults(pairings: Sequence[Pairing], time_control: TimeControl) -> Iterator[Fault]:
    """Find the games that belong on another rating list than most, such as a play-off's."""
    clocks = {
        pairing: clock
        for pairing in pairings
        if pairing.kind == "played"
        and pairing.entry
        and (clock := time_control_of(pairing.entry.tags.get("TimeControl", "")))
    }
    # Where no tag fits, the organiser has overruled them.
    for pairing, clock in clocks.items() if time_control in clocks.values() else ():
        if clock != time_control:
            message = f"Its TimeControl tag says {clock}, but it is rated as {time_control}."
            yield pairing.fault("other_time_control", "warning", message)


def date_of(entry: Entry | None) -> str | None:
    date = re.sub("[-/]", ".", entry.tags.get("Date", "")) if entry else ""
    return date if _DATE.fullmatch(date) else None


def round_dates(pairings: Sequence[Pairing]) -> dict[int, str]:
    """Return the commonest date of each round."""
    return {round: own.most_common(1)[0][0] for round, own in _dates(pairings).items()}


def _dates(pairings: Sequence[Pairing]) -> dict[int, Counter[str]]:
    dates: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for pairing in pairings:
        if pairing.round and (date := date_of(pairing.entry)):
            dates[pairing.round][date] += 1
    return dates


def date_faults(pairings: Sequence[Pairing]) -> Iterator[Fault]:
    # A league's round, or a knock-out's, may be spread over many days.
    usual = {
        round: date
        for round, own in _dates(pairings).items()
        for date, games in own.items()
        if 2 * games > own.total()
    }
    for pairing in pairings:
        date, expected = date_of(pairing.entry), usual.get(pairing.round or 0)
        if date and expected and date != expected and pairing.kind != "void":
            message = f"It is dated {date}, and most of its round {expected}."
            yield pairing.fault("odd_date", "note", message)
