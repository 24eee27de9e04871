"""From a game and its evaluations to its record."""

from itertools import zip_longest

from plymill.choices import ModelName
from plymill.evaluation import Analysis, Evaluation
from plymill.games.game import Game, Notice, Ply
from plymill.record import (
    Alternative,
    Basis,
    MoveRecord,
    Phases,
    Record,
    Side,
    status_as_read,
    to_eval,
)
from plymill.scoring import lichess, review
from plymill.scoring.book import opening_of
from plymill.scoring.division import divide
from plymill.scoring.model import Judgement, Model
from plymill.scoring.replay import boards_of

MODELS: dict[ModelName, Model] = {
    ModelName.REVIEW: review.REVIEW,
    ModelName.LICHESS: lichess.MODEL,
    ModelName.EXPECTED_POINTS: review.EXPECTED_POINTS,
}

# Maths libraries differ in a float's last bits. Rounding keeps those out of the record.
SIDE_DECIMALS = 6
MOVE_DECIMALS = 4

NO_EVALUATIONS = Notice(
    "no_evaluations", "The game carries no evaluations to score. Analyse it instead."
)


def score_as_read(game: Game, index: int, model: ModelName) -> Record:
    """Return the record that the evaluations which came with *game* give."""
    status = status_as_read(game)
    if status != "pending":
        return Record.unscored(game, index, status)
    if game.analysis is None:
        return Record.unscored(game, index, "rejected", NO_EVALUATIONS)
    return score(game, game.analysis, index, model)


def score(game: Game, analysis: Analysis, index: int, model: ModelName) -> Record:
    boards = boards_of(game)
    division = divide(boards)
    assessment = MODELS[model].assess(game, analysis, boards, division)
    moments = assessment.key_moments
    positions = [*analysis.positions, *[Evaluation()] * len(game.moves)]
    return Record(
        index=index,
        status="done",
        warnings=game.warnings,
        tags=game.tags,
        start_fen=game.start_fen,
        chess960=game.chess960,
        engine=analysis.engine,
        model=model.value,
        model_version=MODELS[model].version,
        opening=opening_of(boards),
        division=division,
        white=_rounded_side(assessment.white),
        black=_rounded_side(assessment.black),
        moves=tuple(
            _move(ply, move, positions, judgement or Judgement(), (moments or {}).get(ply))
            for ply, (move, judgement) in enumerate(zip_longest(game.moves, assessment.moves), 1)
        ),
        key_moments=None if moments is None else tuple(moments),
        basis=Basis(
            start_eval=to_eval(positions[0].score),
            start_depth=positions[0].depth,
            end_line=positions[len(game.moves)].line,
            plies=len(analysis.positions) - 1,
            names_best_moves=analysis.names_best_moves,
        ),
    )


def _move(
    ply: int, move: Ply, positions: list[Evaluation], judgement: Judgement, comment: str | None
) -> MoveRecord:
    before, after = positions[ply - 1 : ply + 1]
    return MoveRecord(
        ply=ply,
        san=move.san,
        uci=move.uci,
        eval=to_eval(after.score),
        depth=after.depth,
        win=_rounded(judgement.win, MOVE_DECIMALS),
        best=before.best,
        line=before.line,
        alternatives=tuple(
            Alternative(eval=value, line=line.moves)
            for line in before.alternatives
            if (value := to_eval(line.score))
        ),
        loss=_rounded(judgement.loss, MOVE_DECIMALS),
        accuracy=_rounded(judgement.accuracy, MOVE_DECIMALS),
        label=judgement.label,
        comment=comment,
        clock=move.clock,
    )


def _rounded_side(side: Side) -> Side:
    phases = {phase: _rounded(value, SIDE_DECIMALS) for phase, value in side.phases}
    return side.model_copy(
        update={
            "accuracy": _rounded(side.accuracy, SIDE_DECIMALS),
            "acpl": _rounded(side.acpl, SIDE_DECIMALS),
            "phases": Phases(**phases),
        }
    )


def _rounded(value: float | None, decimals: int) -> float | None:
    return None if value is None else round(value, decimals)
