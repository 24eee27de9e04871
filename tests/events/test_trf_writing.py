import io
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plymill.events.choices import EventFormat
from plymill.model.errors import InputError
from plymill.render.event.formats import render_event
from plymill.render.event.trf import write_trf
from tests.events.building import SWISS, game, games, report_of
from tests.events.crosstables import line, numbered, report_from

RESULTS = ["10", "==", "01", "10", "01", "+-", "-+", "--", "WL", "DD"]
EVERY_KIND = "DE,BH-C1,SB,FB,PS,WIN,BWG,REP,ARO/U1400"


def event(report):
    """All that a TRF holds of an event."""

    def rounds(player):
        shown = {"round", "kind", "color", "opponent_id", "points", "bye", "rating_change"}
        return [each.model_dump(include=shown) for each in player.rounds if each.bye != "zero"]

    players = [
        (each.model_dump(exclude={"rounds", "team"}), rounds(each))
        for each in numbered(report.players)
    ]
    whole = (report.name, report.system, report.first_date, report.rounds, report.time_control)
    return whole, report.ranking.scoring, report.particulars, players, report.teams


def read_back(report):
    return report_from(write_trf(report), None)


def meet(cells, white, black, results):
    cells[white].append(f"{black}w{results[0]}")
    cells[black].append(f"{white}b{results[1]}")


@st.composite
def swisses(draw):
    cells = {number: [] for number in range(1, draw(st.integers(4, 9)))}
    for _ in range(draw(st.integers(1, 4))):
        waiting = list(draw(st.permutations(list(cells))))
        for _ in range(draw(st.integers(1, len(cells) // 2))):
            meet(cells, waiting.pop(), waiting.pop(), draw(st.sampled_from(RESULTS)))
        for number in waiting:
            cells[number].append(draw(st.sampled_from("UFHZ")))
    details = st.tuples(
        *map(st.sampled_from, ([0, 1500, 2450], ["", "WGM"], ["", "SUI"], ["", "w"], ["", 2011]))
    )
    return "".join(line(number, " ".join(own), *draw(details)) for number, own in cells.items())


@st.composite
def team_events(draw):
    squads = {team: [3 * team - 2, 3 * team - 1, 3 * team] for team in range(1, 6)}
    cells = {number: [] for squad in squads.values() for number in squad}
    lines = ""
    for round in range(1, draw(st.integers(1, 3)) + 1):
        order = draw(st.permutations(list(squads)))
        for home, away in (order[:2], order[2:4]):
            if home == order[2] and (forfeit := draw(st.sampled_from(["", "", "+-", "--"]))):
                lines += f"330 {forfeit} {round:3} {home:3} {away:3}\n"
                continue
            ours, theirs = (draw(st.permutations(squads[team]))[:2] for team in (home, away))
            lines += f"300 {round:3} {home:3} {away:3} {ours[0]:4} {ours[1]:4}\n"
            meet(cells, ours[0], theirs[0], draw(st.sampled_from(RESULTS)))
            meet(cells, theirs[1], ours[1], draw(st.sampled_from(RESULTS)))
        if bye := draw(st.sampled_from(["", "F", "H", "Z"])):
            lines += f"240 {bye} {round:3} {order[4]:4}\n"
        for own in cells.values():
            own += ["Z"] * (round - len(own))
    for team, squad in squads.items():
        lines += f"013 {f'Team {team}':32}{' '.join(f'{each:4}' for each in squad)}\n"
    return "".join(line(number, " ".join(own)) for number, own in cells.items()) + lines


@settings(max_examples=20)
@given(
    swisses(),
    st.sampled_from(["", "3-1-0", "3-2-1-0, bye 2"]),
    st.sampled_from(["2022/05/01", "2026/05/01"]),
)
def test_a_swiss_reads_back_to_the_same_event(trf, scoring, start):
    header = "012 Zürich Open\n092 Swiss\n102 Roy, Dev\n122 90 min + 30 sec\n"
    report = report_from(header + trf, start, scoring=scoring, tiebreaks=EVERY_KIND)

    assert event(read_back(report)) == event(report)
    assert write_trf(read_back(report)) == write_trf(report)


@settings(max_examples=20)
@given(team_events(), st.sampled_from(["EDEBT,EMGSB-C1,BH:GP,BC", "GPTS,MP,TBR"]))
def test_a_team_event_reads_back_to_the_same_event(trf, tiebreaks):
    report = report_from(
        f"012 Cup\n092 Swiss\n{trf}", team_tiebreaks=tiebreaks, match_scoring="3-1-0"
    )

    assert report.teams
    assert event(read_back(report)) == event(report)


def test_an_event_of_pgns_reads_back_and_is_in_fides_columns():
    report = report_of(games(SWISS))

    first = next(each for each in write_trf(report).split("\r\n") if each.startswith("001"))

    assert event(read_back(report)) == event(report)
    assert (first[4:8], first[14:17], first[48:52]) == ("   1", "Ann", "2400")
    assert (first[80:84], first[85:89], first[91:99]) == (" 2.5", "   1", "   6 w 1")


def test_a_double_round_swiss_has_a_column_for_each_game():
    there = games(SWISS)
    back = "".join(
        game(round, black, white, result, "1. d4 d5")
        for round, white, black, result in map(str.split, SWISS.strip().splitlines())
    )
    report = report_of(there + back)

    assert "DOUBLESWISS" in write_trf(report)
    assert event(read_back(report)) == event(report)


def test_chess960_is_written_as_unrated():
    start = "bqnbrkrn/pppppppp/8/8/8/8/PPPPPPPP/BQNBRKRN w GEge - 0 1"

    assert "2 w W" in write_trf(
        report_of(game(1, "Ann", "Bob", "1-0", Variant="Chess960", FEN=start))
    )


def test_games_without_a_round_are_refused():
    with pytest.raises(InputError, match="round of 1 game is not known"):
        write_trf(report_of(game("?", "Ann", "Bob", "1-0")))


def test_sections_have_a_trf_each_in_the_zip():
    other = (
        games(SWISS)
        .replace("Club Open", "Club Open B")
        .replace('e "', 'e "B ')
        .replace('k "', 'k "B ')
    )
    report = report_of(games(SWISS) + other)

    with pytest.raises(InputError, match="one section"):
        render_event(report, EventFormat.TRF)
    archive = zipfile.ZipFile(io.BytesIO(render_event(report, EventFormat.ZIP)))
    assert len(report_from(archive.read("section-2.trf").decode(), None).players) == 6
