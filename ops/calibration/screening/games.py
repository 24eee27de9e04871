"""Choosing the games that the screening baseline is fitted on."""

import random
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

import chess.pgn

from plymill.model.tags import SIDES, rating_of
from plymill.ratings.fide import rating_today

# The upper ends of the bands of rating, but for the last band's.
BAND_EDGES = (1800, 2000, 2200, 2400, 2600)
# The games are those of a panel, so that each player has enough to show their own level.
PANEL_PER_BAND = 45
LEAST_PANEL_GAMES = 7
GAMES_A_TURN = 3
# A shorter game has next to no move that counts.
LEAST_PLIES = 20
# No date is kept, for the fit would then convert the ratings a second time.
KEPT_TAGS = ("Event", "Round", "White", "Black", "Result", "WhiteFideId", "BlackFideId")


@dataclass(frozen=True, slots=True)
class Pairing:
    file: Path
    offset: int
    players: tuple[str, ...]
    #: On today's scale.
    ratings: tuple[int, ...]


def band_of(rating: int) -> int:
    return bisect_right(BAND_EDGES, rating)


def picked(files: Sequence[Path]) -> Iterator[chess.pgn.Game]:
    """Yield games in such an order that any number from the head is spread over the ratings."""
    seen: set[tuple[chess.Move, ...]] = set()
    for pairing in _in_turns([pairing for file in files for pairing in _pairings(file)]):
        game = _bare_game(pairing)
        moves = tuple(game.mainline_moves())
        if len(moves) >= LEAST_PLIES and moves not in seen:
            seen.add(moves)
            yield game


def _pairings(file: Path) -> Iterator[Pairing]:
    with file.open(encoding="utf-8-sig", errors="replace") as text:
        offset = text.tell()
        while (tags := chess.pgn.read_headers(text)) is not None:
            listed = [rating for color in SIDES if (rating := rating_of(tags, color))]
            if len(listed) == len(SIDES):
                yield Pairing(
                    file,
                    offset,
                    tuple(f"{file.name} {tags[side]}" for side in SIDES.values()),
                    tuple(rating_today(rating, tags.get("Date", "")) for rating in listed),
                )
            offset = text.tell()


def _in_turns(pairings: list[Pairing]) -> Iterator[Pairing]:
    """Let the panel's players give a few games each, band after band, until none are left."""
    random.Random(0).shuffle(pairings)
    games: dict[str, list[Pairing]] = defaultdict(list)
    for pairing in pairings:
        for player in pairing.players:
            games[player].append(pairing)
    panel = _panel(pairings)
    members = set(panel)
    for player in panel:
        # A game between two of the panel tells of both.
        games[player].sort(key=lambda pairing: not members.issuperset(pairing.players))
    while any(games[player] for player in panel):
        for player in panel:
            for pairing in games[player][:GAMES_A_TURN]:
                yield pairing
                for seated in pairing.players:
                    games[seated].remove(pairing)


def _panel(pairings: Sequence[Pairing]) -> list[str]:
    played = Counter(player for pairing in pairings for player in pairing.players)
    ratings = {
        player: rating
        for pairing in pairings
        for player, rating in zip(pairing.players, pairing.ratings, strict=True)
    }
    bands: dict[int, list[str]] = defaultdict(list)
    for player in random.Random(0).sample(sorted(ratings), len(ratings)):
        if played[player] >= LEAST_PANEL_GAMES:
            bands[band_of(ratings[player])].append(player)
    turns = zip_longest(*(bands[band][:PANEL_PER_BAND] for band in sorted(bands)))
    return [player for turn in turns for player in turn if player]


def _bare_game(pairing: Pairing) -> chess.pgn.Game:
    with pairing.file.open(encoding="utf-8-sig", errors="replace") as text:
        text.seek(pairing.offset)
        game = chess.pgn.read_game(text)
    assert game is not None
    tags = {name: game.headers[name] for name in KEPT_TAGS if name in game.headers}
    white, black = pairing.ratings
    game.headers = chess.pgn.Headers(tags, WhiteElo=str(white), BlackElo=str(black))
    return game
