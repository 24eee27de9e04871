"""A TRF's pairings, with the PGNs' games attached. Where the two differ, the TRF stands."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from plymill.events.pairings import OPEN, Pairing, Person, Points
from plymill.events.report import Fault, Kind, Severity
from plymill.events.roster import Roster
from plymill.events.sources.pgn import is_bare_result
from plymill.model.notices import notice_text
from plymill.model.text import counted, quote
from plymill.reading.trf.types import SHARES, Trf, TrfPairing


def take_pairings(trfs: Sequence[Trf], pairings: list[Pairing], roster: Roster) -> Iterator[Fault]:
    """Add the TRFs' pairings to the PGNs' *pairings*, and yield each disagreement.

    A game that a TRF has too gives its place and its moves to the TRF's pairing.
    """
    if not trfs:
        return
    people = [roster.numbered(place) for place in range(len(trfs))]
    filed = [each for at, trf in enumerate(trfs) for each in _pairings(trf, at, people[at])]
    home = {person: at for at, numbered in enumerate(people) for person in numbered.values()}
    games = [each for each in pairings if each.kind != "void"]
    attached = _attach(games, filed, home)
    for game, own in attached.items():
        own.index, own.entry, own.date = game.index, game.entry, own.date or game.date
        own.board = own.board or game.board
        pairings[game.index] = own
    for own in filed:
        if not own.entry:
            own.index = len(pairings)
            pairings.append(own)
    for game, own in attached.items():
        yield from _disagreements(game, own)
    yield from _strays([each for each in games if each not in attached], trfs, home)
    if games and (bare := sum(each.kind == "played" and not each.entry for each in filed)):
        message = f"The PGNs lack {counted(bare, 'game')} of the TRF. The results count."
        yield Fault(code="not_in_pgn", severity="note", message=message)
    for trf in trfs:
        yield from _faults_of(trf)


def _pairings(trf: Trf, place: int, people: dict[int, Person]) -> Iterator[Pairing]:
    teams = {each.number: each.team for each in trf.players}
    matches: defaultdict[int, dict[frozenset[str | None], int]] = defaultdict(dict)
    for each in trf.pairings:
        # A team's reserve who sits out a round has no bye.
        if trf.teams and not each.black and each.white_result == "Z":
            continue
        sides = teams[each.white], teams.get(each.black or 0)
        board = None
        if each.board and each.black:
            numbers = matches[each.round]
            board = f"{numbers.setdefault(frozenset(sides), len(numbers) + 1)}.{each.board}"
        white, black = people[each.white], people.get(each.black or 0)
        yield Pairing(
            index=-1,
            round=each.round,
            white=white,
            black=black,
            kind="void" if white is black else _kind(each),
            points=(SHARES[each.white_result], SHARES[each.black_result or "Z"]),
            board=board,
            is_rated=each.white_result not in "WDL",
            is_full_bye=each.white_result in "F+",
            named_teams=sides,
            date=trf.round_dates.get(each.round),
            trf=place,
            is_in_trf=True,
            has_colors=each.has_colors,
        )


def _kind(pairing: TrfPairing) -> Kind:
    if pairing.white_result == "*":
        return "unfinished"
    if not pairing.black_result:
        return "bye"
    results = (pairing.white_result, pairing.black_result)
    is_whole = sum(SHARES[each] for each in results) == 1
    return "played" if is_whole and all(each in "1=0WDL" for each in results) else "forfeit"


def _attach(
    games: Sequence[Pairing], filed: Sequence[Pairing], home: dict[Person, int]
) -> dict[Pairing, Pairing]:
    """Return the TRF's pairing for each game that has one. The surest fits go first."""
    free: defaultdict[Person, dict[Pairing, None]] = defaultdict(dict)
    paired = {each.round for each in filed if each.black}
    for own in filed:
        for person in own.players:
            free[person][own] = None

    def are_same(game: Pairing, own: Pairing) -> bool:
        return set(game.players) == set(own.players)

    def has_stranger(game: Pairing, own: Pairing) -> bool:
        is_new = any(person not in home for person in game.players)
        return is_new and len(game.players) == len(own.players)

    tests: tuple[Callable[[Pairing, Pairing], object], ...] = (
        lambda game, own: (
            game.round == own.round and (game.white, game.black) == (own.white, own.black)
        ),
        lambda game, own: game.round == own.round and are_same(game, own),
        # Both games of a double round may have one number in the PGN.
        lambda game, own: (
            game.black
            and (game.white, game.black) == (own.white, own.black)
            and (not game.round or game.round in paired)
        ),
        lambda game, own: (
            game.black and are_same(game, own) and (not game.round or game.round in paired)
        ),
        lambda game, own: game.round == own.round and has_stranger(game, own),
    )
    attached: dict[Pairing, Pairing] = {}
    for fits in tests:
        for game in (each for each in games if each not in attached):
            near = (own for person in game.players for own in free.get(person, ()))
            if found := next((own for own in near if fits(game, own)), None):
                attached[game] = found
                for person in found.players:
                    free[person].pop(found, None)
    return attached


def _disagreements(game: Pairing, own: Pairing) -> Iterator[Fault]:
    is_swapped = game.white is own.black or game.black is own.white
    if strangers := [each for each in game.players if each not in own.players]:
        message = f"The PGN has {quote(strangers[0].name)} here, who is not in the TRF."
        yield own.fault("trf_name", "warning", f"{message} The game is taken to be this one.")
    if game.round and game.round != own.round:
        message = f"The PGN has it in round {game.round}. The TRF's round counts."
        yield own.fault("trf_round", "warning", message)
    own.is_reversed = is_swapped
    if is_swapped and own.has_colors:
        message = "The PGN has the colours the other way round. Its moves count for nobody."
        yield own.fault("trf_colors", "warning", message)
    points = (game.points[1], game.points[0]) if is_swapped else game.points
    if own.kind in OPEN and game.kind not in OPEN:
        own.kind, own.points = game.kind, points
        message = f"The TRF has no result yet. The PGN's {own.result} counts."
        yield own.fault("trf_result", "note", message)
    elif own.kind not in OPEN and (found := _other_result(game, points, own)):
        yield own.fault("trf_result", *found)


def _other_result(game: Pairing, points: Points, own: Pairing) -> tuple[Severity, str] | None:
    """*points* are the game's, with the TRF's White first."""
    if game.kind in OPEN:
        return "note", f"The PGN has no result. The TRF's {own.result} counts."
    if points[: len(own.players)] != own.points[: len(own.players)]:
        theirs = f"The PGN scores {points[0]:g} for {own.players[0].name}."
        return "error", f"The TRF has the result {own.result}, which counts. {theirs}"
    if own.kind == "forfeit" and game.kind == "played" and game.entry and game.entry.has_play:
        return "error", "The TRF's result is a forfeit, which counts. The PGN has a played game."
    if own.kind == "played" and game.kind == "forfeit" and not is_bare_result(game):
        return "warning", "The PGN's result is a forfeit. The TRF's played game counts."
    return None


def _strays(
    games: Sequence[Pairing], trfs: Sequence[Trf], home: dict[Person, int]
) -> Iterator[Fault]:
    """Deal with the games that no TRF has."""
    paired = [trf.paired_rounds for trf in trfs]
    later: dict[tuple[int, int], Pairing] = {}
    foreign = []
    for game in games:
        game.trf = next((home[each] for each in game.players if each in home), None)
        if game.trf is None:
            foreign.append(game)
        elif game.round and game.round > paired[game.trf]:
            later.setdefault((game.trf, game.round), game)
        elif not game.is_named_play_off:
            is_absence = game.kind == "bye" and not game.points_of(game.players[0])
            game.kind = "void"
            if not is_absence:
                yield game.fault("not_in_trf", "error", "The TRF has no such pairing. Not counted.")
    for game in later.values():
        message = "The TRF has no pairings for this round, so the PGN's are taken."
        yield Fault(code="not_in_trf", severity="warning", round=game.round, message=message)
    if foreign:
        message = (
            f"The players of {counted(len(foreign), 'game')}, from this one on, are in no TRF. "
            "They are ranked apart."
        )
        yield foreign[0].fault("not_in_trf", "warning", message)


def _faults_of(trf: Trf) -> Iterator[Fault]:
    for notice in trf.errors:
        yield Fault(code=notice.code, severity="error", message=notice_text("The TRF", notice))
    for notice in trf.warnings:
        yield Fault(code=notice.code, severity="warning", message=notice_text("The TRF", notice))
