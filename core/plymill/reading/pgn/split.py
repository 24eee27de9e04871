"""Finding where each game of a PGN text begins and ends, whatever lies around it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from plymill.model.errors import LimitError
from plymill.model.game import Notice
from plymill.model.tags import RESULT_PATTERN
from plymill.model.text import quote
from plymill.reading.faults import too_big
from plymill.reading.limits import Limits
from plymill.reading.pgn.movetext import COMMENT_PATTERN, MOVE_PATTERN
from plymill.reading.pgn.tag_section import SPACES, TAG_START, end_of_gap, read_tag_section
from plymill.reading.pgn.untagged import LOOKAHEAD_CHARACTERS, GameSoFar, opens_game, read_heading
from plymill.reading.text import Window

# A heading may give the players, the result, the event and so on, each on a line.
HEADING_LINES = 8

# Mail programs put ">" before the lines that they quote.
_INDENT = r"^(?:[^\S\n]|>){0,80}"
_MOVE = rf"(?:{MOVE_PATTERN})[+#!?]{{0,4}}"
_FIRST_MOVE = rf"0?1(?: ?[.)]\s{{0,80}}|[^\S\n]){_MOVE}"
_LATER_MOVE = rf"(?:[2-9]|\d{{2,4}})\.+\s*{_MOVE}"
# Prose names moves too, so a game without tags must open a line and go on as a game does.
_NUMBERED_OPENING = rf"{_FIRST_MOVE},?\s*(?:{_MOVE}|[{{(;$*012½]|\Z)"
_UNNUMBERED_OPENING = rf"{_MOVE},?\s+{_MOVE}(?:,?\s+{_MOVE}|\s*(?:\Z|\{{|{RESULT_PATTERN})|\n\n)"
_BARE_GAME = rf"(?:\{{[^{{}}]*\}}\s*)?(?:{_NUMBERED_OPENING}|{_UNNUMBERED_OPENING})"
# The start of a line that is no move, perhaps as an item of a list.
_WORDS = rf"[#*_= ]{{0,9}}(?:\d{{1,3}}[.):]? +)?(?!{_MOVE})[^\W\d_]"
_RULE = r"[-=_]{3,80}$"
_GAME_START = re.compile(rf"{TAG_START}|{_INDENT}(?={_BARE_GAME})|^\[\w*\s*\Z", re.M)
_BARE_GAME_ON_THIS_LINE = re.compile(rf"{SPACES}(?={_NUMBERED_OPENING})")
# After too long a stretch only this is looked for, which is as quick as reading.
_SURE_GAME_START = re.compile(r"\[(?:(?<=\n\n\[)[A-Z]\w* \"|(?i:event)\s)")

# All that bears on where a game's moves end. The first line only makes the search quick.
_DELIMITER = re.compile(
    r"(?=[{};%()\[01O½*\n])(?:"
    rf"(?P<comment>{COMMENT_PATTERN}|;.*|^%.*)|(?P<brace>\{{)|(?P<open>\()|(?P<close>\))"
    rf"|(?P<tag>{TAG_START})|(?P<restart>\n(?={_INDENT}{_FIRST_MOVE}))"
    rf"|(?P<words>\n(?={_INDENT}{_WORDS}|{_RULE}))"
    rf"|(?P<line>\n(?={_INDENT}{_MOVE},?\s+{_MOVE}))"
    rf"|(?<![\w/$:-])(?P<result>{RESULT_PATTERN})(?![\w/:-]|\.\d|{SPACES}\n?{_LATER_MOVE}))",
    re.M,
)
_TAG = re.compile(TAG_START)
_END_OF_PLAIN_TEXT = re.compile(
    rf"\n{SPACES}\n|{TAG_START}|\n(?={_FIRST_MOVE})|(?P<game>[{{;]|(?:{RESULT_PATTERN}){SPACES}$)",
    re.M,
)
_WORD = re.compile(r"(?<![\w-])[^\W\d_]{3,}\b")
_BRACE_OR_TAG = re.compile(rf"\}}|{TAG_START}")
_COMMENTS = re.compile(rf"(?:{SPACES}\{{[^{{}}]*\}})+")
_ANY_MOVE = re.compile(_MOVE)
_LINES_ABOVE_A_GAME = re.compile(
    rf"(?P<lines>(?:\s{{0,80}}[^\s{{}}][^\n{{}}]{{0,200}}\n){{1,{HEADING_LINES}}}?)\s{{0,80}}"
    rf"{_INDENT}(?=(?P<numbered>{_NUMBERED_OPENING})|{_UNNUMBERED_OPENING})",
    re.M,
)
_MOVE_OR_RESULT = re.compile(rf"(?<!\w){_MOVE}|(?<![\w/-])(?!\*)(?:{RESULT_PATTERN})")
_ENDS_IN_MOVE_NUMBER = re.compile(r"(?<!\w)\d+ ?\.+\s*\Z")
# Lines that touch the moves above them, and not those below.
_FOOTER = re.compile(
    rf"[^\S\n]*\n?((?:[^\S\n]*\S.*(?:\n|\Z)){{1,{HEADING_LINES}}}?)(?=[^\S\n]*(?:\n|\Z))"
)
_LONE_RESULT = re.compile(rf"[(\s]*({RESULT_PATTERN})[)\s]*")


@dataclass(slots=True)
class RawGame:
    """One game's text, cut out but not yet understood."""

    line: int
    tags: list[tuple[str, str]] = field(default_factory=list)
    movetext: str = ""
    movetext_line: int = 1
    #: The result after the moves.
    marker: str | None = None
    #: True if the input ends in this game, before any result.
    runs_out: bool = False
    warnings: list[Notice] = field(default_factory=list)
    error: Notice | None = None
    #: What the lines above a game without tags say, under the names of tags.
    heading: dict[str, str] = field(default_factory=dict)


@dataclass(slots=True)
class _Gap:
    """What stands before a game."""

    dropped: list[Notice] = field(default_factory=list)
    heading: dict[str, str] = field(default_factory=dict)
    #: On the game that follows.
    warnings: list[Notice] = field(default_factory=list)


def split_games(window: Window, limits: Limits, *, is_one_game: bool = False) -> Iterator[RawGame]:
    """Yield each game. In a text that *is_one_game*, a line's end alone never begins another."""
    has_tags = bool(_TAG.search(window.text, 0, window.horizon))
    gap = _skip_prose(window, has_tags=has_tags)
    if gap is None:
        raise LimitError(f"No game begins within {limits.describe('max_game_bytes')}.")
    preface = gap.dropped
    while not window.is_at_end:
        head = read_tag_section(window)
        warnings = [*preface, *gap.warnings, *head.warnings]
        game = RawGame(window.line, head.tags, warnings=warnings, error=head.error)
        game.heading = gap.heading
        so_far = None if head.tags or is_one_game else GameSoFar()
        end, preface = _cut_movetext(window, game, head.end, so_far)
        if so_far and (footer := _footer(window.text, end, window.horizon, game)):
            game.heading, end = game.heading | footer[0], footer[1]
        is_too_big = window.exceeds_reach(end)
        window.advance(end)
        if is_too_big:
            game.error = too_big(limits, game.line).notice
            if game.runs_out:
                window.skip_to(_SURE_GAME_START)
        if (gap := _skip_prose(window, has_tags=has_tags)) is None:
            message = f"No further game begins within {limits.describe('max_game_bytes')}."
            message += " All up to the next tags is skipped."
            gap = _Gap([Notice("limit", message, window.line)])
            window.skip_to(_SURE_GAME_START)
        game.warnings += gap.dropped
        yield game


def _skip_prose(window: Window, *, has_tags: bool) -> _Gap | None:
    """Move on to the next game, and warn if that drops text. Return None if it is out of reach."""
    text, horizon = window.text, window.horizon
    first = end_of_gap(window, window.position)
    # The gap may hold the indent of a game without tags.
    line_start = max(window.position, text.rfind("\n", window.position, first) + 1)
    start = _BARE_GAME_ON_THIS_LINE.match(text, window.position, horizon)
    start = start or _GAME_START.search(text, line_start, horizon)
    while has_tags and start and (end_of_commentary := _end_of_commentary(text, start, horizon)):
        start = _GAME_START.search(text, end_of_commentary, horizon)
    end = max(first, start.start()) if start else horizon
    if end == horizon < len(text):
        return None
    gap = _Gap()
    if end > first:
        is_bare_game = start and not start[0].startswith("[")
        prose = _take_heading(window, first, end, gap) if is_bare_game else text[first:end]
        if prose.strip():
            message = f"Text outside the games is dropped: {quote(prose)}."
            gap.dropped.append(Notice("dropped_text", message, window.line_at(first)))
    window.advance(end)
    return gap


def _footer(
    text: str, start: int, horizon: int, game: RawGame
) -> tuple[dict[str, str], int] | None:
    """Return what the lines under a game's moves add to its heading, and where they end."""
    lines = _FOOTER.match(text, start, horizon)
    tags: dict[str, str] = {}
    for line in lines[1].splitlines() if lines else ():
        heading = read_heading(line)
        if not (heading and heading.is_sure) or heading.tags.keys() & (game.heading | tags):
            return None
        tags |= heading.tags
    return (tags, lines.end(1)) if lines else None


def _take_heading(window: Window, start: int, end: int, gap: _Gap) -> str:
    """Fill in the heading from the last lines before *end*, and return the text that is left."""
    lines = window.text[start:end].rstrip().split("\n")
    places = [place for place, line in enumerate(lines) if line.strip()][-HEADING_LINES:]
    tags: dict[str, str] = {}
    taken: set[int] = set()
    doubt = None
    for place in reversed(places):
        if not tags and (result := _LONE_RESULT.fullmatch(lines[place])):
            tags["Result"] = result[1]
        elif heading := read_heading(lines[place]):
            if heading.tags.keys() & tags.keys() and heading.is_sure and doubt is not None:
                # The line below it was no heading, but such as the name of the opening.
                tags, taken, doubt = {}, set(), None
            if heading.tags.keys() & tags.keys():
                # In a list of pairings, the last need not be this game's.
                doubt = max(taken)
                break
            tags = heading.tags | tags
            doubt = doubt if heading.is_sure else place
        else:
            continue
        taken.add(place)
    if not tags.keys() >= {"White", "Black"}:
        return window.text[start:end]
    gap.heading = tags
    if doubt is not None:
        players = f"White {quote(tags['White'])} and Black {quote(tags['Black'])}"
        message = f"The line {quote(lines[doubt])} is read as this game's heading, with {players}."
        gap.warnings.append(Notice("heading", message, window.line_at(start) + doubt))
    return "\n".join(line for place, line in enumerate(lines) if place not in taken)


def _end_of_commentary(text: str, start: re.Match[str], horizon: int) -> int | None:
    """Return where a paragraph ends that opens with moves, but only goes on to talk of them."""
    if start[0].startswith("["):
        return None
    stop = _END_OF_PLAIN_TEXT.search(text, start.end(), horizon)
    end = stop.start() if stop else horizon
    is_commentary = not (stop and stop["game"]) and _WORD.search(text, start.end(), end)
    return end if is_commentary else None


def _cut_movetext(
    window: Window, game: RawGame, start: int, so_far: GameSoFar | None
) -> tuple[int, list[Notice]]:
    """Fill in the game's moves and result. Return where they end, and warnings for the next."""
    text, horizon = window.text, window.horizon
    game.movetext_line = window.line_at(start)
    position, depth, has_moves = start, 0, False
    while mark := _DELIMITER.search(text, position, horizon):
        has_moves = has_moves or bool(_ANY_MOVE.search(text, position, mark.start()))
        if so_far and not depth:
            so_far.add(text[position : mark.start()])
        position, is_end = mark.end(), False
        doubts: list[Notice] = []
        match mark.lastgroup:
            case "open" | "close":
                depth = max(0, depth + (1 if mark.lastgroup == "open" else -1))
            case "brace":
                # Not a plain comment: it holds another brace, or was never closed.
                stop = _BRACE_OR_TAG.search(text, position, horizon)
                position = stop.start() if stop else horizon
            case "result" if not depth:
                last_words = _COMMENTS.match(text, position, horizon)
                game.movetext = text[start : mark.start()] + (last_words[0] if last_words else "")
                game.marker = mark[0]
                return (last_words or mark).end(), []
            case "tag":
                is_end = True
            case "restart" | "words" if has_moves and not depth:
                is_end = mark.lastgroup == "restart" or _is_above_a_game(text, position, horizon)
                is_end = is_end or bool(so_far and _footer(text, mark.start(), horizon, game))
            case "line" if so_far and has_moves and not depth:
                is_end, doubts = _judge_line(window, position, so_far)
        if is_end:
            game.movetext = text[start : mark.start()]
            return mark.start(), doubts
        game.warnings += [new for new in doubts if all(new.code != w.code for w in game.warnings)]
    game.movetext, game.runs_out = text[start:horizon], True
    return horizon, []


def _is_above_a_game(text: str, start: int, horizon: int) -> bool:
    """Say whether the lines from *start* are words that lead up to a game without tags."""
    above = _LINES_ABOVE_A_GAME.match(text, start, horizon)
    if not above:
        return False
    for line in above["lines"].split("\n"):
        if read_heading(line):
            break
        # As in "and White resigned. 1-0", which is still the last game's.
        if _MOVE_OR_RESULT.search(line):
            return False
    following = text[above.end() : above.end() + LOOKAHEAD_CHARACTERS]
    return bool(above["numbered"]) or opens_game(following)


def _judge_line(window: Window, start: int, so_far: GameSoFar) -> tuple[bool, list[Notice]]:
    """Say whether a line of moves without numbers begins a game, and warn if that is in doubt."""
    text = window.text
    line_above = text[text.rfind("\n", 0, start - 1) + 1 : start]
    if _ENDS_IN_MOVE_NUMBER.search(line_above[-20:]):
        return False, []
    following = text[start : start + LOOKAHEAD_CHARACTERS]
    found = so_far.judge_break(following, is_blank_line=not line_above.strip("> \t\n"))
    if not found.is_doubtful:
        return found.starts_game, []
    one, other = "as a new game", "as more of the game above"
    taken, left = (one, other) if found.starts_game else (other, one)
    shown = quote(following.partition("\n")[0])
    message = f"{shown} is read {taken}, but is also legal {left}. Move numbers would tell."
    return found.starts_game, [Notice("game_boundary", message, window.line_at(start))]
