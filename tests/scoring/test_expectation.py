from plymill.scoring.chances import LOGIT_PER_CENTIPAWN, logit_per_centipawn


def test_stronger_players_make_more_of_a_lead():
    slopes = [logit_per_centipawn(rating) for rating in range(400, 3201, 100)]

    assert slopes == sorted(set(slopes))
    assert LOGIT_PER_CENTIPAWN / 4 < slopes[0] < LOGIT_PER_CENTIPAWN < slopes[-1] < 0.012


def test_a_rating_off_the_scale_counts_as_its_end():
    assert logit_per_centipawn(-5) == logit_per_centipawn(400)
    assert logit_per_centipawn(10**400) == logit_per_centipawn(3200)
