import json
from io import BytesIO

import pytest

from plymill.model.errors import InputError
from plymill_api.misplaced import refuse_misplaced_options
from plymill_api.options import SearchOptions
from plymill_api.upload import Upload

GAME = {"moves": ["e4", "e5"], "depth": 3}


def refused(document, **query):
    body = Upload([("upload", BytesIO(json.dumps(document).encode()))])
    try:
        refuse_misplaced_options(body, SearchOptions(**query))
    except InputError as error:
        return str(error)
    return None


@pytest.mark.parametrize("count", [1, 1_000, 5_000])
def test_an_option_is_found_on_either_side_of_any_number_of_games(count):
    games = [GAME] * count
    before = {"preset": "quick", "games": games}
    after = {"games": games, "preset": "quick", "labels": ["a", "b"]}

    assert refused(before) == refused(after) == 'The body has "preset". Options go in the query.'
    assert refused(after, preset="quick") is None


@pytest.mark.parametrize("count", [1, 5_000])
def test_a_field_of_a_wrapped_game_is_no_option(count):
    assert refused({"games": [GAME] * count, "name": "depth"}) is None
