import os
import shutil

import chess
import pytest

from ops.harness.games import calm_records
from plymill.engine.tablebase import probe
from plymill.local.backend import LocalBackend
from plymill.local.protocol import Observer
from plymill.model.position import PositionRequest
from plymill.settings import Settings
from tests.support import SHARED, needs_shared

pytestmark = needs_shared

TABLES = SHARED / "data" / "syzygy"
RETI = "7K/8/k1P5/7p/8/8/8/8 w - - 0 1"
# Black is mated in 53 plies, with no capture on the way.
BISHOP_AND_KNIGHT = "8/2K5/4B3/3N4/8/8/4k3/8 b - - {} 90"


def probed(fen, folders=TABLES):
    return probe(chess.Board(fen), str(folders))


@pytest.fixture
def copied(tmp_path):
    for table in [*TABLES.glob("KBNvK.*"), *TABLES.glob("K[BNP]vK.*")]:
        shutil.copyfile(table, tmp_path / table.name)
    return tmp_path


def test_retis_study_is_drawn_by_one_move():
    found, warnings = probed(RETI)

    assert (found.result, found.dtz, warnings) == ("1/2-1/2", None, ())
    assert (
        [move.san for move in found.moves if move.result != "0-1"]
        == [
            found.moves[0].san,
        ]
        == ["Kg7"]
    )


@pytest.mark.parametrize(
    ("clock", "verdict"),
    [
        (0, ("1-0", False, True)),
        (46, ("1-0", False, True)),
        (47, ("1-0", False, False)),
        (48, ("1/2-1/2", True, True)),
    ],
)
def test_a_win_must_fit_into_what_is_left_of_fifty_moves(clock, verdict):
    found, _ = probed(BISHOP_AND_KNIGHT.format(clock))

    assert (found.result, found.fifty_move_draw, found.certain) == verdict
    assert (found.dtz, found.moves[0].san) == (53, "Kd3")


@pytest.mark.parametrize("clock", [0, 99, 100])
def test_a_mate_on_the_board_beats_the_fifty_move_rule(clock):
    found, _ = probed(f"7k/8/6K1/8/8/8/8/R7 w - - {clock} 90")

    assert (found.result, found.certain, found.moves[0].san) == ("1-0", True, "Ra8#")
    assert found.moves[1].fifty_move_draw == bool(clock)


def test_a_position_with_castling_rights_is_not_in_the_tables():
    found, [warning] = probed("4k3/8/8/8/8/8/8/4K2R w K - 0 1")

    assert found is None
    assert "may castle" in warning.message
    assert probed("4k3/8/8/8/8/8/8/4K2R w - - 0 1")[0].result == "1-0"


def test_a_missing_table_is_named_where_one_could_exist():
    assert "KRPvKR is missing" in probed("1k6/1p6/1r6/8/8/8/R7/K7 w - - 0 1")[1][0].message
    assert probed(chess.STARTING_FEN) == (None, ())


def test_without_distances_a_win_is_certain_only_from_a_count_of_zero(copied):
    (copied / "KBNvK.rtbz").unlink()

    verdicts = [probed(BISHOP_AND_KNIGHT.format(clock), copied)[0] for clock in (0, 1)]

    assert [(v.result, v.dtz, v.certain) for v in verdicts] == [
        ("1-0", None, True),
        ("1-0", None, False),
    ]


def test_promotions_are_left_out_until_a_folder_has_their_tables(copied):
    fen = "8/P7/8/8/8/8/8/K6k w - - 0 1"

    assert "a8=Q+" not in [move.san for move in probed(fen, copied)[0].moves]
    assert "a8=Q+" in [move.san for move in probed(fen, f"{copied}{os.pathsep}{TABLES}")[0].moves]


@pytest.mark.parametrize("name", ["KBNvK.rtbw", "KBNvK.rtbz"])
@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:1000],
        lambda data: b"<html>" + data[6:],
        lambda data: data[:3000] + bytes(len(data) - 3000),
    ],
    ids=["empty", "cut short", "another file", "half downloaded"],
)
def test_a_damaged_table_gives_a_warning_that_names_no_folder(copied, name, damage):
    (copied / name).write_bytes(damage((TABLES / name).read_bytes()))

    found, [warning] = probed(BISHOP_AND_KNIGHT.format(0), copied)

    assert found is None
    assert "KBNvK" in warning.message
    assert str(copied) not in warning.message


def test_tables_change_neither_a_games_record_nor_the_engines_lines(tmp_path):
    game = f'[FEN "{RETI}"]\n\n1. Kg7 h4 2. Kf6 Kb6 3. Ke5 h3 4. Kd6 h2 5. c7 *\n'
    plain, with_tables = (
        calm_records(game, tmp_path / name, "--depth", 3, "--jobs", 1, syzygy=tables)
        for name, tables in (("a", ""), ("b", TABLES))
    )
    first, second = (
        LocalBackend(Settings(data_dir=tmp_path / name, syzygy=tables)).position(
            PositionRequest(fen=RETI, depth=3), Observer()
        )
        for name, tables in (("c", None), ("d", str(TABLES)))
    )

    assert plain == with_tables
    # Every position is a draw, which tables would have scored as 0.
    assert any(move["eval"] != {"cp": 0} for move in plain[0]["moves"])
    assert second.tablebase.result == "1/2-1/2"
    assert first == second.model_copy(update={"tablebase": None})
