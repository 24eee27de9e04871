import re

import httpx

from tests.support import ROOT, run

PAGE = (ROOT / "docs" / "services.md").read_text()


def test_the_how_to_runs_from_its_first_key_to_its_erasure(real_cluster, monkeypatch):
    key = run("keys", "create", "My chess site", **real_cluster.settings).stdout.strip()
    monkeypatch.setenv("PLYMILL_SERVER", real_cluster.url)
    monkeypatch.setenv("PLYMILL_API_KEY", key)
    *steps, erasure = re.findall(r"```python\n(.*?)```", PAGE, re.S)
    names = {}

    for step in steps:
        exec(step, names)
    assert names["puzzles"]
    for link in (names["review_page"], names["profile_page"]):
        assert "Ann" in httpx.get(link, trust_env=False).text
    for page in ("profile", "puzzles"):
        answer = real_cluster.http.get(
            f"/members/user-1/{page}", headers={"Authorization": f"Bearer {key}"}
        )
        assert "Ann" in answer.raise_for_status().text

    with names["client"]:
        exec(erasure, names)
    assert ">Ann<" not in httpx.get(names["review_page"], trust_env=False).text
