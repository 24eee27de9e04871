import chess
import pytest
from hypothesis import given, strategies

from plymill.model.errors import InputError
from plymill.model.position import PositionRequest
from plymill.model.replay import final_board
from plymill.reading.limits import Limits
from plymill.reading.position import game_asked_for
from tests.support import OPERA, game_of

FEN = "rnbqkbnr/ppp1pppp/8/8/3pP3/8/PPPP1PPP/RNBQKBNR b KQkq e3 0 3"
EPD = FEN.removesuffix(" 0 3")
CHESS960 = "1r4kr/pp3ppp/8/8/8/8/PP3PPP/1R4KR b {} - 0 20"


def asked(**fields):
    return game_asked_for(PositionRequest(**fields), Limits(), lambda _: game_of(OPERA, White="M"))


@pytest.mark.parametrize(
    "pasted",
    [
        f"  {FEN.replace(' ', '   ')}\r\n",
        f"\ufeff{FEN.replace(' ', chr(0xA0))}\u200b",
        f"“{FEN}”",
        f"`{FEN}`.",
        f'[FEN "{FEN}"]',
        f"FEN: {FEN}",
        f"position fen {FEN}",
        FEN.replace(" b ", "/ B "),
        FEN.replace("/", " / "),
        FEN.replace("/", "/\n"),
        f'{EPD} bm dxe3; id "x"; hmvc 0; fmvn 3;',
        f"https://lichess.org/analysis/standard/{FEN.replace(' ', '_')}?color=black#0",
        f"lichess.org/editor/{FEN.replace(' ', '_')}",
        f"https://www.chess.com/analysis?fen={FEN.replace(' ', '+').replace('/', '%2F')}&flip=true",
    ],
)
def test_a_fen_is_found_in_whatever_it_was_pasted_with(pasted):
    game = asked(fen=pasted)

    assert (final_board(game).fen(), game.warnings) == (FEN, ())


def test_dashes_that_a_word_processor_changed_are_dashes():
    assert asked(fen="7K/8/k1P5/7p/8/8/8/8 b — \N{EN DASH} 4 9").start_fen.endswith("b - - 4 9")


def test_a_uci_command_brings_its_moves():
    game = asked(fen="position startpos moves e2e4 e7e5", moves=("Nf3",))

    assert [move.san for move in game.moves] == ["e4", "e5", "Nf3"]


def test_what_a_short_fen_leaves_out_is_assumed_with_a_warning():
    game = asked(fen=chess.STARTING_BOARD_FEN)

    assert game.start_fen == f"{chess.STARTING_BOARD_FEN} w - - 0 1"
    assert "White is to move and nobody may castle" in game.warnings[0].message


@pytest.mark.parametrize("rights", ["HBhb", "KQkq"])
def test_chess960_shows_in_the_castling_rights(rights):
    game = asked(fen=CHESS960.format(rights), moves=("O-O",))

    assert (game.chess960, game.moves[0].uci) == (True, "g8h8")


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"fen": "hello"}, "is no FEN"),
        ({"fen": ""}, "is no FEN"),
        ({"fen": "8/" + FEN}, "has 9 ranks, not 8"),
        ({"fen": ("8/" + FEN).replace("/", " / ")}, "has 9 ranks, not 8"),
        ({"fen": "8/8/" + FEN}, "cannot be read"),
        ({"fen": FEN.replace("/8/8/", "/8/")}, "has 7 ranks, not 8"),
        ({"fen": FEN.replace("/8/8/", "/8/7/")}, 'rank 5, "7", has 7 squares'),
        ({"fen": FEN.replace("/8/8/", "/9/8/")}, 'rank 6, "9", has 9 squares'),
        ({"fen": FEN.replace("/8/8/", "/44/8/")}, 'rank 6, "44", has two digits'),
        ({"fen": "r" + FEN}, 'rank 8, "rrnbqkbnr", has 9 squares'),
        ({"fen": FEN.replace("3pP3", "3pS3")}, 'rank 4, "3pS3", has "S", which is neither'),
        ({"fen": "lichess.org/editor/" + FEN.replace("NR ", "NT ")}, 'rank 1, .*has "T"'),
        ({"fen": FEN.replace(" b ", " x ")}, 'from "x KQkq'),
        ({"fen": FEN + "\ngo infinite"}, 'from "go infinite"'),
        ({"fen": "8/8/8/8/8/8/8/K7 w - - 0 1"}, "missing king"),
        ({"fen": "k7/8/8/8/8/8/8/K1R4q b - - 0 1", "moves": ("Qh8", "e4")}, "illegal move"),
        ({"fen": "k7/R7/8/8/8/8/8/K7 w - - 0 1"}, "opposite check"),
        ({"moves": ("e4", "1-0", "e5")}, "1-0"),
        ({"game_id": "a-0", "ply": 34}, "ends at 33"),
        ({"game_id": "a-0", "fen": FEN}, "either"),
        ({}, "either"),
    ],
)
def test_a_position_that_cannot_be_meant_is_refused_with_the_cause(fields, cause):
    with pytest.raises(InputError, match=cause):
        asked(**fields)


def test_a_stored_game_is_cut_at_the_ply_and_loses_its_tags():
    assert asked(game_id="a-0", ply=2) == game_of("e4 e5")
    assert asked(game_id="a-0", ply=0) == game_of("")


@given(strategies.integers(0, len(FEN)), strategies.integers(0, 9), strategies.text(max_size=4))
def test_a_damaged_fen_is_a_legal_position_or_an_input_error(at, cut, text):
    try:
        game = asked(fen=FEN[:at] + text + FEN[at + cut :])
    except InputError:
        return
    assert final_board(game).is_valid()
