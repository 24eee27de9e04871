"""Telling by its first bytes what a file is, so that the wrong one is refused by name."""

import re

from plymill.model.errors import InputError
from plymill.reading.text import wide_encoding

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
_MARKUP = re.compile(
    r"\s*<(?:!doctype|!--|\?xml|html|head|body|meta|title|script|div|h1|pre|p)\b", re.I
)
_JSON = re.compile(r'^[ \t\x1e]*(?:\[\s*)?\{\s*"[^"\n]*"\s*:|\A\s*(?:\[\s*\]|\{\s*\})\s*\Z', re.M)
_PGN = re.compile(r'\[\w+ "|^1\.', re.M)


def refuse_binary(head: bytes) -> None:
    for signature, name in _SIGNATURES.items():
        if re.match(signature, head):
            raise InputError(f"This is not a PGN or JSON file but {name}.")
    if wide_encoding(head) or b'[Event "' in head:
        return
    # A download that stopped may be padded with zeros.
    data = head.rstrip(b"\0") or head
    if len(data.translate(None, _NOT_CONTROL)) > BINARY_SHARE * len(data):
        raise InputError(
            "This is binary data, not a PGN or JSON file. "
            "If it is a ChessBase database, export it as PGN."
        )


def refuse_markup(head: str) -> None:
    if _MARKUP.match(head):
        raise InputError(
            "This is a web page (HTML or XML), not a game file. The download may need a sign-in."
        )


def is_json(head: str) -> bool:
    json, pgn = _JSON.search(head), _PGN.search(head)
    return json is not None and (pgn is None or json.start() < pgn.start())
