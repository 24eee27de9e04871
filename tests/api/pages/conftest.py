"""A real cluster that asks for keys, and Chromium on it. Any console error fails a test."""

from contextlib import closing

import pytest
from playwright.sync_api import expect

from ops.harness.cluster import Cluster
from plymill.cluster.ledger import keys
from plymill.cluster.ledger.database import Database
from tests.api.pages.using import FLOWER, PATIENCE_MS, SCRIPT
from tests.render.browser import chromium


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    with closing(Cluster(folder, require_key=1, max_depth=8, flower_url=FLOWER)) as cluster:
        with closing(Database(cluster.database_url)) as cluster.database:
            keys.create(cluster.database, "first")
            cluster.start_all(1)
            yield cluster
        assert "Traceback" not in cluster.log("api")


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE_MS // 4)
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(site, browser):
    """A page that is logged in with a new key, at home."""
    with browser.new_context(base_url=site.url) as context:
        page = context.new_page()
        page.faults = []
        page.on("console", lambda said: said.type == "error" and page.faults.append(said.text))
        page.on("pageerror", lambda error: page.faults.append(error))
        page.on(
            "dialog", lambda box: box.accept() if box.type == "confirm" else page.faults.append(box)
        )
        page.key = keys.create(site.database, SCRIPT)[1]
        ours = {"Origin": site.url}
        page.request.post("/login", form={"key": page.key}, headers=ours, max_redirects=0)
        page.goto("/")
        expect(page.get_by_role("heading", name="Analyse games")).to_be_visible()
        yield page
    assert page.faults == []
