"""Pairs who met less often, or more often, than the system has them meet."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from math import inf
from typing import TypeVar

from plymill.events.pairings import Pairing
from plymill.events.report import Fault
from plymill.events.roster import Person
from plymill.events.teams import Match
from plymill.model.text import counted

Side = TypeVar("Side", Person, str)


def unmet_players(games_of: dict[Person, list[Pairing]]) -> Iterator[Fault]:
    met = Counter({pair: len(games) for pair, games in _meetings(games_of).items()})
    return _unmet(met, {person: person.name for person in games_of})


def unmet_teams(matches: Sequence[Match]) -> Iterator[Fault]:
    met = Counter(frozenset(match.teams) for match in matches)
    return _unmet(met, {team: team for match in matches for team in match.teams})


def _unmet(met: Counter[frozenset[Side]], names: Mapping[Side, str]) -> Iterator[Fault]:
    """In a round robin, find the pairs that met less often than most."""
    # A field that is only said to be a round robin would give a fault for nearly every pair.
    if 2 * len(met) < len(names) * (len(names) - 1) / 2 or not met:
        return
    usual = Counter(met.values()).most_common(1)[0][0]
    for pair in combinations(names, 2):
        if (times := met[frozenset(pair)]) < usual:
            yield Fault(
                code="missing_game",
                severity="error",
                players=tuple(names[side] for side in pair),
                message=f"They have {counted(times, 'meeting')}, and most pairs have {usual}.",
            )


def rematches(games_of: dict[Person, list[Pairing]]) -> Iterator[Fault]:
    """Find a play-off, or a pairing made twice. A new cycle has most of the field meet again."""
    at_meeting: defaultdict[int, list[Pairing]] = defaultdict(list)
    for games in _meetings(games_of).values():
        # A Swiss may pair two players again after a forfeit.
        played = [game for game in games if game.kind != "forfeit"]
        earlier = {round: count for count, round in enumerate(Counter(g.round for g in played))}
        for game in played:
            at_meeting[earlier[game.round]].append(game)
    for count, games in at_meeting.items():
        if count and 2 * len({each for game in games for each in game.players}) <= len(games_of):
            message = (
                "They meet more often than most pairs, and it counts. In the overrides, make a "
                "play-off void, or give the result to confirm it."
            )
            yield from (g.fault("rematch", "error", message) for g in games if not g.overridden)


def _meetings(games_of: dict[Person, list[Pairing]]) -> dict[frozenset[Person], list[Pairing]]:
    """Return each pair's games, the earliest first."""
    meetings = defaultdict(list)
    for person, games in games_of.items():
        for game in games:
            if game.white is person and game.black:
                meetings[frozenset(game.players)].append(game)
    return {pair: sorted(own, key=_when) for pair, own in meetings.items()}


def _when(game: Pairing) -> tuple[str, float]:
    """Dates lead, as a play-off may number its own rounds."""
    return (game.entry and game.entry.date) or "unknown", game.round or inf
