import chess
import pytest

from plymill.model.tags import rating_of


@pytest.mark.parametrize(
    ("text", "rating"),
    [("1850", 1850), (" 1850?", 1850), ("0", None), ("?", None), ("18²", None), ("9" * 5000, None)],
    ids=["plain", "provisional", "zero", "unknown", "no digits", "endless"],
)
def test_a_side_has_a_rating_only_where_its_tag_holds_one(text, rating):
    tags = {"BlackElo": text}

    assert (rating_of(tags, chess.WHITE), rating_of(tags, chess.BLACK)) == (None, rating)
