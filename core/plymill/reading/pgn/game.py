"""From one game's text to a game: its tags, its start, its moves and what is said of them."""

import re
from collections.abc import Iterator
from dataclasses import replace

import chess

from plymill.model.game import Game, Notice
from plymill.model.members import with_checked_members
from plymill.model.tags import RESULTS, collect_tags, result_against_board
from plymill.model.text import quote
from plymill.reading.faults import ENDS_EARLY, GameError, in_file
from plymill.reading.limits import Limits
from plymill.reading.pgn.annotations import with_annotations
from plymill.reading.pgn.main_line import play_main_line
from plymill.reading.pgn.movetext import Movetext
from plymill.reading.pgn.split import RawGame, split_games
from plymill.reading.pgn.start import start_position
from plymill.reading.text import Window

TAIL_CHARACTERS = 20

# Results that look like moves or signs, and so count only in a game that has no moves.
_FORFEIT = re.compile(r"\s*(0-0|[+-][-:/]?[+-])\s*")
# The start of a move, number or result, with which no whole game ends.
_FRAGMENT = re.compile(r"(?<!\S)(?:\d+\.*|[a-h]x?[a-h]?|N|[O0]-(?:[O0]-)?|[01][-/][-/12]*)\Z")


def read_pgn(window: Window, limits: Limits, file: str | None) -> Iterator[Game]:
    games = (read_game(raw, limits) for raw in split_games(window, limits))
    return (in_file(with_checked_members(game), file) for game in games)


def read_game(raw: RawGame, limits: Limits) -> Game:
    tags, warnings = collect_tags([*raw.heading.items(), *raw.tags], raw.marker, raw.line)
    game = Game(tags, warnings=(*raw.warnings, *warnings), error=raw.error)
    if raw.error:
        return game
    try:
        return _with_moves(game, raw, limits)
    except GameError as error:
        return replace(game, error=error.notice)


def _with_moves(game: Game, raw: RawGame, limits: Limits) -> Game:
    start, repairs = start_position(game.tags, raw.line)
    text = _without_odd_result(raw, game.tags)
    runs_out = raw.runs_out and text == raw.movetext
    try:
        movetext = Movetext(text, raw.movetext_line, limits)
        if runs_out and _ends_in_a_fragment(movetext):
            raise _cut_short(raw)
        main = play_main_line(start, movetext, game.tags["Result"])
    except GameError as error:
        if runs_out and error.notice.code == "unclosed":
            message = f"{error.notice.message} The input may be cut short."
            raise GameError("truncated", message, error.notice.line) from error
        raise
    fen = start.fen() if "FEN" in game.tags else chess.STARTING_FEN
    game = replace(
        game,
        start_fen=None if fen == chess.STARTING_FEN else fen,
        chess960=start.chess960,
        moves=tuple(main.plies),
        warnings=(*game.warnings, *repairs, *movetext.warnings, *main.warnings),
    )
    game = with_annotations(game, start, movetext, main)
    warnings = []
    if against := result_against_board(main.end, game.tags["Result"]):
        warnings.append(replace(against, line=movetext.line_at(len(text.rstrip()))))
    if runs_out and (main.plies or "FEN" not in game.tags):
        warnings += _ends_early(raw, has_moves=bool(main.plies))
    return replace(game, warnings=(*game.warnings, *warnings))


def _without_odd_result(raw: RawGame, tags: dict[str, str]) -> str:
    """Return the movetext less a result such as "0-0", which only its place tells from a move."""
    if raw.marker is not None:
        return raw.movetext
    if _FORFEIT.fullmatch(raw.movetext) and "FEN" not in tags:
        return ""
    text, result = raw.movetext.rstrip(), tags["Result"]
    before = text.removesuffix(result)
    if result not in RESULTS and before != text and (not before or before[-1] in " \n}"):
        return before
    return raw.movetext


def _ends_in_a_fragment(movetext: Movetext) -> bool:
    main, text = movetext.main, movetext.text.rstrip()
    if movetext.warnings or text.endswith("}"):
        return False
    if main.awaits_move() or _FRAGMENT.search(text[-TAIL_CHARACTERS:]):
        return ";" not in text[text.rfind("\n") + 1 :]
    return bool(main.words) and not any(c in "12345678Oo0-" for c in main.words[-1][1:])


def _ends_early(raw: RawGame, *, has_moves: bool) -> list[Notice]:
    """Judge a game that the input ends in, between two words and before any result."""
    names = {name for name, _ in raw.tags}
    line = raw.movetext_line + raw.movetext.rstrip().count("\n")
    if not has_moves and not names >= {"White", "Black"}:
        raise GameError("truncated", "The input is cut short among a game's tags.", line)
    # Whoever writes no Result tag is not expected to write a result either.
    if has_moves and "Result" not in names:
        return []
    return [
        Notice(ENDS_EARLY, "The input ends before the game's result. It may be cut short.", line)
    ]


def _cut_short(raw: RawGame) -> GameError:
    text = raw.movetext.rstrip()
    tail = " ".join(text[-4 * TAIL_CHARACTERS :].split()[-3:])
    line = raw.movetext_line + text.count("\n")
    return GameError("truncated", f"The input is cut short at {quote(tail)}.", line)
