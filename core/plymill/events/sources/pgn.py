"""What each game of a PGN counts as: a game, a forfeit, a bye, or nothing."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from plymill.events.entries import Entry
from plymill.events.pairings import AT_THE_BOARD, Pairing, Person, Points, dates_by_round
from plymill.events.report import Fault, Kind
from plymill.events.roster import SIDES, Roster, is_bye_seat

_AWARDED: dict[str, Points] = {
    "1/2-0": (0.5, 0),
    "0-1/2": (0, 0.5),
    **dict.fromkeys(("+-", "+/-", "+:-", "+--", "1F-0F"), (1, 0)),
    **dict.fromkeys(("-+", "-/+", "-:+", "--+", "0F-1F"), (0, 1)),
    **dict.fromkeys(("0-0", "--", "-/-", "-:-", "---", "0F-0F"), (0, 0)),
}

# One player's forfeits can be half of a small round robin, and no more.
MOST_SHARE_FORFEITED = 0.5
LEAST_LISTED_RESULTS = 4
_DRAWN = AT_THE_BOARD["1/2-1/2"]
_UNPLAYED = re.compile(r"(?i)(?:by )?(?:forfeit\w*|default\w*|unplayed|walkover|no.?show)")


def pair_games(entries: Sequence[Entry], roster: Roster) -> list[Pairing]:
    pairings = []
    for index, entry in enumerate(entries):
        white, black = roster.seated(entry, "White"), roster.seated(entry, "Black")
        result = entry.tags.get("Result", "*")
        points = AT_THE_BOARD.get(result) or _AWARDED.get(result)
        kind = _kind(entry, white, black)
        if kind == "played" and result not in AT_THE_BOARD:
            kind = "forfeit"
        if points is None and kind != "void":
            kind = "unfinished"
        pairing = Pairing(index, entry.round, white, black, kind, points or (0, 0), entry)
        pairing.board, pairing.date = entry.board, entry.date
        pairing.named_teams = entry.tags.get("WhiteTeam"), entry.tags.get("BlackTeam")
        pairings.append(pairing)
    _void_bare_copies(pairings)
    _void_duplicates(pairings)
    _take_lists_as_played(pairings)
    return pairings


def is_bare_result(pairing: Pairing) -> bool:
    """Say whether it may be a forfeit as well as a game that has lost its moves."""
    entry = pairing.entry
    if not (entry and entry.is_bare and pairing.white and pairing.black):
        return False
    if pairing.kind == "void" or pairing.overridden or pairing.is_in_trf:
        return False
    is_marked = _UNPLAYED.fullmatch(entry.tags.get("Termination", ""))
    return entry.tags.get("Result") in AT_THE_BOARD and not is_marked


def _take_lists_as_played(pairings: Sequence[Pairing]) -> None:
    """Find the results without moves that are too many to be forfeits, in a section or a round."""
    if not (results := {each for each in pairings if is_bare_result(each)}):
        return
    rounds: defaultdict[tuple[object, int | None], list[Pairing]] = defaultdict(list)
    for each in pairings:
        if each.entry and each.white and each.black and each.kind != "void":
            rounds[each.entry.heading, each.round].append(each)
    # A heading may be a section's, or only one game's.
    wider: defaultdict[object, list[Pairing]] = defaultdict(list)
    for (heading, round), games in rounds.items():
        for key in (heading, round or 0, "all"):
            wider[key] += games
    has_moves = any(each.entry and each.entry.plies for each in pairings)
    for games in (*rounds.values(), *wider.values()):
        bare = [each for each in games if each in results]
        is_list = not has_moves or _is_list(bare, games)
        for each in bare:
            # Nobody forfeits half a game.
            if is_list or each.points == _DRAWN:
                each.kind = "played"


def _is_list(bare: Sequence[Pairing], games: Sequence[Pairing]) -> bool:
    if len(bare) <= MOST_SHARE_FORFEITED * len(games):
        return False
    if any(each.points == _DRAWN for each in bare):
        return True
    # A player who forfeits a match, or a team that does, may be all of a round's results.
    losers = {
        each.teams[lost] or (each.white, each.black)[lost]
        for each in bare
        for lost in (each.points[0] > 0,)
    }
    return len(losers) > 1 and (len(bare) == len(games) or len(bare) >= LEAST_LISTED_RESULTS)


def _kind(entry: Entry, white: Person | None, black: Person | None) -> Kind:
    if white is black:
        return "void"
    if not (white and black):
        names_a_bye = any(is_bye_seat(entry, side) for side in SIDES)
        return "bye" if names_a_bye or not (entry.has_play or entry.error) else "void"
    # A game whose moves cannot be read was played all the same.
    return "played" if entry.has_play or entry.error else "forfeit"


def _void_bare_copies(pairings: list[Pairing]) -> None:
    """Keep the moves of a game that is in a list of results too, whichever comes first."""
    bare = [each for each in pairings if each.entry and each.entry.is_bare]
    listed = {each.white for each in bare}
    with_moves = {
        (each.white, each.black, each.round): each
        for each in pairings
        if each.white in listed
        and each.round
        and each.entry
        and each.entry.has_play
        and each.kind != "void"
    }
    for pairing in bare:
        game = with_moves.get((pairing.white, pairing.black, pairing.round or 0))
        if game and game.entry and pairing.entry and pairing.entry.is_result_of(game.entry):
            if game.kind == "unfinished" and pairing.kind != "unfinished":
                game.kind, game.points = "played", pairing.points
            pairing.kind, pairing.replaced_by = "void", game


def _void_duplicates(pairings: list[Pairing]) -> None:
    """Let the last of several entries of one game stand, since corrections come later."""
    later: dict[object, Pairing] = {}
    second_byes = _second_byes(pairings)
    meetings = Counter(frozenset((each.white, each.black)) for each in pairings)
    again = {person for pair, times in meetings.items() if times > 1 for person in pair}
    for pairing in reversed([each for each in pairings if each.white in again]):
        if pairing.kind == "void" or pairing in second_byes or not (entry := pairing.entry):
            continue
        keys = list(_marks_of_one_game(pairing, entry))
        others = (later[key] for key in keys if key in later)
        same = (each for each in others if not _are_two(entry, each.entry or entry))
        if other := next(same, None):
            pairing.kind, pairing.replaced_by = "void", other
        else:
            later |= dict.fromkeys(keys, pairing)


def _are_two(earlier: Entry, later: Entry) -> bool:
    is_elsewhere = earlier.heading != later.heading and earlier.moves_digest != later.moves_digest
    return later.is_next_game_after(earlier) or (
        is_elsewhere and earlier.has_play and later.has_play
    )


def _second_byes(pairings: Sequence[Pairing]) -> set[Pairing]:
    """Where each round has a game with either colour, a bye may be entered for both."""
    byes = {(each.players[0], each.round): each for each in pairings if each.kind == "bye"}
    if not byes:
        return set()
    games = {(each.white, each.black, each.round) for each in pairings if each.kind == "played"}
    returned = sum((black, white, round) in games for white, black, round in games)
    return set(byes.values()) if 2 * returned > len(games) else set()


def _marks_of_one_game(pairing: Pairing, entry: Entry) -> Iterator[object]:
    seats = (pairing.white, pairing.black)
    # Two may meet again within a round, as in a knock-out, but then under another number.
    if pairing.round:
        yield seats, entry.tags["Round"]
    if entry.has_play:
        yield seats, pairing.round or entry.tags.get("Date"), entry.moves_digest
        # A known draw may well be played again, on another day or with the other colours.
        if pairing.points != _DRAWN:
            yield frozenset(seats), pairing.round, entry.moves_digest


def place_in_rounds(pairings: Sequence[Pairing]) -> Iterator[Fault]:
    """Give a game without a round the only one in which both its players are free."""
    games = [each for each in pairings if each.kind != "void"]
    if not (lacking := [each for each in games if not each.round]):
        return
    busy: defaultdict[Person, set[int]] = defaultdict(set)
    rounds: defaultdict[object, set[int]] = defaultdict(set)
    for game in games:
        if game.round and game.entry:
            rounds[game.entry.heading].add(game.round)
            for person in game.players:
                busy[person].add(game.round)
    dates, everywhere = dates_by_round(games), set().union(*rounds.values())
    last_day = max((day for days in dates.values() for day in days), default=None)
    for game in lacking:
        known = rounds.get(game.entry and game.entry.heading) or everywhere
        free = known.difference(*(busy[person] for person in game.players))
        free = {round for round in free if game.date in dates.get(round, ())} or free
        # One that is later than all the others may begin a new round.
        is_late = game.date and last_day and game.date > last_day
        if len(free) == 1 and not (is_late and free == {max(known)}):
            (game.round,) = free
            for person in game.players:
                busy[person] |= free
            message = f"It has no round. It is put in round {game.round}, the only one that fits."
            yield game.fault("placed_in_round", "note", message)
