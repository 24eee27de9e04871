"""Short ways to read a text in a test, and to look at what came of it."""

import io
import zipfile

import chess
from hypothesis import strategies as st

from plymill.reading.limits import Limits
from plymill.reading.read import read_games

ITALIAN = "e4 e5 Nf3 Nc6 Bc4 Bc5 O-O Nf6"
ITALIAN_PGN = "1. e4 e5 2. Nf3 Nc6 3. Bc4 Bc5 4. O-O Nf6"


def pgn(moves=ITALIAN_PGN, result="1-0", **tags):
    tags = {"Event": "Open", "White": "Ann", "Black": "Bob", "Result": result} | tags
    return (
        "".join(f'[{name} "{value}"]\n' for name, value in tags.items()) + f"\n{moves} {result}\n\n"
    )


GAMES = "".join(pgn(Round=number) for number in range(30)).encode()


def read(data, **limits):
    stream = io.BytesIO(data.encode() if isinstance(data, str) else data)
    return list(read_games(stream, Limits(**limits)))


def read_one(data, **limits):
    (game,) = read(data, **limits)
    return game


def sans(game):
    """The game's moves, or its error's code."""
    return game.error.code if game.error else " ".join(move.san for move in game.moves)


def codes(game):
    return [warning.code for warning in game.warnings]


@st.composite
def played_boards(draw, chess960=False):
    """A board after random legal moves, which soon promote, pin and need disambiguating."""
    board = chess.Board.from_chess960_pos(draw(st.integers(0, 959))) if chess960 else chess.Board()
    random = draw(st.randoms(use_true_random=True))
    for _ in range(draw(st.integers(1, 200))):
        if moves := list(board.legal_moves):
            board.push(random.choice(moves))
    return board


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def sources(**files):
    return [(name, lambda data=data: io.BytesIO(data)) for name, data in files.items()]
