"""Screening an event's players, as its report knows them after the overrides."""

from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import NormalDist, median

from plymill.events.play import as_ruled, counted_games
from plymill.events.report import EventReport, Player
from plymill.events.screening import notes
from plymill.events.screening.baseline import Baseline, shipped_baseline
from plymill.events.screening.field import (
    LEAST_GAMES,
    LEAST_MOVES,
    Entrant,
    Field,
    PlayerGame,
    field_of,
)
from plymill.events.screening.fit import fit, is_enough
from plymill.events.screening.measure import Measured, flag_threshold, measure
from plymill.events.screening.moves import DECIDED_CENTIPAWNS, LOSS_CAP, OPENING_MOVES
from plymill.events.screening.report import (
    BaselineKind,
    BaselineUsed,
    Exclusion,
    GamesLeftOut,
    Screening,
)
from plymill.events.screening.rows import DECIMALS, games_of, row_of, unmeasured
from plymill.model.record import Record
from plymill.ratings.fide import K_ESTABLISHED, TimeControl

RULES = {
    "opening_moves": OPENING_MOVES,
    "decided_centipawns": DECIDED_CENTIPAWNS,
    "loss_cap": round(100 * LOSS_CAP),
    "least_moves": LEAST_MOVES,
    "least_games": LEAST_GAMES,
}

# Chance gives a performance this far above the rating about once in twenty events of nine games.
UNDERRATED_GAP = 200
LEAST_GAMES_FOR_A_GAP = 5


def screen(
    entrants: Sequence[Entrant],
    *,
    left_out: GamesLeftOut,
    time_control: TimeControl,
    checksum: str,
    baseline: Baseline | None = None,
) -> Screening:
    """Set each player against what their rating does.

    The *baseline*, by default plymill's own, serves if it was fitted under the event's
    conditions. Otherwise the field is its own.
    """
    field = field_of(entrants, TimeControl(time_control))
    offered = baseline or shipped_baseline()
    kind: BaselineKind = "fitted" if offered.conditions == field.conditions else "field"
    used = offered if kind == "fitted" else _own_baseline(field)
    results = {
        player.entrant.key: measure(player.performance, used, in_fit=kind == "field")
        for player in field.players
        if used and player.performance
    }
    measured = {player.entrant.key for player in field.players if player.has_enough} & set(results)
    threshold = round(flag_threshold(len(measured)), 2) if measured else None
    rows = [
        row_of(player, results[player.entrant.key], kind, threshold)
        for player in field.players
        if threshold and player.entrant.key in measured
    ]
    rows.sort(key=lambda row: (-row.z, row.name, row.key))
    described = _described(used, kind, [results[key] for key in measured]) if used else None
    by_chance = len(rows) * NormalDist().cdf(-threshold) if threshold else 0.0
    excluded: Counter[Exclusion] = sum((player.excluded for player in field.players), Counter())
    return Screening(
        checksum=checksum,
        conditions=field.conditions,
        baseline=described,
        rules=RULES,
        threshold=threshold,
        flags_by_chance=round(by_chance, DECIMALS),
        notes=notes.notes_on(field, offered, described, rows),
        rows=tuple(rows),
        unmeasured=tuple(
            unmeasured(player) for player in field.players if player.entrant.key not in measured
        ),
        excluded_moves=dict(sorted(excluded.items())),
        excluded_games=left_out,
        games={
            player.entrant.key: games_of(player, results.get(player.entrant.key))
            for player in field.players
        },
    )


def _own_baseline(field: Field) -> Baseline | None:
    if field.conditions is None or not is_enough(field.performances):
        return None
    return fit(field.performances, field.conditions, "this event", field.rated_games)


def _described(used: Baseline, kind: BaselineKind, results: Sequence[Measured]) -> BaselineUsed:
    error = median([result.baseline_error for result in results] or [0.0])
    return BaselineUsed(
        kind=kind,
        name=used.name,
        version=used.version,
        sample=used.sample,
        error=round(error, DECIMALS),
    )


def screen_event(
    report: EventReport, records: Mapping[int, Record], baseline: Baseline | None
) -> Screening:
    """Return the screening. *records* are by their games' indexes."""
    entrants = [
        Entrant(
            key=player.id,
            name=player.name,
            rating=player.rating,
            games=tuple(
                PlayerGame(
                    as_ruled(records[game.index], game).model_copy(update={"index": game.index}),
                    color,
                    round=str(game.round) if game.round else None,
                    opponent=game.black if color else game.white,
                )
                for game, color in counted_games(player, report.games)
                if game.index in records
            ),
            marks=("likely_underrated",) if _may_be_underrated(player) else (),
        )
        for player in report.players
    ]
    played = [game for game in report.games if game.kind == "played" and not game.is_copy]
    left_out = GamesLeftOut(
        forfeit=sum(
            game.kind in ("forfeit", "bye", "running", "unfinished") for game in report.games
        ),
        duplicate=sum(game.kind == "void" or game.is_copy for game in report.games),
        failed_analysis=sum(not (game.has_figures and game.index in records) for game in played),
    )
    return screen(
        entrants,
        left_out=left_out,
        time_control=report.time_control,
        checksum=report.checksum,
        baseline=baseline,
    )


def _may_be_underrated(player: Player) -> bool:
    """Say whether K is a junior's or a newcomer's, or the results are far above the rating."""
    if not (player.rating and player.performance):
        return False
    is_ahead = player.performance - player.rating >= UNDERRATED_GAP
    games = player.rated_games or player.games
    return (player.k or 0) > K_ESTABLISHED or (is_ahead and games >= LEAST_GAMES_FOR_A_GAP)
