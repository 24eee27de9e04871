"""How `make run` gets its engine. Every download here is from a mirror on loopback."""

import hashlib
import shlex
import socket
import subprocess

import pytest

from ops.harness.cluster import environment, patched_command
from plymill.cluster.listening import LOOPBACK
from tests.engine.mirror import NAME, archive_of, engine_script, serving
from tests.support import ROOT

FALLBACK = "Falling back to the package manager's Stockfish"


@pytest.fixture
def archive():
    return archive_of({f"stockfish/{NAME}": engine_script()})


@pytest.fixture
def venv(tmp_path, archive):
    """Its plymill takes *archive* for the official release."""
    build = f"install.Build({NAME!r}, {hashlib.sha256(archive).hexdigest()!r})"
    patch = f"from plymill.engine import install\ninstall.official_build = lambda: {build}"
    program = tmp_path / "bin" / "plymill"
    program.parent.mkdir()
    program.write_text(f'#!/bin/sh\nexec {shlex.join(patched_command(patch))} "$@"\n')
    program.chmod(0o755)
    return tmp_path


def set_up(venv, mirror, **settings):
    variables = environment(**settings) | {"ENGINE_MIRROR": mirror, "no_proxy": "*"}
    done = subprocess.run(
        [ROOT / "ops/setup/engine", venv], env=variables, capture_output=True, text=True
    )
    assert (done.returncode, done.stdout) == (0, "")
    return done.stderr


def test_the_official_release_is_fetched_once_and_put_on_the_path(venv, archive):
    with serving(archive) as url:
        first, second = set_up(venv, url), set_up(venv, url)

    assert ("Installed Stockfish" in first, FALLBACK in first, second) == (True, False, "")
    assert (venv / "bin/stockfish").read_bytes() == engine_script()


def test_nothing_is_fetched_for_a_user_who_names_an_engine(venv, archive):
    with serving(archive) as url:
        assert set_up(venv, url, engine="/opt/mine") == ""


@pytest.mark.parametrize(("listens", "cause"), [(False, "refused"), (True, "no answer in 5")])
def test_a_server_that_is_out_of_reach_is_given_up_and_the_user_told(venv, listens, cause):
    with socket.socket() as server:
        server.bind((LOOPBACK, 0))
        if listens:
            server.listen()
        said = set_up(venv, f"http://{LOOPBACK}:{server.getsockname()[1]}")

    assert (cause in said, FALLBACK in said) == (True, True)
    assert not (venv / "bin/stockfish").exists()
