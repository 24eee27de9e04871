import os
import sys
from contextlib import ExitStack, closing

import psutil
import pytest

from plymill.engine import cpus
from plymill.engine.cpus import Placement, place
from plymill.engine.locate import find_engine
from plymill.engine.slot import Slot
from plymill.model.errors import SetupError
from plymill.settings import Settings

EIGHT = tuple(range(100, 108))


@pytest.fixture
def machine(monkeypatch):
    def pretend(allowed=EIGHT, quota=None, container=False):
        monkeypatch.setattr(cpus, "_allowed_cpus", lambda: set(allowed))
        monkeypatch.setattr(cpus, "_cpu_budget", lambda: quota or len(allowed))
        monkeypatch.setattr(cpus, "_is_in_container", lambda: container)

    return pretend


@pytest.mark.parametrize(
    ("traits", "jobs", "expected"),
    [
        pytest.param({}, None, Placement(8, EIGHT), id="a host"),
        pytest.param({}, 2, Placement(2, EIGHT), id="a host that workers share"),
        pytest.param({"quota": 2, "container": True}, None, Placement(2, ()), id="a quota"),
        pytest.param({"container": True}, 2, Placement(2, ()), id="a part of a container"),
        pytest.param({"container": True}, None, Placement(8, EIGHT), id="a whole cpuset"),
        pytest.param({"allowed": (), "quota": 4}, None, Placement(4, ()), id="no affinity"),
    ],
)
def test_engines_are_pinned_only_where_they_cannot_pile_up(machine, traits, jobs, expected):
    machine(**traits)

    assert place(jobs) == expected


def test_a_list_of_cpus_is_obeyed_even_under_a_quota(machine):
    machine(quota=2, container=True)

    assert place(None, "101-102, 105") == Placement(3, (101, 102, 105))
    assert place(None, "none") == Placement(2, ())


@pytest.mark.parametrize("text", ["", "all", "103-101", "101,", "99-101"])
def test_a_list_that_cannot_be_obeyed_is_refused(machine, text):
    machine()

    with pytest.raises(SetupError, match="CPUs"):
        place(None, text)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has affinity")
def test_each_slot_claims_a_cpu_of_its_own_for_every_thread_of_its_engine(monkeypatch):
    monkeypatch.setattr(cpus, "CLAIM_PREFIX", f"\0plymill-test-{os.getpid()}-")
    everywhere, stockfish = os.sched_getaffinity(0), find_engine(Settings())
    offered = tuple(sorted(everywhere))[:2]

    def affinities(slot):
        threads = psutil.Process(slot.start().pid).threads()
        return {frozenset(os.sched_getaffinity(thread.id)) for thread in threads}

    with ExitStack() as stack:
        first, *others, spare = (
            stack.enter_context(closing(Slot(stockfish.path, stockfish.identity, offered)))
            for _ in range(len(offered) + 1)
        )
        assert [affinities(slot) for slot in (first, *others)] == [
            {frozenset([c])} for c in offered
        ]
        assert affinities(spare) == {frozenset(everywhere)}

        first.close()
        spare.close()
        assert affinities(spare) == {frozenset(offered[:1])}
