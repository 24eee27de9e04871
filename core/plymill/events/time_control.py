"""Which of FIDE's lists each game belongs on, going by the stated time control and the clocks."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import log
from typing import NamedTuple

from plymill.events.entries import Clocks, usual_tag
from plymill.events.pairings import Pairing, round_dates
from plymill.events.report import Fault
from plymill.model.game import Game
from plymill.model.text import counted, quote
from plymill.ratings.editions import time_control_for
from plymill.ratings.fide import TimeControl
from plymill.reading.rate_of_play import MINUTE, Rate, read_rates
from plymill.reading.trf.types import Trf

# Of the first period. The better clock shows this much in the first moves, even after a late start.
LEAST_SHARE_AT_START, MOST_SHARE_AT_START = 0.6, 1.5

_NAMES = {
    TimeControl.STANDARD: "standard|classical",
    TimeControl.RAPID: "rapid|rapidplay|rapide|r[aá]pidas?|schnellschach",
    TimeControl.BLITZ: "blitz|blitzturnier|blitzschach",
}


@dataclass(frozen=True, slots=True)
class Pace:
    """A section's own time control."""

    time_control: TimeControl = TimeControl.STANDARD
    #: In words, what it is taken from.
    source: str = ""
    faults: tuple[Fault, ...] = ()


class _Evidence(NamedTuple):
    time_control: TimeControl
    #: None where only the kind of game is certain.
    minutes: float | None
    #: What was stated, unless the clocks alone tell.
    text: str | None
    is_doubtful: bool = False


def set_time_controls(
    pairings: Sequence[Pairing], trf: Trf | None, name: str, given: TimeControl | None
) -> Pace:
    """Give each pairing its `time_control` and `minutes`, and return the section's own."""
    games = [each for each in pairings if each.white and each.black]
    entries = [each.entry for each in games if each.entry]
    entries = [each for each in entries if each.has_play] or entries
    # A few tags among none are a play-off's.
    is_tagged = 2 * sum("TimeControl" in each.tags for each in entries) >= len(entries)
    tag = usual_tag(entries, "TimeControl") if is_tagged else None
    texts = (trf.time_control_code, trf.time_control) if trf else ()
    filed = next((each for each in texts if each and read_rates(each)), None)
    dates = list(round_dates(games).values())
    is_daily = len(set(dates)) == len(dates) > 1
    found = {each: _evidence(each, filed, tag, is_daily) for each in games}
    first_meetings = {frozenset(each.players): each for each in reversed(games)}
    regular = list(first_meetings.values())[::-1]
    usual = _usual(regular, found)
    pace = (
        _stated(usual, filed)
        if usual
        else _assumed(name, tag or (trf.time_control if trf else None))
    )
    own = given or pace.time_control
    trusted = _trusted(found, set(regular), pace.time_control)
    for game in games:
        game.time_control = own
        if (evidence := trusted.get(game)) and evidence.time_control != pace.time_control:
            game.time_control = evidence.time_control
        # The organiser's word also stands for FIDE's approval of a faster rate.
        game.minutes = evidence.minutes if evidence and not given else None
    if given:
        return Pace(given, "as given")
    return Pace(own, pace.source, tuple(_doubts(usual, filed, tag)))


def _evidence(
    game: Pairing, filed: str | None, usual_tag: str | None, is_daily: bool
) -> _Evidence | None:
    tag = game.entry.tags.get("TimeControl") if game.entry else None
    text = (filed if game.is_in_trf else None) or tag or filed or usual_tag or ""
    return _evidence_from(text, game.entry.clocks if game.entry else None, is_daily)


def shown_time_control(game: Game) -> TimeControl | None:
    """Return what one game's tag and clocks show, if anything."""
    found = _evidence_from(game.tags.get("TimeControl", ""), Clocks.of(game), is_daily=False)
    return found.time_control if found and not found.is_doubtful else None


def _evidence_from(text: str, clocks: Clocks | None, is_daily: bool) -> _Evidence | None:
    rates = read_rates(text)
    if clocks and rates:
        rate = min(rates, key=lambda each: abs(log(each.first_period / clocks.start)))
        if _fits(rate, clocks):
            return _of_rate(rate, text, is_known=bool(rate.increment) or clocks.gain < 2)
    if clocks:
        return _Evidence(time_control_for(round(clocks.start / MINUTE) + clocks.gain), None, None)
    if not rates:
        named = _named(text)
        return _Evidence(named, None, text) if named else None
    rate = rates[0]
    # Nobody comes back day after day for a game of a minute or two.
    is_bullet = rate.total <= 2 * MINUTE and len(rates) > 1
    if is_bullet and is_daily:
        return _of_rate(rates[1], text)
    return _of_rate(rate, text, is_known=not is_bullet)._replace(is_doubtful=is_bullet)


def _fits(rate: Rate, clocks: Clocks) -> bool:
    most = MOST_SHARE_AT_START * rate.total + 4 * rate.increment
    return LEAST_SHARE_AT_START * rate.first_period <= clocks.start <= most


def _of_rate(rate: Rate, text: str, *, is_known: bool = True) -> _Evidence:
    minutes = rate.minutes if rate.is_whole and is_known else None
    return _Evidence(time_control_for(rate.minutes), minutes, text)


@lru_cache(maxsize=256)
def _named(text: str) -> TimeControl | None:
    named = [each for each, words in _NAMES.items() if re.search(rf"(?i)\b(?:{words})\b", text)]
    return named[0] if len(named) == 1 else None


def _usual(regular: list[Pairing], found: dict[Pairing, _Evidence | None]) -> _Evidence | None:
    """Return what most pairs' first games show. A knock-out may have more fast games than slow."""
    known = {game: evidence for game in regular if (evidence := found[game])}
    are_few = 2 * len(known) < len(regular)
    if not known or (are_few and all(game.round != regular[0].round for game in known)):
        return None
    commonest = Counter(each.time_control for each in known.values()).most_common(1)[0][0]
    fitting = Counter(each for each in known.values() if each.time_control == commonest)
    return fitting.most_common(1)[0][0]


def _trusted(
    found: dict[Pairing, _Evidence | None], regular: set[Pairing], usual: TimeControl
) -> dict[Pairing, _Evidence]:
    """Leave out clocks that are odd in their round: one board's may be set or relayed wrong."""
    known = {game: evidence for game, evidence in found.items() if evidence}
    sizes = Counter(game.round for game in found)
    alike = Counter((game.round, each.time_control) for game, each in known.items())
    return {
        game: each
        for game, each in known.items()
        if each.text
        or each.time_control == usual
        or game not in regular
        or 2 * alike[game.round, each.time_control] > sizes[game.round]
    }


def _stated(usual: _Evidence, filed: str | None) -> Pace:
    if not usual.text:
        return Pace(usual.time_control, "from the clocks")
    where = "the TRF's" if usual.text == filed else "the TimeControl tag"
    read = f", read as {usual.minutes:g} minutes for 60 moves" if usual.minutes else ""
    return Pace(usual.time_control, f"from {where} {quote(usual.text)}{read}")


def _assumed(name: str, text: str | None) -> Pace:
    why = f"{quote(text)} is not understood" if text else "the event states none"
    if named := _named(name):
        return Pace(named, f"assumed from the event's name, since {why}")
    return Pace(TimeControl.STANDARD, f"assumed, since {why}")


def _doubts(usual: _Evidence | None, filed: str | None, tag: str | None) -> Iterator[Fault]:
    if not usual:
        return
    said = []
    if usual.is_doubtful:
        said.append(f"{quote(usual.text or '')} may count seconds or minutes, and no clock tells.")
    for where, text in (("The TRF", filed), ("The TimeControl tag", tag)):
        readings = {time_control_for(rate.minutes) for rate in read_rates(text or "")}
        if text and readings and usual.time_control not in readings:
            other = "the TRF" if usual.text else "the clocks"
            said.append(f"{where} has {quote(text)}, which does not fit {other}.")
    if said:
        message = f"{' '.join(said)} The event is taken as {usual.time_control}."
        yield Fault(code="doubtful_time_control", severity="warning", message=message)


def other_time_controls(
    pairings: Sequence[Pairing], own: TimeControl, *, are_expected: bool
) -> Iterator[Fault]:
    """Point out the games that are on another list. A play-off's are expected to be."""
    for time_control in TimeControl:
        games = [
            each
            for each in pairings
            if each.kind == "played" and each.time_control == time_control != own
        ]
        if games:
            odd = [] if are_expected else [each for each in games if each.counts]
            message = (
                f"{counted(len(games), f'{time_control} game')}, from this one on, "
                f"{'change' if games[1:] else 'changes'} no {own} rating."
            )
            yield (odd or games)[0].fault(
                "other_time_control", "warning" if odd else "note", message
            )
