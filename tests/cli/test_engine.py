import hashlib
import re

import pytest
from typer.testing import CliRunner

from plymill.engine import install as official
from plymill.engine import speed
from plymill.engine.locate import find_engine
from plymill.model.errors import SetupError
from plymill.settings import Settings
from plymill_cli.main import app
from tests.engine.mirror import NAME, archive_of, engine_script, serving
from tests.support import run


def test_it_shows_the_engine_in_use_and_its_speed():
    found = find_engine(Settings())

    done = run("engine", "--engine", found.path)

    assert done.returncode == 0
    assert f"Engine     {found.identity.name}\n" in done.stdout
    assert f"Path       {found.path}\n" in done.stdout
    assert re.search(r"Speed +[1-9][0-9,]{4,} nodes a second", done.stdout)


@pytest.mark.parametrize(
    ("unused", "release", "advice"),
    [("AVX2", 19, ["faster"]), (None, 99, ["newer"]), (None, 1, [])],
)
def test_it_says_when_a_better_engine_is_to_be_had(monkeypatch, unused, release, advice):
    monkeypatch.setattr(speed, "measure", lambda _: speed.Speed(1, ("SSE2",)))
    monkeypatch.setattr(speed, "unused_instruction_set", lambda _: unused)
    monkeypatch.setattr(official, "RELEASE", release)

    output = CliRunner().invoke(app, ["engine"]).stdout

    assert re.findall(r"A (\w+) engine is to be had", output) == advice


def test_install_puts_the_engine_in_the_data_folder(monkeypatch, tmp_path):
    archive = archive_of({f"stockfish/{NAME}": engine_script()})
    build = official.Build(NAME, hashlib.sha256(archive).hexdigest())
    monkeypatch.setattr(official, "official_build", lambda: build)
    monkeypatch.setenv("PLYMILL_ENGINE", "/opt/another")

    with serving(archive) as url:
        done = CliRunner().invoke(
            app, ["engine", "install", "--mirror", url, "--data-dir", str(tmp_path)]
        )

    assert done.exit_code == 0
    assert f" as {tmp_path}/engine/stockfish.\n" in done.stdout
    assert "Unset PLYMILL_ENGINE" in done.stdout
    assert (tmp_path / "engine" / "stockfish").is_file()


def test_a_mirror_must_serve_the_official_bytes(tmp_path):
    with serving(archive_of({f"stockfish/{NAME}": engine_script()})) as url:
        done = run("engine", "install", "--mirror", url, data_dir=tmp_path)

    assert done.returncode == 2
    assert "SHA-256" in done.stderr
    assert list((tmp_path / "engine").iterdir()) == []


def test_a_machine_without_an_official_build_is_told_what_to_do(monkeypatch, tmp_path):
    monkeypatch.setattr(official, "BUILDS", {})

    with serving(b"") as url:
        done = CliRunner().invoke(
            app, ["engine", "install", "--mirror", url, "--data-dir", str(tmp_path)]
        )

    assert isinstance(done.exception, SetupError)
    assert "package manager" in str(done.exception)


def test_an_option_before_the_subcommand_is_not_ignored(tmp_path):
    with serving(b"") as url:
        done = run("engine", "--data-dir", tmp_path, "install", "--mirror", url, data_dir=tmp_path)

    assert done.returncode == 2
    assert "Put options after `install`" in done.stderr
