from tests.scoring.reviewing import reviewed

SHUFFLE = "Rc1 Rc8 Ra1 Ra8 Rb1 Rb8"


def test_the_three_weightiest_errors_are_given_in_the_order_of_the_game():
    record = reviewed(SHUFFLE, [0, -130, 400, -400, -320, -320, 100])

    assert record.key_moments == (2, 3, 6)


def test_the_move_that_changed_the_result_outweighs_larger_ones_that_did_not():
    record = reviewed(SHUFFLE, [100, -100, 100, -100, 100, 100, 260])

    assert record.moves[5].loss < min(move.loss for move in record.moves[:4])
    assert 6 in record.key_moments


def test_a_clean_game_has_no_key_moment_and_inaccuracies_make_two_at_most():
    assert reviewed(SHUFFLE, [0] * 7).key_moments == ()
    assert len(reviewed(SHUFFLE, [0, -70, 0, -70, 0, -70, 0]).key_moments) == 2
