from plymill.events.difference import difference
from tests.events.building import SWISS, games, report_of


def test_a_changed_override_is_told_under_its_players_name():
    before, after = (report_of(games(SWISS), f"player,k\nAnn,{k}") for k in (20, 40))

    assert {(each.name, each.what, each.after) for each in difference(before, after)} >= {
        ("Ann", "override", "By override: K is 40."),
        ("Ann", "k", "40"),
    }


def test_the_difference_names_games_figures_and_faults():
    before, after = (report_of(games(f"1 Ann Bob {result}")) for result in ("*", "0-1"))

    changes = {(each.name, each.what, each.after) for each in difference(before, after)}

    assert changes >= {
        ("Round 1: Ann - Bob", "result", "0-1"),
        ("Round 1: Ann - Bob", "missing_result", None),
        ("Ann", "rank", "2"),
        ("Bob", "rating_change", "15.2"),
    }
    assert difference(after, after) == []
