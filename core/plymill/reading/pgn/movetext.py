"""From the text of a game's moves to words, comments and side lines. No board is needed yet."""

import re
from dataclasses import dataclass, field

from plymill.model.game import Notice
from plymill.model.tags import DASHES, RESULT_PATTERN
from plymill.model.text import quote
from plymill.reading.faults import GameError, too_deep
from plymill.reading.limits import Limits
from plymill.reading.pgn.spelling import CASTLING_PATTERN, FIGURINES, NULL_MOVES

NOVELTY = 146
MAX_NAG = 255
# More than a whole book on one opening has, and few enough to hold in memory.
MAX_SIDE_LINES = 20_000
# Numeric annotation glyphs, and the signs that people type for them.
_SIGNS = {
    1: "!",
    2: "?",
    3: "!! ‼",
    4: "?? ⁇",
    5: "!? ⁉",
    6: "?! ⁈",
    7: "□",
    10: "=",
    13: "∞ ~",
    14: "⩲ += +/=",
    15: "⩱ =+ =/+",
    16: "± +/-",
    17: "∓ -/+",
    18: "+- +--",
    19: "-+ --+",
    22: "⨀ ⊙",
    32: "⟳",
    36: "↑",
    40: "→",
    44: "=/∞ =∞",
    132: "⇆ ⇄",
    138: "⊕",
    140: "∆ Δ",
    142: "⌓",
}
GLYPHS = {sign: nag for nag, signs in _SIGNS.items() for sign in signs.split()}

# Each character stands for one, so that offsets still fit the text as written.
_TYPOGRAPHY = str.maketrans(
    {
        **dict.fromkeys(DASHES, "-"),
        # The multiplication sign, and Cyrillic letters that look Latin.
        **dict(zip("\u00d7\u0445\u0430\u0441\u0435\u041e", "xxaceO", strict=True)),
        "…": ".",
    }
)
_PIECE = rf"[A-Za-z{FIGURINES}]"
_MOVER = rf"(?:[{FIGURINES}][\ufe0e\ufe0f]? ?|[A-Za-z])?"
_ORIGIN = rf"[a-hA-H]?[1-8]?[-xX:\u00d7{DASHES}]?"
_TARGET = rf"[a-hA-H](?:[18]:?(?:[=/]?{_PIECE}|=?\({_PIECE}\))|[1-8]:?)"
# A move ends its word, but for a mark or the next move's number.
_END_OF_MOVE = r"(?=(?:e\.?p|ch|mate|N)?(?![^\W_])|\d{1,3}\.)"
#: Anything shaped like a move, in any language and either case.
MOVE_PATTERN = rf"(?:{CASTLING_PATTERN}|{_MOVER}{_ORIGIN}{_TARGET}){_END_OF_MOVE}"
#: A comment, which may hold others one deep, as some programs write them.
COMMENT_PATTERN = r"\{[^{}]*(?:\{[^{}]*\}[^{}]*){0,20}\}"
_GLYPH = "|".join(map(re.escape, sorted(GLYPHS, key=len, reverse=True)))
_TOKEN = re.compile(
    r"\s*(?:"
    # Nearly every move is of this form, so it is tried first and takes its number along.
    r"(?:(?P<its_number>\d{1,4})\.\s*)?(?P<plain>[KQRBN]?[a-h]?x?[a-h][1-8]|O-O)\+?(?=\s|\Z)"
    rf"|(?P<comment>{COMMENT_PATTERN}|\{{[^}}]*\}}|;.*|\[[^\[\]]*\])"
    r"|(?P<passant>(?i:\(e\.? ?p\.?\)|e\.? ?p\b))|(?P<unclosed>\{)|(?P<open>\()|(?P<close>\))"
    rf"|(?P<move>{MOVE_PATTERN})|(?P<result>(?:{RESULT_PATTERN})(?![\w/]))"
    r"|(?P<number>0?[1-9]\d{0,3}(?:\s?\.+|(?![\d/:-])))"
    rf"|\$(?P<nag>\d{{1,9}})|(?P<glyph>{_GLYPH})|(?P<novelty>T?N(?![\w@-]))"
    rf"|(?P<null>(?:{'|'.join(NULL_MOVES)})(?![\w-]))"
    # Escaped lines, a mail's quoting, punctuation, and check marks, which the board knows better.
    r"|(?P<nothing>^%.*|^>[> ]*|[.,+#†‡!?]|ch\b|\Z)"
    # A pawn's capture by its files alone, as in "ed".
    r"|(?P<short>[a-h][x:]?[a-h](?![\w-]))"
    r"|(?P<unknown>[^\s(){]+))",
    re.M,
)
_ANY_MOVE = re.compile(r"[a-h][1-8]|[O0]-[O0]")
_NUMBERED_MOVE = re.compile(rf"\d\.+\s*{MOVE_PATTERN}")
_RESIGNS = re.compile(r"(?i:(?:white |black )?resign)")
_LAST_RESULT = re.compile(rf"\s(?:{RESULT_PATTERN})\s*\Z")
# A word that cannot be a fragment of a move, or a ruled line.
_WORD = re.compile(r"(?![A-Za-z]?[a-h]?x?[a-h]?(?!\w))[^\W\d_]{3,}|-{2,}|[=_*]{3,}")


@dataclass(slots=True)
class Remarks:
    """What follows a move, or opens a line."""

    nags: list[int] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)
    side_lines: list["Line"] = field(default_factory=list)


@dataclass(slots=True)
class Line:
    """A run of moves as written. Its places are offsets into the movetext."""

    start: int
    end: int = 0
    words: list[str] = field(default_factory=list)
    offsets: list[int] = field(default_factory=list)
    #: By the count of words before them.
    remarks: dict[int, Remarks] = field(default_factory=dict)
    numbers: dict[int, int] = field(default_factory=dict)

    def latest_remarks(self) -> Remarks:
        return self.remarks.setdefault(len(self.words), Remarks())

    def awaits_move(self) -> bool:
        return len(self.words) in self.numbers


def _swallows_moves(comment: str) -> bool:
    """Say whether it ran on over moves: its brace is not closed, or its ";" was punctuation."""
    if comment[0] == ";":
        runs_on = bool(_LAST_RESULT.search(comment))
    else:
        runs_on = comment.count("{") > comment.count("}")
    return runs_on and bool(_NUMBERED_MOVE.search(comment))


class Movetext:
    """A game's moves, taken apart. Raises GameError where the brackets make no sense."""

    def __init__(self, text: str, first_line: int, limits: Limits) -> None:
        self.text = text
        self.main = Line(0)
        self.warnings: list[Notice] = []
        self._first_line = first_line
        self._limits = limits
        self._open = [self.main]
        self._side_lines = 0
        self._is_lost = False
        self._read()

    def line_at(self, offset: int) -> int:
        return self._first_line + self.text.count("\n", 0, offset)

    def written(self, offset: int) -> str:
        """Return the word at *offset* in the user's own characters."""
        return next(iter(self.text[offset : offset + 80].split()), "")

    def _read(self) -> None:
        plain = self.text if self.text.isascii() else self.text.translate(_TYPOGRAPHY)
        line, resume = self.main, 0
        for token in _TOKEN.finditer(plain):
            if token.lastgroup == "plain" and token.end() > resume:
                if number := token["its_number"]:
                    line.numbers[len(line.words)] = int(number)
                line.words.append(token["plain"])
                line.offsets.append(token.start("plain"))
            elif token.end() > resume:
                resume = self._take(token, str(token.lastgroup), line)
                line = self._open[-1]
        if line is not self.main:
            raise self._never_closed("side line", self._open[1].start - 1)
        if len(self.main.words) > self._limits.max_game_plies:
            message = f"The game is longer than {self._limits.describe('max_game_plies')}."
            raise GameError("limit", message, self.line_at(self.main.offsets[0]))

    def _take(self, token: re.Match[str], kind: str, line: Line) -> int:
        """Add one token to *line*, and return the offset up to which the text is dealt with."""
        text, (start, end) = token[kind], token.span(kind)
        match kind:
            case "comment":
                self._take_comment(line, start, end)
            case "nag" | "glyph":
                if (nag := GLYPHS.get(text) or int(text)) <= MAX_NAG:
                    line.latest_remarks().nags.append(nag)
            case "novelty" if not line.awaits_move():
                line.latest_remarks().nags.append(NOVELTY)
            case "number":
                line.numbers[len(line.words)] = int(text.rstrip(".").strip())
            case "open" | "close" | "unclosed":
                self._take_bracket(kind, start)
            case "unknown" | "null" if line is self.main and (stop := self._drop_prose(start)):
                return stop
            case "nothing" | "passant":
                pass
            case "result" if line is not self.main:
                pass
            case _:
                line.words.append(text)
                line.offsets.append(start)
        return end

    def _take_comment(self, line: Line, start: int, end: int) -> None:
        comment = self.text[start:end]
        inner = comment[1:-1] if comment[0] == "{" else comment.removeprefix(";")
        line.latest_remarks().comments.append(inner)
        if line is self.main and not self.warnings and _swallows_moves(comment):
            message = f"{quote(comment)} is read as a comment, with the moves in it."
            self.warnings.append(Notice("moves_in_comment", message, self.line_at(start)))

    def _take_bracket(self, kind: str, offset: int) -> None:
        line = self._open[-1]
        if kind == "unclosed":
            raise self._never_closed("comment", offset)
        if kind == "open":
            if len(self._open) > self._limits.max_nesting:
                raise too_deep(self._limits, self.line_at(offset))
            self._side_lines += 1
            if self._side_lines > MAX_SIDE_LINES:
                message = f"The game has more than the limit of {MAX_SIDE_LINES:,} side lines."
                raise GameError("limit", message, self.line_at(offset))
            self._open.append(Line(offset + 1))
            line.latest_remarks().side_lines.append(self._open[-1])
        elif line is not self.main:
            self._open.pop().end = offset
        elif not self.text[offset - 1 : offset].isdigit() or not line.awaits_move():
            # Unless it belongs to a move number, as in "1) e4".
            before = quote(self.text[max(0, offset - 20) : offset + 1])
            raise GameError("unbalanced", f"{before} closes no side line.", self.line_at(offset))

    def _drop_prose(self, start: int) -> int | None:
        """Drop words before the first move or after the last, and return where they end."""
        # A strange word among the moves rejects the game, so later ones need no look.
        is_a_moves_place = self.main.awaits_move() and not _RESIGNS.match(self.text, start)
        if is_a_moves_place or len(self.warnings) > 1 or self._is_lost:
            return None
        stop = self._end_of_prose(start)
        if stop is None:
            self._is_lost = True
            return None
        message = f"Text that is no move is dropped: {quote(self.text[start:stop])}."
        self.warnings.append(Notice("dropped_text", message, self.line_at(start)))
        return stop

    def _end_of_prose(self, start: int) -> int | None:
        text = self.text
        if not _WORD.match(text, start):
            return None
        if not self.main.words and (first := re.search(r"^ *1\.", text[start:], re.M)):
            return start + first.start()
        opens_paragraph = text.count("\n", len(text[:start].rstrip()), start) > 1
        if (_NUMBERED_MOVE if opens_paragraph else _ANY_MOVE).search(text, start):
            return None
        # A lone "--" is a null move, unless it begins a signature.
        return len(text) if opens_paragraph or text[start].isalpha() else None

    def _never_closed(self, what: str, offset: int) -> GameError:
        message = f"The {what} {quote(self.text[offset:])} is never closed."
        return GameError("unclosed", message, self.line_at(offset))
