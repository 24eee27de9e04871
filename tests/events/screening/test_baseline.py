import json
from dataclasses import replace
from pathlib import Path

import pytest

from plymill.events.screening.baseline import read_baseline, shipped_baseline
from plymill.model.choices import PresetName, RatingScale
from plymill.model.errors import InputError
from plymill.model.evaluation import Provenance
from plymill.planning.presets import PRESETS
from tests.events.screening.made_up import HELPED, made_up_event, screened
from tests.support import EXAMPLE, run

FIRST_RELEASE = Path(__file__).with_name("baseline-method-1.json")


def ndjson(records):
    return "".join(f"{record.model_dump_json()}\n" for record in records)


def test_the_shipped_baseline_is_for_todays_screening_preset():
    conditions, own = shipped_baseline().conditions, PRESETS[PresetName.SCREENING]

    assert (conditions.preset, conditions.plan) == (own.name, own.version)
    assert (conditions.time_control, conditions.chess960) == ("standard", False)
    assert conditions.venue == "fide"


def test_the_command_fits_each_game_once(baseline):
    records = ndjson([*made_up_event(1), *made_up_event(1)[:3]])

    done = run("baseline", "-", "--name", "last year", stdin=records)

    assert (done.returncode, read_baseline(done.stdout.encode())) == (0, baseline)
    assert "from 35 of the 39 games" in done.stderr


def test_games_at_another_time_control_stay_out_of_a_fit():
    fast = [
        each.model_copy(update={"tags": each.tags | {"TimeControl": "180+2"}})
        for each in made_up_event(2)
    ]

    mixed = run("baseline", "-", stdin=ndjson([*made_up_event(1), *fast[:5]]))
    blitz = run("baseline", "-", stdin=ndjson(fast))

    assert "from 35 of the 41 games" in mixed.stderr
    assert read_baseline(blitz.stdout.encode()).conditions.time_control == "blitz"


def test_a_fit_keeps_games_with_a_misread_clock_and_takes_the_organisers_word():
    def relayed(record):
        late = 100 * (record.index % 4 == 0)
        moves = [
            each.model_copy(update={"clock": 900 + late * (each.ply > 4)}) for each in record.moves
        ]
        tags = record.tags | {"Site": "Chess.com"}
        return record.model_copy(
            update={"moves": tuple(moves), "tags": tags, "rating_scale": RatingScale.FIDE}
        )

    done = run(
        "baseline", "-", "--time-control", "standard", stdin=ndjson(map(relayed, made_up_event(1)))
    )

    assert "standard games with FIDE ratings" in done.stderr
    assert "from 35 of the 36 games" in done.stderr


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
        ('"method": 2', '"method": 3', "Fit it again"),
        ('"in_check"', '"other"', "damaged at match"),
        ('"correlation": ', '"correlation": NaN, "was": ', "damaged at correlation"),
        ("{", "{" + " " * 500_000, "under 500,000 bytes"),
    ],
    ids=lambda value: value[:20],
)
def test_a_file_that_is_no_baseline_is_refused_with_its_cause(baseline, old, new, cause):
    with pytest.raises(InputError, match=cause):
        read_baseline(baseline.as_text().replace(old, new, 1).encode())


@pytest.mark.parametrize(
    ("engine", "network"),
    [
        ("Stockfish 15.1", "nn-ad9b42354671.nnue"),
        ("Stockfish 17.1", "nn-1c0000000000.nnue+nn-37f18f62d772.nnue"),
        ("Stockfish 19", "nn-1a298aa575a0.nnue"),
        ("Stockfish 19 WASM", "nn-1a298aa575a0.nnue"),
    ],
)
def test_the_shipped_baseline_holds_for_three_releases_and_no_other_network(engine, network):
    baseline = shipped_baseline()
    games = baseline.conditions.model_copy(update={"engine": engine, "network": network})

    assert baseline.under(games)
    assert not baseline.under(games.model_copy(update={"network": "nn-other.nnue"}))


def test_a_baseline_of_the_first_release_opens_and_serves_its_own_search():
    old = read_baseline(FIRST_RELEASE.read_bytes())
    engine = Provenance(old.conditions.engine, old.conditions.network, "quick", 1, None, 0)

    def searched(**how):
        return [
            each.model_copy(update={"engine": replace(engine, **how)})
            for each in made_up_event(helped=HELPED)
        ]

    stored, new = screened(searched(), old), screened(searched(preset=old.preset.name), old)

    assert (old.method, old.version, old.preset.name) == (1, "1-1423672f", "depth-14")
    assert (stored.baseline.kind, stored.rows[0].name, stored.rows[0].finds) == (
        "fitted",
        HELPED,
        None,
    )
    assert new.rows == stored.rows
    assert screened(searched(plan=2), old).baseline.kind == "unsuited"
