"""A TRF's line for one player: who they are, and a cell for each round."""

import re
from dataclasses import dataclass
from typing import Literal

from plymill.model.errors import LimitError
from plymill.reading.trf.dates import read_birth
from plymill.reading.trf.types import SHARES, Code, TrfPlayer

MAX_ROUNDS = 99
NAME_START, NAME_END = 14, 47
FIRST_CELL, CELL_WIDTH = 91, 10

_TITLES = {
    **{title: title for title in ("GM", "IM", "FM", "CM", "WGM", "WIM", "WFM", "WCM")},
    "G": "GM", "M": "IM", "I": "IM", "F": "FM", "C": "CM",
    "WG": "WGM", "WM": "WIM", "WI": "WIM", "WF": "WFM", "WC": "WCM",
}  # fmt: skip
_SEXES: dict[str, Literal["m", "f"]] = {"m": "m", "w": "f", "f": "f"}
_FIGURES = re.compile(
    r" (?P<rating>[ 0-9]{4}) (?P<federation>[^0-9]{3}) (?P<id>.{11}) (?P<born>.{10})"
    r"(?P<points>[ 0-9-]{3}[.,][0-9]|[ 0-9][0-9][.,][0-9]{2}| [ 0-9]{4}) (?P<rank>[ 0-9]{4})  "
    r"(?=[ 0-9]{4} )"
)
_CELL = re.compile(r"(?:([0-9]{1,4}) )? *(?:([WB-]) )? *([^ ]?)")
_RESULTS: dict[str, Code] = {**{code: code for code in SHARES}, "½": "=", "": "*", "?": "*"}
# Older programs write a bye as a game against nobody.
_AS_BYE: dict[Code, Code] = {"1": "F", "W": "F", "=": "H", "D": "H", "0": "Z", "L": "Z", "-": "Z"}


@dataclass(frozen=True, slots=True)
class Cell:
    opponent: int | None
    is_white: bool | None
    result: Code


@dataclass(frozen=True, slots=True)
class PlayerLine:
    line: int
    player: TrfPlayer
    cells: dict[int, Cell]
    #: The cells that make no sense, as written.
    unread: dict[int, str]


def read_player(text: str, line: int) -> PlayerLine | None:
    """Return what the line says, or None if its columns cannot be found."""
    number = text[4:8].strip()
    found = _figures(text)
    if not (found and re.fullmatch("[0-9]+", number) and int(number)):
        return None
    points = re.fullmatch(r"-?[0-9]*[.,]?[0-9]+", found["points"].strip())
    player = TrfPlayer(
        number=int(number),
        name=" ".join(text[NAME_START : found.start()].split()) or f"Player {int(number)}",
        sex=_SEXES.get(text[9:10].lower()),
        title=_TITLES.get(text[10:13].strip().upper()),
        rating=whole_number(found["rating"]),
        federation=found["federation"].strip().upper() or None,
        fide_id=whole_number(found["id"]),
        born=read_birth(found["born"]),
        points=float(points[0].replace(",", ".")) if points else None,
        rank=whole_number(found["rank"]),
    )
    rest = text[found.end() :].rstrip()
    if len(rest) > MAX_ROUNDS * CELL_WIDTH:
        raise LimitError(f"Line {line} is past the limit of {MAX_ROUNDS} rounds.")
    cells, unread = {}, {}
    for round, start in enumerate(range(0, len(rest), CELL_WIDTH), 1):
        written = rest[start : start + CELL_WIDTH]
        cell = _cell(written)
        if cell is None:
            unread[round] = written.strip()
        elif cell.opponent or cell.result != "*":
            cells[round] = cell
    return PlayerLine(line, player, cells, unread)


def whole_number(text: str) -> int | None:
    """Return the number in a field, in which 0 stands for none."""
    return int(text) or None if re.fullmatch(" *[0-9]{1,12} *", text) else None


def _figures(text: str) -> re.Match[str] | None:
    """Find the columns after the name, which move if it is too long or was padded by bytes."""
    padded = text.ljust(2 * FIRST_CELL)
    name = text[NAME_START:NAME_END]
    by_bytes = NAME_END - sum(len(each.encode(errors="replace")) - 1 for each in name)
    width = NAME_END - NAME_START
    others = sorted(range(NAME_START, NAME_END + width), key=lambda end: abs(end - NAME_END))
    matches = filter(None, (_FIGURES.match(padded, end) for end in (NAME_END, by_bytes, *others)))
    first = next(matches, None)
    if first is None or re.search("[.,]", first["points"]):
        return first
    # Blank columns fit anywhere, and a decimal point in only one place.
    return next((each for each in matches if re.search("[.,]", each["points"])), first)


def _cell(written: str) -> Cell | None:
    text = written.upper().ljust(CELL_WIDTH)
    opponent, color, sign = text[:4], text[5], text[7].strip()
    is_in_columns = re.fullmatch("[ 0-9]{4} [WB -] .  ", text)
    if not is_in_columns:
        if not (found := _CELL.fullmatch(text.strip())):
            return None
        opponent, color, sign = found[1] or "", found[2] or "-", found[3]
    number, result = whole_number(opponent), _RESULTS.get(sign)
    if result is None or (opponent.strip("0 ") and not number):
        return None
    if not number:
        return Cell(None, None, _AS_BYE.get(result, result))
    return Cell(number, {"W": True, "B": False}.get(color), result)


def as_bye(cell: Cell) -> Cell:
    """Return a round against a dummy player as the bye that it stands for."""
    return Cell(None, None, "U" if SHARES[cell.result] == 1 else _AS_BYE.get(cell.result, "Z"))
