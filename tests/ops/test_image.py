"""What can be said of the image without building it."""

import re
import tomllib

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support import ROOT

DOCKERFILE = (ROOT / "ops" / "Dockerfile").read_text()


def test_the_base_has_a_whole_version_and_no_registry():
    stages = re.findall(r"(?m)^FROM \S+ AS (\S+)", DOCKERFILE)
    sources = re.findall(r"(?m)^FROM (\S+)", DOCKERFILE.replace("${ENGINE}", "official"))

    [base] = set(sources) - set(stages)
    assert re.fullmatch(r"python:3\.11\.[0-9]+-slim-[a-z]+", base)


def test_every_dependency_is_pinned_to_a_version_that_is_allowed():
    _, *lines = (ROOT / "ops" / "requirements.txt").read_text().splitlines()
    assert [line for line in lines if not re.fullmatch(r"[\w.-]+==[\w.]+", line)] == []
    pins = {canonicalize_name(line.split("==")[0]): line.split("==")[1] for line in lines}
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    needs = [*project["project"]["dependencies"], *project["build-system"]["requires"]]

    unmet = [
        str(need)
        for need in map(Requirement, needs)
        if not (pin := pins.get(canonicalize_name(need.name))) or pin not in need.specifier
    ]

    assert unmet == [], "Run `make requirements`."
