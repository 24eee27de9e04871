"""One player's games among a command's inputs, and their records."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from plymill.local.protocol import Backend
from plymill.model.choices import DEFAULT_MODEL
from plymill.model.errors import InputError
from plymill.model.game import Game
from plymill.model.notices import player
from plymill.model.record import Record
from plymill.model.tags import SIDES
from plymill.planning.order import Order
from plymill.players.names import choose_name, color_of, may_be
from plymill.reading.sites.address import Player
from plymill.reading.sources import address_of
from plymill.scoring.score import score_as_read
from plymill_cli.inputs import read_inputs
from plymill_cli.progress import Meter

#: Games by their index among all that were read.
Games = dict[int, Game]


def account_in(files: Sequence[Path]) -> str | None:
    """Return the NAME in `lichess:NAME` or `chesscom:NAME`, if the inputs have just one."""
    names = {found.name.lower() for file in files if isinstance(found := address_of(file), Player)}
    return names.pop() if len(names) == 1 else None


def games_of_player(files: Sequence[Path], wanted: str) -> tuple[str, Games]:
    """Return the player's name as the games spell it, and the games. No others stay in memory."""
    counts: Counter[str] = Counter()
    kept: Games = {}
    for index, game in enumerate(read_inputs(files)):
        names = [player(game.tags, side) for side in SIDES.values()]
        counts.update(names)
        if any(may_be(wanted, name) for name in names):
            kept[index] = game
        elif game.error and not game.tags:
            # An unreadable file or a gap in a download may have held the player's games.
            kept[index] = game
    nameless = [game.error for game in kept.values() if game.error and not game.tags]
    if nameless and len(nameless) == len(kept):
        raise InputError(nameless[0].message)
    name = choose_name(wanted, counts)
    return name, {
        index: game
        for index, game in kept.items()
        if not game.tags or color_of(name, game.tags) is not None
    }


def needs_search(game: Game, order: Order | None, *, needs_lines: bool) -> bool:
    """Say whether a search is asked for, or the game's own evaluations lack what is needed.

    Without an *order* nothing is searched. Only plymill's records have the engine's lines.
    """
    if order is None or not game.moves:
        return False
    if order.preset or order.depth or game.analysis is None:
        return True
    if game.analysis.engine:
        return False
    scores = [each.score for each in game.analysis.positions]
    # Files leave out the first position and a checkmate.
    return needs_lines or len(scores) < len(game.moves) or not all(scores[1:-1])


def records_of(
    games: Games,
    order: Order | None,
    open_backend: Callable[[], AbstractContextManager[Backend]],
    *,
    needs_lines: bool,
) -> Iterator[Record]:
    """Yield the games' records, each under its own index. Those that need a search come last."""
    unsearched: Games = {}
    for index, game in games.items():
        if needs_search(game, order, needs_lines=needs_lines):
            unsearched[index] = game
        else:
            yield score_as_read(game, index, DEFAULT_MODEL)
    if order and unsearched:
        meter = Meter()
        with open_backend() as backend, meter.shown():
            records = backend.review(list(unsearched.values()), order, meter)
            for index, record in zip(unsearched, records, strict=True):
                yield record.model_copy(update={"index": index})
