import io
import shutil
import subprocess

import chess.pgn
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plymill.model.choices import Format
from plymill.model.game import Note
from plymill.model.record import Record, Report
from plymill.render.checked import render_checked
from tests.reading.reading import pgn, played_boards, read, read_one
from tests.render.reports import FOOLS_MATE, scored, searched, written
from tests.support import OPERA, SHARED, needs_shared

PGN_EXTRACT = shutil.which("pgn-extract") or shutil.which("pgn-extract", path="/usr/games")
ANNOTATED = pgn(
    "{Before} 1. e4?? {My [%cal Ge2e4] idea; 100% mine} (1. d4 {or} -- (1... d5 $1) 2. c4) e5 ± "
    "2. Nf3 ; a } brace\n2... d6 3. d4 Bg4 {" + "%long [words " * 30 + "} 4. dxe5!",
    Event='The \\"Open\\" \\\\',
)
AWKWARD = (
    ANNOTATED
    + pgn(OPERA)
    + pgn("1. O-O", Variant="Freestyle", FEN="4k3/8/8/8/8/8/8/5KR1 w G - 0 1")
    + pgn("24... Rc2 25. Rb1", FEN="2r3k1/pp3ppp/8/8/8/6P1/PP3P1P/5RK1 b KQkq - 3 24")
    + pgn("", "0-0")
    + pgn("1. e4", "1/2-0", Variant="Normal")
    + "1. d4 d5"
)


def annotated(text, seed=0):
    return written([searched(game, seed) for game in read(text)], Format.PGN)


def checked(text):
    return "".join(render_checked(read(text), Format.PGN))


def notes_of(game):
    return game.annotations.notes if game.annotations else ()


def test_a_game_gets_evaluations_clocks_glyphs_and_better_lines():
    game = (
        '{"moves": "f3 e5 g4 Qh4#", "winner": "black", "clocks": [17950], "analysis": [{"eval": 0},\
        {"eval": -55}, {"mate": -1, "best": "b1c3", "variation": "Nc3 Nf6"}, {"mate": 0}]}'
    )

    assert written(scored(game), Format.PGN) == (
        '[Result "0-1"]\n\n'
        "{ [%plymill] } { [%plymill says] Black won without ever standing worse. The\n"
        "deciding error was 2. g4, which allowed mate in 1. [%plymill end] } 1. f3\n"
        "{ [%eval 0.00] [%clk 0:02:59.5] } 1... e5 { [%eval -0.55] } 2. g4 $4\n"
        "{ [%eval #-1] } { Blunder. Nc3 was best. [%plymill $4] } { [%plymill says] g4\n"
        "allows mate with 2... Qh4#. 2. Nc3 was better. [%plymill end] } ( 2. Nc3 Nf6\n"
        "{ [%plymill] } ) 2... Qh4# { [%eval #0] } 0-1\n\n"
    )


def test_the_users_own_work_survives_any_number_of_searches():
    original = read_one(ANNOTATED)

    again = read_one(annotated(annotated(ANNOTATED, seed=1), seed=2))

    assert (again.tags, again.annotations.notes, again.warnings) == (
        original.tags,
        original.annotations.notes,
        (),
    )


def test_annotating_again_replaces_what_was_added():
    repaired = checked(AWKWARD)

    assert annotated(annotated(AWKWARD, seed=1), seed=2) == annotated(checked(repaired), seed=2)


@pytest.mark.parametrize("text", [FOOLS_MATE, pgn("1. g4 {[%eval -2]} e5 {[%eval 2]}")])
def test_scoring_the_written_game_gives_the_same_text_and_record(text):
    once = written(scored(text), Format.PGN)

    assert written(scored(once), Format.PGN) == once
    assert scored(once)[0].record == scored(text)[0].record


def test_a_game_without_figures_is_written_and_an_unreadable_one_is_not():
    good, bad = read(pgn("1. e4 {Mine}") + pgn("1. e5"))
    reports = [
        Report(Record.unscored(good, 0, "cancelled"), good.annotations),
        Report(Record.unscored(bad, 1, "rejected")),
    ]

    assert read(written(reports, Format.PGN)) == [good]


def test_python_chess_reads_it_without_a_complaint():
    file = io.StringIO(annotated(AWKWARD))

    for ours in read(AWKWARD):
        game = chess.pgn.read_game(file)

        assert game.errors == []
        assert [move.uci() for move in game.mainline_moves()] == [move.uci for move in ours.moves]
        assert all(node.eval() is not None for node in game.mainline())
        assert game.headers["Event"] == ours.tags.get("Event", "?")
    assert chess.pgn.read_game(file) is None


@pytest.mark.skipif(not PGN_EXTRACT, reason="pgn-extract is not installed")
def test_pgn_extract_reads_it_without_a_complaint():
    done = subprocess.run(
        [PGN_EXTRACT, "-s"], input=annotated(AWKWARD), capture_output=True, text=True
    )

    assert (done.stderr, done.stdout.count("[Result ")) == ("", len(read(AWKWARD)))


@settings(max_examples=40)
@given(st.booleans().flatmap(played_boards), st.text(), st.text())
def test_writing_then_reading_is_the_identity(board, name, comment):
    source = chess.pgn.Game.from_board(board)
    source.headers["White"] = "".join(filter(str.isprintable, name))
    source.end().comments = ["".join(filter(str.isprintable, comment))]
    game = read_one(str(source))
    report = searched(game)

    text = written([report], Format.PGN)

    back = read_one(text)
    assert (back.tags, back.moves, notes_of(back)) == (game.tags, game.moves, notes_of(game))
    assert back.start() == game.start()
    rescored = scored(text)[0].record
    assert (rescored.white, rescored.black) == (report.record.white, report.record.black)


@pytest.mark.parametrize(
    "verdict",
    [
        "?? { (0.20 → -2.10) Blunder. e4 was best. }",
        "?! { Inaccuracy. e4 was best. }",
        "? { (0.20 → Mate in 9) Checkmate is now unavoidable. e4 was best. }",
        "? { (Mate in 2 → 0.00) Lost forced checkmate sequence. The best move was e4. }",
    ],
)
def test_lichess_verdict_glyph_and_line_are_replaced(verdict):
    export = pgn(f"1. g4{verdict} {{ [%eval -2.1] }} (1. e4 e5 2. Nf3) 1... d5")

    assert annotated(export) == annotated(pgn("1. g4 d5"))


@pytest.mark.parametrize(
    ("remarks", "kept"),
    [
        ("?? {Risky. Blunder. e4 was best. I knew.} (1. e4)", Note(1, (), ("Risky. I knew.",))),
        ("!? $4 $17 {Blunder. e4 was best.}", Note(1, (5, 17))),
        ("? {Blunder. e4 was best.}", Note(1, (2,))),
        ("?? {Blunder. e4 was best.} (1. d4) (1. e4 e5)", Note(1, variations=("1. d4",))),
        ("?? {Blunder. e4 was best.} (1. e4 {Yes})", Note(1, variations=("1. e4 { Yes }",))),
        ("?? {Surely e4 was best.} (1. e4)", Note(1, (4,), ("Surely e4 was best.",), ("1. e4",))),
        (" {What a Blunder. e4 was best.}", Note(1, (), ("What a Blunder. e4 was best.",))),
        (" (1. e4 {Yes} e5 {[%plymill]})", Note(1, variations=("1. e4 { Yes } 1... e5",))),
    ],
)
def test_what_a_person_wrote_beside_a_verdict_stays(remarks, kept):
    assert notes_of(read_one(annotated(pgn(f"1. g4{remarks} d5")))) == (kept,)


@pytest.mark.parametrize(
    ("site", "glyphs", "kept"),
    [
        ("https://lichess.org/abcd1234", ("", "", "??"), []),
        ("https://lichess.org/abcd1234", ("", "?", "??"), [2, 3]),
        ("https://lichess.org/abcd1234", ("?!", "", ""), [1]),
        ("The club", ("", "", "??"), [3]),
    ],
)
def test_bare_glyphs_are_lichess_only_where_they_mark_just_the_errors(site, glyphs, kept):
    moves = "1. f3{} {{[%eval -0.5]}} e5{} {{[%eval -0.6]}} 2. g4{} {{[%eval #-1]}}".format(*glyphs)

    game = read_one(annotated(pgn(moves, Site=site)))

    assert [note.ply for note in notes_of(game)] == kept


@pytest.mark.parametrize(
    "text",
    [
        annotated(ANNOTATED + pgn(OPERA)),
        pgn("1. g4?? { Blunder. e4 was best. } { [%eval -2.1] } (1. e4 e5) 1... d5"),
        pgn("1. e4 {[%eval 0.3]} f6?? {[%eval 3.5]}", Site="https://lichess.org/abcd1234"),
        pgn("1. e4 {[%clk 1:30] [%eval ?] [%emt 0:00:05]}"),
    ],
)
def test_checking_loses_nothing_of_a_game(text):
    for before, after in zip(read(text), read(checked(text)), strict=True):
        assert (after.moves, after.analysis) == (before.moves, before.analysis)
        assert after.annotations == before.annotations


def test_checking_keeps_a_json_games_better_lines():
    text = '{"moves": "g4", "analysis": [{"eval": -150, "variation": "e4 e5"}]}'

    assert read_one(checked(text)).analysis == read_one(text).analysis


def test_a_warning_is_shown_once_however_often_a_game_is_annotated():
    text = annotated(annotated(pgn("1. f3 {[%clk 1:30]} e5 2. g4 Qh4#", "1-0")))

    assert text.count("[%plymill warning]") == 2
    assert "The result is 1-0, but White is checkmated" in " ".join(text.split())
    assert notes_of(read_one(text)) == (Note(1, comments=("[%clk 1:30]",)),)


def test_a_new_evaluation_replaces_one_that_could_not_be_read():
    assert notes_of(read_one(annotated(pgn("1. e4 {[%eval ?] Mine}")))) == (Note(1, (), ("Mine",)),)


@needs_shared
def test_real_lichess_verdicts_are_all_replaced():
    original = scored((SHARED / "data/lichess/annotated.pgn").read_bytes()[:150_000])[:-1]

    again = scored(written(original, Format.PGN))

    assert [each.record.white for each in again] == [each.record.white for each in original]
    notes = [note for each in again for note in each.annotations.notes]
    assert not any(note.nags or note.variations or "best" in str(note.comments) for note in notes)
    assert sum(len(note.comments) for note in notes) > len(original) > 20
