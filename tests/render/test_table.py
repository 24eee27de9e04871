import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len

from plymill.model.choices import Format
from plymill.model.game import Notice
from plymill.model.record import Record, Report
from plymill.model.text import UNPRINTABLE
from plymill.render.formats import MEDIA_TYPES, render
from tests.reading.reading import pgn
from tests.render.reports import FOOLS_MATE, scored, searched, written
from tests.support import OPERA, game_of

ONE = """\
Ann (1500) - Bob  0-1
Open, round 2, 2024.03.05
A00 Barnes Opening: Fool's Mate
lichess model

Black won without ever standing worse. The deciding error was 2. g4, which
allowed mate in 1.

      White        Eval                    Black        Eval
───────────────────────────────────────────────────────────────────────────────
   1. f3?!        -0.60  e4 was best       e5          -0.55
   2. g4??          -M1  Nc3 was best      Qh4#

                            White      Black
────────────────────────────────────────────
Accuracy                     25.5       99.0
Centipawn loss                510          5
Inaccuracy                      1          0
Mistake                         0          0
Blunder                         1          0

Key moments
  1. f3?!  inaccuracy, 7 points of winning chance lost
      f3 is met by 1... e5. 1. e4 was better.
      Better: 1. e4 e5
  2. g4??  blunder, -0.55 to -M1, 42 points of winning chance lost
      g4 allows mate with 2... Qh4#. 2. Nc3 was better.
      Better: 2. Nc3 Nf6
"""
MANY = """\
     # White           Black           Result  Accuracy W/B  ACPL W/B Rating W/B
────────────────────────────────────────────────────────────────────────────────
     1 Ann             Bob             0-1      25.5   99.0  510    5     -    -
     2 Ann             Bob             0-1      25.5   99.0  510    5     -    -
     3 Ann             Bob             1-0         rejected
       error, line 26: "1. e5" is an illegal move in the position
       rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1.
     4 Ann             Bob             1-0         no moves

Player                  Games Points Accuracy  ACPL Inacc. Mist. Misses Blunders
────────────────────────────────────────────────────────────────────────────────
Bob                         2    2.0     99.0     5      0     0      -        0
Ann                         2    0.0     25.5   510      2     0      -        2

4 games: 2 done, 1 rejected, 1 with no moves.
"""


def test_one_game_shows_its_moves_figures_and_key_moments():
    assert written(scored(FOOLS_MATE), Format.TABLE) == ONE


def test_many_games_show_a_row_each_and_then_each_player():
    assert written(scored(FOOLS_MATE * 2 + pgn("1. e5") + pgn("")), Format.TABLE) == MANY


def test_the_summary_counts_misses_where_the_model_knows_them():
    record = scored(FOOLS_MATE)[0].record
    white = record.white.model_copy(update={"labels": {"mistake": 1, "miss": 3}})

    text = written([Report(record.model_copy(update={"white": white}))] * 2, Format.TABLE)

    (row,) = (line for line in text.splitlines() if line.startswith("Ann"))
    assert row.split()[-3:-1] == ["2", "6"]


@pytest.mark.parametrize(("depth", "is_said"), [(4, True), (14, False)])
def test_ratings_pooled_from_a_very_shallow_search_are_withheld_with_the_reason(depth, is_said):
    level = " ".join(f"{san} {{[%eval 0.1,{depth}]}}" for san in OPERA.split()[:-1])

    text = written(scored(pgn(level) * 2), Format.TABLE)

    assert ("Rating from play" in text) != is_said
    assert ("below depth 9" in text) == is_said


@pytest.mark.parametrize("format", [Format.TABLE, Format.CSV, Format.HTML])
@pytest.mark.parametrize("per_move", [False, True])
@pytest.mark.parametrize("copies", [1, 501])
def test_a_warning_is_shown_with_its_file_and_line(format, per_move, copies):
    clean = scored(FOOLS_MATE)[0].record
    warning = Notice("board_signal", "A move is dropped.", 12, "round2.pgn")
    warned = clean.model_copy(update={"warnings": (warning,)})

    text = written([*[Report(clean)] * (copies - 1), Report(warned)], format, per_move=per_move)

    assert "round2.pgn, line 12: A move is dropped." in text


def test_a_records_own_key_moments_come_before_its_errors():
    record = scored(FOOLS_MATE)[0].record.model_copy(update={"key_moments": (1,)})

    moments = written([Report(record)], Format.TABLE).split("Key moments")[1].split("Other")[0]

    assert ("1. f3" in moments, "2. g4" in moments) == (True, False)


def test_a_game_that_black_begins_keeps_its_numbers_and_columns():
    game = game_of("Rc2 Rb1", "2r3k1/pp3ppp/8/8/8/6P1/PP3P1P/5RK1 b - - 3 24")

    text = written([Report(Record.unscored(game, 0, "pending"))], Format.TABLE)

    assert [line.split() for line in text.splitlines()[-2:]] == [
        ["24.", "...", "Rc2"],
        ["25.", "Rb1"],
    ]


@settings(max_examples=30)
@given(
    st.text(st.characters() | st.sampled_from("\x1b\x9b\r\n\u202e丁 "), max_size=200),
    st.integers(1, 2),
)
def test_any_text_stays_inert_and_within_eighty_columns(text, count):
    tags = dict.fromkeys(("White", "Black", "Event", "Result", "WhiteElo"), text)
    record = searched(game_of(" ".join(OPERA.split()[:6]), **tags)).record
    reports = [Report(record.model_copy(update={"warnings": (Notice("odd", text),)}))] * count

    assert max(map(cell_len, written(reports, Format.TABLE).split("\n"))) <= 80
    for format in Format:
        assert not UNPRINTABLE.search(
            written(reports, format).replace("\r\n", "").replace("\n", "")
        )


@pytest.mark.parametrize("format", MEDIA_TYPES)
@pytest.mark.parametrize("per_move", [False, True])
def test_every_format_streams_games_of_every_status(format, per_move):
    def reports():
        for status in ("pending", "failed", "cancelled"):
            yield Report(Record.unscored(game_of("e4", White=f"Ann {status}"), 0, status))
        raise TimeoutError

    chunks = []
    with pytest.raises(TimeoutError):
        chunks.extend(render(reports(), format, per_move=per_move))

    assert "Ann cancelled" in chunks[-1]
