"""From a request to the game whose last position it means."""

from collections.abc import Callable
from dataclasses import replace

from plymill.errors import InputError
from plymill.games.game import Game
from plymill.games.limits import Limits
from plymill.games.pgn import read_game
from plymill.games.split import RawGame
from plymill.position.pasted import read_pasted
from plymill.position.request import PositionRequest


def game_asked_for(
    request: PositionRequest, limits: Limits, stored_game: Callable[[str], Game]
) -> Game:
    """Return the start and the moves up to the position, and nothing else of the game."""
    is_given = request.fen is not None or bool(request.moves)
    if is_given == (request.game_id is not None):
        raise InputError("Give either a position, as a FEN or moves, or the id of a stored game.")
    if request.game_id is None:
        game = _given_game(request, limits)
    else:
        game = replace(stored_game(request.game_id), warnings=())
    if game.error:
        raise InputError(game.error.message)
    if request.ply is not None and request.ply > len(game.moves):
        raise InputError(f"There is no ply {request.ply}: the game ends at {len(game.moves)}.")
    return Game(
        start_fen=game.start_fen,
        chess960=game.chess960,
        moves=game.moves[: request.ply],
        warnings=tuple(replace(warning, line=None) for warning in game.warnings),
    )


def _given_game(request: PositionRequest, limits: Limits) -> Game:
    pasted = read_pasted("startpos" if request.fen is None else request.fen)
    tags = [("FEN", pasted.fen), ("Variant", "Chess960" * (request.chess960 or pasted.is_chess960))]
    movetext = " ".join([pasted.moves, *request.moves])
    return read_game(RawGame(1, tags, movetext, marker="*", warnings=[*pasted.warnings]), limits)
