"""An event as a TRF for the rating officer. TRF26's lines are added, which older programs skip."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import accumulate

from plymill.events.choices import System
from plymill.events.pairings import OPEN
from plymill.events.report import EventReport, Outing, Player, Ranking, Team
from plymill.events.teams import board_numbers
from plymill.events.tiebreaks.codes import Tiebreak
from plymill.events.tiebreaks.scores import BYE_CODES
from plymill.model.errors import InputError
from plymill.model.points import GAME_POINTS, PointSystem
from plymill.model.text import counted, printable
from plymill.reading.trf.players import CELL_WIDTH, FIRST_CELL, MAX_ROUNDS
from plymill.reading.trf.types import OddPoints

MAX_PLAYERS, MAX_TEAMS = 9999, 999

_TYPES = {
    System.SWISS: "Swiss-System",
    System.ROUND_ROBIN: "Round Robin",
    System.KNOCK_OUT: "Knock-out",
}
_GAME_CODES = {"W": "win", "D": "draw", "L": "loss", "A": "absence", "P": "pairing_bye"}
_MATCH_CODES = {"TW": "win", "TD": "draw", "TL": "loss"}
_ABSENT = "0000 - Z"


def write_trf(report: EventReport) -> str:
    """Return the TRF. Raises InputError for an event that TRF cannot hold."""
    if report.sections:
        raise InputError("A TRF holds one section. The format zip has a TRF for each.")
    sheet = _Sheet(report)
    lines = [*_header(report, sheet), *_scoring(report.ranking), *map(sheet.line, sheet.players)]
    if report.teams:
        lines += _teams(report, sheet)
    return "".join(f"{printable(line).rstrip()}\r\n" for line in lines)


def section_trfs(report: EventReport) -> dict[str, bytes]:
    """Return, by file name, a TRF for each of several sections that TRF can hold."""
    files = {}
    for number, section in enumerate(report.sections, 1):
        with suppress(InputError):
            files[f"section-{number}.trf"] = write_trf(report.only_section(section.name)).encode()
    return files


class _Sheet:
    """Who has which number, and which game stands in which column."""

    def __init__(self, report: EventReport) -> None:
        self._report = report
        self._games = {game.index: game for game in report.games}
        self.players = sorted(report.players, key=lambda each: each.start_number or MAX_PLAYERS)
        self.numbers = {each.id: each.start_number or 0 for each in self.players}
        if len(set(self.numbers.values()) - {0}) < len(self.players):
            self.numbers = {each.id: number for number, each in enumerate(self.players, 1)}
        ranked = {each.id for each in report.players if each.is_ranked}

        def is_play_off(player: Player, outing: Outing) -> bool:
            is_over = outing.opponent_id and outing.kind not in OPEN
            return bool(is_over and not outing.counts and {player.id, outing.opponent_id} <= ranked)

        # A play-off is no part of the tournament that is rated.
        self.outings = {
            player.id: [
                each
                for each in player.rounds
                if each.kind != "void" and not is_play_off(player, each)
            ]
            for player in self.players
        }
        self.widths = self._widths()
        self._columns = self._place_games()
        self.columns = sum(self.widths.values())
        if (
            self.columns > MAX_ROUNDS
            or len(self.players) > MAX_PLAYERS
            or len(report.teams) > MAX_TEAMS
        ):
            raise InputError(
                f"A TRF holds at most {MAX_ROUNDS} rounds, {MAX_PLAYERS:,} players and "
                f"{MAX_TEAMS} teams."
            )

    @property
    def is_double_swiss(self) -> bool:
        return self._report.system == System.SWISS and set(self.widths.values()) == {2}

    def first_column(self, round: int) -> int:
        return 1 + sum(width for each, width in self.widths.items() if each < round)

    def line(self, player: Player) -> str:
        cells = {self._columns[each.game]: self._cell(each) for each in self.outings[player.id]}
        present = {each.round for each in self.outings[player.id]}
        for round in (each for each in self._report.rounds if each not in present):
            first = self.first_column(round)
            cells |= dict.fromkeys(range(first, first + self.widths.get(round, 0)), _ABSENT)
        # The column is the sum of the line, even where a withdrawal strikes games out.
        struck = (
            each
            for each in self.outings[player.id]
            if not each.counts and each.opponent_id and each.kind not in OPEN
        )
        scoring = self._report.ranking.scoring
        points = player.points + sum(
            scoring.of(each.points, is_played=each.kind == "played") for each in struck
        )
        sex = {"male": "m", "female": "w"}.get(player.sex or "", " ")
        born = f"{player.birth_year}/00/00" if player.birth_year else ""
        rounds = "".join(cells.get(at, "").ljust(CELL_WIDTH) for at in range(1, self.columns + 1))
        return (
            f"001 {self.numbers[player.id]:4} {sex}{player.title or '':>3.3} {player.name:33.33} "
            f"{player.rating or '':>4} {player.federation or '':3.3} "
            f"{player.fide_id or ''!s:>11.11} {born:10}{points:5.1f} {player.rank:4}  "
        ) + rounds

    def _widths(self) -> dict[int, int]:
        """Return each round's columns: one for each game that a player has in it."""
        if lost := {each.game for own in self.outings.values() for each in own if not each.round}:
            raise InputError(
                f"A TRF goes by rounds, and the round of {counted(len(lost), 'game')} is not known."
            )
        games = Counter((key, each.round or 0) for key, own in self.outings.items() for each in own)
        widths = dict.fromkeys(range(1, max((round for _, round in games), default=0) + 1), 1)
        for (_, round), count in games.items():
            widths[round] = max(widths[round], count)
        return widths

    def _place_games(self) -> dict[int, int]:
        """Return each game's column: the first of its round that both players have free."""
        sides = defaultdict(list)
        for key, own in self.outings.items():
            for each in own:
                sides[each.round or 0, each.game].append(key)
        taken: set[tuple[str, int, int]] = set()
        places = {}
        for (round, game), keys in sorted(sides.items()):
            at = 0
            while any((key, round, at) in taken for key in keys):
                at += 1
            taken.update((key, round, at) for key in keys)
            places[game] = round, at
            self.widths[round] = max(self.widths[round], at + 1)
        starts = dict(zip(self.widths, accumulate(self.widths.values(), initial=1), strict=False))
        return {game: starts[round] + at for game, (round, at) in places.items()}

    def _cell(self, outing: Outing) -> str:
        if outing.bye or not outing.opponent_id:
            is_empty_board = self._report.teams and outing.points == 1
            return f"0000 - {'+' if is_empty_board else BYE_CODES[outing.bye or 'zero']}"
        # So that the rating officer does not rate a knock-out's rapid games as standard.
        is_own_kind = self._games[outing.game].time_control in (None, self._report.time_control)
        is_rated = outing.is_rated and is_own_kind and not self._report.particulars.is_chess960
        signs = "0=1" if is_rated else "LDW"
        sign = ("-H+" if outing.kind == "forfeit" else signs)[int(2 * outing.points)]
        color = (outing.color or "-")[0]
        return (
            f"{self.numbers[outing.opponent_id]:4} {color} {' ' if outing.kind in OPEN else sign}"
        )


def _header(report: EventReport, sheet: _Sheet) -> Iterator[str]:
    own, ranking = report.particulars, report.ranking
    codes = [
        Tiebreak.of(each).trf_code
        for each in (ranking.team_tiebreaks if report.teams else ranking.tiebreaks)
    ]
    later = max(0, (report.planned_rounds or 0) - len(sheet.widths))
    fields = [
        ("012", report.name),
        ("022", report.site),
        ("032", own.federation),
        ("042", _date(report.first_date)),
        ("052", _date(report.last_date)),
        ("062", len(report.players)),
        ("072", sum(bool(each.rating) for each in report.players)),
        ("082", len(report.teams)),
        ("092", f"{'Team' if report.teams else 'Individual'}: {_TYPES[report.system]}"),
        ("102", own.chief_arbiter),
        *(("112", each) for each in own.deputy_arbiters),
        ("122", own.time_control or own.time_control_code),
        ("132", _round_dates(report, sheet)),
        (
            "142",
            sheet.columns + later * (1 + sheet.is_double_swiss) if report.planned_rounds else None,
        ),
        ("192", "CUSTOM_DOUBLESWISS" if sheet.is_double_swiss else None),
        ("212", ",".join(["GPTS", *codes]))
        if ranking.is_by_game_points
        else ("202", ",".join(codes)),
        ("222", own.time_control_code),
    ]
    return (f"{code} {value}" for code, value in fields if value not in (None, ""))


def _date(date: str | None) -> str | None:
    return date and date.replace(".", "/")


def _round_dates(report: EventReport, sheet: _Sheet) -> str | None:
    dates: defaultdict[int | None, Counter[str]] = defaultdict(Counter)
    own = {each.game for outings in sheet.outings.values() for each in outings}
    for game in report.games:
        if game.date and game.index in own:
            dates[game.round][game.date] += 1
    cells = "".join(
        (_date(max(dates[round], key=dates[round].__getitem__, default="")[2:]) or "").ljust(
            CELL_WIDTH
        )
        * width
        for round, width in sheet.widths.items()
    )
    return " " * (FIRST_CELL - len("132 ")) + cells if cells.strip() else None


def _points(value: float) -> str:
    return f"{value:4.1f}" if value == round(value, 1) else f"{value:4.2f}"


def _scoring(ranking: Ranking) -> Iterator[str]:
    if (scoring := ranking.scoring) != GAME_POINTS:
        yield f"162  {_system(scoring, _GAME_CODES)}"
    yield from map(_odd_points, ranking.odd_points)


def _system(scoring: PointSystem, fields: Mapping[str, str]) -> str:
    values = ((code, getattr(scoring, name)) for code, name in fields.items())
    return "".join(
        f"{code}{_points(value)}".ljust(9) for code, value in values if value is not None
    )


def _odd_points(odd: OddPoints) -> str:
    match_points = "" if odd.match_points is None else _points(odd.match_points)
    whose = f"  {odd.round or 0:3}{_numbers(odd.numbers)}" if odd.round or odd.numbers else ""
    return f"299 {odd.result or ' '}  {match_points:4}  {_points(odd.points)}{whose}"


def _numbers(numbers: Sequence[int]) -> str:
    return "".join(f" {each:4}" for each in numbers)


def _teams(report: EventReport, sheet: _Sheet) -> Iterator[str]:
    ranking = report.ranking
    teams = sorted(report.teams, key=lambda each: each.start_number or 0)
    numbers = {team.name: team.start_number or at for at, team in enumerate(teams, 1)}
    squads = defaultdict(list)
    for player in sorted(sheet.players, key=lambda each: each.board or MAX_PLAYERS):
        squads[player.team].append(player)
    listed = {
        team.name: _numbers([sheet.numbers[each.id] for each in squads[team.name]])
        for team in teams
    }
    yield from (f"013 {team.name:32.32}{listed[team.name][1:]}" for team in teams)
    for team in teams:
        standing = f"{team.match_points:6.1f} {team.game_points:6.1f} {team.rank:3}"
        yield f"310 {numbers[team.name]:3} {team.name:32.32}{'':14}{standing} {listed[team.name]}"
    yield f"352 {('WB' * ranking.boards)[: ranking.boards]}"
    yield f"362 {_system(ranking.match_scoring, _MATCH_CODES)}"
    yield from _unplayed_matches(teams, numbers, ranking, sheet)
    boards = {game.index: game.board for game in report.games}
    for team in teams:
        for own in (each for each in team.rounds if each.opponent):
            seated = {
                sheet.numbers[player.id]: boards[each.game]
                for player in squads[team.name]
                for each in sheet.outings[player.id]
                if each.round == own.round and each.bye != "zero"
            }
            places = board_numbers(list(seated.values()), ranking.boards)
            if places != list(range(1, len(places) + 1)):
                on_board = dict(zip(places, seated, strict=True))
                line_up = _numbers(
                    [on_board.get(at, 0) for at in range(1, max(ranking.boards, *places) + 1)]
                )
                sides = f"{numbers[team.name]:3} {numbers[own.opponent or '']:3}"
                yield f"300 {sheet.first_column(own.round):3} {sides}{line_up}"


def _unplayed_matches(
    teams: Sequence[Team], numbers: Mapping[str, int], ranking: Ranking, sheet: _Sheet
) -> Iterator[str]:
    rounds = {(team.name, each.round): each for team in teams for each in team.rounds}
    left_over = {}
    for (name, round), own in rounds.items():
        column = sheet.first_column(round)
        if own.bye == "pairing" and column not in left_over:
            left_over[column] = numbers[name]
            points = f"{_points(own.match_points)} {_points(own.game_points)}"
        elif own.bye:
            yield f"240 {BYE_CODES[own.bye]} {column:3} {numbers[name]:4}"
        elif own.opponent and own.kind == "forfeit" and own.color == "white" and own.points != 0.5:
            signs = "".join("-+"[each.points == 1] for each in (own, rounds[own.opponent, round]))
            yield f"330 {signs} {column:3} {numbers[name]:3} {numbers[own.opponent]:3}"
    if left_over:
        yield f"320 {points}" + "".join(
            f" {left_over.get(at, ''):>3}" for at in range(1, max(left_over) + 1)
        )
