"""FIDE's ratings (Handbook B.02), in decimals: binary floats would round some halves wrongly."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Decimal
from enum import StrEnum
from functools import lru_cache

MAX_GAP = 400
#: In standard chess, a player rated this or more is held to the whole gap.
UNCAPPED_RATING = 2650
# A rapid or blitz game is not rated across this gap if either player is above this rating.
UNRATED_FAST_GAP = 600
UNRATED_FAST_ABOVE = 2600

K_MASTER, K_ESTABLISHED, K_DEVELOPING = 10, 20, 40
MASTER_RATING = 2400
JUNIOR_RATING_LIMIT = 2300
NEWCOMER_GAMES = 30
MAX_K_TIMES_GAMES = 700

#: A rating under this is not published, or is withdrawn.
RATING_FLOOR = 1400
FIRST_RATING_GAMES = 5
MAX_FIRST_RATING = 2200
# A first rating counts two imaginary draws against this rating.
IMAGINARY_OPPONENT = 1800

# In March 2024 each rating under 2000 was raised by this share of what it lacked.
LIFTED_IN = (2024, 3)
LIFTED_BELOW = 2000
LIFTED_SHARE = Decimal("0.4")

# fmt: off
# Table 8.1.2: the widest gap at which the higher-rated player expects .50, .51, and so on to .99.
_WIDEST_GAPS = (
    3, 10, 17, 25, 32, 39, 46, 53, 61, 68,
    76, 83, 91, 98, 106, 113, 121, 129, 137, 145,
    153, 162, 170, 179, 188, 197, 206, 215, 225, 235,
    245, 256, 267, 278, 290, 302, 315, 328, 344, 357,
    374, 391, 411, 432, 456, 484, 517, 559, 619, 735,
)
# Table 8.1.1: the gap that a score of .50, .51, and so on to 1.00 stands for.
_GAPS = (
    0, 7, 14, 21, 29, 36, 43, 50, 57, 65,
    72, 80, 87, 95, 102, 110, 117, 125, 133, 141,
    149, 158, 166, 175, 184, 193, 202, 211, 220, 230,
    240, 251, 262, 273, 284, 296, 309, 322, 336, 351,
    366, 383, 401, 422, 444, 470, 501, 538, 589, 677,
    800,
)


def round_half_away(value: Decimal) -> int:
    """Round as FIDE does: halves away from zero, where Python's `round` takes the even number.

    >>> round_half_away(Decimal("-12.5"))
    -13
    """
    return int(value.to_integral_value(ROUND_HALF_UP))


@lru_cache(maxsize=2048)
def score_for_gap(gap: int) -> Decimal:
    """Return the score expected of a player who is rated *gap* above the opponent (PD).

    >>> score_for_gap(-100)
    Decimal('0.36')
    """
    steps = bisect_left(_WIDEST_GAPS, abs(gap))
    return Decimal(50 + (steps if gap > 0 else -steps)).scaleb(-2)


def gap_for_score(share: Decimal) -> int:
    """Return the gap that this *share* of the points stands for (dp), taken to hundredths.

    >>> gap_for_score(Decimal("0.625"))
    95
    """
    steps = round_half_away(share * 100) - 50
    return _GAPS[steps] if steps >= 0 else -_GAPS[-steps]


class TimeControl(StrEnum):
    """FIDE keeps a list for each."""

    STANDARD = "standard"
    RAPID = "rapid"
    BLITZ = "blitz"


def is_rated(
    rating: int, opponent: int | None, time_control: TimeControl = TimeControl.STANDARD
) -> bool:
    """Say whether a played game counts towards *rating*."""
    if opponent is None:
        return False
    return (
        time_control == TimeControl.STANDARD
        or abs(rating - opponent) < UNRATED_FAST_GAP
        or max(rating, opponent) <= UNRATED_FAST_ABOVE
    )


def counted_gap(
    rating: int, opponent: int, time_control: TimeControl = TimeControl.STANDARD
) -> int:
    """Return the player's lead in rating, after the 400-point rule.

    >>> counted_gap(2649, 2000), counted_gap(2650, 2000), counted_gap(2000, 2650)
    (400, 650, -400)
    """
    if time_control == TimeControl.STANDARD and rating >= UNCAPPED_RATING:
        return rating - opponent
    return max(-MAX_GAP, min(MAX_GAP, rating - opponent))


def expected_score(
    rating: int, opponent: int, time_control: TimeControl = TimeControl.STANDARD
) -> Decimal:
    """Return the score that FIDE expects of the player."""
    return score_for_gap(counted_gap(rating, opponent, time_control))


def expected_continuous(rating: float, opponent: float) -> float:
    """Return the score on the logistic curve, which knows no table and no 400-point rule."""
    return 1 / (1 + 10 ** ((opponent - rating) / 400))


def game_change(
    rating: int,
    opponent: int | None,
    score: float,
    k: int,
    time_control: TimeControl = TimeControl.STANDARD,
) -> Decimal:
    """Return one game's change, unrounded: FIDE rounds once, on the sum of a month's games.

    >>> game_change(1500, 1900, 1, 20)
    Decimal('18.40')
    """
    if opponent is None or not is_rated(rating, opponent, time_control):
        return Decimal("0.00")
    return k * (Decimal(score) - expected_score(rating, opponent, time_control))


def k_factor(
    rating: int,
    *,
    highest: int | None = None,
    games_so_far: int | None = None,
    junior: bool = False,
) -> int:
    """Return K. What is not told is taken to be as for an adult of long standing.

    *highest* is the highest rating ever published, and a *junior* is at most 18 this year.
    """
    peak = max(rating, highest or rating)
    if peak >= MASTER_RATING:
        return K_MASTER
    is_newcomer = games_so_far is not None and games_so_far < NEWCOMER_GAMES
    if is_newcomer or (junior and peak < JUNIOR_RATING_LIMIT):
        return K_DEVELOPING
    return K_ESTABLISHED


def capped_k(k: int, games: int) -> int:
    """Return the K for a period with this many rated *games*.

    >>> capped_k(40, 18)
    38
    """
    return min(k, MAX_K_TIMES_GAMES // games) if games else k


def mean_rating(ratings: Sequence[int]) -> int:
    return round_half_away(Decimal(sum(ratings)) / len(ratings))


def performance(opponents: Sequence[int], points: float) -> int | None:
    """Return the rating that *points* against rated *opponents* stand for, if there are any."""
    if not opponents:
        return None
    return mean_rating(opponents) + gap_for_score(Decimal(points) / len(opponents))


def first_rating(opponents: Sequence[int], points: float) -> int | None:
    """Return the rating that an unrated player's first games earn, if they earn one."""
    if len(opponents) < FIRST_RATING_GAMES or not points:
        return None
    games = [*opponents, IMAGINARY_OPPONENT, IMAGINARY_OPPONENT]
    rating = mean_rating(games) + gap_for_score(Decimal(points + 1) / len(games))
    return min(rating, MAX_FIRST_RATING) if rating >= RATING_FLOOR else None


def lifted_in_2024(rating: int) -> int:
    """Return what a *rating* from before March 2024 is on today's scale.

    >>> lifted_in_2024(1400), lifted_in_2024(2100)
    (1640, 2100)
    """
    return rating + round_half_away(LIFTED_SHARE * max(0, LIFTED_BELOW - rating))


def rating_today(rating: int, date: str) -> int:
    """Return a *rating* on today's scale, given a PGN *date*. With no year, it is taken as new.

    >>> [rating_today(1400, date) for date in ("2022.07.29", "2024.03.01", "????.??.??")]
    [1640, 1400, 1400]
    """
    found = re.match(r"([0-9]{4})(?:[-./]([0-9]{1,2}))?", date)
    is_old = found and (int(found[1]), int(found[2] or 12)) < LIFTED_IN
    return lifted_in_2024(rating) if is_old else rating
