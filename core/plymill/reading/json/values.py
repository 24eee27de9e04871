"""Cutting a stream of JSON into objects: one a line, in an array, or under the key "games".

Objects are cut out before they are parsed, so that none is parsed past a limit, and a broken one
costs no other.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from plymill.model.game import Notice
from plymill.model.text import quote
from plymill.reading.faults import too_big, too_deep
from plymill.reading.limits import Limits
from plymill.reading.window import MARGIN, Window

NOT_A_GAME = "not_a_game"

_STRING = r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"?'
_MARK = re.compile(
    rf'(?P<games>"games"\s*:\s*\[)|{_STRING}'
    r"|(?P<line>\n(?=\{))|(?P<open>[\[{])|(?P<close>[\]}])"
)
_CONTENT = re.compile(r"[^\s,]")
_ARRAY_OF_OBJECTS = re.compile(r"\[\s*\{")
# A line of comment, or the fence of a block copied from a chat.
_REMARK = re.compile(r"(?:#|//|```).*")
_STRING_OR_LAST_COMMA = re.compile(rf"({_STRING})|,(?=\s*[\]}}])")
_OBJECT = re.compile(r"\{")
_OBJECT_ON_A_NEW_LINE = re.compile(r"\{(?:(?<=\n\{)|(?<=\n  \{))")
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


def json_objects(window: Window, limits: Limits) -> Iterator[tuple[int, dict[str, Any] | Notice]]:
    """Yield each object with its line, or the reason why it cannot be had."""
    # How many brackets are open around the games: none, an array, or a wrapper and its array.
    around = 0
    while True:
        window.skip_to(_CONTENT)
        text, start, line = window.text, window.position, window.line
        if window.is_at_end:
            if around:
                yield line, Notice("truncated", "The input is cut short after a game.", line)
            return
        if not around and _ARRAY_OF_OBJECTS.match(text, start):
            around = 1
            window.advance(start + 1)
        elif around and text[start] == "]":
            window.advance(_scan(window, limits, depth=around)[1])
            around = 0
        elif remark := _REMARK.match(text, start, window.horizon):
            window.advance(remark.end())
        elif text[start] != "{":
            shown = quote(text[start : start + MARGIN].partition("\n")[0])
            yield line, Notice(NOT_A_GAME, f"{shown} is not a JSON game.", line)
            window.skip_to(_OBJECT)
        else:
            ending, end = _scan(window, limits, depth=0)
            if ending == "games":
                around = 2
            else:
                yield line, _parse(window, end, ending, limits)
            window.advance(end)
            if ending in ("deep", "open"):
                around = _resume(window, around)


def _resume(window: Window, around: int) -> int:
    """Move on from an object whose end is unknown to what looks like the next of its kind."""
    window.skip_to(_OBJECT_ON_A_NEW_LINE)
    return 0 if window.is_at_end else around


def _scan(window: Window, limits: Limits, depth: int) -> tuple[str, int]:
    """Return how the value at the window's position ends, and where."""
    text, start = window.text, window.position
    # Where each object has a line, a line that begins one ends a broken one.
    is_one_line = not text.startswith("{\n", start)
    is_game = not depth
    for mark in _MARK.finditer(text, start, window.horizon):
        match mark.lastgroup:
            case "games" if depth == 1 and is_game:
                return "games", mark.end()
            case "open" | "games":
                depth += 1
                if depth > limits.max_nesting:
                    return "deep", mark.end()
            case "close":
                depth -= 1
                if not depth:
                    return "closed", mark.end()
            case "line" if is_one_line:
                return "broken", mark.end()
    return "open", window.horizon


def _parse(window: Window, end: int, ending: str, limits: Limits) -> dict[str, Any] | Notice:
    if ending == "deep":
        return too_deep(limits, window.line).notice
    if window.exceeds_reach(end):
        return too_big(limits, window.line)
    text = window.text[window.position : end]
    if ending != "closed":
        return Notice("truncated", f"The JSON game {quote(text)} is cut short.", window.line)
    try:
        value: dict[str, Any] = _loads(text)
    except json.JSONDecodeError as error:
        message = f"The JSON cannot be read at {quote(text[error.pos :])}: {error.msg.lower()}."
        return Notice("invalid_json", message, window.line + error.lineno - 1)
    except ValueError:
        return Notice("invalid_json", "The JSON holds a number too long to read.", window.line)
    if _SURROGATE.search(text):
        # Half of a surrogate pair is no character, and could be neither stored nor printed.
        value = json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
    return value


def _loads(text: str) -> Any:
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError:
        # People who write JSON by hand leave a comma after the last item.
        return _DECODER.decode(_STRING_OR_LAST_COMMA.sub(r"\1", text))


def _number(text: str) -> int | float:
    """Read 1500.0 as 1500: data frames write every number of a column with gaps so."""
    number = float(text)
    return int(number) if number.is_integer() else number


_DECODER = json.JSONDecoder(parse_float=_number, parse_constant=lambda _: None, strict=False)
