"""Games with made-up evaluations, so that the truth about each player is known."""

import random
from functools import cache

import chess

from plymill.events.screening.baseline import venue_of
from plymill.events.screening.own_baseline import baseline_of, entrants_of
from plymill.events.screening.report import GamesLeftOut
from plymill.events.screening.screen import screen
from plymill.model.choices import ModelName
from plymill.model.evaluation import Analysis, Centipawns, Evaluation, Provenance
from plymill.model.game import Game, Ply
from plymill.model.replay import game_of_record
from plymill.ratings.fide import TimeControl
from plymill.scoring.score import score

ENGINE = Provenance("Made-up 1", None, "screening", 1, None, 0)
PLAYERS = 12
PLIES = 70
HELPED = "Player 3"


def made_up_game(seed, matching, **tags):
    """Return random moves, of which each side's are the engine's with its chance of *matching*."""
    chance, board = random.Random(seed), chess.Board()
    moves, positions, cp = [], [], 0
    while len(moves) < PLIES and (legal := list(board.legal_moves)):
        move = chance.choice(legal)
        best = move if chance.random() < matching[board.turn] else chance.choice(legal)
        others = chance.sample(legal, min(4, len(legal)))
        glanced = dict.fromkeys(chance.sample([best, *others], len(others)))
        lead = 1 if board.turn else -1
        candidates = tuple((each.uci(), cp - 8 * lead * n) for n, each in enumerate(glanced))
        positions.append(Evaluation(Centipawns(cp), (best.uci(),), candidates=candidates))
        if best != move:
            cp -= lead * round(chance.expovariate(1 / 15))
        moves.append(Ply(board.san_and_push(move), move.uci()))
    positions.append(Evaluation(Centipawns(cp)))
    return Game(tags, moves=tuple(moves), analysis=Analysis(tuple(positions), engine=ENGINE))


@cache
def made_up_event(seed=0, helped=None):
    """Return the records of six games each by players who match 45% of moves, or 90% if helped."""
    records = []
    for step in (1, 2, 3):
        for white in range(PLAYERS):
            tags, matching = {"Round": str(step), "Result": "1/2-1/2"}, {}
            for color, side in ((chess.WHITE, "White"), (chess.BLACK, "Black")):
                number = white if color else (white + step) % PLAYERS
                tags |= {side: f"Player {number}", f"{side}Elo": str(1700 + 50 * number)}
                matching[color] = 0.9 if tags[side] == helped else 0.45
            game = made_up_game(f"{seed} {len(records)}", matching, **tags)
            records.append(score(game, game.analysis, len(records), ModelName.LICHESS))
    return tuple(records)


@cache
def made_up_baseline():
    return baseline_of(map(game_of_record, made_up_event(1)), TimeControl.STANDARD, "last year")


def screened(records, baseline=None, time_control=TimeControl.STANDARD, entrants=None):
    return screen(
        entrants or entrants_of(records),
        left_out=GamesLeftOut(forfeit=2, duplicate=1),
        time_control=time_control,
        checksum="sha256:abc",
        venue=venue_of(records),
        baseline=baseline,
    )
