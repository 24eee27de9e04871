import json

import pytest

from tests.surface.current import SURFACES, as_json, snapshot_of
from tests.surface.promises import broken_promises


@pytest.mark.parametrize("surface", SURFACES)
def test_nothing_that_was_released_is_taken_away(surface):
    released = json.loads(snapshot_of(surface).read_text())

    assert list(broken_promises(released, as_json(surface))) == []


@pytest.mark.parametrize("surface", SURFACES)
def test_what_is_added_is_put_in_the_snapshot(surface):
    released = json.loads(snapshot_of(surface).read_text())

    assert as_json(surface) == released, "Run `python -m tests.surface.current`."


@pytest.mark.parametrize(
    ("now", "broken"),
    [
        ({"a": {"enum": ["z", "y", "x"], "needs": "", "more": 1}, "b": {}}, []),
        ({"b": {}}, ["/a is gone"]),
        ({"a": {"enum": ["x", "y"], "needs": "", "maximum": 1}}, ["/a/maximum is new"]),
        ({"a": {"enum": ["x"], "needs": ""}}, ["/a/enum has lost y"]),
        ({"a": {"enum": ["x", "y"], "needs": "k"}}, ["/a/needs was '', and is 'k'"]),
    ],
)
def test_an_addition_breaks_no_promise_and_a_loss_or_change_does(now, broken):
    assert list(broken_promises({"a": {"enum": ["x", "y"], "needs": ""}}, now)) == broken
