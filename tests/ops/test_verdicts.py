import subprocess
import sys
from xml.etree import ElementTree

import chess
import chess.pgn
import pytest

from ops.benchmark import schedules
from ops.benchmark.grading import Analysed, grade, verdicts
from tests.support import OPERA, ROOT, environment


def board_of(sans, fen=chess.STARTING_FEN):
    board = chess.Board(fen)
    for san in sans.split():
        board.push_san(san)
    return board


def benchmark(folder, *options):
    pgn = folder / "games.pgn"
    pgn.write_text(f"1. e4 e5 *\n\n{chess.pgn.Game.from_board(board_of(OPERA))}\n")
    command = [sys.executable, "-m", "ops.benchmark.verdicts", pgn, "--chart", folder / "chart.svg"]
    return subprocess.run(
        [*command, "--reference-nodes", "2000", *options],
        cwd=ROOT,
        env=environment(data_dir=folder),
        capture_output=True,
        text=True,
    )


def rows_of(output):
    cells = [line.strip("| ").split("|") for line in output.splitlines() if line.startswith("| ")]
    return {name.strip(): [cell.strip() for cell in rest] for name, *rest in cells[1:]}


def test_contenders_are_measured_side_by_side_and_only_plymill_is_run_again(tmp_path):
    first = benchmark(tmp_path, "--contenders", "depth-4,loop-4,fishnet-1400")
    kept = {file: file.stat().st_mtime_ns for file in (tmp_path / "benchmark").iterdir()}
    chart = {text.text for text in ElementTree.parse(tmp_path / "chart.svg").iter()}
    second = benchmark(tmp_path, "--contenders", "loop-4")

    rows = rows_of(first.stdout)
    assert "1 games, 32 verdicts" in first.stdout
    assert list(rows) == ["depth-4", "loop-4", "fishnet-1400"]
    assert all(float(cpu_seconds) > 0 for cpu_seconds, *_ in rows.values())
    assert {*rows, "CPU seconds"} <= chart
    assert rows_of(second.stdout) == {"loop-4": rows["loop-4"]}
    assert len(kept) == 3
    assert kept == {file: file.stat().st_mtime_ns for file in kept}


def test_an_unknown_contender_is_refused_before_any_search(tmp_path):
    done = benchmark(tmp_path, "--contenders", "quick,loop")

    assert done.returncode == 1
    assert "'loop' is no contender" in done.stderr
    assert not (tmp_path / "benchmark").exists()


def test_a_move_is_graded_by_its_movers_loss_unless_it_is_the_engines_own():
    game = board_of("e5 Nf3 Nc6 Bb5 a6", board_of("e4").fen())
    analysed = Analysed([0, -60, -200, -900, 0], [None, "d2d4", "d7d6", "f1b5", "g8f6"], 0)

    grades, losses = zip(*verdicts(game, analysed), strict=True)

    assert grades == (1, 0, 0, 3)
    assert losses == pytest.approx([5.5, 0, 28.9, 46.5], abs=0.1)


def test_quality_is_the_distance_from_the_reference():
    game = board_of("e4 e5 Nf3")
    found, reference = Analysed([0, 60, 60], [None] * 3, 0), Analysed([0, 0, 0], [None] * 3, 0)

    quality = grade([game], [found], [reference])

    assert (quality.verdicts, quality.differing) == (2, 1)
    assert quality.loss_error == pytest.approx(2.75, abs=0.01)


def test_fishnet_goes_backward_in_fives_each_warmed_by_the_position_after():
    steps = list(schedules.fishnet(1_000_000).steps(6))

    assert [step.ply for step in steps] == [6, 6, 5, 4, 3, 2, 2, 1, 0]
    assert [step.ply for step in steps if step.is_kept] == [6, 5, 4, 3, 2, 1, 0]
    assert all(step.clears_hash != step.is_kept for step in steps)
    assert schedules.fishnet(1_000_000).limit.nodes == 857_142
