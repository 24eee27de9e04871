"""The day of each round, and the games that are dated otherwise."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from plymill.events.entries import Entry
from plymill.events.pairings import Pairing
from plymill.events.report import Fault

_DATE = re.compile(r"[0-9]{4}\.[0-9]{2}\.[0-9]{2}")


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
