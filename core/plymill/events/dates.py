"""The day of each round, and the games that are dated otherwise."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from plymill.events.pairings import Pairing
from plymill.events.report import Fault


def round_dates(pairings: Sequence[Pairing]) -> dict[int, str]:
    """Return the commonest date of each round."""
    return {round: own.most_common(1)[0][0] for round, own in _dates(pairings).items()}


def _dates(pairings: Sequence[Pairing]) -> dict[int, Counter[str]]:
    dates: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for pairing in pairings:
        if pairing.round and pairing.entry and (date := pairing.entry.date):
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
        date, expected = pairing.entry and pairing.entry.date, usual.get(pairing.round or 0)
        if date and expected and date != expected and pairing.kind != "void":
            message = f"It is dated {date}, and most of its round {expected}."
            yield pairing.fault("odd_date", "note", message)
