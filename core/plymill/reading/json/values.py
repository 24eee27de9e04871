"""The objects in a stream of JSON: one a line, in an array, or under the key "games".

A line that holds a whole game is parsed at once. All else is a document, which ijson streams.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import Any

import ijson

from plymill.model.game import Notice
from plymill.model.text import quote
from plymill.reading.faults import NOT_A_GAME, GameError, too_big, too_deep
from plymill.reading.limits import Limits
from plymill.reading.text import MARGIN, Window

#: An object with its line, or the reason why it cannot be had.
Found = tuple[int, dict[str, Any] | Notice]

# Closing brackets are left over where reading has resumed inside a broken document.
_CONTENT = re.compile(r"[^\s,\]}]")
_DOCUMENT = re.compile(r"(?:\[\s*)?\{")
# A line of comment, or the fence of a block copied from a chat.
_REMARK = re.compile(r"(?:#|//|```).*")
_OBJECT = re.compile(r"\{")
_OBJECT_ON_A_NEW_LINE = re.compile(r"\{(?:(?<=\n\{)|(?<=\n  \{))")
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
# ijson tells no places, so it is fed up to one bracket, comma or line's end at a time.
_PIECE = re.compile(r'(?:[^"\[\]{},\n]++|"(?:[^"\\\n]++|\\.)*+"?)*+.?', re.S)
_DEPTHS = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}


def json_objects(window: Window, limits: Limits) -> Iterator[Found]:
    window.skip_to(_CONTENT)
    while not window.is_at_end:
        text, start, line = window.text, window.position, window.line
        if _DOCUMENT.match(text, start, window.horizon):
            game = _game_on_one_line(window, limits)
            yield from _Document(window, limits).objects() if game is None else [(line, game)]
        elif remark := _REMARK.match(text, start, window.horizon):
            window.advance(remark.end())
        else:
            yield line, _not_a_game(text[start : start + MARGIN].partition("\n")[0], line)
            window.skip_to(_OBJECT)
        window.skip_to(_CONTENT)


def _game_on_one_line(window: Window, limits: Limits) -> dict[str, Any] | None:
    """Take a sound line of NDJSON. Python's parser is quicker, and knows the NaN that it writes."""
    end = window.text.find("\n", window.position, window.horizon)
    text = window.text[window.position : window.horizon if end < 0 else end]
    with suppress(ValueError, RecursionError):
        value, length = _DECODER.raw_decode(text)
        is_game = isinstance(value, dict) and not isinstance(value.get("games"), list)
        end = window.position + length
        if is_game and not window.exceeds_reach(end) and _depth(value) <= limits.max_nesting:
            if _SURROGATE.search(text, 0, length):
                # Half of a surrogate pair is no character, and could be neither stored nor printed.
                value = json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
            window.advance(end)
            return dict(value)
    return None


class _Document:
    """One JSON value. The window stays at the start of the game that is being read."""

    def __init__(self, window: Window, limits: Limits) -> None:
        self._window = window
        self._limits = limits
        #: Where the latest piece lies in the window's text.
        self._start = self._end = window.position
        #: The bytes from the window's position to the end of that piece.
        self._size = 0
        self._is_in_list = False
        self._events = self._parse()

    def objects(self) -> Iterator[Found]:
        """Yield the games. A fault ends the document, and reading resumes on a later line."""
        window = self._window
        try:
            first = next(self._events)
            yield from self._list() if first[0] == "start_array" else self._value(first)
            return
        except GameError as error:
            notice = error.notice
        except (ijson.JSONError, UnicodeDecodeError) as error:
            notice = self._syntax_error(error)
        if self._is_in_list and self._start < len(window.text):
            skipped = "The games after it are skipped, up to any line that begins one."
            notice = replace(notice, message=f"{notice.message} {skipped}")
        yield window.line, notice
        window.advance(min(window.position + 1, len(window.text)))
        window.skip_to(_OBJECT_ON_A_NEW_LINE)

    def _parse(self) -> Iterator[tuple[str, Any]]:
        window, events = self._window, ijson.sendable_list()
        parser = ijson.basic_parse_coro(events, use_float=True)
        while piece := _PIECE.match(window.text, self._end, window.horizon):
            self._start, self._end = piece.span()
            self._size += len(data := piece[0].encode())
            if self._size > self._limits.max_game_bytes:
                raise too_big(self._limits, window.line)
            if not data:
                raise ijson.IncompleteJSONError
            parser.send(data)
            yield from events
            events.clear()

    def _list(self) -> Iterator[Found]:
        self._is_in_list = True
        self._move_on(kept=0)
        while (event := next(self._events))[0] != "end_array":
            self._move_on(kept=1)
            yield from self._value(event)
        self._is_in_list = False
        self._move_on(kept=0)

    def _value(self, first: tuple[str, Any]) -> Iterator[Found]:
        """Yield the value that begins with the event *first*, or the games that it wraps."""
        builder, line = ijson.ObjectBuilder(), self._window.line
        depth, is_at_games, is_wrapper = 0, False, False
        for event, value in chain([first], self._events):
            if event == "start_array" and is_at_games and not self._is_in_list:
                is_wrapper = True
                yield from self._list()
                continue
            builder.event(event, _number(value) if isinstance(value, float) else value)
            depth += _DEPTHS.get(event, 0)
            is_at_games = (depth, event, value) == (1, "map_key", "games")
            if depth > self._limits.max_nesting:
                raise too_deep(self._limits, line)
            if not depth:
                break
        self._move_on(kept=0)
        if not is_wrapper:
            whole = builder.value
            yield line, whole if isinstance(whole, dict) else _not_a_game(json.dumps(whole), line)

    def _move_on(self, *, kept: int) -> None:
        """Let go of the text that has been parsed, but for its last *kept* characters."""
        self._window.advance(max(self._window.position, self._end - kept))
        self._end, self._size = self._window.position + kept, kept

    def _syntax_error(self, error: Exception) -> Notice:
        window = self._window
        text, line = window.text, window.line
        following = _OBJECT_ON_A_NEW_LINE.search(text, window.position + 1, self._end + 1)
        is_at_end = not text[self._end - 1 : self._end + MARGIN].strip() or self._start == len(text)
        if text.startswith("{", window.position) and (following or is_at_end):
            shown = text[window.position : following.start() if following else self._end]
            return Notice("truncated", f"The JSON game {quote(shown)} is cut short.", line)
        if is_at_end:
            return Notice("truncated", "The input is cut short after a game.", line)
        cause = "half of a surrogate pair is no character"
        if isinstance(error, ijson.JSONError):
            cause = str(error).partition("\n")[0].rpartition("error: ")[2].rstrip(".")
        shown = text[self._start : self._start + MARGIN].lstrip().partition("\n")[0]
        message = f"The JSON cannot be read at {quote(shown)}: {cause}."
        return Notice("invalid_json", message, window.line_at(self._start))


def _not_a_game(text: str, line: int) -> Notice:
    return Notice(NOT_A_GAME, f"{quote(text)} is not a JSON game.", line)


def _depth(value: Any) -> int:
    items = value.values() if isinstance(value, dict) else value
    return 1 + max((_depth(each) for each in items if isinstance(each, dict | list)), default=0)


def _number(text: str | float) -> int | float:
    """Read 1500.0 as 1500: data frames write every number of a column with gaps so."""
    number = float(text)
    return int(number) if number.is_integer() else number


_DECODER = json.JSONDecoder(parse_float=_number, parse_constant=lambda _: None, strict=False)
