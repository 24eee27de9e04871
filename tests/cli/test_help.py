import re
import subprocess
import sys
from importlib.metadata import version

import pytest
from typer.testing import CliRunner

from plymill_cli.main import app
from tests.surface.current import commands


@pytest.mark.parametrize("path", commands())
def test_help_names_every_option_in_words_and_fits_a_terminal(path):
    shown = CliRunner().invoke(app, [*path.split()[1:], "-h"], env={"COLUMNS": "80"})

    assert shown.exit_code == 0
    flags = [flag for each in commands()[path].params for flag in each.opts if flag[0] == "-"]
    assert [flag for flag in flags if flag not in shown.stdout] == []
    assert [each.name for each in commands()[path].params if each.metavar is None] == []
    assert not re.search("None|…", shown.stdout)
    assert max(map(len, shown.stdout.splitlines())) <= 80


def test_the_version_is_the_distributions():
    assert CliRunner().invoke(app, ["--version"]).stdout == f"plymill {version('plymill')}\n"


@pytest.mark.parametrize("arguments", ["--help", "analyse --help", "elo 1500 1600 win"])
def test_a_quick_command_loads_nothing_heavy(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "plymill_cli", *arguments.split()]

    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr

    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"chess", "httpx", "sqlalchemy"}
    assert "--help" in arguments or "rich.console" not in loaded
