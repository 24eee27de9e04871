import json

import pytest

from plymill.events.screening.baseline import read_baseline, shipped_baseline
from plymill.model.choices import PresetName
from plymill.model.errors import InputError
from plymill.model.record import Record
from plymill.planning.presets import PRESETS
from tests.events.screening.made_up import made_up_event, screened
from tests.support import EXAMPLE, SHARED, needs_shared, run


def ndjson(records):
    return "".join(f"{record.model_dump_json()}\n" for record in records)


def test_the_shipped_baseline_is_for_todays_quick_preset():
    conditions, quick = shipped_baseline().conditions, PRESETS[PresetName.QUICK]

    assert (conditions.preset, conditions.plan) == (quick.name, quick.version)
    assert (conditions.time_control, conditions.chess960) == ("standard", False)


def test_the_command_fits_each_game_once(baseline):
    records = ndjson([*made_up_event(1), *made_up_event(1)[:3]])

    done = run("baseline", "-", "--name", "last year", stdin=records)

    assert (done.returncode, read_baseline(done.stdout.encode())) == (0, baseline)
    assert "from 36 of the 39 games" in done.stderr


def test_the_command_says_what_it_lacks():
    unsearched, few = (
        run("baseline", EXAMPLE),
        run("baseline", "-", stdin=ndjson(made_up_event(1)[:2])),
    )

    assert (unsearched.returncode, few.returncode) == (2, 2)
    assert "plymill analyse" in unsearched.stderr
    assert "Add more games" in few.stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_baseline_saved_by_an_editor_is_the_same(baseline, encoding):
    text = json.dumps(json.loads(baseline.as_text()), indent=2, sort_keys=True)

    again = read_baseline(text.replace("\n", "\r\n").encode(encoding))

    assert (again, again.version) == (baseline, baseline.version)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("{", "[Event ", "not JSON"),
        ('"method"', '"index"', "no baseline"),
        ('"method": 1', '"method": 0', "Fit it again"),
        ('"in_check"', '"other"', "damaged at match"),
        ('"correlation": ', '"correlation": NaN, "was": ', "damaged at correlation"),
        ("{", "{" + " " * 100_000, "under 100,000 bytes"),
    ],
    ids=lambda value: value[:20],
)
def test_a_file_that_is_no_baseline_is_refused_with_its_cause(baseline, old, new, cause):
    with pytest.raises(InputError, match=cause):
        read_baseline(baseline.as_text().replace(old, new, 1).encode())


@needs_shared
def test_a_real_event_searched_by_stockfish_serves_as_its_own_baseline(tmp_path):
    event = SHARED / "data" / "events" / "rapid-saint-louis-2022.pgn"
    done = run("analyse", event, "--depth", 3, "-j", 1, "-f", "ndjson", data_dir=tmp_path)

    screening = screened(map(Record.model_validate_json, done.stdout.splitlines()))

    assert [(row.baseline, row.flagged) for row in screening.rows] == [("field", False)] * 10
    assert abs(sum(row.z for row in screening.rows)) < 3
    assert "shallower" in screening.notes[0]
