"""A player's part of the screening report."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any, NamedTuple

import chess

from plymill.events.screening.clocks import clock_use
from plymill.events.screening.field import Player, PlayerGame
from plymill.events.screening.flags import DECIMALS, Result, Thresholds
from plymill.events.screening.measure import Z_95, Tally
from plymill.events.screening.moves import LOSS_CAP, CountedMove
from plymill.events.screening.report import (
    Comparison,
    Mark,
    Reason,
    ScreenedGame,
    ScreenedMove,
    ScreeningRow,
    TellingMove,
    Unmeasured,
)
from plymill.model.replay import boards_of, game_of_record
from plymill.model.tags import SIDES

TELLING_MOVES = 4
# What turns each measure from a share into the report's unit.
PERCENT = 100
HUNDREDTHS = 100 * LOSS_CAP


class _Seen(NamedTuple):
    #: Of a match.
    chance: float
    played: PlayerGame
    move: CountedMove


def row_of(player: Player, result: Result, limits: Thresholds) -> ScreeningRow:
    whole, flags = result.all_moves, result.flags(limits)
    z, reach = round(whole.z, DECIMALS), Z_95 * whole.error
    seen = [
        _Seen(chance, played, move)
        for (played, moves), chances in zip(player.games, whole.match.expected_by_move, strict=True)
        for move, chance in zip(moves, chances, strict=True)
    ]
    found = sorted((each for each in seen if each.move.matched), key=lambda each: each.chance)
    timed = [(each.chance, each.move.seconds) for each in seen if each.move.seconds is not None]
    return ScreeningRow(
        **_basics(player),
        z=z,
        z_low=round(z - reach, DECIMALS),
        z_high=round(z + reach, DECIMALS),
        z_critical=result.z_critical and round(result.z_critical, DECIMALS),
        z_games=result.z_games and round(result.z_games, DECIMALS),
        flagged=bool(flags),
        flagged_by=flags,
        compared_with=result.rating,
        baseline="fitted",
        match=_comparison(whole.match, PERCENT),
        loss=_comparison(whole.loss, HUNDREDTHS),
        finds=whole.find and _comparison(whole.find, PERCENT),
        clock=clock_use(timed),
        telling_moves=tuple(map(_telling, found[:TELLING_MOVES])),
    )


def _telling(seen: _Seen) -> TellingMove:
    record, move = seen.played.record, seen.move
    return TellingMove(
        index=record.index,
        ply=move.ply,
        move=move.text,
        uci=record.moves[move.ply - 1].uci,
        fen=boards_of(game_of_record(record))[move.ply - 1].fen(),
        chance=_in(seen.chance, PERCENT),
        seconds=move.seconds,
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


def games_of(player: Player, result: Result | None) -> tuple[ScreenedGame, ...]:
    games = []
    for place, (played, moves) in enumerate(player.games):
        chances = result.all_moves.match.expected_by_move[place] if result else []
        losses = result.all_moves.loss.expected_by_move[place] if result else []
        screened = (
            ScreenedMove(
                ply=move.ply,
                move=move.text,
                matched=move.matched,
                loss=_in(move.loss, HUNDREDTHS),
                find=_in(move.find, PERCENT) if move.glance else None,
                chance=_in(chances[number], PERCENT) if chances else None,
                seconds=move.seconds,
            )
            for number, move in enumerate(moves)
        )
        games.append(
            ScreenedGame(
                index=played.record.index,
                round=played.round,
                color="white" if played.color == chess.WHITE else "black",
                opponent=played.opponent or played.record.tags.get(SIDES[not played.color], "?"),
                match=_match(moves),
                loss=_loss(moves),
                expected_match=_in(fmean(chances), PERCENT) if chances else None,
                expected_loss=_in(fmean(losses), HUNDREDTHS) if losses else None,
                moves=tuple(screened),
            )
        )
    return tuple(games)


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


def _comparison(tally: Tally, unit: float) -> Comparison:
    usual = tally.usual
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
