"""From bytes in any usual encoding to text whose lines end in LF."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

WESTERN = "cp1252"
CODE_PAGES = {
    "latin": (WESTERN, "cp1250", "cp1254", "cp1257"),
    "other": (WESTERN, "cp1251", "cp1253", "cp1255", "cp1256", "koi8-r", "gb18030", "cp949"),
}
# A few names say little, and most old PGN is Western: another page must fit this much better.
WESTERN_ADVANTAGE = 1.5
SAMPLE_BYTES = 4096

# How a file begins, by its byte order mark or else by the zeros in its first letters.
_STARTS = {
    "utf-32-le": rb"\xff\xfe\0\0|(?:[\t-~]\0\0\0){3}",
    "utf-32-be": rb"\0\0\xfe\xff|(?:\0\0\0[\t-~]){3}",
    "utf-16-le": rb"\xff\xfe|(?:[\t-~]\0){4}",
    "utf-16-be": rb"\xfe\xff|(?:\0[\t-~]){4}",
}
# How a PGN file begins when it is joined to one in another encoding.
_JOINS = {
    b"\xff\xfe[\0": "utf-16-le",
    b"\xfe\xff\0[": "utf-16-be",
    b"\xef\xbb\xbf[": "utf-8",
    b"[Event ": "utf-8",
}
_JOIN_BYTES = max(map(len, _JOINS))
# Byte order marks, zero-width spaces, soft hyphens, direction marks, padding, DOS's end of file.
_INVISIBLE = "\ufeff\u200b\u2060\u00ad\u200e\u200f\0\x1a"
# In a code page, a Latin word mixes high bytes with ASCII letters; a Cyrillic one has no ASCII.
_WORD_OF_ANOTHER_SCRIPT = re.compile(
    rb"(?<![A-Za-z\x80-\xff])[\xa8\xb0-\xff][\xa1-\xff]+(?![A-Za-z\xa1-\xff])"
)
_ACCENT = re.compile(rb"[A-Za-z][\x80-\xff]|[\x80-\xff][A-Za-z]")
# ½-½, which rules out the pages that have no ½.
_DRAW = re.compile(rb"\xbd[-:\x96\x97]\xbd")
_BREAK = re.compile(rb'[\s"{}]')


def wide_encoding(head: bytes) -> str | None:
    return next((name for name, start in _STARTS.items() if re.match(start, head)), None)


def decode(blocks: Iterable[bytes], head: bytes) -> Iterator[str]:
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    for text in _decode_joined(blocks, wide_encoding(head) or "utf-8"):
        for character in _INVISIBLE:
            text = text.replace(character, "")
        yield newlines.decode(text)
    yield newlines.decode("", final=True)


def _decode_joined(blocks: Iterable[bytes], encoding: str) -> Iterator[str]:
    decoder, held = _decoder(encoding), b""
    for block in blocks:
        data, start = held + block, 0
        joins = re.finditer(b"|".join(map(re.escape, _JOINS)), data) if b"[" in data else ()
        for join in joins:
            if _JOINS[join[0]] != encoding:
                yield decoder.decode(data[start : join.start()], final=True)
                encoding, start = _JOINS[join[0]], join.start()
                decoder = _decoder(encoding)
        # A join may straddle two blocks.
        stop = max(start, len(data) - _JOIN_BYTES + 1)
        yield decoder.decode(data[start:stop])
        held = data[stop:]
    yield decoder.decode(held, final=True)


def _decoder(encoding: str) -> codecs.IncrementalDecoder:
    if encoding == "utf-8":
        return _Utf8OrCodePage()
    return codecs.getincrementaldecoder(encoding)("replace")


class _Utf8OrCodePage(codecs.BufferedIncrementalDecoder):
    """Reads each line as UTF-8 if it is that, since joined files mix UTF-8 with code pages."""

    def __init__(self) -> None:
        super().__init__()
        # Evidence is kept apart by script, as a Russian file may follow a German one.
        self._samples = {"latin": b"", "other": b""}
        self._script = "latin"

    def _buffer_decode(self, input: "ReadableBuffer", errors: str, final: bool) -> tuple[str, int]:
        data = bytes(input)
        whole_lines = max(data.rfind(b"\n"), data.rfind(b"\r")) + 1
        if not final and len(data) - whole_lines <= SAMPLE_BYTES:
            data = data[:whole_lines]
        try:
            return codecs.utf_8_decode(data, "strict", final)
        except UnicodeDecodeError:
            return self._decode_lines(data.splitlines(keepends=True)), len(data)

    def _decode_lines(self, lines: list[bytes]) -> str:
        texts = list(map(_as_utf8, lines))
        foreign: dict[str, list[int]] = {}
        for place, line in enumerate(lines):
            if texts[place] is None:
                if _WORD_OF_ANOTHER_SCRIPT.search(line):
                    self._script = "other"
                elif _ACCENT.search(line):
                    self._script = "latin"
                foreign.setdefault(self._script, []).append(place)
        for script, places in foreign.items():
            # Tag names and moves would only dilute the evidence.
            words = (word for place in places for word in _BREAK.split(lines[place]))
            sample = b" ".join(word for word in words if not word.isascii())
            self._samples[script] = (sample + b" " + self._samples[script])[:SAMPLE_BYTES]
            page = _code_page(self._samples[script], CODE_PAGES[script])
            for place in places:
                texts[place] = lines[place].decode(page, "replace")
        return "".join(filter(None, texts))


def _as_utf8(line: bytes) -> str | None:
    try:
        # A download may stop in the middle of a character.
        text, used = codecs.utf_8_decode(line)
        return text if used == len(line) or not text.isascii() else None
    except UnicodeDecodeError:
        return None


def _code_page(sample: bytes, pages: tuple[str, ...]) -> str:
    # Imported here, since clean files should not wait for it.
    import chardet

    if _DRAW.search(sample):
        pages = tuple(page for page in pages if b"\xbd".decode(page, "replace") == "½")
    fits = {
        codecs.lookup(guess["encoding"]).name: guess["confidence"]
        for guess in chardet.detect_all(sample, ignore_threshold=True, include_encodings=pages)
        if guess["encoding"]
    }
    western = fits.pop(WESTERN, 0.0) * WESTERN_ADVANTAGE
    return max(
        (page for page in fits if fits[page] > western), key=fits.__getitem__, default=WESTERN
    )
