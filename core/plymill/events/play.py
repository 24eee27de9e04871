"""How well the games were played: what is kept of each record, and each player's figures."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import chess

from plymill.events.entries import numbered_move, signal_of, under_other_results
from plymill.events.report import BrilliantMove, EventGame, EventReport, Player, Search
from plymill.model.choices import ModelName, RatingScale
from plymill.model.game import Game
from plymill.model.record import Opening, Phases, RatingEstimate, Record, Side, Status
from plymill.model.replay import game_of_record
from plymill.players.totals import Totals
from plymill.scoring.rating.field import estimate_field
from plymill.scoring.rating.marks import Mark, is_shallow, marks_of_record
from plymill.scoring.rating.scale import online_scale
from plymill.scoring.score import SIDE_DECIMALS, score_as_read

BEST_GAMES = 10
# Accuracy comes cheaply in a short game, and in a quiet draw.
LEAST_MOVES_OF_A_BEST_GAME = 25

Estimates = Mapping[str, RatingEstimate | None]


@dataclass(frozen=True, slots=True)
class Play:
    """What an event keeps of a game's record. A server stores it, so its fields are a format."""

    status: Status
    error: str | None = None
    opening: Opening | None = None
    white: Side | None = None
    black: Side | None = None
    #: Each one's ply, whether it is White's, and the move with its number.
    brilliant: tuple[tuple[int, bool, str], ...] = ()
    signal: str | None = None
    engine: str | None = None
    preset: str | None = None
    model: str | None = None
    is_shallow: bool = False
    #: White's on every scale, so that the event's own can change with no record at hand.
    marks: tuple[Mark, ...] = ()
    online_scale: RatingScale | None = None
    #: What stands in its place if an override gives the game one of these results.
    if_ruled: "dict[str, Play] | None" = None

    @classmethod
    def of(cls, record: Record) -> "Play":
        if record.status != "done" or not record.engine:
            return cls(record.status, record.error.message if record.error else None)
        game = game_of_record(record)
        if_ruled = {
            result: _play(score_as_read(ruled, record.index, ModelName(record.model or "")), ruled)
            for result, ruled in under_other_results(game)
        }
        return replace(_play(record, game), if_ruled=if_ruled or None)

    def under(self, result: str) -> "Play":
        return (self.if_ruled or {}).get(result, self)


def _play(record: Record, game: Game) -> Play:
    assert record.engine
    assert game.analysis
    first_mover = game.start().turn
    marks = marks_of_record(record, list(RatingScale))
    return Play(
        status=record.status,
        opening=record.opening,
        white=record.white,
        black=record.black,
        brilliant=tuple(
            (move.ply, first_mover == bool(move.ply % 2), numbered_move(game, move.ply))
            for move in record.moves
            if move.label == "brilliant"
        ),
        signal=signal_of(game),
        engine=record.engine.name,
        preset=record.engine.preset,
        model=record.model,
        is_shallow=is_shallow(game.analysis),
        marks=tuple(marks[chess.WHITE]) if len(marks) == len(chess.COLORS) else (),
        online_scale=online_scale(record.tags),
    )


def as_ruled(record: Record, game: EventGame) -> Record:
    """Return *record* with the result of an override, where that bears on its last move."""
    others = dict(under_other_results(game_of_record(record))) if game.overridden else {}
    ruled = others.get(game.result)
    return record.model_copy(update={"tags": ruled.tags}) if ruled else record


def counted_games(
    player: Player, games: Sequence[EventGame]
) -> Iterator[tuple[EventGame, chess.Color]]:
    """Yield the games whose moves count for *player*, each with the side that they had."""
    for round in player.rounds:
        if (game := games[round.game]).has_figures:
            yield game, round.color == "white"


def figures_of(
    player: Player, games: Sequence[EventGame], plays: Mapping[int, Play]
) -> dict[str, Any]:
    """Return the fields of *player* that need a search."""
    totals = Totals()
    for game, color in counted_games(player, games):
        if side := plays[game.index].white if color else plays[game.index].black:
            totals.add(side)
    if not totals.games:
        return {}
    return {
        "analysed_games": totals.games,
        "accuracy": _rounded(totals.accuracy),
        "acpl": _rounded(totals.acpl),
        "phases": Phases(**{phase: _rounded(mean) for phase, mean in totals.phases}),
        "labels": dict(totals.labels),
    }


def _rounded(mean: float | None) -> float | None:
    return None if mean is None else round(mean, SIDE_DECIMALS)


def best_games(games: Sequence[EventGame]) -> tuple[int, ...]:
    """Return the decisive games of some length in which the two sides were the most accurate."""
    marks = {
        game.index: game.white_accuracy + game.black_accuracy
        for game in games
        if game.has_figures
        and game.result in ("1-0", "0-1")
        and (game.plies + 1) // 2 >= LEAST_MOVES_OF_A_BEST_GAME
        and game.white_accuracy is not None
        and game.black_accuracy is not None
    }
    return tuple(sorted(marks, key=marks.__getitem__, reverse=True)[:BEST_GAMES])


def brilliant_moves(
    games: Sequence[EventGame], plays: Mapping[int, Play]
) -> tuple[BrilliantMove, ...]:
    return tuple(
        BrilliantMove(game=game.index, ply=ply, player_id=player, move=move)
        for game in games
        if game.has_figures
        for ply, is_whites, move in plays[game.index].brilliant
        if (player := game.white_id if is_whites else game.black_id)
    )


def search_of(games: Sequence[EventGame], plays: Mapping[int, Play]) -> Search:
    statuses = Counter(
        game.status
        for game in games
        if game.kind == "played" and game.status not in ("no_moves", "rejected")
    )

    def named(field: str) -> str | None:
        # A cluster's engine may have been changed between rounds.
        names = {getattr(play, field) for play in plays.values()}
        return ", ".join(sorted(filter(None, names))) or None

    return Search(
        games=statuses.total(),
        done=statuses["done"],
        pending=statuses["pending"],
        engine=named("engine"),
        preset=named("preset"),
        model=named("model"),
        is_shallow=2 * sum(play.is_shallow for play in plays.values()) > len(plays),
    )


def estimates_of(
    report: EventReport, plays: Mapping[int, Play], scale: RatingScale | None
) -> Estimates:
    """Return the estimates by player id, on *scale* or else on that of most of the games."""
    ruled = {
        game.index: plays[game.index].under(game.result)
        for game in report.games
        if game.has_figures
    }
    scales = Counter(play.online_scale or RatingScale.FIDE for play in ruled.values())
    scale = scale or max(RatingScale, key=scales.__getitem__)
    sides: defaultdict[int, dict[chess.Color, str]] = defaultdict(dict)
    for player in report.players:
        for game, color in counted_games(player, report.games):
            sides[game.index][color] = player.id
    return estimate_field(
        # An opponent without a name is nobody's opponent in any other game.
        (ids.get(chess.WHITE, f"?{index}"), ids.get(chess.BLACK, f"?{index}"), mark)
        for index, ids in sides.items()
        for mark in ruled[index].marks
        if mark.scale == scale
    )


def with_estimates(report: EventReport, estimates: Estimates) -> EventReport:
    players = (
        player.model_copy(update={"estimated_rating": estimates.get(player.id)})
        for player in report.players
    )
    return report.model_copy(update={"players": tuple(players)})
