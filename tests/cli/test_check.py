import gzip

from tests.reading.reading import pgn
from tests.support import parse_ndjson, run


def test_a_clean_file_gets_one_line(tmp_path):
    (file := tmp_path / "games.pgn").write_text(pgn() * 2 + pgn(""))

    done = run("check", file)

    assert (done.returncode, done.stdout, done.stderr) == (
        0,
        "3 games: 2 ok, 1 with no moves.\n",
        "",
    )


def test_each_fault_is_shown_with_its_game_and_line():
    done = run("check", "-", stdin=pgn() + pgn("1. e4 e9") + pgn("1. Sf3"))

    assert done.returncode == 1
    assert done.stdout == (
        "Game 2 (Ann - Bob)\n"
        '  rejected, line 13: "1... e9" cannot be read as a move.\n\n'
        "Game 3 (Ann - Bob)\n"
        '  warning, line 20: "1. Sf3" is read as Nf3, taking the game\'s letters as\n'
        "  German.\n\n"
        "3 games: 2 ok, 1 rejected; 1 with warnings.\n"
    )


def test_a_record_gives_the_moves_and_clocks_alone():
    done = run("check", "-", "--format", "ndjson", stdin="1. e4 {[%clk 0:01:00] [%eval 0.2]} *")

    assert parse_ndjson(done.stdout) == [
        {
            "index": 0,
            "status": "ok",
            "error": None,
            "warnings": [],
            "tags": {"Result": "*"},
            "start_fen": None,
            "chess960": False,
            "moves": [{"ply": 1, "san": "e4", "uci": "e2e4", "clock": 60.0}],
        }
    ]


def test_a_dirty_game_can_be_written_again_as_standard_pgn():
    done = run("check", "-", "--format", "pgn", stdin="1 e4 {[%eval 0.2] Gut} e5 2 Sf3 ½")

    assert done.stdout == (
        '[Result "1/2-1/2"]\n\n'
        '{ plymill warns: "2. Sf3" is read as Nf3, taking the game\'s letters as\n'
        "German. [%plymill warning] } 1. e4 { [%eval 0.20] } { Gut } 1... e5 2. Nf3\n"
        "1/2-1/2\n\n"
    )


def test_a_folder_is_read_in_the_order_of_its_rounds(tmp_path):
    (tmp_path / "round10.pgn.gz").write_bytes(gzip.compress(pgn(Round="10").encode()))
    (tmp_path / "round2.PGN").write_text(pgn(Round="2"))
    (tmp_path / "notes.md").write_text("Notes")
    (tmp_path / ".hidden.pgn").write_text("")

    done = run("check", tmp_path, "--format", "ndjson")

    assert [(each["index"], each["tags"]["Round"]) for each in parse_ndjson(done.stdout)] == [
        (0, "2"),
        (1, "10"),
    ]
    assert (done.returncode, "notes.md" in done.stderr) == (0, True)


def test_a_missing_file_is_named_before_anything_is_read(tmp_path):
    done = run("check", "-", tmp_path / "lost\x1b.pgn", stdin=pgn())

    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr == f"plymill: {tmp_path}/lost\ufffd.pgn: No such file or directory.\n"


def test_a_limit_is_set_by_its_variable():
    assert "3 plies" in run("check", "-", stdin=pgn(), max_game_plies=3).stdout
