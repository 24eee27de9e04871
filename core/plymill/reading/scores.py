"""Evaluations as they are written, and the unit that the rest of a game gives them.

"25,22" is 0.25 at depth 22 from ChessBase, 25 pawns from other programs, and 25.22 with a decimal
comma. Only the game as a whole can tell.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import chess

from plymill.model.evaluation import Centipawns, Evaluation, Mate, Score
from plymill.model.game import Notice, Ply, mover_of
from plymill.model.tags import DASHES
from plymill.model.text import quote

UNREAD_EVALUATION = "unread_evaluation"

PAWN = 100
# Beyond any engine's scale, and small enough for any arithmetic.
MAX_SCORE = 1_000_000
# ChessBase and PyChess write a mate as this many centipawns, less its distance.
MATE_CODE = 32767
LONGEST_MATE = 255
# No engine counts this many pawns.
SURELY_CENTIPAWNS = 1000
# No position is worth this many pawns after one move each.
MOST_AT_THE_START = 4
# An evaluation in pawns seldom passes this, plus so much for each pawn of material.
MOST_WHEN_LEVEL, MOST_PER_PAWN = 8, 3
PIECE_AHEAD = 3
# Searches seldom go this deep, and hundredths often go this high.
RARE_DEPTH = 70
# Lichess marks a loss of half as many centipawns, from a position within so many of level.
CLEAR_LOSS, STILL_OPEN = 150, 300
# So many evaluations that agree are no accident.
ENOUGH = 6
RARELY = 0.1

_DEPTH = r"(?:(?P<link>[,/]) ?(?P<depth>[0-9]{1,3}))?"
_MATE = re.compile(rf"(?i:([+-]?)(?:#|M|mate(?: in)?) ?([+-]?)([0-9]{{1,4}})){_DEPTH}")
_NUMBER = re.compile(
    r"(?P<whole>[+-]?(?:[0-9]{1,7}|(?=\.[0-9])))"
    rf"(?:(?:\.|,(?=[0-9]+[,/]))(?P<fraction>[0-9]{{0,20}}))?{_DEPTH}"
)
_MINUS = str.maketrans(dict.fromkeys(DASHES, "-"))
_VALUES = {chess.PAWN: 1, chess.KNIGHT: 3, chess.BISHOP: 3, chess.ROOK: 5, chess.QUEEN: 9}


@dataclass(frozen=True, slots=True)
class _Number:
    value: float
    is_whole: bool
    #: The digits after a comma or a slash.
    tail: str | None
    #: Its value if that comma is a decimal one.
    as_decimal: float | None


class PlayedMoves:
    """A game's moves, and the material on the board, which is counted only if it is asked for."""

    def __init__(self, start: chess.Board, plies: Sequence[Ply]) -> None:
        self.start = start
        self.plies = plies

    def mover(self, ply: int) -> chess.Color:
        return mover_of(ply, self.start.turn)

    def leads(self, ply: int) -> list[int]:
        """Return White's lead in pawns after *ply* and the next two, as an exchange may go on."""
        return self._leads[ply : ply + 3]

    def is_mated_next(self, ply: int) -> bool:
        """Say whether every move that can follow *ply* allows mate in one."""
        board = self.start.copy(stack=False)
        for each in self.plies[:ply]:
            board.push(chess.Move.from_uci(each.uci))
        return all(any(map(chess.Board.is_checkmate, _after(each))) for each in _after(board))

    def unread(
        self, code: str, cause: str, written: Mapping[int, str], read: Mapping[int, object]
    ) -> list[tuple[int, Notice]]:
        """Return the first ply whose figure is written but not read, with a warning for all."""
        if len(read) == len(written):
            return []
        first, *others = sorted(written.keys() - read.keys())
        place = "at the start"
        if first:
            number, by_black = divmod(self.start.ply() + first - 1, 2)
            place = f"after {number + 1}{'...' if by_black else '.'} {self.plies[first - 1].san}"
        more = f", like {len(others)} more" if others else ""
        figure = f"{code.removeprefix('unread_')} {quote(written[first])}"
        return [(first, Notice(code, f"The {figure} {place} is not read{more}: {cause}."))]

    @cached_property
    def _leads(self) -> list[int]:
        board = self.start.copy(stack=False)
        leads = [_lead(board)]
        for ply in self.plies:
            board.push(chess.Move.from_uci(ply.uci))
            leads.append(_lead(board))
        return leads


def read_scores(
    written: Mapping[int, str], play: PlayedMoves, *, in_centipawns: bool = False
) -> tuple[dict[int, Evaluation], list[tuple[int, Notice]]]:
    """Return each ply's score and depth, and a warning for those that the game does not settle.

    *in_centipawns* says that the format has whole numbers so, as JSON does.
    """
    found: dict[int, Evaluation] = {}
    # A game that two programs have annotated may have one unit with depths, and one without.
    groups: dict[bool, dict[int, _Number]] = {False: {}, True: {}}
    for ply, spelt in written.items():
        text = spelt if spelt.isascii() else spelt.translate(_MINUS)
        if parts := _NUMBER.fullmatch(text):
            groups[bool(parts["depth"])][ply] = _number(parts)
        elif mate := _MATE.fullmatch(text):
            # Zero has no sign: the last mover gave the mate.
            winner = "-" not in mate[1] + mate[2] if int(mate[3]) else play.mover(ply)
            found[ply] = Evaluation(Mate(int(mate[3]), winner), (), _depth(mate["depth"]))
    for numbers in filter(None, groups.values()):
        found |= _with_mates(_in_one_unit(numbers, play, in_centipawns=in_centipawns), play)
    cause = "its form or its unit is not clear. Write pawns with a point, as in -0.35, or #-3"
    if _changes_sides(found):
        found, cause = {}, "the signs turn at every ply, so they are not all from White's side"
    return found, play.unread(UNREAD_EVALUATION, cause, written, found)


def _changes_sides(scores: Mapping[int, Evaluation]) -> bool:
    """Say whether the sign turns at each ply, as where each side's engine gives its own view."""
    values = {ply: _capped(each.score) for ply, each in scores.items() if each.score}
    signs = {ply: value > 0 for ply, value in values.items() if abs(value) >= PAWN}
    turns = [signs[ply + 1] != sign for ply, sign in signs.items() if ply + 1 in signs]
    return len(turns) >= 2 * ENOUGH and sum(turns) >= 0.9 * len(turns)


def clear_errors(scores: Mapping[int, Evaluation], play: PlayedMoves) -> set[int]:
    """Return the plies that lose so much, in a game still open, that any program marks them."""
    return {
        ply
        for ply, (before, loss) in losses(scores, play).items()
        if loss >= CLEAR_LOSS and abs(before) <= STILL_OPEN
    }


def losses(scores: Mapping[int, Evaluation], play: PlayedMoves) -> dict[int, tuple[int, int]]:
    """Return the centipawns before each ply, and those that its mover lost by it."""
    values = {ply: _capped(each.score) for ply, each in scores.items() if each.score}
    return {
        ply: (before, (before - after) * (1 if play.mover(ply) == chess.WHITE else -1))
        for ply, after in values.items()
        if (before := values.get(ply - 1)) is not None
    }


def _number(parts: re.Match[str]) -> _Number:
    whole, fraction, link, tail = parts.groups()
    is_whole = fraction is None
    as_decimal = float(f"{whole}.{tail}") if is_whole and link == "," else None
    return _Number(float(f"{whole}.{fraction or 0}"), is_whole, tail, as_decimal)


def _depth(digits: str | None) -> int | None:
    return int(digits) if digits else None


def _in_one_unit(
    numbers: dict[int, _Number], play: PlayedMoves, *, in_centipawns: bool
) -> dict[int, Evaluation]:
    values = {ply: each.value for ply, each in numbers.items()}
    tails = [each.tail for each in numbers.values() if each.tail]
    decimals = {ply: x for ply, each in numbers.items() if (x := each.as_decimal) is not None}
    if not all(each.is_whole for each in numbers.values()):
        unit = 1 if in_centipawns and _are_centipawns(values, play) else PAWN
    elif in_centipawns or _are_centipawns(values, play):
        unit = 1
    elif _count_too_high(values, play) > max(2, len(values) * RARELY) and not _has_zeros(tails):
        return {}
    elif not tails and (not _count_too_high(values, play) or _are_pawns(values, play)):
        unit = PAWN
    elif len(decimals) == len(numbers) and _are_decimals(decimals, tails):
        return {ply: Evaluation(Centipawns(round(x * PAWN))) for ply, x in decimals.items()}
    elif (not decimals or _are_depths(values, tails)) and _are_pawns(values, play):
        unit = PAWN
    else:
        return {}
    return {
        ply: Evaluation(Centipawns(cp), (), _depth(each.tail))
        for ply, each in numbers.items()
        if abs(cp := round(each.value * unit)) <= MAX_SCORE
    }


def _are_centipawns(values: dict[int, float], play: PlayedMoves) -> bool:
    if max(map(abs, values.values())) >= SURELY_CENTIPAWNS:
        return True
    early = [abs(values[ply]) for ply in range(3) if ply in values]
    if early and play.start == chess.Board() and max(early) >= MOST_AT_THE_START:
        return True
    too_high = _count_too_high(values, play)
    # Zero fits any unit. A few high values among zeros may be a blunder's, in pawns.
    counted = sum(map(bool, values.values()))
    return too_high > len(values) / 2 or (too_high >= ENOUGH and too_high > 0.75 * counted)


def _count_too_high(values: dict[int, float], play: PlayedMoves) -> int:
    return sum(_is_too_high(value, play.leads(ply)) for ply, value in values.items())


def _is_too_high(pawns: float, leads: list[int]) -> bool:
    return abs(pawns) > MOST_WHEN_LEVEL + MOST_PER_PAWN * max(map(abs, leads))


def _are_pawns(values: dict[int, float], play: PlayedMoves) -> bool:
    """Say whether small whole numbers follow the material, as centipawns so small would not."""
    if not any(values.values()):
        return True
    # Engines give no opening move exactly 0 centipawns, let alone each of them.
    if play.start == chess.Board() and all(values.get(ply) == 0 for ply in (1, 2, 3)):
        return True
    ahead = [
        value * leads[0] > 0 and not _is_too_high(value, leads)
        for ply, value in values.items()
        if value and min(map(abs, leads := play.leads(ply))) >= PIECE_AHEAD
    ]
    return sum(ahead) > len(ahead) / 2


def _has_zeros(tails: list[str]) -> bool:
    """Nobody writes a depth as "05"."""
    return any(len(tail) > 1 and tail[0] == "0" for tail in tails)


def _are_decimals(decimals: dict[int, float], tails: list[str]) -> bool:
    if _has_zeros(tails):
        return True
    is_signed_zero = any(-1 < value < 0 for value in decimals.values())
    deep = sum(RARE_DEPTH <= int(tail) < PAWN for tail in tails)
    return len(set(tails)) > 1 and (is_signed_zero or deep >= len(tails) * RARELY)


def _are_depths(values: dict[int, float], tails: list[str]) -> bool:
    """Hundredths vary from move to move, and over their whole range once a side is ahead."""
    depths = list(map(int, tails))
    if max(depths) == min(depths):
        return len(depths) > 1
    return sum(map(bool, values.values())) >= ENOUGH and max(depths) <= 2 * min(depths)


def _with_mates(scores: dict[int, Evaluation], play: PlayedMoves) -> dict[int, Evaluation]:
    """Return *scores* with the mates that are written as numbers."""
    coded = {
        ply: Mate(MATE_CODE - abs(each.score.cp), each.score.cp > 0)
        for ply, each in scores.items()
        if isinstance(each.score, Centipawns)
        and 0 <= MATE_CODE - abs(each.score.cp) <= LONGEST_MATE
    }
    in_plies = _counts_plies({ply: mate for ply, mate in coded.items() if mate.moves}, play)
    for ply, mate in coded.items():
        each = scores.pop(ply)
        if mate.moves:
            moves = (mate.moves + 1) // 2 if in_plies else mate.moves
            scores[ply] = replace(each, score=Mate(moves, mate.winner))
        elif ply and play.plies[ply - 1].san.endswith("#"):
            # ChessBase gives a mate on the board one sign, whoever gave it.
            scores[ply] = replace(each, score=Mate(0, play.mover(ply)))
    return scores


def _counts_plies(mates: dict[int, Mate], play: PlayedMoves) -> bool:
    """The distance is in moves, unless it is odd just when one side is to move, as plies are."""
    if len({(ply + mate.moves + mate.winner) % 2 for ply, mate in mates.items()}) != 1:
        return False
    twos = [ply for ply, mate in mates.items() if mate == Mate(2, play.mover(ply))]
    if twos:
        return play.is_mated_next(twos[-1])
    return len({mate.moves for mate in mates.values()}) >= ENOUGH


def _after(board: chess.Board) -> Iterator[chess.Board]:
    for move in board.legal_moves:
        after = board.copy(stack=False)
        after.push(move)
        yield after


def _capped(score: Score) -> int:
    if isinstance(score, Mate):
        return MATE_CODE if score.winner == chess.WHITE else -MATE_CODE
    return score.cp


def _lead(board: chess.Board) -> int:
    return sum(
        value * (len(board.pieces(piece, chess.WHITE)) - len(board.pieces(piece, chess.BLACK)))
        for piece, value in _VALUES.items()
    )
