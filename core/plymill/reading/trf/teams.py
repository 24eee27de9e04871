"""A TRF's lines on teams: their players, byes, forfeited matches and orders of boards."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from plymill.reading.trf.players import whole_number
from plymill.reading.trf.points import NUMBER, decimal
from plymill.reading.trf.types import ForfeitedMatch, TeamBye, TrfPairing, TrfTeam

NAME_WIDTH = 32
_NUMBERS = re.compile(r"[ 0-9]*")


def numbers_in(text: str) -> list[int]:
    return [int(each) for each in re.findall("[0-9]{1,4}", text)]


def read_team(text: str, number: int) -> TrfTeam:
    """Read what follows 013: a name, and start numbers."""
    name, rest = _name_and_rest(text)
    # A name that overruns its columns ends where only numbers follow.
    overrun = len(rest.rstrip(" 0123456789"))
    players = tuple(filter(None, numbers_in(rest[overrun:])))
    return TrfTeam(number, " ".join((name + rest[:overrun]).split()) or f"Team {number}", players)


def read_numbered_team(text: str) -> TrfTeam | None:
    """Read what follows 310, which has the team's number and its standing too."""
    number = whole_number(text[:3])
    name, rest = _name_and_rest(text[4:])
    if not number or not _NUMBERS.fullmatch(rest[32:]):
        return None
    match_points, game_points = (re.search(NUMBER, part) for part in (rest[14:20], rest[21:27]))
    return TrfTeam(
        number=number,
        name=" ".join(name.split()) or f"Team {number}",
        players=tuple(filter(None, numbers_in(rest[32:]))),
        match_points=decimal(match_points[0]) if match_points else None,
        game_points=decimal(game_points[0]) if game_points else None,
        rank=whole_number(rest[28:31]),
    )


def _name_and_rest(text: str) -> tuple[str, str]:
    """Part a line after the name, whose columns some programs count in bytes."""
    end = len(text.encode(errors="replace")[:NAME_WIDTH].decode(errors="ignore"))
    # Counted in characters, such a name would run on, past its padding, into the next fields.
    runs_on = re.search(r"\S {2,}\S", text[:NAME_WIDTH]) and text[end - 1 : end] == " "
    end = end if runs_on else NAME_WIDTH
    return text[:end], text[end:]


def read_pairing_byes(text: str) -> tuple[float, float, list[TeamBye]] | None:
    """Read what follows 320: the bye's match and game points, and its team in each round."""
    if not (found := re.match(rf" *({NUMBER}) +({NUMBER})", text)):
        return None
    teams = (whole_number(text[start : start + 4]) for start in range(found.end(), len(text), 4))
    byes = [TeamBye(round, team, "U") for round, team in enumerate(teams, 1) if team]
    return decimal(found[1]), decimal(found[2]), byes


def read_forfeited_match(text: str) -> ForfeitedMatch | None:
    """Read what follows 330: the result, the round and both teams."""
    found = re.fullmatch(r"([-+01WLZ])([-+01WLZ])((?: +[0-9]{1,3}){3})", text.strip().upper())
    if not found:
        return None
    round, first, second = numbers_in(found[3])
    return ForfeitedMatch(round, (first, second), (found[1] in "+1W", found[2] in "+1W"))


def with_boards(
    pairings: Sequence[TrfPairing], teams: Sequence[TrfTeam], orders: Iterable[str]
) -> Iterator[TrfPairing]:
    """Yield *pairings* with their boards, from the lines 300 or else the teams' lists."""
    stated = {
        (round, player): board
        for round, *rest in filter(None, map(numbers_in, orders))
        for board, player in enumerate(rest[2:], 1)
    }
    usual = _usual_boards(pairings, teams)
    for each in pairings:
        seats = [(each.round, each.white), (each.round, each.black or 0)]
        given = [stated[seat] for seat in seats if seat[1] and seat in stated]
        # An empty board moves that team's later players up, so the later board is the true one.
        board = given[0] if given else max(usual.get(seat, 0) for seat in seats)
        yield replace(each, board=board or None)


def _usual_boards(
    pairings: Sequence[TrfPairing], teams: Sequence[TrfTeam]
) -> Mapping[tuple[int, int], int]:
    seats = {
        player: (team.number, place) for team in teams for place, player in enumerate(team.players)
    }
    line_ups = defaultdict(list)
    for each in pairings:
        if each.black or each.white_result == "+":
            for player in (each.white, each.black):
                if player and player in seats:
                    line_ups[each.round, seats[player][0]].append(player)
    return {
        (round, player): board
        for (round, _), players in line_ups.items()
        for board, player in enumerate(sorted(players, key=seats.__getitem__), 1)
    }
