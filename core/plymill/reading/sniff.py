"""Refusing by name a file that holds no games, as told by its first bytes."""

import re

from plymill.model.errors import InputError
from plymill.reading.formats import FORMAT_NAMES
from plymill.reading.text import encoding_of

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


def refuse_markup(head: str) -> None:
    if _MARKUP.match(head):
        raise InputError(
            "This is a web page (HTML or XML), not a game file. The download may need a sign-in."
        )
