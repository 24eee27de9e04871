"""All the faults in an event's data, the gravest first."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import get_args

from plymill.events.choices import System
from plymill.events.faults import rounds
from plymill.events.faults.games import copy_faults, date_faults, game_faults, lost_moves
from plymill.events.faults.players import player_faults
from plymill.events.pairings import Pairing
from plymill.events.play import Play
from plymill.events.rating_changes import too_fast_games
from plymill.events.report import Fault, Severity
from plymill.events.section import Section
from plymill.events.sources.sections import unrelated_events
from plymill.events.systems.swiss import swiss_faults
from plymill.events.systems.team_events import team_faults
from plymill.events.time_control import other_time_controls
from plymill.events.tournament import Tournament


def all_faults(
    event: Tournament, copied: Sequence[list[Pairing]], plays: Mapping[int, Play]
) -> tuple[Fault, ...]:
    return tuple(sorted(dict.fromkeys(_found(event, copied, plays)), key=_place))


def _found(
    event: Tournament, copied: Sequence[list[Pairing]], plays: Mapping[int, Play]
) -> Iterator[Fault]:
    sections = [each.section for each in event.sections]
    yield from event.corrected.faults
    # In a knock-out a bye is no oddity, and is worth no points.
    knock_outs = (each for each in sections if each.system == System.KNOCK_OUT)
    seeded = {game for each in knock_outs for game in each.entered if game.kind == "bye"}
    for pairing in event.corrected.pairings:
        if pairing not in seeded:
            yield from game_faults(pairing, plays.get(pairing.index))
    for group in copied:
        yield from copy_faults(group)
    yield from unrelated_events(sections)
    for section in sections:
        for fault in _of_a_section(section):
            yield fault.model_copy(update={"section": section.name}) if section.name else fault


def _of_a_section(section: Section) -> Iterator[Fault]:
    is_knock_out = section.system == System.KNOCK_OUT
    yield from section.faults
    yield from section.pace.faults
    yield from other_time_controls(
        section.entered, section.pace.time_control, are_expected=is_knock_out
    )
    yield from too_fast_games(section)
    yield from lost_moves(section.entered)
    yield from player_faults(section.entered_of)
    yield from rounds.running_games(section.entered)
    yield from rounds.twice_in_a_round(section.games_of, are_matches=is_knock_out)
    if section.matches:
        yield from team_faults(section)
    if section.system == System.SWISS:
        yield from swiss_faults(section)
    # A knock-out's numbers may count stages, sessions or games, and skip those not needed.
    if not is_knock_out:
        regular = [each for each in section.entered if each not in section.play_off]
        yield from rounds.round_faults(regular)
        yield from date_faults(regular)
        yield from rounds.missing_boards([] if section.trf else regular)


def _place(fault: Fault) -> tuple[int, str, int, Sequence[int]]:
    board = [int(number) for number in re.findall("[0-9]+", fault.board or "")]
    return get_args(Severity).index(fault.severity), fault.code, fault.round or 0, board
