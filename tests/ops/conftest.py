import os
import shutil
import subprocess

import pytest


def _missing(what):
    if os.environ.get("REQUIRE_TOOLS"):
        pytest.fail(f"{what} is not installed")
    pytest.skip(f"{what} is not installed")


@pytest.fixture(scope="session")
def promtool():
    return shutil.which("promtool") or _missing("promtool")


@pytest.fixture(scope="session")
def prometheus():
    return shutil.which("prometheus") or _missing("Prometheus")


@pytest.fixture(scope="session")
def actionlint():
    return shutil.which("actionlint") or _missing("actionlint")


@pytest.fixture(scope="session")
def nginx():
    # Debian leaves this folder off most users' PATH.
    return shutil.which("nginx") or shutil.which("/usr/sbin/nginx") or _missing("nginx")


@pytest.fixture(scope="session")
def helm():
    return shutil.which("helm") or _missing("Helm")


@pytest.fixture(scope="session")
def kube_programs():
    return [shutil.which(name) or _missing(name) for name in ("etcd", "kube-apiserver")]


@pytest.fixture(scope="session")
def compose_command():
    """Compose 2 or later, as Docker's plugin or on its own. Reading a file needs no engine."""
    for command in (["docker", "compose"], ["docker-compose"]):
        if shutil.which(command[0]):
            version = subprocess.run([*command, "version", "--short"], capture_output=True)
            if version.returncode == 0 and not version.stdout.startswith(b"1."):
                return command
    return _missing("Docker Compose 2")
