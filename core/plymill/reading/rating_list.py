"""FIDE's rating list, as TXT or XML. Of its million players, only an event's own are kept."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from html import unescape
from itertools import chain, pairwise
from typing import Literal

from plymill.model.errors import InputError
from plymill.model.folding import folded
from plymill.model.text import printable
from plymill.ratings.fide import TimeControl

# A line has some 160 characters, and a player in XML some 500.
MAX_RECORD_CHARACTERS = 10_000
# Two show that a name is not enough to tell who is meant.
MOST_NAMESAKES = 2

_MONTHS = ("JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC")
_MONTH = re.compile(rf"({'|'.join(_MONTHS)})([0-9]{{2}})", re.I)
#: The XML's name for each of the TXT's columns.
_COLUMNS = {
    "id number": "fideid", "name": "name", "fed": "country", "sex": "sex", "b-day": "birthday",
    "tit": "title", "wtit": "w_title", "born": "birthday",
    "srtng": "rating", "sk": "k", "k": "k",
    "rrtng": "rapid_rating", "rk": "rapid_k", "brtng": "blitz_rating", "bk": "blitz_k",
}  # fmt: skip
_PREFIXES = {TimeControl.STANDARD: "", TimeControl.RAPID: "rapid_", TimeControl.BLITZ: "blitz_"}
_SEXES: dict[str, Literal["m", "f"]] = {"M": "m", "F": "f"}
_ELEMENT = re.compile(r"<(\w+)>([^<]*)</")
_XML_KEY = re.compile(r"<fideid>\s*([0-9]+)\s*</fideid>\s*<name>([^<]*)")
_NO_LETTERS = re.compile(r"[\W_]+")


@dataclass(frozen=True, slots=True)
class ListedPlayer:
    fide_id: int
    name: str
    federation: str | None
    sex: Literal["m", "f"] | None
    #: The highest, and a woman's title beside it.
    title: str | None
    womens_title: str | None
    birth_year: int | None
    #: Each only where the player is rated.
    ratings: dict[TimeControl, int]
    k: dict[TimeControl, int]


@dataclass(frozen=True, slots=True)
class RatingList:
    """What one list says of the players who were sought in it."""

    players: tuple[ListedPlayer, ...]
    #: The ratings that it has a column for.
    time_controls: tuple[TimeControl, ...]
    #: So that a player who joins later is not taken to be missing from it.
    sought_ids: tuple[int, ...]
    #: As in 2026.10, if it says.
    month: str | None = None
    file: str | None = None


def name_key(name: str) -> str:
    """Return what is the same in the usual spellings of a name.

    >>> name_key("Sebag,Marie") == name_key("Marie Sébag")
    True
    """
    return " ".join(sorted(_NO_LETTERS.sub(" ", folded(name)).split()))


def read_rating_list(
    chunks: Iterable[str], ids: Collection[int], names: Collection[str], file: str | None = None
) -> RatingList:
    """Return the players with one of *ids* or *names*. Only *file* tells a single list's kind."""
    chunks = iter(chunks)
    head = next((chunk for chunk in chunks if chunk.strip()), "").lstrip()
    sought = _Sought(ids, names)
    if head.startswith("<"):
        columns, header = {name for name, _ in _ELEMENT.findall(head)}, ""
        records = _from_xml(chain([head], chunks), sought)
    else:
        header, _, rest = head.partition("\n")
        spans = _spans(header)
        columns, records = set(spans), _from_txt(chain([rest], chunks), spans, sought)
    if not {"fideid", "name", "rating"} <= columns:
        raise InputError("The rating list lacks the ids, the names or the ratings.")
    prefixes = _PREFIXES
    if "rapid_rating" not in columns:
        named = (each for each in _PREFIXES if each in (file or "").lower().rpartition("/")[2])
        prefixes = {next(named, TimeControl.STANDARD): ""}
    month = _MONTH.search(header) or _MONTH.search(file or "")
    return RatingList(
        players=tuple(_player(each, prefixes) for each in records),
        time_controls=tuple(prefixes),
        sought_ids=tuple(sorted(ids)),
        month=month and f"20{month[2]}.{_MONTHS.index(month[1].upper()) + 1:02}",
        file=file,
    )


class _Sought:
    def __init__(self, ids: Collection[int], names: Collection[str]) -> None:
        self._ids = set(map(str, ids))
        self._room = dict.fromkeys(filter(None, map(name_key, names)), MOST_NAMESAKES)
        self._words = {word for key in self._room for word in key.split()}

    def takes(self, fide_id: str, name: str) -> bool:
        if fide_id in self._ids:
            self._ids.remove(fide_id)
            return True
        # The first word rules out nearly all, at a fraction of the key's cost.
        first = name.partition(",")[0].lower()
        if not self._room or (first.isalpha() and first.isascii() and first not in self._words):
            return False
        if is_sought := self._room.get(key := name_key(name), 0) > 0 and fide_id.isdecimal():
            self._room[key] -= 1
        return is_sought


def _spans(header: str) -> dict[str, slice]:
    """Return where each column is, since FIDE changes the layout now and then."""
    titles = list(re.finditer(r"id ?number|\S+", header.lower()))
    starts = pairwise([*(each.start() for each in titles), MAX_RECORD_CHARACTERS])
    names = (
        "rating" if _MONTH.fullmatch(each[0]) else _COLUMNS.get(each[0].replace("idn", "id n"))
        for each in titles
    )
    return {name: slice(*span) for name, span in zip(names, starts, strict=True) if name}


def _records(chunks: Iterable[str], end: str) -> Iterator[str]:
    rest = ""
    for chunk in chunks:
        *whole, rest = (rest + chunk).split(end)
        yield from whole
        if len(rest) > MAX_RECORD_CHARACTERS:
            raise InputError("The rating list is damaged: a player's entry has no end.")
    yield rest


def _from_txt(
    chunks: Iterable[str], spans: Mapping[str, slice], sought: _Sought
) -> Iterator[dict[str, str]]:
    ids, names = spans["fideid"], spans["name"]
    for line in _records(chunks, "\n"):
        if sought.takes(line[ids].strip(), line[names]):
            yield {name: line[span].strip() for name, span in spans.items()}


def _from_xml(chunks: Iterable[str], sought: _Sought) -> Iterator[dict[str, str]]:
    # A parser takes many times as long over 30 million elements, of which a few are wanted.
    for record in _records(chunks, "</player>"):
        if (key := _XML_KEY.search(record)) and sought.takes(key[1], unescape(key[2])):
            yield {name: unescape(text).strip() for name, text in _ELEMENT.findall(record)}


def _player(fields: Mapping[str, str], prefixes: Mapping[TimeControl, str]) -> ListedPlayer:
    def number(name: str) -> int:
        found = re.match("[0-9]{1,4}", fields.get(name, ""))
        return int(found[0]) if found else 0

    def text(name: str) -> str | None:
        return printable(fields.get(name, ""))[:100] or None

    ratings = {each: number(f"{prefix}rating") for each, prefix in prefixes.items()}
    factors = {each: number(f"{prefix}k") for each, prefix in prefixes.items() if ratings[each]}
    return ListedPlayer(
        fide_id=int(fields["fideid"]),
        name=text("name") or "",
        federation=text("country"),
        sex=_SEXES.get(fields.get("sex", "").upper()),
        title=text("title") or text("w_title"),
        womens_title=text("w_title"),
        birth_year=number("birthday") or None,
        ratings={each: rating for each, rating in ratings.items() if rating},
        k={each: k for each, k in factors.items() if k},
    )
