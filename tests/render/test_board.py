"""Moving on the board, in the files that need no server. Any console error fails a test."""

import chess
import pytest
from playwright.sync_api import expect

from plymill.model.choices import DEFAULT_MODEL, Format
from plymill.model.record import Report
from plymill.render.html.view import Diagram
from plymill.render.puzzles import render_puzzles
from plymill.scoring.score import score_as_read
from tests.puzzles.made import punishing
from tests.reading.reading import read
from tests.render.browser import chromium
from tests.render.reports import written

PHONE = {"width": 360, "height": 640}
HOSTILE = "</div><script>alert(1)</script>'\""
GAME = (
    '[TimeControl "180+2"]\n\n1. f3 {[%eval -0.6] [%clk 0:03:00]} e5 {[%eval -0.55] [%clk 0:03:00]}'
    " 2. g4 {[%eval #-1] [%clk 0:02:50]} (2. Nc3 Nf6) Qh4# {[%clk 0:03:01]} 0-1"
)
SHORT_960, LONG_960 = (f"4k3/p7/8/8/8/8/8/{rank} - 0 1" for rank in ("6KR b H", "RK6 b A"))
# For each: the position, the error, the solution, and the squares to touch.
MOVES = {
    "castling": ("4k3/p7/8/8/8/8/8/R3K3 b Q - 0 1", "a6", "O-O-O", "e1 c1"),
    "castling by the rook": ("4k3/p7/8/8/8/8/8/4K2R b K - 0 1", "a6", "O-O", "e1 h1"),
    "the king stays": (SHORT_960, "a6", "O-O", "g1 h1"),
    "a step beside castling": (LONG_960, "a6", "Kc1", "b1 c1"),
    "castling beside a step": (LONG_960, "a6", "O-O-O", "b1 a1"),
    "en passant": ("4k3/8/8/8/1p6/8/P7/4K3 w - - 0 1", "a4", "bxa3", "b4 a3"),
}


@pytest.fixture(scope="module")
def phone():
    with chromium() as browser:
        page = browser.new_page(viewport=PHONE, has_touch=True)
        page.faults = []
        page.on("console", lambda said: page.faults.append(said.text))
        page.on("pageerror", lambda error: page.faults.append(error))
        yield page


@pytest.fixture
def opened(phone, tmp_path):
    def open_file(text):
        (tmp_path / "page.html").write_text("".join(text))
        phone.goto((tmp_path / "page.html").as_uri())
        return phone

    yield open_file
    assert phone.faults == []


def square(page, name):
    return page.locator(".table-top i").nth(chess.square_mirror(chess.parse_square(name)))


def shows(page, sans, board=None):
    board = board or chess.Board()
    for san in sans.split():
        board.push_san(san)
    cells = page.locator(".table-top i").evaluate_all("all => all.map(i => i.dataset.piece)")
    return "".join(cells) == Diagram.of(board).cells


def test_touches_make_every_kind_of_move(opened):
    puzzles = [
        punishing(fen, error, move, chess960=fen in (SHORT_960, LONG_960))
        for fen, error, move, _ in MOVES.values()
    ]
    page = opened(render_puzzles(puzzles, Format.HTML))

    for (name, (*_, move, touches)), puzzle in zip(MOVES.items(), puzzles, strict=True):
        for each in touches.split():
            box = square(page, each).bounding_box()
            page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        assert shows(page, move, puzzle.board()), name
        page.keyboard.press("n")


def test_a_puzzle_refuses_a_wrong_move_answers_a_right_one_and_takes_any_mate(opened):
    fen = "8/2q1P1k1/8/8/8/8/8/4K3 b - - 0 1"
    fork = punishing(fen, "Kh6", "e8=N Kg5 Nxc7", White=HOSTILE)
    mates = punishing("6k1/p4ppp/8/8/8/8/8/1RR3K1 b - - 0 1", "a6", "Rb8#")
    page = opened(render_puzzles([fork, mates], Format.HTML))
    said = page.locator(".step:visible")

    for piece, words in (("Queen", "e8=Q is not the move"), ("Knight", "e8=N is right")):
        expect(page.locator(".movable")).to_be_visible()
        square(page, "e7").drag_to(square(page, "e8"))
        page.get_by_label(piece).tap()
        expect(said).to_contain_text(words)
    for typed, words in (("nc7", HOSTILE), ("c1c8", "Solved")):
        page.get_by_label("Type a move").fill(typed)
        page.keyboard.press("Enter")
        expect(said).to_contain_text(words)
        page.get_by_role("button", name="Next puzzle").click()
    expect(page.locator(".puzzle-list button")).to_have_class(["wrong", "right"])


def test_a_key_moment_is_explained_stepped_through_and_tried_on_one_screen(opened):
    [game] = read(GAME)
    page = opened(
        written([Report(score_as_read(game, 0, DEFAULT_MODEL))], Format.HTML, language="pt")
    )

    page.locator(".moment").last.get_by_text("Show on the board").tap()
    for part in (".table-top", ".controls", ".verdict"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    expect(page.locator(".table-top .arrows g")).to_have_class(["best", "threat"])
    expect(square(page, "e1")).to_have_attribute("data-framed", "")
    expect(page.locator(".clock")).to_have_text(["2:50", "3:00"])
    expect(page.locator(".step:visible")).to_contain_text("Took 12 s")
    assert int(page.get_by_role("meter").get_attribute("aria-valuenow")) < 5

    for key, line in (
        ("l", "g4 Qh4#"),
        ("b", "Nc3"),
        ("ArrowRight", "Nc3 Nf6"),
        ("Escape", "g4"),
        ("t", ""),
    ):
        page.keyboard.press(key)
        assert shows(page, f"f3 e5 {line}"), key
    # Portuguese has a C for the knight.
    for typed, words in (("e4", "e4 is not the engine"), ("Cc3", "Cc3 is the best move")):
        page.get_by_label("Type a move").fill(typed)
        page.keyboard.press("Enter")
        expect(page.locator(".trial")).to_contain_text(words)
        page.get_by_role("button", name="Retry").tap()
