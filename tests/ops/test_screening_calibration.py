import random
from collections import Counter
from contextlib import closing
from dataclasses import replace
from itertools import islice
from statistics import fmean

import chess
import pytest
import typer

from ops.calibration.screening.__main__ import engines, measure
from ops.calibration.screening.games import band_of, picked
from ops.calibration.screening.help import Help
from plymill.engine.locate import find_engine
from plymill.engine.slot import Slot
from plymill.events.screening.baseline import read_baseline
from plymill.events.screening.field import Entrant, PlayerGame, field_of
from plymill.events.screening.own_baseline import baseline_of
from plymill.model.record import Record
from plymill.model.replay import game_of_record
from plymill.planning.unit import Effort
from plymill.ratings.fide import TimeControl
from plymill.settings import Settings
from tests.events.screening.made_up import HELPED, made_up_baseline, made_up_event, screened
from tests.support import EXAMPLE, SHARED, needs_shared, run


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
    assert rows["2400"][-1].endswith("of 8")
    with pytest.raises(typer.BadParameter, match="not searched as"):
        measure(event)


def test_another_engines_offset_undoes_its_lower_rate_of_matches(tmp_path):
    own, other, fitted = (tmp_path / name for name in ("own", "other", "baseline.json"))
    chance = random.Random(0)

    def by_other_engine(record):
        moves = [
            move.model_copy(
                update={"best": next(iter(move.candidates)), "line": tuple(move.candidates)[:1]}
            )
            if chance.random() < 0.3
            else move
            for move in record.moves
        ]
        engine = replace(record.engine, name="Made-up 2")
        return record.model_copy(update={"moves": tuple(moves), "engine": engine})

    others = list(map(by_other_engine, made_up_event(1)))
    for path, records in ((own, made_up_event(1)), (other, others)):
        path.write_text("".join(f"{each.model_dump_json()}\n" for each in records))
    fitted.write_text(made_up_baseline().as_text())

    engines(fitted, own, [other])

    baseline = read_baseline(fitted.read_bytes())
    rows = screened(others, baseline).rows
    assert baseline.other_engines[0].offsets["match"].logit < -0.2
    assert abs(fmean(row.match.observed - row.match.expected for row in rows)) < 0.5


def test_help_from_an_engine_is_judged_by_another_search(tmp_path):
    records = tmp_path / "records.ndjson"
    run("analyse", EXAMPLE, "--depth", 4, "-j", 1, "-o", records, data_dir=tmp_path)
    game = max(
        map(Record.model_validate_json, records.read_text().splitlines()),
        key=lambda each: len(each.moves),
    )
    entrant = Entrant("1", "A", 2000, (PlayerGame(game, chess.WHITE),))
    (player,) = field_of([entrant], TimeControl.STANDARD).players
    engine = find_engine(Settings())

    with closing(Slot(engine.path, engine.identity)) as slot:
        (helped,) = Help(slot, Effort(2000), slot, share=1).given_to(player).games

    (own,) = player.performance.games
    assert [each.ply for each in helped] == [each.ply for each in own]
    assert [each.text for each in helped] != [each.text for each in own]
    assert not all(each.matched for each in helped)
