import pytest

from plymill.events.screening.glance import GLANCE_TERMS, Glance

LEADS = [("b", 0.25), ("a", 0.3), ("c", 0.1), ("d", -0.4), ("e", -0.5)]


def test_a_stronger_player_is_likelier_to_choose_what_looks_best():
    glance = Glance.of(LEADS, "c", legal_moves=5)

    assert sum(glance.chance(move, 0) for move, _ in LEADS) == pytest.approx(1)
    assert glance.chance("a", 1) > glance.chance("a", 0) > glance.chance("b", 0)
    assert glance.chance("e", 1) < glance.chance("e", 0)


def test_a_move_is_as_hard_as_it_looks_worse():
    glance = Glance.of(LEADS, "c", legal_moves=30)

    assert [glance.hardness(move) for move in "abdz"] == pytest.approx([0, 0.25, 1, 1])
    assert sum(glance.chance(move, 0) for move, _ in LEADS) < 1


def test_among_equal_moves_an_unlisted_one_is_not_hard():
    assert Glance.of([(move, 0.0) for move in "abcde"], "z", 30).hardness("z") == 0.25


@pytest.mark.parametrize("count", [1, 2, 5])
def test_any_number_of_candidates_gives_every_term(count):
    assert len(Glance.of(LEADS[:count], "a", 30).terms(0)) == len(GLANCE_TERMS)
