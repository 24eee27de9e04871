import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

import plymill
from tests.support import ROOT

pytestmark = pytest.mark.usefixtures("own_data")
MANUAL = (ROOT / "docs" / "python.md").read_text()
EXAMPLES = re.findall(r"```python\n(.*?)```", MANUAL, re.S)


def test_the_package_offers_its_exports_and_nothing_else():
    assert dir(plymill) == sorted(plymill.__all__)
    assert [getattr(plymill, name).__name__ for name in plymill.__all__] == plymill.__all__
    assert not hasattr(plymill, "Connection")


def test_type_checkers_see_every_export():
    source = Path(plymill.__file__)
    imports = (n for n in ast.walk(ast.parse(source.read_text())) if isinstance(n, ast.ImportFrom))

    assert {alias.name for node in imports for alias in node.names} >= set(plymill.__all__)
    assert source.with_name("py.typed").is_file()


def test_the_manual_names_every_export_and_method():
    methods = [name for name in vars(plymill.Client) if name[0] != "_" and name != "close"]

    assert [name for name in (*plymill.__all__, *methods) if f"`{name}" not in MANUAL] == []


def test_importing_the_package_loads_no_library():
    code = "import sys, plymill, plymill.model.choices; print(*sys.modules)"

    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()

    assert not {"chess", "httpx", "pydantic"} & set(loaded)


@pytest.mark.parametrize("number", range(len(EXAMPLES)))
def test_the_manuals_examples_run(number, real_cluster, monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    monkeypatch.setenv("PLYMILL_SERVER", real_cluster.url)
    example = EXAMPLES[number].replace("http://127.0.0.1:8000", real_cluster.url)

    exec(example, {})

    assert bool(capsys.readouterr().out) == ("print(" in example)
