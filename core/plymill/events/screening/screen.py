"""Screening an event's players, as its report knows them after the overrides."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from statistics import median

from plymill.events.play import as_ruled, counted_games
from plymill.events.report import EventGame, EventReport, Player
from plymill.events.rules import Rules
from plymill.events.screening import notes
from plymill.events.screening.baseline import Baseline, conditions_of, shipped_baseline, venue_of
from plymill.events.screening.field import (
    LEAST_GAMES,
    LEAST_MOVES,
    Entrant,
    PlayerGame,
    field_of,
)
from plymill.events.screening.flags import DECIMALS, FALSE_ALARM_CHANCE, Result, thresholds
from plymill.events.screening.moves import LOSS_CAP
from plymill.events.screening.report import (
    BaselineUsed,
    Exclusion,
    GamesLeftOut,
    Screening,
    Venue,
)
from plymill.events.screening.rows import games_of, row_of, unmeasured
from plymill.model.choices import RatingScale
from plymill.model.record import Record
from plymill.planning.candidates import DECIDED_CENTIPAWNS, OPENING_MOVES
from plymill.planning.unit import EngineId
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
    venue: Venue = "fide",
    baseline: Baseline | None = None,
) -> Screening:
    """Set each player against what their rating does.

    The *baseline*, by default plymill's own, must hold under the event's conditions. Otherwise
    nobody gets a z-score.
    """
    offered = baseline or shipped_baseline()
    field = field_of(entrants, TimeControl(time_control), venue, offered)
    used = field.conditions and offered.under(field.conditions)
    results = {
        player.entrant.key: Result.of(player.performance, used)
        for player in field.players
        if used and player.performance
    }
    measured = {player.entrant.key for player in field.players if player.has_enough} & set(results)
    limits = thresholds(len(measured)) if measured else None
    rows = [
        row_of(player, results[player.entrant.key], limits)
        for player in field.players
        if limits and player.entrant.key in measured
    ]
    rows.sort(key=lambda row: (not row.flagged, -row.z, row.name, row.key))
    errors = [results[key].all_moves.baseline_error for key in measured]
    described = BaselineUsed(
        kind="fitted" if used else "unsuited",
        name=offered.name,
        version=offered.version,
        sample=offered.sample,
        error=round(median(errors or [0.0]), DECIMALS),
    )
    excluded: Counter[Exclusion] = sum((player.excluded for player in field.players), Counter())
    return Screening(
        checksum=checksum,
        conditions=field.conditions,
        baseline=field.conditions and described,
        rules=RULES,
        threshold=limits and limits.main,
        further_threshold=limits and limits.further,
        flags_by_chance=FALSE_ALARM_CHANCE if rows else 0.0,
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


def lacking_games(
    report: EventReport,
    records: Mapping[int, Record],
    rules: Rules,
    baseline: Baseline,
    engine: EngineId | None,
) -> list[int]:
    """Return the games that *engine* has yet to search with the baseline's preset.

    A field is measured under one engine. There are none where the baseline would not hold even so.
    """
    venue = _venue(report, records.values(), rules)
    searched = {
        game.index: conditions
        for game in report.games
        if _is_screened(game, report)
        and (record := records.get(game.index))
        and (conditions := conditions_of(record, report.time_control, venue))
        and conditions.chess960 == baseline.conditions.chess960
    }
    fit = {
        index: engine_of(records[index])
        for index, conditions in searched.items()
        # Stored openings hand their scores on to the positions that follow.
        if baseline.under(conditions) and not ((by := records[index].engine) and by.openings)
    }
    is_whole = len(fit) == len(searched) and len({*fit.values()}) <= 1
    if is_whole or not (engine and baseline.preset):
        return []
    anew = {"engine": engine.name, "network": engine.network}
    if not baseline.for_games(next(iter(searched.values())).model_copy(update=anew)):
        return []
    return [index for index in searched if fit.get(index) != engine]


def engine_of(record: Record) -> EngineId | None:
    return EngineId(record.engine.name, record.engine.network) if record.engine else None


def screen_event(
    report: EventReport, records: Mapping[int, Record], rules: Rules, baseline: Baseline | None
) -> Screening:
    """Return the screening. *records* are by their games' indexes."""
    records = {index: record for index, record in records.items() if record.status == "done"}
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
                if game.index in records and _is_screened(game, report)
            ),
            marks=("likely_underrated",) if _may_be_underrated(player) else (),
            rating_change=player.rating_change or 0,
            is_improving=_is_improving(player),
        )
        for player in report.players
    ]
    reasons = Counter(_why_left_out(game, report, records) for game in report.games)
    return screen(
        entrants,
        left_out=GamesLeftOut(**{reason: count for reason, count in reasons.items() if reason}),
        time_control=report.time_control,
        checksum=report.checksum,
        venue=_venue(report, records.values(), rules),
        baseline=baseline,
    )


def _venue(report: EventReport, records: Collection[Record], rules: Rules) -> Venue:
    have_ids = 2 * sum(bool(each.fide_id) for each in report.players) > len(report.players)
    return venue_of(records, has_fide_ratings=have_ids or rules.rating_scale == RatingScale.FIDE)


def _is_screened(game: EventGame, report: EventReport) -> bool:
    return game.has_figures and game.time_control in (None, report.time_control)


def _why_left_out(game: EventGame, report: EventReport, records: Collection[int]) -> str | None:
    if game.kind == "void" or game.is_copy:
        return "duplicate"
    if game.kind != "played" or not (game.plies or game.is_rejected):
        return "forfeit"
    if not (game.has_figures and game.index in records):
        return "failed_analysis"
    return None if _is_screened(game, report) else "other_time_control"


def _is_improving(player: Player) -> bool:
    """Say whether K is a junior's or a newcomer's."""
    return (player.k or 0) > K_ESTABLISHED


def _may_be_underrated(player: Player) -> bool:
    """Say whether the player is improving, or the results are far above the rating."""
    if not (player.rating and player.performance):
        return False
    is_ahead = player.performance - player.rating >= UNDERRATED_GAP
    games = player.rated_games or player.games
    return _is_improving(player) or (is_ahead and games >= LEAST_GAMES_FOR_A_GAP)
