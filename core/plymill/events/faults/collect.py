"""All the faults in an event's data, the gravest first."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import get_args

from plymill.events.choices import System
from plymill.events.faults import schedule
from plymill.events.faults.games import copy_faults, date_faults, game_faults, lost_moves
from plymill.events.faults.players import player_faults, team_changes
from plymill.events.play import Play
from plymill.events.report import Fault, Severity
from plymill.events.time_control import clock_faults
from plymill.events.tournament import Tournament


def all_faults(event: Tournament, plays: Mapping[int, Play]) -> tuple[Fault, ...]:
    return tuple(sorted(_found(event, plays), key=_place))


def _found(event: Tournament, plays: Mapping[int, Play]) -> Iterator[Fault]:
    pairings, games_of = event.corrected.pairings, event.games_of
    yield from event.corrected.faults
    for pairing in pairings:
        yield from game_faults(pairing, plays.get(pairing.index))
    yield from lost_moves(pairings)
    for group in event.copies:
        yield from copy_faults(group)
    yield from date_faults(pairings)
    yield from clock_faults(pairings, event.time_control)
    yield from player_faults(games_of)
    yield from schedule.round_faults(pairings, event.rounds)
    yield from schedule.twice_in_a_round(games_of)
    yield from schedule.missing_boards(pairings)
    yield from _of_the_system(event)


def _of_the_system(event: Tournament) -> Iterator[Fault]:
    games_of, is_round_robin = event.games_of, event.system == System.ROUND_ROBIN
    if knock_out := schedule.knock_out(games_of):
        yield knock_out
    partial = None if knock_out or is_round_robin else schedule.partial_round(games_of)
    if partial:
        yield partial
    if event.matches:
        yield from schedule.team_faults(event.matches, event.team_byes, event.system)
        yield from team_changes(games_of)
        if is_round_robin:
            yield from schedule.unmet_teams(event.matches)
    elif is_round_robin:
        yield from schedule.rematches(games_of)
        yield from schedule.unmet_players(games_of)
    elif not knock_out:
        yield from schedule.rematches(games_of)
        whole_rounds = event.rounds[:-1] if partial else event.rounds
        yield from schedule.absent_players(games_of, whole_rounds)


def _place(fault: Fault) -> tuple[int, str, int, Sequence[int]]:
    board = [int(number) for number in re.findall("[0-9]+", fault.board or "")]
    return get_args(Severity).index(fault.severity), fault.code, fault.round or 0, board
