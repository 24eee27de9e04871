import pytest

from plymill.events.difference import difference
from plymill.render.event.formats import changes_text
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


def test_what_is_added_or_removed_is_said_to_be():
    before, after = (report_of(games(f"1 Ann Bob 1-0\n1 Cat {who} 1-0")) for who in ("Dan", "Eve"))
    fewer = report_of(games("1 Ann Bob 1-0"))

    assert "- Round 1: Cat - Dan: removed (result 1-0)\n" in changes_text(difference(before, fewer))
    assert "- Eve: added (points 0)\n" in changes_text(difference(fewer, after))


@pytest.mark.parametrize("by_override", [True, False])
def test_a_new_name_is_one_change(by_override):
    pgn = games(f"{SWISS}4 Ann Cat *").replace("Ann", "Anne")
    renamed = (pgn, "player,new_name\nAnne,Anna") if by_override else (pgn.replace("Anne", "Anna"),)

    changes = difference(report_of(pgn), report_of(*renamed))

    assert [(each.what, each.before, each.after) for each in changes] == [("name", "Anne", "Anna")]
