import json
import re

import pytest
import typer.main

from ops import reference
from plymill_cli.main import app
from tests.support import ROOT

MANUAL = sorted((ROOT / "docs").glob("*.md"))
PAGES = [*MANUAL, *sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("ops/*/README.md"))]


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text())


def links(page):
    """Return each relative link's file and anchor."""
    targets = re.findall(r"\]\((?![a-z]+:)([^)#]*)#?([^)]*)\)", prose(page))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in targets]


def anchors(page):
    """Return the anchors that GitHub makes of the headings."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_relative_link_and_anchor_resolves(page):
    broken = [
        f"{file}#{anchor}"
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]

    assert broken == []


def test_the_readme_links_to_every_page_of_the_manual():
    assert set(MANUAL) <= {file for file, _ in links(ROOT / "README.md")}


def test_the_manual_shows_every_command():
    text = "".join(page.read_text() for page in MANUAL)
    commands = typer.main.get_command(app).commands

    assert [name for name in commands if not re.search(rf"(plymill |`){name}\b", text)] == []


def test_the_manual_names_every_promised_variable_and_metric():
    promised = json.loads((ROOT / "tests/surface/snapshots/operations.json").read_text())
    variables, metrics = reference.page(), (ROOT / "docs" / "operations.md").read_text()

    assert [name for name in promised["variables"] if f"`{name}`" not in variables] == []
    assert [
        name for name in promised["metrics"] if name.removeprefix("plymill_") not in metrics
    ] == []


def test_the_reference_is_current():
    assert reference.PAGE.read_text() == reference.page(), "Run `python -m ops.reference`."
