"""From the text of a TRF to its data. A bad line is an error in it, and costs no other line."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Literal, TypeVar

from plymill.model.errors import InputError, LimitError
from plymill.model.game import Notice
from plymill.model.points import GAME_POINTS, MATCH_POINTS
from plymill.model.text import printable, quote
from plymill.reading.limits import MIB
from plymill.reading.trf import points, teams
from plymill.reading.trf.dates import read_date
from plymill.reading.trf.pairings import pair_up, without_dummies
from plymill.reading.trf.players import (
    CELL_WIDTH,
    FIRST_CELL,
    MAX_ROUNDS,
    Cell,
    PlayerLine,
    read_player,
)
from plymill.reading.trf.types import TeamBye, Trf, TrfTeam

# Some five times an Olympiad's file.
MAX_CHARACTERS = 2 * MIB
MAX_LINE_CHARACTERS = 2000
TEXT_CHARACTERS = 100

_SYSTEMS: dict[Literal["swiss", "round-robin", "knock-out"], str] = {
    "swiss": r"SWISS|DUTCH|DUBOV|BURSTEIN|SCHWEIZER|SUIZO|SUISSE|SVIZZERO|FIDE.TEAM",
    "round-robin": r"ROBIN|BERGER|RUNDENTURNIER|ALL.PLAY.ALL|\bRR\b",
    "knock-out": r"KNOCK|\bK\.?O\b",
}
_BYES: dict[str, Literal["F", "H", "Z"]] = {"F": "F", "H": "H", "Z": "Z"}

Value = TypeVar("Value")


def read_trf(chunks: Iterable[str], file: str | None = None) -> Trf:
    """Return what the text says. Raises InputError if it has no players."""
    records = _Records(_whole(chunks))
    lines = _with_byes(without_dummies(_players(records)), records)
    pairings, contradictions = pair_up(lines)
    start = read_date(records.text("042") or "")
    rounds = teams.numbers_in(records.text("142") or records.text("XXR") or "")
    trf = Trf(
        players=tuple(each.player for each in lines),
        pairings=tuple(pairings),
        name=records.text("012"),
        city=records.text("022"),
        federation=records.text("032"),
        start=start,
        end=read_date(records.text("052") or "", start),
        chief_arbiter=records.text("102"),
        deputy_arbiters=tuple(each.strip()[:TEXT_CHARACTERS] for each in records.all("112")),
        system=_system(records.text("192")) or _system(records.text("092")),
        time_control=records.text("122", 3 * TEXT_CHARACTERS),
        time_control_code=records.text("222"),
        planned_rounds=rounds[0] if rounds and 0 < rounds[0] <= MAX_ROUNDS else None,
        round_dates=dict(_round_dates(records, start)),
        tiebreaks=_tiebreaks(records),
        odd_points=tuple(records.read("299", points.read_odd_points)),
        file=file,
    )
    trf = _with_teams(_with_scoring(trf, records), records)
    warnings = [*points.wrong_totals(trf), *_on_dates(records, trf)]
    if "DOUBLESWISS" in (records.text("192") or "").upper():
        trf = _two_games_a_round(trf)
    return replace(
        trf,
        errors=tuple(replace(each, file=file) for each in (*records.errors, *contradictions)),
        warnings=tuple(replace(each, file=file) for each in warnings),
    )


class _Records:
    """A file's lines, by the code that they begin with."""

    def __init__(self, text: str) -> None:
        self.errors: list[Notice] = []
        self.lines: defaultdict[str, list[tuple[int, str]]] = defaultdict(list)
        for number, line in enumerate(text.split("\n"), 1):
            if len(line.rstrip()) > MAX_LINE_CHARACTERS:
                raise LimitError(f"Line {number} is past {MAX_LINE_CHARACTERS:,} characters.")
            line = printable(line.expandtabs().replace("\xa0", " ")).strip()
            if line[3:4] == " ":
                self.lines[line[:3].upper()].append((number, line))

    def all(self, code: str) -> list[str]:
        return [line[4:] for _, line in self.lines[code]]

    def text(self, code: str, most: int | None = TEXT_CHARACTERS) -> str | None:
        return next((" ".join(each.split())[:most] for each in self.all(code)), None)

    def read(self, code: str, read: Callable[[str], Value | None]) -> Iterator[Value]:
        for number, line in self.lines[code]:
            if value := read(line[4:]):
                yield value
            else:
                self.refuse(number, line)

    def refuse(self, number: int, line: str, why: str = "is not in TRF's columns") -> None:
        self.errors.append(Notice("trf_line", f"The line {quote(line)} {why}.", number))


def _whole(chunks: Iterable[str]) -> str:
    parts, size = [], 0
    for chunk in chunks:
        parts.append(chunk)
        if (size := size + len(chunk)) > MAX_CHARACTERS:
            raise LimitError(f"The TRF is past the limit of {MAX_CHARACTERS // MIB} MiB.")
    return "".join(parts)


def _players(records: _Records) -> list[PlayerLine]:
    names = records.all("012")
    players: dict[int, PlayerLine] = {}
    for number, line in records.lines["001"]:
        if not (found := read_player(line, number)):
            records.refuse(number, line)
        elif (first := players.setdefault(found.player.number, found)) is not found:
            if (first.player, first.cells) == (found.player, found.cells):
                continue
            if len(names) > 1:
                raise InputError("The TRF holds several tournaments. Give each a file of its own.")
            records.refuse(number, line, f"has the start number of {first.player.name}")
    if not players:
        cause = f" {records.errors[0].message}" if records.errors else ""
        raise InputError(f"The TRF has no players: their lines begin with 001.{cause}")
    return sorted(players.values(), key=lambda each: each.player.number)


def _byes(text: str) -> list[tuple[int, int, Literal["F", "H", "Z"]]] | None:
    """Read what follows 240: each bye's round, whose it is, and its kind."""
    kind, numbers = _BYES.get(text.strip()[:1].upper()), teams.numbers_in(text)
    if not kind or not numbers or not 0 < numbers[0] <= MAX_ROUNDS:
        return None
    return [(numbers[0], number, kind) for number in numbers[1:]]


def _with_byes(lines: list[PlayerLine], records: _Records) -> list[PlayerLine]:
    """Add the byes that have lines of their own. In a team event those are the teams'."""
    if not (records.lines["013"] or records.lines["310"]):
        cells = {each.player.number: each.cells for each in lines}
        for round, number, kind in (bye for byes in records.read("240", _byes) for bye in byes):
            cells.get(number, {}).setdefault(round, Cell(None, None, kind))
    return lines


def _system(text: str | None) -> Literal["swiss", "round-robin", "knock-out"] | None:
    fitting = (name for name, words in _SYSTEMS.items() if re.search(words, text or "", re.I))
    return next(fitting, None)


def _tiebreaks(records: _Records) -> tuple[str, ...]:
    """Return the whole order, which begins with the score that decides."""
    whole, later = records.text("212", None), records.text("202", None)
    # The system's code may name that score, as in FIDE_TEAM_TYPEA_GP_MP.
    is_by_games = re.search(r"TEAM.*(?<!_MP)_GP", records.text("192") or "")
    first = "GPTS" if is_by_games else "PTS" if later else ""
    return tuple(re.findall(r"[^,;\s]+", whole or f"{first},{later or ''}"))


def _round_dates(records: _Records, start: str | None) -> Iterator[tuple[int, str]]:
    for _, line in records.lines["132"][:1]:
        written = list(re.finditer(r"[0-9]{2,4}[/.-][0-9]{1,2}[/.-][0-9]{2,4}", line))
        is_in_columns = all((each.start() - FIRST_CELL) % CELL_WIDTH == 0 for each in written)
        for place, found in enumerate(written):
            column = (found.start() - FIRST_CELL) // CELL_WIDTH
            if date := read_date(found[0], start):
                yield 1 + (column if is_in_columns and column >= 0 else place), date


def _two_games_a_round(trf: Trf) -> Trf:
    """Return a double-round Swiss, which has a column for each game, by its true rounds."""
    return replace(
        trf,
        pairings=tuple(replace(each, round=(each.round + 1) // 2) for each in trf.pairings),
        planned_rounds=trf.planned_rounds and (trf.planned_rounds + 1) // 2,
        round_dates={(at + 1) // 2: date for at, date in trf.round_dates.items() if at % 2},
    )


def _on_dates(records: _Records, trf: Trf) -> Iterator[Notice]:
    if not trf.start and not trf.round_dates:
        for number, line in records.lines["042"][:1]:
            yield Notice("trf_date", f"The start, {quote(line[4:])}, is no date.", number)


def _with_scoring(trf: Trf, records: _Records) -> Trf:
    stated = [*records.all("162"), *records.all("XXS")]
    stated += [line for end in "WDLZU" for _, line in records.lines[f"BB{end}"]]
    scoring = points.stated_scoring(stated, GAME_POINTS) if stated else points.shown_scoring(trf)
    return replace(trf, scoring=scoring)


def _teams(records: _Records) -> list[TrfTeam]:
    found = list(records.read("310", teams.read_numbered_team)) or [
        teams.read_team(text, number) for number, text in enumerate(records.all("013"), 1)
    ]
    # Teams go by their names, which the columns may have cut to the same.
    names = Counter(each.name for each in found)
    return [
        replace(each, name=f"{each.name} ({each.number})") if names[each.name] > 1 else each
        for each in found
    ]


def _with_teams(trf: Trf, records: _Records) -> Trf:
    if not (found := _teams(records)):
        return trf
    team_of = {player: team.name for team in found for player in team.players}
    scoring = points.stated_scoring(records.all("362"), MATCH_POINTS)
    byes = [TeamBye(*bye) for byes in records.read("240", _byes) for bye in byes]
    unstated: tuple[float | None, None, list[TeamBye]] = (scoring.pairing_bye, None, [])
    match_points, game_points, paired = next(records.read("320", teams.read_pairing_byes), unstated)
    return replace(
        trf,
        players=tuple(replace(each, team=team_of.get(each.number)) for each in trf.players),
        pairings=tuple(teams.with_boards(trf.pairings, found, records.all("300"))),
        teams=tuple(found),
        boards=len(re.findall("[WB]", (records.text("352") or "").upper())) or None,
        match_scoring=replace(scoring, pairing_bye=match_points),
        bye_game_points=game_points,
        team_byes=(*byes, *paired),
        forfeited_matches=tuple(records.read("330", teams.read_forfeited_match)),
    )
