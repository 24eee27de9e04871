"""Help with the names in overrides that are not as the games have them."""

import re
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from functools import cached_property

from plymill.events.overrides import Override
from plymill.events.report import Fault
from plymill.events.roster import Roster
from plymill.model.text import printable, quote

# Each goes through all the players, and a file may have thousands of rows that fit nobody.
MOST_HINTS = 20
LEAST_LIKENESS = 0.7


class Hints:
    def __init__(self, roster: Roster) -> None:
        self._roster = roster
        self._left = MOST_HINTS

    def unknown(self, name: str) -> str:
        """Say that nobody has this name, and whose is closest."""
        said = f"No player is called {quote(name)}."
        self._left -= 1
        if self._left < 0:
            return said
        words = _words(name)
        # A surname alone is like no whole name.
        holding = [key for key in self._names if set(words) <= set(key.split())]
        close = get_close_matches(" ".join(words), self._names, 1, LEAST_LIKENESS)
        if found := holding if len(holding) == 1 else close:
            return f"{said} Did you mean {quote(self._names[found[0]])}?"
        return said

    @cached_property
    def _names(self) -> dict[str, str]:
        return {" ".join(_words(person.name)): person.name for person in self._roster}


def edited_names(roster: Roster, overrides: Sequence[Override], hints: Hints) -> Iterator[Fault]:
    """Warn of each name that seems to be corrected in the column `player`, which renames nobody."""
    given = {each.new_name for each in overrides}
    for row in overrides:
        if not row.player or row.new_name or row.player in given:
            continue
        found = roster.find(row.player, row.fide_id)
        if found and row.fide_id:
            name = found[0].name
            if row.player not in map(_as_in_a_cell, (name, *found[0].said["Name"])):
                yield _warning(name, f"An override calls this player {quote(row.player)}.")
        elif not (found or row.fide_id or row.changes_anything):
            yield _warning(row.player, hints.unknown(row.player))


def _warning(name: str, cause: str) -> Fault:
    message = f"{cause} The column player renames nobody: put a corrected name in new_name."
    return Fault(code="unused_override", severity="warning", players=(name,), message=message)


def _as_in_a_cell(name: str) -> str:
    return " ".join(printable(name).split())


def _words(name: str) -> list[str]:
    return sorted(re.findall(r"[^\W_]+", name.casefold()))
