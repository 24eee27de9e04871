import subprocess
import sys
from pathlib import Path

import pytest

from ops.harness.network import obstacle
from ops.soak.faults import KINDS

SHORT = "--seed 1 --replicas 2 --pace 0.2 --longest 1 --games 1 --search 0.02"


def test_every_kind_of_fault_across_hosts_changes_no_record_and_leaves_no_process(tmp_path):
    if reason := obstacle():
        pytest.skip(reason)
    command = [sys.executable, "-m", "ops.soak", "--faults", str(len(KINDS)), *SHORT.split()]

    done = subprocess.run(
        [*command, "--logs", tmp_path], cwd=Path(__file__).parents[2], stdout=subprocess.PIPE
    )

    for log in sorted(tmp_path.glob("*.log")):
        print(f"--- {log.name}\n{log.read_text()[-3000:]}")
    assert done.returncode == 0, done.stdout.decode()
