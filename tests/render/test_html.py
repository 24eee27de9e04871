import re
from html.parser import HTMLParser

import chess
import pytest

from plymill.model.choices import Format, ModelName
from plymill.model.record import Report
from plymill.model.replay import game_of_record
from plymill.players.speed import time_spent
from plymill.render.html import offline
from plymill.render.html.view import Arrow, GameView
from plymill.scoring.score import rescored, score_as_read
from tests.render.reports import FOOLS_MATE, scored, searched, written
from tests.scoring.reviewing import reviewed
from tests.support import EXAMPLE, OPERA, game_of, run

HOSTILE = "</title></template><script>alert(1)</script>\"'\u202e\0"


class Elements(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.found = []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.found.append((tag, dict(attributes)))

    def count(self, name):
        return sum(tag == name for tag, _ in self.found)


def arrow(kind, uci):
    return Arrow.of(kind, chess.Move.from_uci(uci))


def rows_of(diagram):
    return re.findall(".{8}", diagram.cells)


def test_a_key_moment_shows_the_board_before_it_with_the_move_played_and_the_best():
    (report,) = scored(FOOLS_MATE)

    moment = GameView(report.record).moments[-1]

    assert (moment.title, moment.better.text) == ("2. g4", "2. Nc3 Nf6")
    assert rows_of(moment.before)[4:7] == ["........", ".....P..", "PPPPP.PP"]
    assert rows_of(moment.after)[4:7] == ["......P.", ".....P..", "PPPPP..P"]
    assert moment.before.arrows == (arrow("best", "b1c3"), arrow("played", "g2g4"))


def test_an_arrow_ends_in_the_middle_of_its_square():
    assert arrow("best", "a1a8").head.split()[0] == "0.50,0.50"
    assert arrow("best", "a8h1").head.split()[0] == "7.50,7.50"


def test_a_game_that_black_begins_keeps_its_move_numbers():
    game = game_of("Kh8 Ra7 h6", "6k1/5ppp/8/8/8/8/5PPP/R5K1 b - - 0 31")

    view = GameView(searched(game).record)

    assert [(number, [step.title for step in steps]) for number, steps in view.rows] == [
        (31, ["31... Kh8"]),
        (32, ["32. Ra7", "32... h6"]),
    ]


def test_castling_in_chess960_puts_king_and_rook_on_their_squares():
    game = game_of("O-O", "k7/8/8/8/8/8/8/1KR5 w C - 0 1", chess960=True)

    assert rows_of(GameView(searched(game).record).steps[0].after)[7] == ".....RK."


@pytest.mark.parametrize(
    ("rank", "castling", "drawn"),
    [("1KR5 w C", "O-O", "b1g1"), ("R4K2 w A", "O-O-O", "f1c1"), ("6KR w H", "O-O", "h1f1")],
)
def test_castling_in_chess960_marks_where_the_king_or_else_the_rook_arrives(rank, castling, drawn):
    game = game_of(castling, f"4k3/8/8/8/8/8/8/{rank} - 0 1", chess960=True)

    after = GameView(searched(game).record).steps[0].after

    assert [chess.SQUARE_NAMES[chess.square_mirror(cell)] for cell in after.marks] == [
        drawn[:2],
        drawn[2:],
    ]


@pytest.mark.parametrize("model", ModelName)
def test_the_graph_of_a_set_up_game_shows_the_first_moves_drop(model):
    view = GameView(reviewed("Rc1", [0, -900], model=model))

    start, after = (float(point.split(",")[1]) for point in view.graph.curve.split())
    assert (start, after > 90) == (50, True)


@pytest.mark.parametrize("model", ModelName)
def test_a_checkmate_leaves_the_loser_no_chance(model):
    record = rescored(scored(FOOLS_MATE)[0].record, model)

    assert GameView(record).graph.curve.endswith(",100.0")
    assert "chances 0%" in written([Report(record)], Format.HTML)


@pytest.mark.parametrize("model", ModelName)
def test_every_models_record_has_its_moves_graph_and_moments(model):
    record = score_as_read(game_of_record(searched(game_of(OPERA)).record), 0, model)

    text = written([Report(record)], Format.HTML)

    assert text.count('class="step"') == len(record.moves) + 1
    assert 'class="area"' in text
    assert 1 <= text.count('class="moment card"') == text.count(" data-key>")
    assert all(f'class="sign {move.label}"' in text for move in record.moves if move.label)


def test_an_inaccuracy_that_stands_in_for_a_key_moment_is_marked_on_the_graph():
    record = scored(FOOLS_MATE)[0].record
    moves = [move.model_copy(update={"label": "inaccuracy"}) for move in record.moves]

    view = GameView(record.model_copy(update={"moves": moves, "key_moments": None}))

    assert [dot.move for dot in view.graph.dots] == [step.move for step in view.moments] != []


@pytest.mark.parametrize("copies", [1, 2])
def test_tags_stay_text_and_nothing_is_loaded_from_elsewhere(copies):
    names = ("White", "Black", "Event", "Round", "Date", "Result", "WhiteElo", HOSTILE)
    report = searched(game_of(OPERA, **dict.fromkeys(names, HOSTILE)))

    text = written([report] * copies, Format.HTML)

    elements = Elements(text)
    assert (elements.count("script"), elements.count("style")) == (1, 1)
    assert not set(text) & {"\u202e", "\0"}
    for _, attributes in elements.found:
        assert attributes.get("href", "#").startswith(("#", "data:"))
        assert not attributes.keys() & {"src", "style"}


def test_games_without_figures_say_why():
    text = written(scored(f'{FOOLS_MATE}\n\n1. e4 e4 *\n\n[White "Absent"]\n\n0-1'), Format.HTML)

    assert all(words in text for words in ("Rejected", "illegal move", "No moves", "3 games"))


def test_past_the_limit_games_are_listed_without_their_boards(monkeypatch):
    monkeypatch.setattr(offline, "MAX_VIEWS", 2)

    text = written(scored(FOOLS_MATE) * 3, Format.HTML)

    assert Elements(text).count("template") == 2
    assert "3 games" in text
    assert "the moves of the first 2" in text


def test_no_games_make_an_empty_list():
    assert "0 games" in written([], Format.HTML)


def test_check_writes_no_html_and_leaves_the_output_alone(tmp_path):
    refused = run("check", EXAMPLE, "-o", tmp_path / "games.html")

    assert (refused.returncode, "cannot be a .html" in refused.stderr) == (2, True)
    assert not (tmp_path / "games.html").exists()


@pytest.mark.parametrize(
    ("clocks", "tags", "spent"),
    [
        ([90, 180, 85, 175], {"TimeControl": "180+2", "Site": "https://lichess.org/a"}, [5, 7]),
        ([60, 60, 1850, 50], {"TimeControl": "5400+30"}, [None, 40]),
        ([180, 180, 170, 175], {}, [None, None]),
    ],
    ids=["berserk", "time is added", "no time control"],
)
def test_time_spent_is_told_only_where_the_clocks_show_it(clocks, tags, spent):
    assert time_spent(clocks, tags) == [None, None, *spent]
