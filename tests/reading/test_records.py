import json

import pytest

from tests.reading.reading import read_one, sans
from tests.scoring.reviewing import reviewed


@pytest.mark.parametrize("field", ["line", "alternatives"])
def test_a_record_whose_line_moves_from_a_square_to_itself_is_rejected(field):
    record = json.loads(reviewed("Rc1", [0, -300], second={0: -50}).model_dump_json())
    assert sans(read_one(json.dumps(record))) == "Rc1"
    move = record["moves"][0]

    (move if field == "line" else move["alternatives"][0])["line"].append("b2b2")

    assert sans(read_one(json.dumps(record))) == "invalid_record"
