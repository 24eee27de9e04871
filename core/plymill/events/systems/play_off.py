"""Play-offs: games after the last round, which order those level on points and score nothing."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from math import inf

from plymill.events.choices import System
from plymill.events.pairings import OPEN, Pairing, Person
from plymill.events.report import Fault
from plymill.events.section import Section
from plymill.model.text import counted


def set_play_off_apart(section: Section) -> Iterator[Fault]:
    """Take a play-off out of the standings. A rematch that may be none is an error."""
    extra = _rematches(section)
    games = [each for each in section.pairings if each.white and each.black]
    named = [each for each in games if each.is_named_play_off]
    sure = set(named) if len(named) < len(games) else set()
    late = _in_thin_last_rounds(section)
    planned, own = section.planned_rounds or inf, section.pace.time_control
    faster = {
        each for each in (*extra, *late) if each.time_control != own or (each.round or 0) > planned
    }
    pairs = {frozenset(each.players) for each in extra}
    # An override of such a game's result says that it is a regular one.
    likely = {
        each
        for each in (*extra, *(each for each in late if frozenset(each.players) in pairs))
        if not each.overridden
        and not (each.round and section.planned_rounds and each.round <= planned)
    }
    points: defaultdict[Person, float] = defaultdict(float)
    apart = sure | faster | likely
    for game in section.pairings:
        for person in game.players if game not in apart else ():
            points[person] += game.points_of(person)
    top = max(points.values(), default=0)
    sure |= {each for each in faster if len({points[p] for p in each.players}) == 1}
    sure |= {each for each in likely if all(points[p] == top for p in each.players)}
    section.play_off = sorted(sure, key=_when)
    if sure:
        for game in sure:
            game.counts = False
        section.recount()
        message = (
            f"A play-off of {counted(len(sure), 'game')}, from this one on. It orders those who "
            "are level on points, and gives no points."
        )
        yield section.play_off[0].fault("play_off", "note", message)
    message = (
        "They meet more often than most pairs, and it counts. In the overrides, make the game "
        "void, or give its result to confirm it."
    )
    for game in extra:
        is_scheduled = section.system == System.ROUND_ROBIN and (game.round or inf) <= (
            section.planned_rounds or 0
        )
        if game not in sure and not (game.overridden or game.is_in_trf or is_scheduled):
            yield game.fault("rematch", "error", message)


def _when(game: Pairing) -> tuple[str, float, int]:
    """Dates lead, as a play-off may number its own rounds."""
    return game.date or "unknown", game.round or inf, game.index


def _rematches(section: Section) -> list[Pairing]:
    """Return the games of pairs who meet again. In a new cycle, most of the field does."""
    of_pair: defaultdict[frozenset[Person], list[Pairing]] = defaultdict(list)
    for game in section.pairings:
        # A Swiss may pair two players again after a forfeit.
        if game.white and game.black and game.kind != "forfeit":
            of_pair[frozenset((game.white, game.black))].append(game)
    at_meeting: defaultdict[int, list[Pairing]] = defaultdict(list)
    for games in of_pair.values():
        for count, game in enumerate(sorted(games, key=_when) if games[1:] else games):
            at_meeting[count].append(game)
    return [
        game
        for count, games in at_meeting.items()
        if count and _is_thin(games, section)
        for game in games
    ]


def _is_thin(games: Sequence[Pairing], section: Section) -> bool:
    return 2 * len({each for game in games for each in game.players}) <= len(section.games_of)


def _in_thin_last_rounds(section: Section) -> list[Pairing]:
    late = [each for each in section.pairings if not each.round and section.rounds]
    for round in reversed(section.rounds):
        games = [each for each in section.pairings if each.round == round]
        if not _is_thin(games, section):
            break
        late += games
    return [each for each in late if each.white and each.black]


def play_off_scores(games: Sequence[Pairing]) -> Mapping[Person, float]:
    """Return what orders the players of a finished play-off: points, or else matches won."""
    if any(each.kind in OPEN for each in games):
        return {}
    taken: defaultdict[tuple[Person, Person], float] = defaultdict(float)
    for game in games:
        first, second = game.players
        is_blacks = game.is_armageddon and game.points == (0.5, 0.5)
        white, black = (0, 1) if is_blacks else game.points
        taken[first, second] += white
        taken[second, first] += black
    scores = dict.fromkeys((person for person, _ in taken), 0.0)
    have_all_met = len(taken) == len(scores) * (len(scores) - 1)
    for (person, opponent), points in taken.items():
        scores[person] += points if have_all_met else points > taken[opponent, person]
    return scores
