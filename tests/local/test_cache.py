from contextlib import closing

from plymill.local.cache import LocalCache
from plymill.model.evaluation import Line, Mate
from plymill.planning.unit import Found

FINDINGS = (Found((Line(Mate(2, False), ("d8h4",)),), depth=9, nodes=1234),)


def test_the_newest_units_outlive_the_run(tmp_path):
    with closing(LocalCache(tmp_path / "cache", max_units=2)) as cache:
        for key in "abc":
            cache.put(key, FINDINGS)

    with closing(LocalCache(tmp_path / "cache")) as cache:
        assert [cache.get(key) for key in "abc"] == [None, FINDINGS, FINDINGS]


def test_a_damaged_cache_is_named_once_and_costs_no_run(tmp_path, caplog):
    (tmp_path / "cache").write_bytes(b"not a database" * 100)

    with closing(LocalCache(tmp_path / "cache")) as cache:
        cache.put("a", FINDINGS)
        assert cache.get("a") is None

    assert len(caplog.messages) == 1
    assert "safe to delete" in caplog.text
