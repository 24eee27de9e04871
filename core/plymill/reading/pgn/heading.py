"""The line that people put above a game without tags, such as "Ann - Bob 1-0"."""

import re
from dataclasses import dataclass

from plymill.model.tags import DASHES, RESULT_PATTERN

LINE_CHARACTERS = 200
# A longer run of words is a sentence.
NAME_WORDS = 5

_DASH = rf"[-{DASHES}]"
_DECORATION = " \t>#*_="
_LABEL = re.compile(
    r"(?:(?i:(round|rd?|board|bd|game|table))\.? ?#?(\d{1,3}(?:\.\d{1,3})?)"
    rf"(?: ?[:.,)]| {_DASH})?"
    r"|\d{1,3}[.):]?) +"
)
# A lone "*" is more often an ornament than a result.
_RESULT = re.compile(rf"[(\[]?(?<![\w/.-])(?!\*)({RESULT_PATTERN}|0-0)(?![\w/-])[)\]]?")
_VERSUS = re.compile(r" (?i:vs?\.?|versus) ")
_PARTINGS = (re.compile(rf" (?:{_DASH}{{1,2}}|:) "), re.compile(rf"[{DASHES}]"), re.compile("-"))
_PLAYER = re.compile(r"([^\W\d_][\w.,'\u2019 -]*?)(?: ?[(\[](\d{3,4})[)\]]| (\d{3,4}))?")
_PLACE = re.compile(r"(.*) \(([^()]*[^()\d][^()]*)\)")
_FIELD = re.compile(r"(?i:(white|black|result|event|site|date|round)) ?: *(\S.*)")


@dataclass(frozen=True, slots=True)
class Heading:
    tags: dict[str, str]
    #: What the line says after the players, such as the place and the year.
    rest: str = ""
    #: False for a bare "A - B", which may as well be the name of an opening.
    is_sure: bool = True


def read_heading(line: str) -> Heading | None:
    """Return the tags that *line* gives, or None if it is no heading.

    >>> read_heading("Board 2: Ann (1850) - Bob 1-0").tags
    {'Board': '2', 'White': 'Ann', 'WhiteElo': '1850', 'Black': 'Bob', 'Result': '1-0'}
    """
    if len(line) > LINE_CHARACTERS:
        return None
    text, tags = " ".join(line.replace("**", "").split()).strip(_DECORATION), {}
    if field := _FIELD.fullmatch(text):
        name = field[1].capitalize()
        is_side = name in ("White", "Black")
        return Heading((is_side and _player(name, field[2])) or {name: field[2]})
    while label := _LABEL.match(text):
        if name := {"r": "Round", "b": "Board", "t": "Board"}.get((label[1] or " ")[0].lower()):
            tags[name] = label[2]
        text = text[label.end() :]
    result = _RESULT.search(text)
    before, after = (text[: result.start()], text[result.end() :]) if result else (text, "")
    before, after = (part.strip(f" ,;:-{DASHES}") for part in (before, after))
    sides = _sides(before or after, has_result=bool(result))
    if sides is None and before and after:
        sides, after = [before, after], ""
    if sides is None:
        return None
    white, (black, rest) = sides[0], _without_place(sides[1], has_commas="," in sides[0])
    players = _player("White", white), _player("Black", black)
    if not all(players):
        return None
    tags |= players[0] | players[1] | ({"Result": result[1]} if result else {})
    rest = f"{rest} {after if before else ''}".strip(" .")
    return Heading(tags, rest, is_sure=bool(result or _VERSUS.search(text)) and not rest)


def _sides(text: str, *, has_result: bool) -> list[str] | None:
    # A bare hyphen is in many names and words.
    for parting in (_VERSUS, *(_PARTINGS if has_result else _PARTINGS[:-1])):
        if len(sides := parting.split(text)) == len(("White", "Black")):
            return sides
    return None


def _without_place(text: str, *, has_commas: bool) -> tuple[str, str]:
    """Part "Bob, London 1990". Where White is "Smith, Ann", Black's name has a comma too."""
    if bracketed := _PLACE.fullmatch(text):
        return bracketed[1], bracketed[2]
    parts = text.split(",")
    count = 2 if has_commas else 1
    return ",".join(parts[:count]), ",".join(parts[count:])


def _player(side: str, text: str) -> dict[str, str]:
    player = _PLAYER.fullmatch(text.strip())
    if not player:
        return {}
    words = player[1].split()
    # An account's name is one word in any case. A longer name has a capital, and ends in one.
    if len(words) > NAME_WORDS or (words[1:] and words[-1][0].islower()):
        return {}
    rating = player[2] or player[3]
    return {side: player[1].strip(" ,")} | ({f"{side}Elo": rating} if rating else {})
