"""Swisses: a last round that is only partly here, and the rounds that a player missed."""

from collections import Counter
from collections.abc import Iterator, Sequence

from plymill.events.pairings import absences
from plymill.events.report import Fault
from plymill.events.section import Section
from plymill.model.text import counted, numbered

# Withdrawals thin a round by less than this share, or by fewer players.
MOST_SHARE_LEAVING = 0.25
LEAST_PLAYERS_MISSING = 4


def swiss_faults(section: Section) -> Iterator[Fault]:
    # A TRF lists every player in every round that it has.
    filed = section.trf.paired_rounds if section.trf else 0
    rounds = section.rounds
    if rounds and rounds[-1] > filed and (partial := _partial_round(section)):
        rounds = rounds[:-1]
        yield partial
    if not (section.matches or section.trf):
        for person, games in section.games_of.items():
            yield from absence(person.name, "entry", absences(games, rounds), rounds)


def _partial_round(section: Section) -> Fault | None:
    """Say so if the last round is only partly here. It would pass for a mass withdrawal."""
    last = section.rounds[-1]
    players = Counter(
        round for games in section.games_of.values() for round in {game.round for game in games}
    )
    before = players[last - 1]
    missing = before - players[last]
    if missing < LEAST_PLAYERS_MISSING or missing <= MOST_SHARE_LEAVING * before:
        return None
    message = (
        f"It has {counted(players[last], 'player')}, and the round before has {before}. If no game "
        "is missing, give the others a zero bye in the overrides."
    )
    return Fault(code="partial_round", severity="error", round=last, message=message)


def absence(name: str, what: str, missed: list[int], rounds: Sequence[int]) -> Iterator[Fault]:
    if missed:
        has_left = missed == list(rounds[-len(missed) :])
        taken = "a withdrawal" if has_left else "no points. If a bye gave any, add it"
        yield Fault(
            code="withdrawal" if has_left else "absence",
            severity="note" if has_left else "warning",
            round=missed[0],
            players=(name,),
            message=f"No {what} in {numbered('round', missed)}: taken as {taken}.",
        )
