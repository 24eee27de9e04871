import csv
import io

import chess
import chess.pgn

from plymill.model.choices import Format
from plymill.render.puzzles import render_puzzles
from tests.puzzles.made import punishing

TWO_MATES = "2r3k1/5ppp/8/8/8/8/5PPP/RR4K1 b - - 0 30"
FORK = "r2k4/7p/8/3N4/8/8/7P/4K3 b - - 3 40"
NAME = '=Ann "} 1. e4 {\x1b[31m'


def written(format, *puzzles):
    return "".join(render_puzzles(puzzles, format))


def test_in_csv_the_position_is_one_ply_early_and_the_opponent_moves_first():
    fork = punishing(FORK, "Ke8", "Nc7+ Kd7 Nxa8", Site="https://lichess.org/abcd1234")

    [row] = csv.DictReader(io.StringIO(written(Format.CSV, fork)))

    assert (row["PuzzleId"], row["FEN"], row["Moves"]) == (fork.id, FORK, "d8e8 d5c7 e8d7 c7a8")
    assert {"advantage", "short", *fork.motifs} == set(row["Themes"].split())
    assert row["GameUrl"] == "https://lichess.org/abcd1234"


def test_a_chapter_has_no_result_starts_with_the_solver_and_lists_every_mate():
    puzzle = punishing(TWO_MATES, "Rc2", "Ra8+ Rc8 Rxc8#", White=NAME, Result="1-0")
    both = punishing("6k1/p4ppp/8/8/8/8/8/1RR3K1 b - - 0 1", "a6", "Rb8#")

    stream = io.StringIO(written(Format.PGN, puzzle, both))
    first, second = chess.pgn.read_game(stream), chess.pgn.read_game(stream)

    assert (first.errors, first.headers["Result"], first.board().fen()) == ([], "*", puzzle.fen)
    assert tuple(move.uci() for move in first.mainline_moves()) == puzzle.solution
    assert [each.san() for each in second.variations] == ["Rb8#", "Rc8#"]


def test_the_table_tells_the_task_and_the_solution_and_a_name_stays_text():
    text = written(Format.TABLE, punishing(FORK, "Ke8", "Nc7+ Kd7 Nxa8", White=NAME))

    assert all(part in text for part in ("White wins.", "Black's 40... Ke8", "41. Nc7+ Kd7 42."))
    assert "\x1b" not in text
