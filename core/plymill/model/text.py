"""Text for messages, with a stranger's made harmless. Every command loads it, so it is light."""

import re
from collections.abc import Sequence
from itertools import groupby

# Controls, which terminals obey; marks that reorder a line; and halves of surrogate pairs.
UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


QUOTED_CHARACTERS = 40


def printable(text: str) -> str:
    r"""Return *text* on one line, with a mark in place of each control character.

    >>> printable("Tal\x1b[2J\tM.")
    'Tal�[2J M.'
    """
    return UNPRINTABLE.sub(lambda found: " " if found[0].isspace() else "\ufffd", text)


def quote(text: str, most: int = QUOTED_CHARACTERS) -> str:
    r"""Return the start of *text* on one line, in quotes, safe to print.

    >>> print(quote("Best\n wishes\x1b"))
    "Best wishes\x1b"
    """
    words = " ".join(text.strip()[: 4 * most].split())
    shown = words if len(words) <= most else words[: most - 1] + "…"
    return '"' + "".join(c if c.isprintable() else ascii(c)[1:-1] for c in shown) + '"'


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def numbered(noun: str, numbers: Sequence[int]) -> str:
    return f"{noun}{'s' * (len(numbers) > 1)} {spans(numbers)}"


def spans(numbers: Sequence[int]) -> str:
    """Return rising *numbers* in short.

    >>> spans([1, 4, 5, 6])
    '1, 4 to 6'
    """
    runs = [
        [number for _, number in run]
        for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])
    ]
    return ", ".join(f"{run[0]} to {run[-1]}" if run[1:] else str(run[0]) for run in runs)
