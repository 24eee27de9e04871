"""An organiser's own baseline, fitted to the players that games' tags name."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from statistics import mode

from plymill.events.screening.baseline import Baseline, venue_of
from plymill.events.screening.field import Entrant, PlayerGame, field_of
from plymill.events.screening.fit import LEAST_FIT_MOVES, LEAST_FIT_PLAYERS, fit, is_enough
from plymill.events.time_control import shown_time_control
from plymill.model.choices import ModelName
from plymill.model.errors import InputError
from plymill.model.game import Game
from plymill.model.record import Record
from plymill.model.tags import SIDES, rating_of
from plymill.ratings.fide import TimeControl
from plymill.scoring.score import score_as_read


def entrants_of(records: Iterable[Record]) -> list[Entrant]:
    """Return a player for each name and rating: with another rating, it is another event."""
    seats: dict[tuple[str, int | None], list[PlayerGame]] = defaultdict(list)
    seen = set()
    for record in records:
        moves = (record.start_fen, *(move.uci for move in record.moves))
        if record.status != "done" or moves in seen:
            continue
        seen.add(moves)
        for color, side in SIDES.items():
            played = PlayerGame(record, color, record.tags.get("Round"))
            seats[record.tags.get(side, "?"), rating_of(record.tags, color)].append(played)
    return [
        Entrant(f"{name} {rating}", name, rating, tuple(games))
        for (name, rating), games in seats.items()
    ]


def baseline_of(games: Iterable[Game], time_control: TimeControl | None, name: str) -> Baseline:
    """Fit a baseline to the games that plymill searched, and that are as fast as most are.

    Its *time_control* is by default what their tags and clocks show.
    """
    records, shown = [], defaultdict(list)
    for index, game in enumerate(games):
        # Screening reads evaluations alone, so the cheapest model will do.
        records.append(score_as_read(game, index, ModelName.LICHESS))
        shown[_session(game.tags)].append(shown_time_control(game))
    # One board's clocks may be relayed wrong, so the games of a session are judged together.
    paces = {session: mode(each) for session, each in shown.items()}
    own = [paces[_session(record.tags)] for record in records]
    # Games that show nothing are taken to be standard, or as given.
    usual = mode(
        [pace or time_control or TimeControl.STANDARD for pace in own] or [TimeControl.STANDARD]
    )
    records = [record for record, pace in zip(records, own, strict=True) if pace in (usual, None)]
    field = field_of(entrants_of(records), time_control or usual, venue_of(records))
    if field.conditions is None:
        raise InputError(
            "A baseline is fitted on plymill's records, and these are none. Make them with "
            "`plymill analyse FILES --preset screening -o records.ndjson`."
        )
    if not is_enough(field.performances):
        raise InputError(
            f"A baseline needs at least {LEAST_FIT_MOVES} moves that count, by at least "
            f"{LEAST_FIT_PLAYERS} players with a WhiteElo or BlackElo tag. Add more games."
        )
    return fit(field.performances, field.conditions, name, field.rated_games)


def _session(tags: Mapping[str, str]) -> tuple[str | None, ...]:
    return tuple(map(tags.get, ("Event", "Date", "TimeControl")))
