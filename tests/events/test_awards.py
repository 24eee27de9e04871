import pytest

from plymill.events.prize_list import parse_prizes
from plymill.model.errors import InputError
from plymill.render.event import awards
from tests.events.building import faults
from tests.events.crosstables import SWISS, line, report_from

FEDERATIONS = ["GER", "FRA", "ITA"] * 4
TITLES = ["GM"] * 4 + ["IM"] * 8


def norms(results, ratings=(2400,) * 12, titles=TITLES, federations=FEDERATIONS, head="", **own):
    """Return the norms of number 1, who meets the next in each round."""
    options = {"norm_event": own.pop("norm_event", None)}
    cells = " ".join(f"{at}w{result}" for at, result in enumerate(results, 2))
    trf = line(1, cells, 2400, **{"title": "FM", "federation": "SUI"} | own)
    for at, result in enumerate(results):
        theirs = "Z " * at + "1b" + result.translate(str.maketrans("10+-", "01-+"))
        trf += line(at + 2, theirs, ratings[at], titles[at], federations[at])
    report = report_from(SWISS + head + trf, **options)
    return {each.title: each for each in report.norms if each.name == "P1"}


def test_seven_of_nine_against_2380_is_a_grandmasters_norm():
    [norm] = norms("11111====", [2380] * 9).values()

    assert (norm.title, norm.status, norm.performance, norm.missing) == ("GM", "made", 2600, ())


def test_half_a_point_less_is_a_masters_norm_and_the_other_says_what_it_lacks():
    found = norms("1111=====")

    assert found["IM"].status == "made"
    assert found["GM"].missing == ("a performance of 2600 (7 points)",)
    assert list(norms("1111=====", title="IM")) == ["GM"]


def test_only_the_lowest_opponent_is_raised_to_the_floor():
    assert norms("1111111==", [0, 2020, *[2500] * 7])["GM"].mean_rating == 2413


@pytest.mark.parametrize(
    ("changes", "missing"),
    [
        ({"titles": ["GM"] * 2 + ["IM"] * 7}, "3 GMs (2 met)"),
        ({"titles": ["GM"] * 4 + ["CM"] * 5}, "5 titled opponents (4 met)"),
        ({"federations": ["SUI", "GER", "FID"] * 3}, "2 other federations (1 met)"),
        ({"federations": ["SUI"] * 6 + FEDERATIONS}, "at most 5 opponents from SUI (6 met)"),
        ({"federations": ["GER"] * 6 + FEDERATIONS}, "at most 6 opponents from GER (7 met)"),
        ({"head": "222 3600+30\n"}, "120 minutes each (90 given)"),
    ],
)
def test_each_condition_that_fails_is_named(changes, missing):
    norm = norms("11111====", **changes)["GM"]

    assert (norm.status, norm.missing) == ("missed", (missing,))


def test_a_national_final_needs_no_foreigners():
    assert norms("11111====", federations=["SUI"] * 9, norm_event="national")["GM"].status == "made"


def test_a_win_against_a_weak_player_and_the_last_games_may_be_left_out():
    without_win = norms("====111111", [*[2385] * 9, 1500])["GM"]
    without_last = norms("11111====00")["GM"]

    assert (without_win.status, without_win.left_out) == ("made", (10,))
    assert (without_last.status, without_last.left_out) == ("made", (10, 11))


def test_eight_games_serve_only_with_a_free_point_in_nine_rounds():
    assert norms("11111=+==")["GM"].status == "made"
    assert norms("11111=-==")["GM"].missing == ("9 games (8 played)",)


def test_a_womans_norm_is_for_women():
    assert norms("====0====", [2300] * 9) == {}
    assert norms("====0====", [2300] * 9, sex="w")["WIM"].status == "made"


def test_a_norm_is_not_claimed_where_the_federations_are_not_known():
    assert norms("11111====", federations=[""] * 9)["GM"].status == "unconfirmed"


def test_during_the_last_game_the_result_that_is_needed_is_named():
    norm = norms("11111===*")["GM"]

    assert (norm.status, norm.missing) == ("open", ("a draw against P10",))


# Numbers 1 and 2 have 1.5, and 1 the better Buchholz. Then 3 and 5 have 1, and 4 and 6 have 0.5.
EVENT = SWISS + "".join(
    [
        line(1, "3w1 2w=", 2300, federation="GER", sex="m", born=1960),
        line(2, "4w1 1b=", 1700, federation="SUI", sex="m", born=2010),
        line(3, "1b0 5w1", 2100, federation="SUI", sex="w", born=2009),
        line(4, "2b0 6w=", 1750, federation="SUI", sex="w", born=2012),
        line(5, "6w1 3b0", 0, federation="FRA", sex="m", born=1990),
        line(6, "5b0 4b=", 1900, federation="SUI", sex="m"),
    ]
)


def prizes(text):
    return [
        (each.category, each.name, each.amount) for each in report_from(EVENT, prizes=text).prizes
    ]


@pytest.mark.parametrize(
    ("sharing", "amounts"),
    [("equal", [400, 400, 50, 50]), ("hort", [450, 350, 75, 25]), ("tiebreaks", [500, 300, 100])],
)
def test_those_level_on_points_share_their_prizes(sharing, amounts):
    assert [each[2] for each in prizes(f"open: 500 300 100; sharing: {sharing}")] == amounts


def test_a_player_takes_only_the_prize_that_pays_most():
    assert prizes("open: 500 300 100; U1800: 60; women: 80") == [
        ("open", "P1", 400),
        ("open", "P2", 400),
        ("open", "P5", 100),
        ("U1800", "P4", 60),
        ("women", "P3", 80),
    ]


@pytest.mark.parametrize(
    ("category", "names"),
    [
        ("U16", ["P2", "P4"]),
        ("girls U 18", ["P3", "P4"]),
        ("S65", ["P1"]),
        ("1700-1899 SUI", ["P2", "P4"]),
        ("unrated", ["P5"]),
    ],
)
def test_a_category_goes_by_age_sex_rating_and_federation(category, names):
    assert [each[1] for each in prizes(category)] == names


def test_an_age_that_is_not_known_is_reported():
    [fault] = faults(report_from(EVENT, prizes="U16: 50"), "prize_category")

    assert fault.players == ("P6",)


def test_shares_never_come_to_more_than_the_fund_and_show_their_places():
    table = awards.prizes(report_from(EVENT, prizes="open: 100.01"))

    assert [(row[1].text, row[-1].text) for row in table.cells()] == [("1-2", "50")] * 2


@pytest.mark.parametrize(
    "text", ["best dressed: 5", "open: 1,000", "open: 1 500", "open: lots", "sharing: dice"]
)
def test_prizes_that_could_be_misread_are_refused(text):
    with pytest.raises(InputError):
        parse_prizes(text)
