"""Small files in the forms of Lichess's evaluations and of an exported set."""

import gzip
import json

from plymill.model.replay import final_board
from tests.support import game_of

ORIGIN = '{"engine":{"name":"Stockfish 15.1","network":null},"preset":"depth-20-lines-4"}'


def epd(sans):
    return final_board(game_of(sans)).epd()


def compact(value):
    return json.dumps(value, separators=(",", ":"))


def evaluation(depth, *lines):
    """Each line is a score, as 30 or "#-2", and its moves."""
    pvs = [
        ({"mate": int(score[1:])} if isinstance(score, str) else {"cp": score}) | {"line": moves}
        for score, moves in lines
    ]
    return {"pvs": pvs, "knodes": 1000 * depth, "depth": depth}


def published(fen, *evaluations):
    return compact({"fen": fen, "evals": evaluations}) + "\n"


def entry(position=None, moves=("e2e4", "e7e5"), score=None, **changes):
    line = {"score": score or {"cp": 20}, "moves": moves}
    return f"{position or epd('')}\t{compact({'lines': [line], 'depth': 20, 'nodes': 9} | changes)}"


def set_file(*entries, origin=ORIGIN):
    return gzip.compress("\n".join([origin, *entries]).encode(), compresslevel=1, mtime=0)


START = published(epd(""), evaluation(50, (18, "e2e4 e7e5")))
AFTER_E4 = published(epd("e4"), evaluation(40, (25, "c7c5 g1f3")))
UNWANTED = published("8/8/8/4k3/8/8/4K3/4R3 w - -", evaluation(30, ("#14", "e2d3")))
