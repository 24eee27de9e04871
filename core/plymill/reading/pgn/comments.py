"""What programs put into PGN comments: clocks, evaluations, best moves and plymill's own marks."""

import re
from dataclasses import dataclass, field

#: Ends whatever plymill adds to a game, so that annotating it again replaces just that.
OWN_MARK = "[%plymill]"
WARNING_CHARACTERS = 500

CLOCK_COMMAND = re.compile(r"\[ ?%(?i:clk) ([^\[\]]{1,60}?) ?\]")
EVAL_COMMAND = re.compile(r"\[ ?%(?i:eval) ([^\[\]]{1,60}?) ?\]")
_BEST = re.compile(r"(?<!\S)([^\s+#]{2,7})[+#]? was best\.|[Bb]est move was ([^\s+#.]{2,7})")
_OWN = re.compile(r"(?:\b[A-Z][a-z]{3,9}\. )?(?:\S{2,8} was best\. )?\[%plymill(?: \$(\d))?\]")
_OWN_WARNING = re.compile(rf"plymill warns: .{{0,{WARNING_CHARACTERS}}}? ?\[%plymill warning\]")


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


def tidy_comment(text: str) -> str:
    """Return *text* on one line, and without the braces that would end a comment."""
    return " ".join(text.replace("{", "(").replace("}", ")").replace("\0", "").split())


def read_comments(comments: list[str]) -> Commentary:
    found = Commentary()
    for text in map(tidy_comment, comments):
        if "[%plymill w" in text:
            text = _OWN_WARNING.sub("", text)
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
