"""What each game of a PGN counts as: a game, a forfeit, a bye, or nothing."""

from collections.abc import Iterator, Sequence

from plymill.events.entries import Entry
from plymill.events.pairings import AT_THE_BOARD, Pairing, Person, Points
from plymill.events.report import Kind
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


def pair_games(entries: Sequence[Entry], roster: Roster) -> list[Pairing]:
    pairings = []
    for index, entry in enumerate(entries):
        white, black = (roster.seated(entry, side) for side in SIDES)
        result = entry.tags.get("Result", "*")
        points = AT_THE_BOARD.get(result) or _AWARDED.get(result)
        kind = _kind(entry, white, black)
        if kind == "played" and result not in AT_THE_BOARD:
            kind = "forfeit"
        if points is None and kind != "void":
            kind = "unfinished"
        pairing = Pairing(index, entry.round, white, black, kind, points or (0, 0), entry)
        pairing.board = entry.board
        pairing.named_teams = entry.tags.get("WhiteTeam"), entry.tags.get("BlackTeam")
        pairings.append(pairing)
    _void_bare_copies(pairings)
    _void_duplicates(pairings)
    bare, share = bare_results(pairings)
    are_too_many = len(bare) >= LEAST_LISTED_RESULTS and share > MOST_SHARE_FORFEITED
    if are_too_many or not any(entry.plies for entry in entries):
        for pairing in bare:
            pairing.kind = "played"
    return pairings


def bare_results(pairings: Sequence[Pairing]) -> tuple[list[Pairing], float]:
    """Return the games that may be forfeits or have only lost their moves, and their share."""
    games = [each for each in pairings if each.white and each.black and each.kind != "void"]
    bare = [
        each
        for each in games
        if each.entry and each.entry.is_bare and not each.overridden
        if each.entry.tags.get("Result") in AT_THE_BOARD
    ]
    return bare, len(bare) / max(len(games), 1)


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
    with_moves = {
        (each.white, each.black, each.round): each
        for each in pairings
        if each.round and each.entry and each.entry.has_play and each.kind != "void"
    }
    for pairing in pairings:
        game = with_moves.get((pairing.white, pairing.black, pairing.round or 0))
        if game and game.entry and pairing.entry and pairing.entry.is_result_of(game.entry):
            if game.kind == "unfinished" and pairing.kind != "unfinished":
                game.kind, game.points = "played", pairing.points
            pairing.kind, pairing.replaced_by = "void", game


def _void_duplicates(pairings: list[Pairing]) -> None:
    """Let the last of several entries of one game stand, since corrections come later."""
    later: dict[object, Pairing] = {}
    for pairing in reversed(pairings):
        if pairing.kind == "void" or not (entry := pairing.entry):
            continue
        keys = list(_marks_of_one_game(pairing, entry))
        others = (later[key] for key in keys if key in later)
        same = (each for each in others if not (each.entry or entry).is_next_game_after(entry))
        if other := next(same, None):
            pairing.kind, pairing.replaced_by = "void", other
        else:
            later |= dict.fromkeys(keys, pairing)


def _marks_of_one_game(pairing: Pairing, entry: Entry) -> Iterator[object]:
    seats = (pairing.white, pairing.black)
    # Two may meet again within a round, as in a knock-out, but then under another number.
    if pairing.round:
        yield seats, entry.tags["Round"]
    if entry.has_play:
        yield seats, pairing.round or entry.tags.get("Date"), entry.moves_digest
        # A known draw may well be played again, on another day or with the other colours.
        if pairing.points != AT_THE_BOARD["1/2-1/2"]:
            yield frozenset(seats), pairing.round, entry.moves_digest
