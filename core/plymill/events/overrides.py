"""An organiser's corrections, as a CSV file that opens and saves in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, fields
from enum import StrEnum

from plymill.events.entries import MAX_ROUND, TAG_CHARACTERS
from plymill.model.errors import InputError, LimitError
from plymill.model.tags import MAX_RATING, standard_result, tidy
from plymill.model.text import quote
from plymill.reading import formats
from plymill.reading.text import decode

MAX_BYTES = 2 << 20
SIZE_LIMIT = f"the limit of {MAX_BYTES >> 20} MiB for overrides"
MAX_K = 100
MAX_FIDE_ID = 10**12
NOTE_CHARACTERS = 300
# A title and some empty rows may stand above the header.
MAX_ROWS_ABOVE = 20


class Ruling(StrEnum):
    """A round's result, for the row's player."""

    WIN = "win"
    DRAW = "draw"
    LOSS = "loss"
    FORFEIT_WIN = "forfeit win"
    FORFEIT_LOSS = "forfeit loss"
    DOUBLE_FORFEIT = "double forfeit"
    FULL_BYE = "full bye"
    HALF_BYE = "half bye"
    ZERO_BYE = "zero bye"
    VOID = "void"
    #: These two go by colour, whichever player the row names.
    WHITE_WINS = "white wins"
    BLACK_WINS = "black wins"


BY_COLOR = (Ruling.WHITE_WINS, Ruling.BLACK_WINS)
_SPELLINGS = {ruling.value: ruling for ruling in Ruling} | {
    **dict.fromkeys(("1", "1.0", "1.00", "won"), Ruling.WIN),
    **dict.fromkeys(("0.5", ".5", "0.50", "=", "1/2-1/2"), Ruling.DRAW),
    **dict.fromkeys(("0", "0.0", "0.00", "lost"), Ruling.LOSS),
    "1-0": Ruling.WHITE_WINS,
    "0-1": Ruling.BLACK_WINS,
    "0-0": Ruling.DOUBLE_FORFEIT,
    "bye": Ruling.FULL_BYE,
}
_WHOLE_NUMBER = re.compile(r"([0-9]{1,13}|[0-9]{1,3}(?:[.,' ][0-9]{3}){1,3})(?:[.,]0{1,2})?")


@dataclass(frozen=True, slots=True)
class Override:
    #: With `fide_id`, says whom the row is about. A team's name serves for its bye.
    player: str | None = None
    fide_id: int | None = None
    new_name: str | None = None
    #: 0 makes the player unrated.
    rating: int | None = None
    k: int | None = None
    round: int | None = None
    result: Ruling | None = None
    opponent: str | None = None
    note: str | None = None
    #: The opponent in the pairing that the result was given for, or "" for none. A server notes
    #: it before the games change. It is no column of the file.
    against: str | None = field(default=None, compare=False)

    @property
    def cells(self) -> tuple[str | int | None, ...]:
        return tuple(getattr(self, name) for name in COLUMNS)

    @property
    def changes_anything(self) -> bool:
        return any(each is not None for each in (self.new_name, self.rating, self.k, self.result))

    @property
    def subject(self) -> str:
        return self.player or f"FIDE id {self.fide_id}"


COLUMNS = tuple(each.name for each in fields(Override) if each.compare)


def in_force(overrides: Iterable[Override]) -> list[Override]:
    return [each for each in overrides if each.changes_anything]


def read_overrides(content: bytes) -> list[Override]:
    """Return the rows that change anything, and those that only name a player.

    A name may have been edited in place, which only the games can show. Raises InputError, with
    the line, for a bad row.
    """
    if len(content) > MAX_BYTES:
        raise LimitError(f"The file is past {SIZE_LIMIT}.")
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError("The overrides are a workbook. Save them as CSV.")
    formats.refuse_binary(content)
    overrides = []
    for line, cells in _rows("".join(decode([content]))):
        try:
            override = _override(cells)
        except ValueError as error:
            raise InputError(f"Overrides, line {line}: {error}.") from error
        if override.changes_anything or (override.player and not override.round):
            overrides.append(override)
    return overrides


def _rows(text: str) -> Iterator[tuple[int, dict[str, str]]]:
    above, delimiter = _find_header(text.split("\n", MAX_ROWS_ABOVE)[:MAX_ROWS_ABOVE])
    body = io.StringIO(text.split("\n", above)[-1])
    reader = csv.reader(body, delimiter=delimiter, skipinitialspace=True)
    try:
        header = _column_names(next(reader))
        _check_header(header)
        for row in reader:
            line = above + reader.line_num
            if any(cell.strip() for cell in row[len(header) :]):
                raise InputError(
                    f"Overrides, line {line}: there are more cells than columns. "
                    "Put a name that has a comma in double quotes."
                )
            if _column_names(row) != header:
                yield line, dict(zip(header, map(_text, row), strict=False))
    except csv.Error as error:
        raise InputError(f"Overrides, line {above + reader.line_num}: {error}.") from error


def _find_header(lines: list[str]) -> tuple[int, str]:
    """Return how many lines stand above the header, and what parts its cells."""
    for above, line in enumerate(lines):
        for delimiter in ",;\t|":
            names = _column_names(line.split(delimiter))
            if len(names) > 1 and {"player", "fide_id"} & set(names):
                return above, delimiter
    raise InputError(f"The overrides have no header. Their columns are {', '.join(COLUMNS)}.")


def _column_names(cells: list[str]) -> list[str]:
    return [
        "_".join(re.findall(r"[^\W_]+", cell.lower())).replace("fideid", "fide_id")
        for cell in cells
    ]


def _check_header(header: list[str]) -> None:
    # A misspelt column must not silently correct nothing. Beside all of ours, it is the user's own.
    may_be_misspelt = not set(COLUMNS) <= set(header)
    for name in filter(None, header):
        if name not in COLUMNS and may_be_misspelt:
            raise InputError(
                f"The overrides have a column {quote(name)}. Use only {', '.join(COLUMNS)}."
            )
        if name in COLUMNS and header.count(name) > 1:
            raise InputError(f"The overrides have the column {name} twice.")


def _text(cell: str) -> str:
    # The apostrophe is what keeps a spreadsheet from running a cell as a formula.
    return re.sub(r"(^|;)'(?=[-=+@])", r"\1", " ".join(tidy(cell).split()))


def _override(cells: dict[str, str]) -> Override:
    is_unrated = cells.get("rating", "").lower() == "unrated"
    override = Override(
        player=cells.get("player", "")[:TAG_CHARACTERS] or None,
        fide_id=_number(cells, "fide_id", 1, MAX_FIDE_ID),
        new_name=cells.get("new_name", "")[:TAG_CHARACTERS] or None,
        rating=0 if is_unrated else _number(cells, "rating", 0, MAX_RATING),
        k=_number(cells, "k", 1, MAX_K),
        round=_number(cells, "round", 1, MAX_ROUND),
        result=_ruling(cells.get("result", "")),
        opponent=cells.get("opponent", "")[:TAG_CHARACTERS] or None,
        note=cells.get("note", "")[:NOTE_CHARACTERS] or None,
    )
    if override.changes_anything and not (override.player or override.fide_id):
        raise ValueError("the row names no player")
    if not override.result and (override.opponent or "").lower() in _SPELLINGS.keys() - {"bye"}:
        raise ValueError(f"{quote(override.opponent or '')} is a result, in the opponent's column")
    if override.result and not (override.round or override.opponent):
        raise ValueError("a result needs its round")
    return override


def _number(cells: dict[str, str], column: str, low: int, high: int) -> int | None:
    if not (text := cells.get(column)):
        return None
    found = _WHOLE_NUMBER.fullmatch(text)
    if found and low <= (number := int(re.sub("[^0-9]", "", found[1]))) <= high:
        return number
    raise ValueError(f"{column} must be a whole number from {low} to {high:,}, not {quote(text)}")


def _ruling(text: str) -> Ruling | None:
    if not text:
        return None
    plain = standard_result(text.replace(",", ".")).lower()
    words = re.sub(r"(?<=[a-z])[-_](?=[a-z])", " ", plain).replace(" point", "")
    if words in _SPELLINGS:
        return _SPELLINGS[words]
    raise ValueError(
        f"the result {quote(text)} is none of {', '.join(Ruling)}. "
        "Words are safest, since a spreadsheet turns 1-0 into a date"
    )
