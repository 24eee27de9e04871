"""Telling the verdicts of Lichess's analysis from what a person wrote beside them."""

import re
from collections.abc import Mapping, Sequence

from plymill.model.evaluation import Evaluation
from plymill.model.game import Note
from plymill.reading.scores import Play, clear_errors, losses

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
    notes: Sequence[Note], site: str, scores: Mapping[int, Evaluation], play: Play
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
