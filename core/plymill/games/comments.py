"""What programs put into PGN comments: clocks, evaluations, best moves and plymill's own mark."""

import re
from dataclasses import dataclass

import chess

from plymill.evaluation import Centipawns, Mate, Score

#: Ends whatever plymill adds to a game, so that annotating it again replaces just that.
OWN_MARK = "[%plymill]"

# A line may have been broken after a colon or a comma.
_CLOCK = re.compile(r"\[%clk (?:(\d{1,5}): ?)?(\d{1,4}): ?(\d\d?(?:\.\d{1,9})?) ?\]")
_EVAL = re.compile(
    r"\[%eval (?:#([+-]?\d{1,4})|([+-]?(?:\d{1,4}(?:\.\d{0,20})?|\.\d{1,20})))"
    r"(?:, ?(\d{1,3}))? ?\]"
)
_FRACTION = re.compile(r"\[%eval\s+[+-]?\d{0,4}\.")
_WHOLE_WITH_DEPTH = re.compile(r"\[%eval\s+[+-]?\d{1,4},")
_BEST = re.compile(r"(?<!\S)([^\s+#]{2,7})[+#]? was best\.")
_OWN = re.compile(r"(?:\b[A-Z][a-z]{3,9}\. )?(?:\S{2,8} was best\. )?\[%plymill(?: \$(\d))?\]")


@dataclass(slots=True)
class Commentary:
    """The comments on one ply, with their commands taken out."""

    texts: tuple[str, ...] = ()
    clock: float | None = None
    score: Score | None = None
    depth: int | None = None
    #: The move that a comment calls best, as written.
    best: str | None = None
    has_own_mark: bool = False
    #: The glyph that plymill put on the move.
    own_nag: int | None = None


def own_mark(nag: int | None) -> str:
    return f"[%plymill ${nag}]" if nag else OWN_MARK


def tidy_comment(text: str) -> str:
    """Return *text* on one line, and without the braces that would end a comment."""
    return " ".join(text.replace("{", "(").replace("}", ")").replace("\0", "").split())


def unit_of_evaluations(movetext: str) -> int:
    """Return the centipawns in a game's unit. ChessBase writes "25,22" for 0.25 at depth 22."""
    return 1 if _WHOLE_WITH_DEPTH.search(movetext) and not _FRACTION.search(movetext) else 100


def read_comments(comments: list[str], mover: chess.Color, unit: int) -> Commentary:
    found = Commentary()
    texts = []
    for text in map(tidy_comment, comments):
        if "was best" in text and (names := _BEST.findall(text)):
            found.best = names[-1]
        if "[%" in text:
            text = _take_commands(text, mover, unit, found)
        if text:
            texts.append(text)
    found.texts = tuple(texts)
    return found


def _take_commands(text: str, mover: chess.Color, unit: int, found: Commentary) -> str:
    if clock := _CLOCK.search(text):
        hours, minutes, seconds = clock.groups("0")
        found.clock = round(int(hours) * 3600 + int(minutes) * 60 + float(seconds), 3)
        text = _CLOCK.sub("", text)
    if evaluation := _EVAL.search(text):
        mate, value, depth = evaluation.groups()
        found.score = (
            mate_score(int(mate), mover) if mate else Centipawns(round(float(value) * unit))
        )
        found.depth = int(depth) if depth else None
        text = _EVAL.sub("", text)
    if "[%plymill" in text and (own := _OWN.search(text)):
        found.has_own_mark, found.own_nag = True, int(own[1]) if own[1] else None
        text = _OWN.sub("", text)
    return " ".join(text.split())


def mate_score(moves: int, last_mover: chess.Color) -> Mate:
    """Return a mate counted from White's side. Zero has no sign: the last mover gave it."""
    return Mate(abs(moves), moves > 0 if moves else last_mover)
