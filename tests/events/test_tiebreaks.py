import json

import pytest

from plymill.events.rules import parse_scoring, parse_team_tiebreaks, parse_tiebreaks
from plymill.events.standings import workings_of
from plymill.events.tiebreaks.codes import BASES, Tiebreak
from plymill.model.errors import InputError
from plymill.render.event.tiebreaks import tiebreak_tables
from tests.events.building import faults
from tests.events.crosstables import (
    ROUND_ROBIN,
    SWISS,
    crosstable,
    line,
    numbered,
    report_from,
    teams_trf,
)
from tests.support import SHARED, needs_shared

# The points are 3, 2, 1.5, 0.5 and 0.5. Number 4 leaves after two rounds, and 5 forfeits the last.
OPEN = SWISS + crosstable("""
    2w1 U   5b+
    1b0 5w1 3b1
    4w= 4b1 2w0
    3b= 3w0 Z
    H   2b0 1w-
""")
ALL_PLAY_ALL = ROUND_ROBIN + crosstable("""
    4w1 2w= 3b+
    3w0 1b= 4b1
    2b1 4w= 1w-
    1b0 3b= 2w0
""")


def values(trf, codes, number=1, **options):
    report = report_from(trf, tiebreaks=codes, **options)
    return list(numbered(report.players)[number - 1].tiebreaks.values())


def team_values(trf, codes, **options):
    report = report_from(trf, team_tiebreaks=codes, **options)
    return list(numbered(report.teams)[0].tiebreaks.values())


def ranks(entrants):
    return [each.rank for each in numbered(entrants)]


@pytest.mark.parametrize(
    ("start", "terms"),
    [("2023/08/31", [2, 1.5, 2]), ("2023/09/01", [2, 3, 3]), ("2026/03/01", [2, 1.5, 0.5])],
    ids=["a virtual opponent", "one's own score", "capped"],
)
def test_an_unplayed_round_counts_as_the_edition_of_the_first_day_has_it(start, terms):
    report = report_from(OPEN, start, tiebreaks="BH")

    [working] = workings_of(report, report.ranking, report.players[0]).values()

    assert [each.value for each in working.terms] == terms
    assert report.players[0].tiebreaks == {"buchholz": sum(terms)}
    assert any(report.ranking.edition in each for each in report.assumptions)


def test_for_opponents_every_unplayed_round_was_a_draw_until_2023():
    assert values(OPEN, "BH", 2, start="2022/01/01") == [2 + 1 + 1.5]
    assert values(OPEN, "BH", 2, start="2024/01/01") == [3 + 0.5 + 1.5]


@pytest.mark.parametrize(
    ("code", "value"),
    [
        ("BH-C2", 2),
        ("BH-M1", 1.5),
        ("BH-M2", 0),
        ("BH/P", 4),
        ("FB", 1.5 + 1.5 + 1),
        ("AOB", 5),
        ("SB-C1", 3.5),
        ("PS", 6),
        ("PS-C1", 5),
        ("WIN", 3),
        ("WON", 1),
        ("BPG", 0),
        ("REP", 3),
        ("TPN", 1),
        ("RTNG", 2400),
        ("ARO", 2300),
        ("ARO-C1", None),
        ("TPR", 3100),
        ("PTP", 3036),
        ("APRO", 2325),
    ],
)
def test_each_tiebreak_of_a_player_with_a_win_a_bye_and_a_forfeit(code, value):
    assert values(OPEN, code) == [value]


def test_a_cut_takes_a_missed_round_but_sonneborn_berger_never_a_smaller_term():
    trf = SWISS + crosstable("Z 2w1 3w1\n3w1 1b0 U\n2b0 Z 1b0")
    stronger = trf.replace("0000 - Z     1 b 0", "0000 - U     1 b 0")

    assert values(trf, "BH,BH-C1") == [1.5 + 2 + 0, 2 + 0]
    assert values(stronger, "SB,SB-C1") == [0 + 2 + 1, 0 + 2]


def test_in_a_round_robin_a_forfeit_is_a_game_but_not_for_ratings():
    assert values(ALL_PLAY_ALL, "SB,KS,KS/L+1,ARO,BWG") == [2.75, 1.5, 0, 2200, 1]


def test_the_rules_drop_buchholz_from_a_round_robin_and_ratings_beside_the_unrated():
    with_unrated = ALL_PLAY_ALL.replace("2100", "    ")

    report = report_from(with_unrated, tiebreaks="BH,ARO,ARO/U1400")

    assert list(report.players[0].tiebreaks.values()) == [None, None, 1850]
    assert len(faults(report, "dropped_tiebreak")) == 2
    assert values(ALL_PLAY_ALL, "BH", start="2026/02/28") == [3.5]


def test_three_points_for_a_win_change_the_sums_and_not_the_performance():
    report = report_from(OPEN, scoring="3-1-0, bye 1", tiebreaks="BH,STD,WIN,TPR")

    assert report.players[0].points == 7
    assert list(report.players[0].tiebreaks.values()) == [6 + 3 + 1, 2.5, 2, 3100]


def test_direct_encounter_takes_the_mean_of_a_pairs_games():
    # By sums number 1 would lead with 2, and by means all three have 1.
    trf = SWISS + crosstable("2w1 2b1 3w0 Z\n1b0 1w0 U 3w1\nZ Z 1b1 2b0")
    level = trf + "299             1.0    0    3\n"

    report = report_from(level, tiebreaks="DE")

    assert [(each.points, each.rank) for each in report.players] == [(2, 1)] * 3


def test_direct_encounter_places_the_next_by_the_same_table():
    trf = SWISS + crosstable("""
        2w1 3w1 4w1 Z
        1b0 4w1 3w1 U
        U   1b0 2b0 U
        U   2b0 1b0 U
    """)

    report = report_from(trf + "299             1.0    0    3    4\n", tiebreaks="DE,TPN/R,DE")

    assert ranks(report.players) == [1, 2, 4, 3]
    assert report.tiebreaks[-1] == "direct-encounter-again"


def test_a_double_round_swiss_counts_an_opponent_once_a_round():
    trf = "192 FIDE_DOUBLESWISS\n" + crosstable("2w1 2b= U U\n1b0 1w= 3w1 3b+\nU U 2b0 2w-")

    report = report_from(trf, tiebreaks="BH,SB,WIN")

    assert report.rounds == (1, 2)
    assert list(report.players[0].tiebreaks.values()) == [2.5 + 2, 2.5 * 1.5 + 2 * 2, 3]


def test_a_trfs_own_list_is_the_default_as_far_as_it_is_known():
    report = report_from(f"212 PTS,BH/C1,OTHER_AGE,SB\n{OPEN}")

    assert report.tiebreaks == ("buchholz-cut-1",)
    assert "OTHER_AGE" in faults(report, "unknown_tiebreak")[0].message
    assert report_from(f"202 BH\n{OPEN}", tiebreaks="SB").tiebreaks == ("sonneborn-berger",)


TEAMS = SWISS + teams_trf(5, ["1-2:1= 3-4:10", "1-3:11 2-5:1=", "2-4:== 3-5:0="])


def test_the_team_that_a_round_leaves_over_has_a_drawn_match():
    report = report_from(TEAMS)

    table = [(each.match_points, each.game_points) for each in numbered(report.teams)]
    assert table == [(5, 4.5), (3, 3), (1, 1.5), (3, 3), (3, 3)]


@pytest.mark.parametrize(
    ("code", "value"),
    [
        ("BH", 3 + 1 + 3),
        ("BH:GP", 3 + 1.5 + 3),
        ("EMMSB", 6 + 2 + 3),
        ("EMGSB-C1", 4.5 + 3),
        ("EGMSB", 6 + 3 + 3),
        ("EGGSB", 4.5 + 3 + 3),
        ("MPvGP", 4.5),
        ("SSSC", round(4.5 + 7 / 3, 4)),
        ("SSSC/K2", 8),
        ("BC", 3 + 2 * 2.5),
        ("OSB", 4.5 + 2),
        ("OMP", 3 + 1),
    ],
)
def test_each_tiebreak_of_a_team_with_two_wins_and_the_bye(code, value):
    assert team_values(TEAMS, code) == [value]


@pytest.mark.parametrize(
    ("code", "order"),
    [("EDE", [1, 1]), ("EDEBT", [2, 1]), ("EDET", [1, 2]), ("EDEB", [2, 1]), ("TBR", [1, 2])],
)
def test_two_teams_that_drew_go_on_to_their_boards(code, order):
    trf = ROUND_ROBIN + teams_trf(2, ["1-2:100=1"], boards=5)

    assert ranks(report_from(trf, team_tiebreaks=code).teams) == order


def test_teams_that_met_twice_are_parted_by_game_points():
    report = report_from(ROUND_ROBIN + teams_trf(2, ["1-2:1=", "2-1:11"]), team_tiebreaks="EDE")

    assert [(each.name, each.tiebreaks["ede"]) for each in report.teams] == [
        ("T2", 1.25),
        ("T1", 0.75),
    ]


def test_game_points_may_decide_and_a_match_may_be_worth_three():
    trf = ROUND_ROBIN + teams_trf(2, ["1-2:1==", "2-1:111", "1-2:1=="], boards=3)

    assert [each.match_points for each in report_from(trf, match_scoring="3-1-0").teams] == [6, 3]
    assert ranks(report_from(trf, team_tiebreaks="GPTS,MP").teams) == [2, 1]
    assert ranks(report_from(f"202 GPTS\n{trf}").teams) == [1, 2]


def test_a_match_scores_only_once_it_is_decided():
    def match_points(results):
        report = report_from(ROUND_ROBIN + teams_trf(2, [f"1-2:{results}"], boards=3))
        return [each.match_points for each in report.teams]

    assert (match_points("1=*"), match_points("11*")) == ([0, 0], [2, 0])


@pytest.mark.parametrize("trf", [OPEN, TEAMS], ids=["players", "teams"])
def test_the_terms_on_a_page_give_the_values_of_the_standings(trf):
    codes = [code for code in BASES if code != "GPTS"]
    for_teams = ",".join(code for code in codes if BASES[code].whom != "players")
    report = report_from(trf, tiebreaks=",".join(codes), team_tiebreaks=for_teams)

    for entrant in report.teams or report.players:
        workings = workings_of(report, report.ranking, entrant)
        assert {name: each.value for name, each in workings.items()} == entrant.tiebreaks
        assert len(list(tiebreak_tables(report, report.ranking, entrant))) == len(workings)


def test_a_cut_term_stands_in_brackets_with_its_reason():
    report = report_from(OPEN, tiebreaks="BH-C1")

    [table] = tiebreak_tables(report, report.ranking, report.players[0])

    assert table.title == "Buchholz cut 1 (BH-C1): 3.5"
    assert [cell.text for cell in table.cells()[2]] == [
        *("3", "P5", "(0.5)"),
        "Forfeit: own score, held to the opponent's",
    ]


@pytest.mark.parametrize("code", [*BASES, "BH:GP/M2/P", "KS/L-1", "SSSC/K4/F/P", "ARO/C1/U1400"])
def test_a_tiebreak_is_found_again_by_its_name_and_its_codes(code):
    tiebreak = Tiebreak.of(code)

    assert {Tiebreak.of(each) for each in (tiebreak.name, tiebreak.code)} == {tiebreak}
    assert tiebreak.trf_code == code


@pytest.mark.parametrize(
    ("parse", "text"),
    [
        (parse_tiebreaks, "WIN-C1"),
        (parse_tiebreaks, "BH-C1-M1"),
        (parse_team_tiebreaks, "ARO"),
        (parse_scoring, "0-1-3"),
    ],
)
def test_what_the_rules_do_not_have_is_refused(parse, text):
    with pytest.raises(InputError, match=text):
        parse(text)


def test_a_player_who_never_played_has_no_mean():
    assert values(OPEN + line(6, "Z Z Z"), "ARO,AOB", 6) == [None, None]


@needs_shared
@pytest.mark.parametrize("name", ["swiss-byes-2024", "swiss-mixed-2026", "round-robin-2025"])
def test_values_are_those_of_fides_own_checker(name):
    folder = SHARED / "data" / "tiebreaks"
    table = json.loads((folder / "expected.json").read_bytes())[name]["players"]
    codes = ",".join(table["columns"][3:])

    report = report_from((folder / f"{name}.trf").read_text(), None, tiebreaks=codes)

    for player, row in zip(numbered(report.players), table["rows"], strict=True):
        assert list(player.tiebreaks.values()) == pytest.approx(row[3:], abs=0.006)
