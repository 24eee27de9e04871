"""From a game and its evaluations to its record."""

from collections.abc import Mapping, Sequence
from itertools import dropwhile, zip_longest
from typing import NamedTuple

import chess

from plymill.model.choices import ModelName, RatingScale
from plymill.model.evaluation import Analysis, Evaluation, Mate
from plymill.model.game import Game, Notice, Ply
from plymill.model.record import (
    Alternative,
    Basis,
    Eval,
    Explanation,
    MoveRecord,
    Phases,
    Record,
    Side,
    status_as_read,
    to_eval,
)
from plymill.model.replay import boards_of, game_of_record
from plymill.model.tags import result_against_board
from plymill.scoring import lichess, review
from plymill.scoring.book import opening_of
from plymill.scoring.division import divide
from plymill.scoring.endings import with_checkmate
from plymill.scoring.explanation.explain import explanations
from plymill.scoring.model import Judgement, Model
from plymill.scoring.rating.marks import Mark
from plymill.wording.language import DEFAULT_LANGUAGE
from plymill.wording.names import Names
from plymill.wording.sentences import explained
from plymill.wording.summaries import summarised

MODELS: dict[ModelName, Model] = {
    ModelName.REVIEW: review.REVIEW,
    ModelName.LICHESS: lichess.MODEL,
    ModelName.EXPECTED_POINTS: review.EXPECTED_POINTS,
}

#: Goes up whenever any model's version does.
SCORING_VERSION = sum(model.version for model in MODELS.values())

# Maths libraries differ in a float's last bits. Rounding keeps those out of the record.
SIDE_DECIMALS = 6
MOVE_DECIMALS = 4

_ENGLISH = Names(DEFAULT_LANGUAGE)

NO_EVALUATIONS = Notice(
    "no_evaluations", "The game carries no evaluations to score. Analyse it instead."
)


class Scored(NamedTuple):
    """A record, with what its scoring found out that a profile would else work out again."""

    record: Record
    boards: Sequence[chess.Board]
    lichess_marks: Mapping[chess.Color, Mark] | None


def score_as_read(game: Game, index: int, model: ModelName) -> Record:
    """Return the record that the evaluations which came with *game* give."""
    status = status_as_read(game)
    if status != "pending":
        return Record.unscored(game, index, status)
    if game.analysis is None:
        return Record.unscored(game, index, "rejected", NO_EVALUATIONS)
    return score(game, game.analysis, index, model)


def rescored(
    record: Record, model: ModelName | None = None, rating_scale: RatingScale | None = None
) -> Record:
    """Return *record* as this release scores it, under what is given or else its own."""
    if record.model is None:
        return record
    model = model or ModelName(record.model)
    is_on_scale = rating_scale in (None, record.rating_scale)
    if is_on_scale and (record.model, record.model_version) == (model, MODELS[model].version):
        return record
    return score_as_read(game_of_record(record).on_scale(rating_scale), record.index, model)


def score(game: Game, analysis: Analysis, index: int, model: ModelName) -> Record:
    return scored(game, analysis, index, model, boards_of(game)).record


def scored(
    game: Game, analysis: Analysis, index: int, model: ModelName, boards: Sequence[chess.Board]
) -> Scored:
    division = divide(boards)
    assessment = MODELS[model].assess(game, analysis, boards, division)
    shown = with_checkmate(assessment.analysis, boards)
    positions = [*shown.positions, *[Evaluation()] * len(game.moves)]
    facts = explanations(game, assessment, boards)
    moves = tuple(
        _move(ply, move, positions, judgement or Judgement(), facts.get(ply))
        for ply, (move, judgement) in enumerate(zip_longest(game.moves, assessment.moves), 1)
    )
    record = Record(
        index=index,
        status="done",
        warnings=_warnings(game, boards[-1]),
        tags=game.tags,
        metadata=game.metadata,
        start_fen=game.start_fen,
        chess960=game.chess960,
        engine=analysis.engine,
        model=model.value,
        model_version=MODELS[model].version,
        rating_scale=game.rating_scale,
        opening=opening_of(boards),
        division=division,
        start_win=_rounded(assessment.start_win, MOVE_DECIMALS),
        white=_rounded_side(assessment.white),
        black=_rounded_side(assessment.black),
        moves=moves,
        key_moments=assessment.key_moments,
        summary=summarised(moves, game.tags.get("Result"), _ENGLISH),
        basis=Basis(
            start_eval=to_eval(positions[0].score),
            start_depth=positions[0].depth,
            end_line=positions[len(game.moves)].line,
            plies=len(analysis.positions) - 1,
            names_best_moves=analysis.names_best_moves,
            overruled=_overruled(analysis, shown),
        ),
    )
    return Scored(record, boards, assessment.lichess_marks)


def _warnings(game: Game, end: chess.Board) -> tuple[Notice, ...]:
    """A game that comes from a record may have been read before results were checked."""
    against = result_against_board(end, game.tags.get("Result", "*"))
    is_new = against and all(each.code != against.code for each in game.warnings)
    return (*game.warnings, against) if against and is_new else game.warnings


def _overruled(found: Analysis, shown: Analysis) -> tuple[Eval | None, ...]:
    pairs = zip(found.positions, shown.positions, strict=False)
    return tuple(to_eval(own.score) for own, _ in dropwhile(lambda pair: pair[0] == pair[1], pairs))


def _move(
    ply: int,
    move: Ply,
    positions: list[Evaluation],
    judgement: Judgement,
    facts: Explanation | None,
) -> MoveRecord:
    before, after = positions[ply - 1 : ply + 1]
    return MoveRecord(
        ply=ply,
        san=move.san,
        uci=move.uci,
        eval=to_eval(after.score),
        depth=after.depth,
        win=_rounded(_win(after, judgement), MOVE_DECIMALS),
        best=before.best,
        line=before.line,
        alternatives=tuple(
            Alternative(eval=value, line=line.moves)
            for line in before.alternatives
            if (value := to_eval(line.score))
        ),
        candidates=dict(before.candidates),
        loss=_rounded(judgement.loss, MOVE_DECIMALS),
        accuracy=_rounded(judgement.accuracy, MOVE_DECIMALS),
        label=judgement.label,
        explanation=facts,
        comment=explained(move.san, facts, _ENGLISH) if facts else None,
        clock=move.clock,
    )


def _win(after: Evaluation, judgement: Judgement) -> float | None:
    """The models' curves stop short of certainty, but a checkmate is certain."""
    if isinstance(after.score, Mate) and not after.score.moves:
        return 100.0 if after.score.winner == chess.WHITE else 0.0
    return judgement.win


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
