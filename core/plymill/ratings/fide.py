"""FIDE's ratings (Handbook B.02), in decimals: binary floats would round some halves wrongly."""

import re
from collections.abc import Sequence
from decimal import Decimal
from enum import StrEnum

from plymill.ratings.tables import gap_for_score, round_half_away, score_for_gap

#: For reports to say which rules were applied.
RULES = "FIDE's rating regulations of March 2024, as amended in October 2025"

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
