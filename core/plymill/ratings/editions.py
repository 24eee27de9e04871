"""FIDE's rating regulations as they stood on a given day. `fide.py` has today's."""

from dataclasses import dataclass, replace

from plymill.ratings import fide
from plymill.ratings.fide import TimeControl

# The minutes that each player needs for 60 moves: a blitz game has more than the first, and at
# most the second.
LEAST_BLITZ_MINUTES, MOST_BLITZ_MINUTES = 3, 10
#: A standard game's, and those where a player has reached each of `Edition.time_steps`.
STANDARD_MINUTES = (60, 90, 120)
JUNIOR_AGE = 18


@dataclass(frozen=True, slots=True)
class Edition:
    #: Its first day, as PGN writes a date.
    since: str
    name: str
    time_steps: tuple[int, int] = (1600, 2200)
    #: In standard chess, only a favourite's greatest gap of the event is held to 400.
    caps_once: bool = False
    has_uncapped_masters: bool = False
    #: For rapid and blitz: the greatest gap, and everybody's K if they all have the same.
    fast_gap: int = 735
    fast_k: int | None = fide.K_ESTABLISHED
    skips_wide_fast_games: bool = False
    is_junior_to_years_end: bool = False
    #: Whether a first rating is made as `fide.first_rating` makes it.
    has_todays_first_rating: bool = False

    def is_long_enough(self, minutes: float, highest: int, time_control: TimeControl) -> bool:
        """Say whether a game can be rated, given the higher of its players' ratings."""
        if time_control != TimeControl.STANDARD:
            return minutes > LEAST_BLITZ_MINUTES
        return minutes >= STANDARD_MINUTES[sum(highest >= step for step in self.time_steps)]

    def is_rated(self, rating: int, opponent: int, time_control: TimeControl) -> bool:
        return not self.skips_wide_fast_games or fide.is_rated(rating, opponent, time_control)

    def counted_gap(self, rating: int, opponent: int, time_control: TimeControl) -> int:
        """Return the player's lead, in a game to which the cap applies."""
        if self.has_uncapped_masters:
            return fide.counted_gap(rating, opponent, time_control)
        most = fide.MAX_GAP if time_control == TimeControl.STANDARD else self.fast_gap
        return max(-most, min(most, rating - opponent))

    def is_junior(self, age: int) -> bool:
        """*age* is what the player turns in that year. A birthday is taken to have passed."""
        return age < JUNIOR_AGE + self.is_junior_to_years_end


_OLDEST = Edition("", "before 2022")
_JANUARY_2022 = replace(
    _OLDEST,
    since="2022.01.01",
    name="of January 2022",
    time_steps=(1800, 2400),
    caps_once=True,
    fast_gap=fide.MAX_GAP,
    is_junior_to_years_end=True,
)
_OCTOBER_2022 = replace(
    _JANUARY_2022,
    since="2022.10.01",
    name="of January 2022, as amended in October 2022",
    fast_k=None,
)
_MARCH_2024 = replace(
    _OCTOBER_2022,
    since="2024.03.01",
    name="of March 2024",
    caps_once=False,
    has_todays_first_rating=True,
)
_DECEMBER_2024 = replace(
    _MARCH_2024,
    since="2024.12.01",
    name="of March 2024, as amended in December 2024",
    skips_wide_fast_games=True,
)
_OCTOBER_2025 = replace(
    _DECEMBER_2024,
    since="2025.10.01",
    name="of March 2024, as amended in October 2025",
    has_uncapped_masters=True,
)
_NEWEST_FIRST = (_OCTOBER_2025, _DECEMBER_2024, _MARCH_2024, _OCTOBER_2022, _JANUARY_2022, _OLDEST)


def edition_on(date: str | None) -> Edition:
    """Return the rules in force on *date*, or the newest.

    >>> edition_on("2022.06.13").name
    'of January 2022'
    """
    return next(each for each in _NEWEST_FIRST if not date or each.since <= date)


def time_control_for(minutes: float) -> TimeControl:
    """Return the list for games in which each player has these *minutes* for 60 moves."""
    if minutes >= STANDARD_MINUTES[0]:
        return TimeControl.STANDARD
    return TimeControl.BLITZ if minutes <= MOST_BLITZ_MINUTES else TimeControl.RAPID
