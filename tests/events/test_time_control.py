import pytest

from tests.events.building import faults, game, report_of


@pytest.mark.parametrize(
    ("tags", "time_control", "source"),
    [
        ({}, "standard", "assumed"),
        ({"Event": "Town Rapid 2026"}, "rapid", "event's name"),
        ({"TimeControl": "180+2"}, "blitz", "180+2"),
        ({"TimeControl": "60"}, "blitz", "tag"),
        ({"TimeControl": "40/120:20/60:15+30"}, "standard", "tag"),
        ({"TimeControl": "40/120"}, "standard", "tag"),
        ({"TimeControl": "1:30+30"}, "standard", "120 minutes"),
        ({"TimeControl": "15+10"}, "rapid", "tag"),
        ({"TimeControl": "90+30", "Event": "Rapid City Open"}, "standard", "tag"),
        ({"TimeControl": "40/5400+30:1800+30"}, "standard", "tag"),
    ],
)
def test_the_time_control_is_named_with_its_source(tags, time_control, source):
    report = report_of(game(1, "Ann", "Bob", "1-0", **tags))

    assert report.time_control == time_control
    assert any(f"is {time_control}" in each and source in each for each in report.assumptions)


@pytest.mark.parametrize(
    ("tag", "said"),
    [
        ("15 min + 10 sec / move", "rapid: from the TimeControl tag"),
        ("90 minutes for 40 moves, then 30", "standard: from the TimeControl tag"),
        ("3'+2''", "blitz: from the TimeControl tag"),
        ("slow", 'standard: assumed, since "slow" is not understood'),
    ],
)
def test_a_time_control_in_words_is_read_or_else_said_not_to_be(tag, said):
    report = report_of(game(1, "Ann", "Bob", "1-0", TimeControl=tag))

    assert said in " ".join(report.assumptions)


def test_a_play_off_at_another_speed_is_listed_and_not_rated():
    pgn = game(1, "Ann", "Bob", "1-0", TimeControl="5400+30")
    pgn += game(2, "Bob", "Ann", "1-0", TimeControl="5400+30")
    pgn += game(3, "Ann", "Bob", "1-0", TimeControl="180+2")

    assert [fault.round for fault in faults(report_of(pgn), "other_time_control")] == [3]
    assert [player.rated_games for player in report_of(pgn).players] == [2, 2]


def test_a_play_offs_tag_among_games_without_one_decides_nothing():
    pgn = game(1, "Ann", "Bob", "1-0") + game(2, "Bob", "Ann", "1-0")

    report = report_of(pgn + game(3, "Ann", "Bob", "1-0", TimeControl="180+2"))

    assert report.time_control == "standard"
    assert [fault.round for fault in faults(report, "other_time_control")] == [3]
