"""Reading the tags at the head of a PGN game, however loosely they are written."""

import re
from dataclasses import dataclass, field

from plymill.model.game import Notice
from plymill.model.tags import STANDARD_NAMES, standard_name
from plymill.model.text import quote
from plymill.reading.text import Window

# A game has one of each, so a second belongs to the next game.
ONCE_A_GAME = ("Event", "White", "Black")
# Runs of spaces, and loose values, are bounded so that no pattern takes more than linear time.
SPACES = r"[^\S\n]{0,80}"
_LOOSE_VALUE_CHARACTERS = 1000

_QUOTE = "[\"“”„‟«»″'\u2018\u2019]"
_NAME = r"[A-Za-z][\w+#-]{0,80}"
_QUOTED_START = rf"\[{SPACES}{_NAME}[:=]?\s{{0,80}}{_QUOTE}(?<!\w['\u2019])"
# Prose has "[Round 3]" too, so a tag without quotes must be a known one with another below it.
_UNQUOTED_START = rf"\[(?<![^\n]\[)(?i:{'|'.join(STANDARD_NAMES)}):? [^\n\[\]]*\]\s{{1,80}}\["
TAG_START = rf"(?:{_QUOTED_START}|{_UNQUOTED_START})"

_OPENING = rf"\[{SPACES}({_NAME})[:=]?\s{{0,80}}"
_VALUE = rf"(?:(?!{_QUOTED_START}).){{0,{_LOOSE_VALUE_CHARACTERS}}}"
_FORMS = [
    re.compile(form, re.M)
    for form in (
        r'\[(\w+) "([^"\\\n]*(?:\\.[^"\\\n]*)*)"\]',  # standard
        rf'\[({_NAME} {_NAME}) "([^"\n]*)"\]',  # a name in two words
        rf"{_OPENING}{_QUOTE}({_VALUE}?){_QUOTE}{SPACES}\]",  # other or unescaped quotes
        rf'{_OPENING}"([^"\n\[\]]*\n[^"\n\[\]]*)"\]',  # wrapped by a mail program
        rf"{_OPENING}{_QUOTE}({_VALUE}?){_QUOTE}{SPACES}(?=\n)",  # no closing bracket
        rf"{_OPENING}(?!(?<=\w)\w){_QUOTE}?({_VALUE}?){_QUOTE}?\]{SPACES}$",  # quotes missing
        rf'({_NAME}) "([^"\n]*)"\]{SPACES}$',  # no opening bracket
    )
]
_BROKEN = re.compile(rf"{TAG_START}{_VALUE}|\[[^\]\n%]*+\s*\Z")
_ESCAPE = re.compile(r'\\(["\\])')
# White space, the marks that quote a mail, and the lines that PGN tells readers to pass over.
_GAP = re.compile(rf"(?:{SPACES};.*)?\s*(?:^(?:>[> ]*|[;%].*)\s*)*", re.M)
# A comment, a rating, or a line that cannot be moves or a result, with more tags after it.
_STRAY = re.compile(rf"(?:\{{[^{{}}]*\}}|\(?\d{{3,4}}\)?|[^\n\d\[*{{½+-]++)\s*(?={TAG_START})")


@dataclass(slots=True)
class TagSection:
    end: int
    tags: list[tuple[str, str]] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)
    error: Notice | None = None


def end_of_gap(window: Window, start: int) -> int:
    gap = _GAP.match(window.text, start, window.horizon)
    return gap.end() if gap else start


def read_tag_section(window: Window) -> TagSection:
    """Return the tags at the window's position, which may be none."""
    text, horizon = window.text, window.horizon
    section = TagSection(window.position)
    places: dict[str, int] = {}
    # The number of tags before the last blank line, and where they end.
    paragraph = (0, section.end)
    while True:
        start, count = end_of_gap(window, section.end), len(section.tags)
        if text.count("\n", section.end, start) > 1:
            paragraph = (count, section.end)
        tag = _tag_at(text, start, horizon)
        stray = _STRAY.match(text, start, horizon) if count and not tag else None
        if not (tag := _tag_at(text, stray.end(), horizon) if stray else tag):
            if not (broken := _BROKEN.match(text, start, horizon)):
                return section
            section.error = section.error or _broken_tag(window, broken)
            section.end = broken.end()
            continue
        name = standard_name(tag[1])
        is_repeated = name in ONCE_A_GAME and places.get(name, count) < count - 1
        if is_repeated or (section.error and name == ONCE_A_GAME[0]):
            # A game of tags alone, such as a forfeit, has run into the next.
            if paragraph[0] > places.get(name, count):
                section.tags, section.end = section.tags[: paragraph[0]], paragraph[1]
            return section
        if stray and not section.warnings:
            message = f"Text among the tags is dropped: {quote(stray[0])}."
            section.warnings.append(Notice("dropped_text", message, window.line_at(start)))
        places[name], section.end = count, tag.end()
        section.tags.append((name, _ESCAPE.sub(r"\1", tag[2]) if "\\" in tag[2] else tag[2]))


def _tag_at(text: str, start: int, stop: int) -> re.Match[str] | None:
    for form in _FORMS:
        if tag := form.match(text, start, stop):
            return tag
    return None


def _broken_tag(window: Window, tag: re.Match[str]) -> Notice:
    line = window.line_at(tag.start())
    if not window.text[tag.end() : tag.end() + 80].strip():
        return Notice("truncated", f"The input is cut short in the tag {quote(tag[0])}.", line)
    return Notice("unreadable_tag", f"The tag {quote(tag[0])} is never closed.", line)
