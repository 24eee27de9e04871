"""What a scoring model takes and gives."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import chess

from plymill.model.evaluation import Analysis
from plymill.model.game import Game
from plymill.model.record import Division, Label, Side
from plymill.scoring.rating.marks import Mark

#: The errors that every model gives, from the least.
GRADED_ERRORS: tuple[Label, ...] = ("inaccuracy", "mistake", "blunder")


@dataclass(slots=True)
class Judgement:
    """A model's view of one move."""

    win: float | None = None
    loss: float | None = None
    accuracy: float | None = None
    label: Label | None = None


@dataclass(frozen=True, slots=True)
class Assessment:
    #: The evaluations that were judged. A model may overrule the last ones.
    analysis: Analysis
    #: One for each ply that the analysis covers.
    moves: list[Judgement]
    white: Side
    black: Side
    #: White's winning chance before the first move.
    start_win: float | None
    #: The plies that decided the game. None where the model picks none.
    key_moments: tuple[int, ...] | None = None
    #: On the scale of the profiles' norms. None where the model estimates no rating.
    lichess_marks: Mapping[chess.Color, Mark] | None = None


@dataclass(frozen=True, slots=True)
class Model:
    #: Goes up whenever the same evaluations would give other figures.
    version: int
    #: It is also given the position after each number of plies.
    assess: Callable[[Game, Analysis, Sequence[chess.Board], Division], Assessment]
