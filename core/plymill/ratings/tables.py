"""The two tables of FIDE's rating regulations (Handbook B.02, 8.1)."""

from bisect import bisect_left
from decimal import ROUND_HALF_UP, Decimal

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
# fmt: on


def round_half_away(value: Decimal) -> int:
    """Round as FIDE does: halves away from zero, where Python's `round` takes the even number.

    >>> round_half_away(Decimal("-12.5"))
    -13
    """
    return int(value.to_integral_value(ROUND_HALF_UP))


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
