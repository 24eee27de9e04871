"""Adding one row to the overrides in force."""

from collections.abc import Sequence
from dataclasses import astuple

from plymill.events.corrections import correct
from plymill.events.entries import Entry
from plymill.events.overrides import COLUMNS, MAX_BYTES, SIZE_LIMIT, Override, in_force
from plymill.events.report import Fault
from plymill.model.errors import InputError, LimitError


def with_override(
    entries: Sequence[Entry], overrides: Sequence[Override], row: Override
) -> tuple[Override, ...]:
    """Return the overrides with *row* last. One that fits nothing is refused, and not kept."""
    if bool(row.round) != bool(row.result):
        raise InputError("Give both the round and the result, or neither.")
    if not row.changes_anything:
        raise InputError("Give a new name, a rating or a result.")
    old = in_force(overrides)
    new = [*old, row]
    if sum(map(_most_bytes, new)) > MAX_BYTES - len(str(COLUMNS)):
        raise LimitError(f"One more row would be past {SIZE_LIMIT}.")
    known = set(_misfits(entries, old))
    if misfit := next((each for each in _misfits(entries, new) if each not in known), None):
        raise InputError(misfit.message)
    return tuple(new)


def _most_bytes(row: Override) -> int:
    """Return no less than the row takes in a file, where a cell may be quoted and made inert."""
    cells = (str(cell or "") for cell in astuple(row))
    return sum(len(cell.encode()) + cell.count('"') + cell.count(";") + 4 for cell in cells)


def _misfits(entries: Sequence[Entry], overrides: Sequence[Override]) -> list[Fault]:
    return [each for each in correct(entries, overrides).faults if each.severity == "error"]
