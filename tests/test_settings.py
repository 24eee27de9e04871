import pytest

from plymill.model.errors import SetupError
from plymill.reading.limits import Limits
from plymill.settings import Policy, Settings, load


@pytest.mark.parametrize(
    ("kind", "name", "text", "value"),
    [
        (Settings, "log_level", "INFO", "info"),
        (Policy, "max_pending_games", "1,500,000", 1_500_000),
        (Limits, "max_upload_games", "2,000", 2000),
    ],
)
def test_a_value_is_read_as_the_manual_writes_it(monkeypatch, kind, name, text, value):
    monkeypatch.setenv(f"PLYMILL_{name.upper()}", text)

    assert getattr(load(kind), name) == value


def test_a_comma_that_parts_no_thousands_is_refused(monkeypatch):
    monkeypatch.setenv("PLYMILL_MAX_DEPTH", "2,5")

    with pytest.raises(SetupError, match="PLYMILL_MAX_DEPTH"):
        load(Policy)


def test_a_data_folder_that_cannot_be_written_to_is_named(tmp_path, monkeypatch):
    # Root, as in a container, can write anywhere.
    monkeypatch.setattr("os.access", lambda *_: False)

    with pytest.raises(SetupError, match=r"cannot be written to.*--data-dir"):
        Settings(data_dir=tmp_path).ledger_url()
