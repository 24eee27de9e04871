"""What programs put into PGN comments, and telling Lichess's verdicts from a person's words."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from plymill.model.evaluation import Evaluation
from plymill.model.game import Note
from plymill.reading.scores import PlayedMoves, clear_errors, losses

#: Ends whatever plymill adds to a game, so that annotating it again replaces just that.
OWN_MARK = "[%plymill]"
WARNING_CHARACTERS = 500

CLOCK_COMMAND = re.compile(r"\[ ?%(?i:clk) ([^\[\]]{1,60}?) ?\]")
EVAL_COMMAND = re.compile(r"\[ ?%(?i:eval) ([^\[\]]{1,60}?) ?\]")
_BEST = re.compile(r"(?<!\S)([^\s+#]{2,7})[+#]? was best\.|[Bb]est move was ([^\s+#.]{2,7})")
_OWN = re.compile(r"(?:\b[A-Z][a-z]{3,9}\. )?(?:\S{2,8} was best\. )?\[%plymill(?: \$(\d))?\]")
_OWN_WARNING = re.compile(rf"plymill warns: .{{0,{WARNING_CHARACTERS}}}? ?\[%plymill warning\]")
_OWN_PROSE = re.compile(r"\[%plymill says\] .{0,1000}? ?\[%plymill end\]")

_NAGS = {"Inaccuracy": 6, "Mistake": 2, "Blunder": 4}
_SCORE = r"(?:[+-]?\d{1,4}(?:\.\d\d?)?|Mate in -?\d{1,3}|#-?\d{1,3})"
_SWING = rf"\({_SCORE} \S{{1,3}} {_SCORE}\) "
_JUDGEMENT = (
    rf"({'|'.join(_NAGS)}|Checkmate is now unavoidable|Lost forced checkmate sequence"
    r"|Not the best checkmate sequence)\."
)
# Older exports have the second wording.
_ADVICE = r"(?: (\S{2,8}) was best\.| (?:The b|B)est move was ([^\s.]{2,8})\.)"
_VERDICTS = (
    re.compile(rf"{_SWING}{_JUDGEMENT}{_ADVICE}?"),
    # Studies and broadcasts give no swing. In the middle of a sentence, the words are a person's.
    re.compile(rf"(?<![a-z,] ){_JUDGEMENT}{_ADVICE}"),
)
_GAME_ADDRESS = re.compile(r"https?://lichess\.org/\w{8}")


@dataclass(slots=True)
class Commentary:
    """The comments on one ply, less what plymill added to them."""

    texts: list[str] = field(default_factory=list)
    #: The first clock and the first evaluation, as written.
    clock: str | None = None
    evaluation: str | None = None
    #: The move that a comment calls best, as written.
    best: str | None = None
    #: plymill's verdict with its mark, and the glyph that plymill put on the move.
    own_text: str | None = None
    own_nag: int | None = None

    def without(self, *, clock: bool, evaluation: bool) -> tuple[str, ...]:
        """Return the texts less the commands that were read. The others stay as they came."""
        kept = []
        for text in self.texts:
            rest = CLOCK_COMMAND.sub("", text) if clock else text
            rest = EVAL_COMMAND.sub("", rest) if evaluation else rest
            if rest := " ".join(rest.split()):
                kept.append(rest)
        return tuple(kept)


def own_mark(nag: int | None) -> str:
    return f"[%plymill ${nag}]" if nag else OWN_MARK


def own_warning(message: str) -> str:
    """Return a warning as a comment's text. A command that it quotes must not be taken for one."""
    text = re.sub(r"\[[ %]*%", "[", tidy_comment(message))[:WARNING_CHARACTERS]
    return f"plymill warns: {text.rstrip()} [%plymill warning]"


def own_prose(text: str | None) -> str:
    """Return an explanation or a summary between the marks that tell it from a person's words."""
    return f"[%plymill says] {text} [%plymill end]" if text else ""


def tidy_comment(text: str) -> str:
    """Return *text* on one line, and without the braces that would end a comment."""
    return " ".join(text.replace("{", "(").replace("}", ")").replace("\0", "").split())


def read_comments(comments: list[str]) -> Commentary:
    found = Commentary()
    for text in map(tidy_comment, comments):
        if "[%plymill w" in text:
            text = _OWN_WARNING.sub("", text)
        if "[%plymill s" in text:
            text = _OWN_PROSE.sub("", text)
        if "est" in text and (names := _BEST.findall(text)):
            found.best = "".join(names[-1])
        if "%" in text:
            if not found.clock and (clock := CLOCK_COMMAND.search(text)):
                found.clock = clock[1]
            if not found.evaluation and (evaluation := EVAL_COMMAND.search(text)):
                found.evaluation = evaluation[1]
            if "[%plymill" in text and (own := _OWN.search(text)):
                found.own_text, found.own_nag = own[0], int(own[1]) if own[1] else None
                text = _OWN.sub("", text)
        found.texts.append(text)
    return found


def without_lichess_verdict(note: Note) -> Note:
    """Return *note* less Lichess's sentence, and the glyph and the line that go with it."""
    comments, verdicts = [], []
    for comment in note.comments:
        rest = comment
        for pattern in _VERDICTS:
            verdicts += pattern.findall(rest)
            rest = pattern.sub("", rest)
        comments.append(" ".join(rest.split()))
    if not verdicts:
        return note
    judgement, *names = verdicts[0]
    # The sentences on mates do not say which of the three glyphs they bring.
    glyphs = [_NAGS[judgement]] if judgement in _NAGS else _NAGS.values()
    nag = next((each for each in note.nags if each in glyphs), None)
    best = "".join(names).rstrip("+#")
    lines = list(note.variations)
    if line := next((each for each in lines if _is_bare_line_of(best, each)), None):
        lines.remove(line)
    nags = tuple(each for each in note.nags if each != nag)
    return Note(note.ply, nags, tuple(filter(None, comments)), tuple(lines))


def are_database_glyphs(
    notes: Sequence[Note], site: str, scores: Mapping[int, Evaluation], play: PlayedMoves
) -> bool:
    """Say whether *notes* are as in Lichess's database: a bare glyph on each error, and no more."""
    if not _GAME_ADDRESS.fullmatch(site):
        return False
    bare = [(nag,) for nag in _NAGS.values()]
    if any(each.comments or each.variations or each.nags not in bare for each in notes):
        return False
    marked = {note.ply for note in notes}
    gains = {ply for ply, (_, loss) in losses(scores, play).items() if loss < 0}
    return clear_errors(scores, play) <= marked <= scores.keys() - gains


def is_bare_line(line: str) -> bool:
    """Say whether a side line has only moves: no comment, glyph or line that a person added."""
    return not any(sign in line for sign in "{($")


def _is_bare_line_of(move: str, line: str) -> bool:
    return is_bare_line(line) and line.split()[1].rstrip("+#") == move
