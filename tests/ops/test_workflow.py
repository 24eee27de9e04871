import subprocess

import pytest
import yaml

from tests.support import ROOT

WORKFLOW = ROOT / ".github" / "workflows" / "test.yml"


@pytest.mark.parametrize("workflow", sorted(WORKFLOW.parent.iterdir()), ids=lambda path: path.name)
def test_the_workflow_is_valid(actionlint, workflow):
    linted = subprocess.run([actionlint, workflow], capture_output=True, text=True)

    assert (linted.returncode, linted.stdout) == (0, "")


def test_the_workflow_runs_what_ci_runs():
    steps = yaml.safe_load(WORKFLOW.read_text())["jobs"]["test"]["steps"]
    in_workflow = [step["run"] for step in steps if step.get("run", "").startswith("make ")]
    in_ci = [line for line in (ROOT / ".ci/run").read_text().splitlines() if line[:5] == "make "]

    assert in_workflow == in_ci[1:] == ["make --jobs 2 lint try-wheel", "make test"]
