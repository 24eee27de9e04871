"""A player's part of the screening report."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

import chess

from plymill.events.screening.field import Player
from plymill.events.screening.measure import Z_95, Measured, Tally
from plymill.events.screening.moves import LOSS_CAP, CountedMove
from plymill.events.screening.report import (
    BaselineKind,
    Comparison,
    Mark,
    Reason,
    ScreenedGame,
    ScreenedMove,
    ScreeningRow,
    Unmeasured,
)
from plymill.model.tags import SIDES

DECIMALS = 2
# What turns each measure from a share into the report's unit.
PERCENT = 100
HUNDREDTHS = 100 * LOSS_CAP


def row_of(player: Player, result: Measured, kind: BaselineKind, threshold: float) -> ScreeningRow:
    z, reach = round(result.z, DECIMALS), Z_95 * result.error
    return ScreeningRow(
        **_basics(player),
        z=z,
        z_low=round(z - reach, DECIMALS),
        z_high=round(z + reach, DECIMALS),
        flagged=z >= threshold,
        baseline=kind,
        match=_comparison(result.match, result.usual_match, PERCENT),
        loss=_comparison(result.loss, result.usual_loss, HUNDREDTHS),
    )


def unmeasured(player: Player) -> Unmeasured:
    moves = [move for _, moves in player.games for move in moves]
    lacking: Reason = "no_baseline" if player.entrant.rating else "unrated"
    return Unmeasured(
        **_basics(player),
        reason=lacking if player.has_enough else "too_few_moves",
        match=_match(moves) if moves else None,
        loss=_loss(moves) if moves else None,
    )


def games_of(player: Player, result: Measured | None) -> tuple[ScreenedGame, ...]:
    return tuple(
        ScreenedGame(
            index=played.record.index,
            round=played.round,
            color="white" if played.color == chess.WHITE else "black",
            opponent=played.opponent or played.record.tags.get(SIDES[not played.color], "?"),
            match=_match(moves),
            loss=_loss(moves),
            expected_match=_in(result.match.expected_by_game[place], PERCENT) if result else None,
            expected_loss=_in(result.loss.expected_by_game[place], HUNDREDTHS) if result else None,
            moves=tuple(
                ScreenedMove(
                    ply=move.ply,
                    move=move.text,
                    matched=move.matched,
                    loss=_in(move.loss, HUNDREDTHS),
                )
                for move in moves
            ),
        )
        for place, (played, moves) in enumerate(player.games)
    )


def _basics(player: Player) -> dict[str, Any]:
    entrant = player.entrant
    marks: set[Mark] = set(entrant.marks)
    if not entrant.rating:
        marks.add("unrated")
    if any(played.record.chess960 for played in entrant.games):
        marks.add("chess960")
    return {
        "key": entrant.key,
        "name": entrant.name,
        "rating": entrant.rating,
        "marks": sorted(marks),
        "games": len(player.games),
        "moves": player.moves,
        "excluded": dict(sorted(player.excluded.items())),
    }


def _comparison(tally: Tally, usual: tuple[float, float], unit: float) -> Comparison:
    return Comparison(
        observed=_in(tally.observed, unit),
        expected=_in(tally.expected, unit),
        low=_in(usual[0], unit),
        high=_in(usual[1], unit),
    )


def _match(moves: Sequence[CountedMove]) -> float:
    return _in(fmean(move.matched for move in moves), PERCENT)


def _loss(moves: Sequence[CountedMove]) -> float:
    return _in(fmean(move.loss for move in moves), HUNDREDTHS)


def _in(share: float, unit: float) -> float:
    return round(share * unit, DECIMALS)
