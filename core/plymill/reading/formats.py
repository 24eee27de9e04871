"""The formats that games are read from. A new one is a package here, and an entry in FORMATS."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from plymill.model.errors import InputError
from plymill.model.game import Game
from plymill.reading.json.games import read_json
from plymill.reading.limits import Limits
from plymill.reading.pgn.game import read_pgn
from plymill.reading.text import Window, encoding_of

# Text has next to no control characters; a tenth of random bytes are such.
BINARY_SHARE = 0.05
_NOT_CONTROL = bytes(set(range(256)) - set(range(32)) | set(b"\t\n\r\f\x1a"))
_SIGNATURES = {
    rb"%PDF": "a PDF document",
    rb"\{\\rtf": "a rich text (RTF) document. Save it as plain text",
    rb"\xd0\xcf\x11\xe0": "an office document. Save it as plain text",
    rb"\x89PNG|\xff\xd8\xff|GIF8": "a picture",
    rb"Rar!|7z\xbc\xaf|\xfd7zXZ|(?s:.{257})ustar[\0 ]": "a rar, 7z, xz or tar archive. Unpack it",
    rb"Scid\.s": "a Scid database. Export it as PGN",
}
TRF_SIGNATURE = re.compile(r"^ *001 [ 0-9]{3}[0-9] |\A\s*012 ", re.M)
RATING_LIST_SIGNATURE = re.compile(
    r"\A\s*(?:ID ?Number +Name |(?:<\?xml[^>]*>\s*)?<playerslist)", re.I
)
_MARKUP = re.compile(
    r"\s*<(?:!doctype|!--|\?xml|html|head|body|meta|title|script|div|h1|pre|p)\b", re.I
)


@dataclass(frozen=True, slots=True)
class InputFormat:
    name: str
    #: Files so named are taken from a folder or a zip. Their content still tells their format.
    suffixes: tuple[str, ...]
    #: What shows the format, somewhere near the start of the text.
    signature: re.Pattern[str]
    #: A line that begins so surely begins a game, which lets an upload be counted unread.
    game_start: bytes
    #: Yields each game, a bad one with its error. The last argument is for `in_file`.
    read: Callable[[Window, Limits, str | None], Iterator[Game]]


PGN = InputFormat(
    name="PGN",
    suffixes=(".pgn", ".txt"),
    signature=re.compile(r'\[\w+ "|^1\.', re.M),
    game_start=b'[Event "',
    read=read_pgn,
)
JSON = InputFormat(
    name="JSON",
    suffixes=(".json", ".ndjson", ".jsonl"),
    signature=re.compile(
        r'^[ \t\x1e]*(?:\[\s*)?\{\s*"[^"\n]*"\s*:|\A\s*(?:\[\s*\]|\{\s*\})\s*\Z', re.M
    ),
    game_start=b'{"',
    read=read_json,
)
FORMATS = (PGN, JSON)
FORMAT_NAMES = " or ".join(each.name for each in FORMATS)


def format_of(head: str) -> InputFormat:
    """Return the format whose signature comes first. Bare moves have none, and are PGN."""
    places = {each: found.start() for each in FORMATS if (found := each.signature.search(head))}
    return min(places, key=places.__getitem__, default=PGN)


def refuse_binary(head: bytes) -> None:
    for signature, name in _SIGNATURES.items():
        if re.match(signature, head):
            raise InputError(f"This is not a {FORMAT_NAMES} file but {name}.")
    if b'[Event "' in head:
        return
    # A download that stopped may be padded with zeros.
    data = head.rstrip(b"\0") or head
    has_controls = len(data.translate(None, _NOT_CONTROL)) > BINARY_SHARE * len(data)
    if has_controls and not encoding_of(head).lower().startswith(("utf-16", "utf-32")):
        raise InputError(
            f"This is binary data, not a {FORMAT_NAMES} file. "
            "If it is a ChessBase database, export it as PGN."
        )


def is_trf(head: str) -> bool:
    found, game = TRF_SIGNATURE.search(head), re.search(r'^\[\w+ "', head, re.M)
    return bool(found and (not game or found.start() < game.start()))


def refuse_event_file(head: str) -> None:
    if is_trf(head) or RATING_LIST_SIGNATURE.match(head):
        what = "a tournament report (TRF)" if is_trf(head) else "FIDE's rating list"
        raise InputError(f"This is {what}, which has no moves. Give it to `plymill event`.")


def refuse_markup(head: str) -> None:
    if _MARKUP.match(head):
        raise InputError(
            "This is a web page (HTML or XML), not a game file. The download may need a sign-in."
        )
