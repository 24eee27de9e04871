"""Facts of many games with chosen counts, and norms that are easy to reckon with."""

import math
from datetime import date, timedelta

from plymill.players.comparison import Played
from plymill.players.facts import facts_of
from plymill.players.measures import MEASURES
from plymill.players.norms import Norm, Norms, Shift
from tests.scoring.reviewing import reviewed

LICHESS = {
    "White": "Ann",
    "Black": "Bob",
    "Site": "https://lichess.org/abcd1234",
    "WhiteElo": "1600",
    "BlackElo": "1600",
    "TimeControl": "300+0",
    "Result": "0-1",
}
# Every error is made at 2 moves in 100 at 1600, and a tenth less often at 1800.
RATE, SLOPE = 0.02, -0.5


def _norm(share, slope):
    searches = {"shallow": Shift(offset=0, error=0), "standard": Shift(offset=-0.7, error=0)}
    weights = [math.log(share / (1 - share)), slope, 0, 0, 0, 0]
    return Norm(weights=weights, searches=searches, dispersion=1)


NORMS = Norms(
    games=0,
    engines=[],
    spreads={each.section: 0.2 for each in MEASURES.values()},
    measures={
        key: _norm(RATE, SLOPE) if each.unit == "per_100_moves" else _norm(0.5, -SLOPE)
        for key, each in MEASURES.items()
    },
)
_FACTS = facts_of(reviewed("Ne5 Nxe5", [0, -300, -300], **LICHESS)).white


def games(count, errors=(), **changes):
    """Games of 50 moves, each with the given numbers of errors, which cost 0.2 points each."""
    errors = dict(errors)
    wholes = dict.fromkeys(("moves", "explained", "timed", "moves.endgame"), 50)
    same = {
        "search": "shallow",
        "counts": {"games": 1, "accuracy": 0.5, "finished": 1, **wholes, **errors},
        "costs": {key: 0.2 * number for key, number in errors.items()},
        "examples": dict.fromkeys(errors, 1),
    }
    played = []
    for index in range(count):
        own = {"digest": f"{index}{errors}{changes}", "day": date(2025, 1, 1) + timedelta(index)}
        played.append(Played(_FACTS.model_copy(update=same | own | changes), index))
    return played
