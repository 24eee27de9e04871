from ops.benchmark.sharing import first_pass
from plymill.planning.presets import PRESETS
from tests.support import game_of


def test_games_share_the_opening_units_that_they_have_in_common():
    games = [game_of("e4 e5 Nf3 Nc6 Bb5"), game_of("e4 e5 Nf3 Nc6 Bc4")]

    share = first_pass(games, PRESETS["quick"])

    assert (share.positions, share.searched, share.distinct) == (12, 8, 7)
