"""Words for the user, on standard error. Results go to standard output and nowhere else."""

import sys

from plymill.model.text import printable


def say(text: str) -> None:
    print("\n".join(map(printable, text.split("\n"))), file=sys.stderr, flush=True)


def complain(text: str) -> None:
    say(f"plymill: {text}")
