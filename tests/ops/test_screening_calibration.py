from collections import Counter
from itertools import islice

import pytest
import typer

from ops.calibration.screening.__main__ import measure
from ops.calibration.screening.games import band_of, picked
from plymill.events.screening.own_baseline import baseline_of
from plymill.model.replay import game_of_record
from plymill.ratings.fide import TimeControl
from tests.events.screening.made_up import HELPED, made_up_event
from tests.support import SHARED, needs_shared


@needs_shared
def test_the_head_of_the_picked_games_spans_every_band_with_ratings_converted():
    games = list(islice(picked([SHARED / "data" / "events" / "team-olympiad-2022.pgn"]), 36))

    ratings = [int(game.headers[tag]) for game in games for tag in ("WhiteElo", "BlackElo")]
    bands = Counter(map(band_of, ratings))
    assert len(bands) == 6
    assert min(bands.values()) >= 6
    assert min(ratings) >= 1400
    assert not any("Date" in game.headers for game in games)


def test_measuring_counts_false_flags_and_power(tmp_path, capsys):
    fitted, event = tmp_path / "baseline.json", tmp_path / "event.ndjson"
    games = list(map(game_of_record, made_up_event(1)))
    fitted.write_text(baseline_of(games, TimeControl.STANDARD, "").as_text())
    lines = [record.model_dump_json() for record in made_up_event(helped=HELPED)]
    event.write_text("\n".join([*lines, '{"index": 36, "sta']))

    measure(event, event, fitted)

    table = [line.strip("| ").split(" | ") for line in capsys.readouterr().out.splitlines()]
    rows = {name: cells for name, *cells in table}
    assert (rows["all"][0], rows["all"][-1]) == ("12", "1")
    assert float(rows["a tenth"][0]) < float(rows["a third"][0]) < float(rows["half"][0])
    assert rows["2400"][-1].endswith("of 8")
    with pytest.raises(typer.BadParameter, match="not searched as"):
        measure(event)
