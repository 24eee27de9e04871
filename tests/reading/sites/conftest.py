from types import SimpleNamespace

import pytest

from plymill.model import retry
from plymill.reading.sites import session
from tests.reading.sites.stand_in import stand_in


@pytest.fixture(autouse=True)
def site(monkeypatch):
    """Stands in for both sites in every test here. Its `pauses` are the waits, not waited for."""
    with stand_in() as server:
        server.pauses = []
        clock = SimpleNamespace(sleep=server.pauses.append, monotonic=lambda: sum(server.pauses))
        monkeypatch.setattr(session, "time", clock)
        monkeypatch.setattr(retry, "time", clock)
        yield server
