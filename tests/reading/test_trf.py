import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plymill.model.errors import InputError, LimitError
from plymill.model.points import PointSystem
from plymill.reading.trf.read import read_trf
from plymill.reading.trf.types import ForfeitedMatch, OddPoints, TeamBye, TrfPairing, TrfPlayer
from tests.reading.reading import read


def player(number, name, *cells, points="", rating="", born=""):
    head = f"001 {number:4}      {name:33} {rating:>4} {'':15} {born:10} {points:>4} {'':4}"
    return head + "".join(f"  {cell:>8}" for cell in cells) + "\n"


PAIR = player(1, "Ann", "2 w 1") + player(2, "Bob", "1 b 0")


def test_a_players_line_is_read_by_its_columns():
    line = (
        "001    7 w wg Sebag,Marie                       2438 FRA      617822 1986/10/15  0.5    3"
        "  0000 - H"
    )

    trf = read_trf([line])

    assert trf.players == (
        TrfPlayer(7, "Sebag,Marie", "f", "WGM", 2438, "FRA", 617822, "1986.10.15", 0.5, 3),
    )
    assert trf.pairings == (TrfPairing(1, 7, None, "H", has_colors=False),)


@pytest.mark.parametrize(
    "columns",
    [
        "Müller, Jörg".ljust(33),
        "Müller, Jörg".encode().ljust(33).decode(),
        unicodedata.normalize("NFD", "Müller, Jörg".ljust(33)),
        "Müller, Jörg".ljust(36),
    ],
    ids=["characters", "bytes", "decomposed", "too long"],
)
def test_the_columns_are_found_however_a_name_was_padded(columns):
    line = player(1, "X" * 33, "2 w 1", points="1.0", rating=2100).replace("X" * 33, columns)

    trf = read_trf([line + player(2, "Bob", "1 b 0")])

    first = trf.players[0]
    assert (unicodedata.normalize("NFC", first.name), first.rating) == ("Müller, Jörg", 2100)
    assert (trf.pairings, trf.errors) == ((TrfPairing(1, 1, 2, "1", "0"),), ())


@pytest.mark.parametrize(
    ("cell", "result"),
    [("0000 - -", "Z"), ("       -", "Z"), ("0000 - +", "+"), ("u", "U"), ("0000 - =", "H")],
)
def test_a_round_without_an_opponent_is_a_bye(cell, result):
    assert [each.white_result for each in read_trf([player(1, "Ann", cell)]).pairings] == [result]


def test_a_game_against_a_dummy_is_the_pairings_bye():
    trf = read_trf([player(1, "Ann", "2 w +") + player(2, "spielfrei", "1 b -")])

    assert ([each.name for each in trf.players], trf.pairings[0].white_result) == (["Ann"], "U")


def test_a_forfeit_may_lack_colours_and_a_running_game_its_result():
    trf = read_trf([player(1, "Ann", "2 - +", "2 b  ") + player(2, "Bob", "1 - -", "1 w  ")])

    assert trf.pairings == (TrfPairing(1, 1, 2, "+", "-", False), TrfPairing(2, 2, 1, "*", "*"))
    assert trf.errors == ()


@pytest.mark.parametrize(
    ("bob", "words"),
    [
        ("1 b 1", "has the result 1, and the opponent, Bob, has 1"),
        ("1 w 0", "same colour"),
        ("0000 - H", "meets Bob, who has no such opponent"),
        ("", "whose line has nothing"),
        ("1 b x", "is no opponent, colour and result"),
    ],
)
def test_lines_that_contradict_each_other_are_an_error(bob, words):
    trf = read_trf([player(1, "Ann", "2 w 1") + player(2, "Bob", bob)], "open.trf")

    [error] = trf.errors
    assert (words in error.message, error.file) == (True, "open.trf")


def test_a_bad_line_costs_no_other():
    trf = read_trf([PAIR + "001 three Cat\n" + player(2, "Dan")])

    assert [each.line for each in trf.errors] == [3, 4]
    assert len(trf.pairings) == 1


@pytest.mark.parametrize("lines", ["162  W 3.0    D 1.0", "XXS W=3 D=1", "BBW  3.0\nBBD  1.0", ""])
def test_the_scoring_is_stated_or_shows_in_the_points(lines):
    ann = player(1, "Ann", "2 w 1", "2 b =", points="4.0")
    bob = player(2, "Bob", "1 b 0", "1 w =", points="1.0")

    trf = read_trf([f"{lines}\n{ann}{bob}"])

    assert (trf.scoring, trf.warnings) == (PointSystem(3, 1), ())


def test_points_that_the_rounds_do_not_add_up_to_get_a_warning():
    [warning] = read_trf([player(1, "Ann", "0000 - H", points="2.5")]).warnings

    assert "gives Ann 2.5, but the rounds add up to 0.5" in warning.message


def test_the_events_own_lines():
    dates = f"132{'':88}23.11.24{'':12}24.11.24"
    lines = f"042 23/11/2024\n092 Individual: Round Robin\nXXR 9\n212 PTS,BH/C1\n{dates}\n"

    trf = read_trf([lines + PAIR + "240 H   2    1\n299            -0.5    0    2"])

    assert (trf.start, trf.system, trf.planned_rounds) == ("2024.11.23", "round-robin", 9)
    assert trf.round_dates == {1: "2024.11.23", 3: "2024.11.24"}
    assert (trf.tiebreaks, trf.paired_rounds, trf.pairings[-1].round) == (("PTS", "BH/C1"), 1, 2)
    assert trf.odd_points == (OddPoints(None, None, -0.5, None, (2,)),)


def test_teams_with_their_boards_byes_and_forfeits():
    players = PAIR + player(3, "Cat", "4 b =") + player(4, "Dan", "3 w =")
    lines = (
        f"310   1 {'North 2':32}{'':17}2.0    1.5   1     1    3\n"
        f"310   2 {'South':32}{'':17}0.0    0.5   2     2    4\n"
        "300   1   1   2    3    1\n320  1.0  1.0       2\n330 -+   3   1   2\n240 F   4    1\n"
    )

    trf = read_trf([players + lines])

    assert [(each.name, each.players, each.game_points) for each in trf.teams] == [
        ("North 2", (1, 3), 1.5),
        ("South", (2, 4), 0.5),
    ]
    assert [each.board for each in trf.pairings] == [2, 1]
    assert trf.team_byes == (TeamBye(4, 1, "F"), TeamBye(2, 2, "U"))
    assert trf.forfeited_matches == (ForfeitedMatch(3, (1, 2), (False, True)),)


@pytest.mark.parametrize("name", ["ΓΑΖΙ 1".ljust(32), "ΓΑΖΙ 1".encode().ljust(32).decode()])
def test_a_team_of_trf16_may_have_a_number_in_its_name(name):
    [team] = read_trf([f"{PAIR}013 {name}   1    2"]).teams

    assert (team.name, team.players) == ("ΓΑΖΙ 1", (1, 2))


def test_what_is_no_single_tournament_is_refused():
    with pytest.raises(InputError, match="no players"):
        read_trf(["012 Open\n"])
    with pytest.raises(InputError, match="several tournaments"):
        read_trf([f"012 A\n{PAIR}012 B\n{player(1, 'Cat')}"])
    with pytest.raises(LimitError, match="99 rounds"):
        read_trf([player(1, "Ann", *["0000 - Z"] * 100)])
    with pytest.raises(InputError, match="plymill event"):
        read(PAIR)


CODES = ["001", "013", "042", "132", "142", "162", "240", "299", "300", "310", "320", "330", "352"]


@settings(max_examples=60)
@given(st.lists(st.tuples(st.sampled_from(CODES), st.text(" 0129.-+/wWHF²é", max_size=110))))
def test_any_further_lines_leave_the_players_readable(lines):
    trf = read_trf([PAIR + "".join(f"{code} {text}\n" for code, text in lines)])

    assert {"Ann", "Bob"} <= {each.name for each in trf.players}
