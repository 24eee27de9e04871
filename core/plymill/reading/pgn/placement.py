"""What is wrong in a FEN's first field, which places the pieces."""

import re

from plymill.model.text import counted, quote

RANKS = FILES = 8


def closed_up(text: str) -> str:
    """Return *text* without the spaces around its slashes, which line breaks and editors add."""
    return "/".join(part.strip() for part in text.split("/"))


def placement_fault(placement: str) -> str | None:
    """Return the first fault, as part of a sentence.

    >>> placement_fault("7K/8/k1P6/7p/8/8/8/8")
    'rank 6, "k1P6", has 9 squares, not 8'
    """
    ranks = placement.split("/")
    if len(ranks) != RANKS:
        return f"it has {counted(len(ranks), 'rank')}, not {RANKS}"
    for number, rank in zip(range(RANKS, 0, -1), ranks, strict=True):
        if fault := _rank_fault(rank):
            return f"rank {number}, {quote(rank)}, has {fault}"
    return None


def _rank_fault(rank: str) -> str | None:
    if stray := re.search("[^1-9pnbrqkPNBRQK]", rank):
        return f"{quote(stray[0])}, which is neither a piece of KQRBNP nor a digit from 1 to 8"
    squares = sum(int(each) if each.isdigit() else 1 for each in rank)
    if squares != FILES:
        return f"{counted(squares, 'square')}, not {FILES}"
    return "two digits in a row" if re.search("[1-9]{2}", rank) else None
