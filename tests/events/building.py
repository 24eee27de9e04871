"""Small events, written a game to a line: round, White, Black and result."""

import io

from ops.harness.games import random_games
from plymill.events.build import build_report
from plymill.events.entries import Entry
from plymill.events.inputs import Inputs
from plymill.events.overrides import read_overrides
from plymill.events.rules import Rules, parse_tiebreaks
from plymill.reading.limits import Limits
from plymill.reading.read import read_games

RATINGS = {"Ann": 2400, "Bob": 2200, "Cat": 2000, "Dan": 1800, "Eve": 2100, "Fay": 1900}

# Six players over three rounds.
SWISS = """
1 Ann Dan 1-0
1 Eve Bob 0-1
1 Cat Fay 1/2-1/2
2 Bob Ann 1/2-1/2
2 Dan Cat 1-0
2 Fay Eve 0-1
3 Ann Eve 1-0
3 Cat Bob 0-1
3 Dan Fay 1/2-1/2
"""
# It ends in a king's move to the centre that throws away a level game.
SIGNAL = (
    "1. e4 {[%eval 0.2]} e5 {[%eval 0.2]} 2. Ke2 {[%eval 0]} d6 {[%eval 0]} 3. Kd3 {[%eval 0]} "
    "a6 {[%eval 0]} 4. Kc4 {[%eval 0]} a5 {[%eval 0]} 5. Kd5 {[%eval -9]}"
)


def game(round, white, black, result, moves="1. e4 e5", **tags):
    known = {"Event": "Club Open", "Round": round, "White": white, "Black": black}
    known |= {"Result": result, "WhiteElo": RATINGS.get(white), "BlackElo": RATINGS.get(black)}
    header = "".join(f'[{name} "{text}"]\n' for name, text in (known | tags).items() if text)
    return f"{header}\n{moves} {result}\n\n"


def games(lines):
    """A result that ends in F is given without play, as is any against `bye`."""
    text = ""
    for round, white, black, result in map(str.split, lines.strip().splitlines()):
        moves = "" if result.endswith("F") or black == "bye" else "1. e4 e5"
        text += game(round, white, black, result.removesuffix("F"), moves)
    return text


def played_games(lines, plies=24):
    """The same, with other moves in each game."""
    rows = [line.split() for line in lines.strip().splitlines()]
    made = read_games(io.BytesIO(random_games(len(rows), plies=plies).encode()), Limits())
    return [
        game(*row, moves=" ".join(move.san for move in each.moves))
        for row, each in zip(rows, made, strict=True)
    ]


def entries_of(pgn):
    return [Entry.of(each) for each in read_games(io.BytesIO(pgn.encode()), Limits())]


def report_of(pgn, overrides="player,k", tiebreaks="", plays=None, **rules):
    chosen = Rules(tiebreaks=parse_tiebreaks(tiebreaks), **rules)
    return build_report(Inputs(entries_of(pgn), chosen, read_overrides(overrides.encode())), plays)


def by_name(report):
    return {player.name: player for player in report.players}


def faults(report, code):
    return [fault for fault in report.faults if fault.code == code]
