"""A side's play in one game, summed up as the few dozen traits that go most with rating."""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from plymill.scoring.rating import habits
from plymill.scoring.rating.habits import OPENING_MOVES, OwnMove, Verdict

# As many evaluated moves as the shortest games of the fit have.
LEAST_MOVES = 10
# Each trait starts from this many typical moves, so that one move cannot make it extreme.
TYPICAL_MOVES = 5
# Losses are told apart up to each of these moves, and after the last.
FIRST_MOVES, EARLY_MOVES, MIDDLE_MOVES = 6, 12, 22
# In points of winning chance.
ERROR, LOSS_CAP = 10, 30
# Losses count by their logarithm, and these keep the engine's noise from counting much.
SMALL_LOSS, SMALL_CENTIPAWN_LOSS = 2, 50
# A first error after this move says no more than one on it.
LATEST_FIRST_ERROR = 30
# A lead, from -1 to 1.
WINNING = 0.4
# Named lines seldom go on past this move.
BOOK_MOVES = 15

# These count by their logarithm: halving a small loss is as hard as halving a big one.
_RATIO_TRAITS = frozenset(
    {"centipawn_loss", "quiet_loss", "first_loss", "early_loss", "middle_loss"}
)


class Tally(NamedTuple):
    """A trait's measure summed over the moves where it could show, and how many those were."""

    total: float
    weight: float


Traits = dict[str, Tally]


def levels(play: Traits, typical: Mapping[str, float]) -> dict[str, float]:
    """Return each trait as one number, given its *typical* measure for a move."""
    found = {}
    for name, (total, weight) in play.items():
        mean = (total + TYPICAL_MOVES * typical[name]) / (weight + TYPICAL_MOVES)
        found[name] = math.log(mean) if name in _RATIO_TRAITS else mean
    return found


def has_enough(moves: list[OwnMove]) -> bool:
    return sum(move.verdict is not None for move in moves) >= LEAST_MOVES


def traits_of(moves: list[OwnMove]) -> Traits:
    """Return the traits of a side. Those that need evaluations have no weight without them."""
    judged = [(move, move.verdict) for move in moves if move.verdict]
    return _losses(judged) | _course(moves, judged) | _habits(moves)


def _losses(judged: list[tuple[OwnMove, Verdict]]) -> dict[str, Tally]:
    verdicts = [verdict for _, verdict in judged]
    first = [verdict for move, verdict in judged if move.number <= FIRST_MOVES]
    early = [verdict for move, verdict in judged if FIRST_MOVES < move.number <= EARLY_MOVES]
    middle = [verdict for move, verdict in judged if EARLY_MOVES < move.number <= MIDDLE_MOVES]
    late = [verdict for move, verdict in judged if move.number > MIDDLE_MOVES]
    quiet = [verdict for move, verdict in judged if _is_quiet(move)]
    choices = [move for move, verdict in judged if move.best and verdict.is_undecided]
    return {
        "best_moves": _mean(habits.is_best(move) for move in choices if move.is_free),
        "lead": _mean(each.lead for each in verdicts),
        "centipawn_loss": _mean(
            math.log1p(each.centipawn_loss / SMALL_CENTIPAWN_LOSS) for each in verdicts
        ),
        "first_loss": _while_open(_capped_loss, first),
        "early_loss": _while_open(_capped_loss, early),
        "middle_loss": _while_open(_capped_loss, middle),
        "late_loss": _while_open(_capped_loss, late),
        "quiet_loss": _while_open(_log_loss, quiet),
        "winning_loss": _while_open(_log_loss, [each for each in verdicts if each.lead > WINNING]),
        "early_lead": _mean(abs(each.lead) for each in early),
        "middle_lead": _mean(abs(each.lead) for each in middle),
    }


def _course(moves: list[OwnMove], judged: list[tuple[OwnMove, Verdict]]) -> dict[str, Tally]:
    errors = (move.number for move, verdict in judged if verdict.loss > ERROR)
    first_error = min(next(errors, LATEST_FIRST_ERROR), LATEST_FIRST_ERROR)
    # As the board has it, and not the Result tag.
    ends = [verdict.lead - verdict.loss / 50 for _, verdict in judged[-1:]]
    outcomes = [max(-1, min(end / WINNING, 1)) for end in ends]
    return {
        "first_error": _mean(math.log(first_error) for _ in ends),
        "outcome": _mean(outcomes),
        "last_lead": _mean(map(abs, ends)),
        "length": Tally(math.log(len(moves)), 1),
        "gives_mate": Tally(moves[-1].after.is_checkmate(), 1),
    }


def _habits(moves: list[OwnMove]) -> dict[str, Tally]:
    opening, later = moves[:OPENING_MOVES], moves[OPENING_MOVES:]
    middlegame = [move for move in later if move.phase == "middlegame"]
    endgame = [move for move in later if move.phase == "endgame"]
    quiet_opening, quiet_middlegame, quiet_endgame = (
        list(filter(_is_quiet, phase)) for phase in (opening, middlegame, endgame)
    )
    trade_offered = [move for move in opening if move.is_free and habits.could_trade_minors(move)]
    opening_pawns = list(filter(habits.moves_pawn, quiet_opening))
    opening_pieces = [move for move in quiet_opening if not habits.moves_pawn(move)]
    free_middlegame = [move for move in middlegame if move.is_free]
    measures: dict[str, tuple[Callable[[OwnMove], float], list[OwnMove]]] = {
        "book_moves": (habits.stays_in_book, moves[:BOOK_MOVES]),
        "centre_pawn_first": (habits.occupies_centre, opening[:1]),
        "opening_knight_moves": (habits.moves_knight, quiet_opening),
        "opening_queen_moves": (habits.moves_queen, quiet_opening),
        "opening_f_pawn_moves": (habits.moves_f_pawn, quiet_opening),
        "opening_trades": (habits.takes_minor, trade_offered),
        "opening_advance": (habits.advance, opening_pieces),
        "opening_king_distance": (habits.distance_to_enemy_king, quiet_opening),
        "opening_kicks": (habits.kicks_piece, quiet_opening),
        "opening_gambits": (habits.is_left_to_be_taken, opening_pawns),
        "opening_bishop_pair": (habits.has_bishop_pair, opening),
        "middlegame_captures": (habits.is_capture, free_middlegame),
        "middlegame_tension": (habits.has_pawn_tension, free_middlegame),
        "middlegame_second_moves": (habits.moves_again, quiet_middlegame),
        "middlegame_pawn_moves": (habits.moves_pawn, quiet_middlegame),
        "middlegame_f_pawn_moves": (habits.moves_f_pawn, quiet_middlegame),
        "middlegame_space": (habits.space, middlegame),
        "middlegame_king_out": (habits.has_king_out, middlegame),
        "middlegame_material_gap": (habits.material_gap, quiet_middlegame),
        "endgame_mobility": (habits.mobility, endgame),
        "endgame_king_out": (habits.has_king_out, endgame),
        "endgame_material_gap": (habits.material_gap, quiet_endgame),
    }
    return {name: _mean(map(measure, among)) for name, (measure, among) in measures.items()}


def _is_quiet(move: OwnMove) -> bool:
    return move.is_free and move.captured is None


def _capped_loss(verdict: Verdict) -> float:
    return min(verdict.loss, LOSS_CAP)


def _log_loss(verdict: Verdict) -> float:
    return math.log1p(verdict.loss / SMALL_LOSS)


def _mean(values: Iterable[float]) -> Tally:
    found = list(values)
    return Tally(sum(found), len(found))


def _while_open(measure: Callable[[Verdict], float], verdicts: list[Verdict]) -> Tally:
    """Weigh each move by how undecided the game was: in a decided one, nothing costs much."""
    total = weight = 0.0
    for verdict in verdicts:
        openness = 1 - verdict.lead * verdict.lead
        total += openness * measure(verdict)
        weight += openness
    return Tally(total, weight)
