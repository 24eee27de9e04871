"""A service's members: how a game names them, and what is left of it without one of them."""

import json
from collections.abc import Mapping, ValuesView
from dataclasses import replace
from datetime import datetime
from typing import Literal

import chess
from pydantic import BaseModel, Field

from plymill.model.game import Game, Notice
from plymill.model.record import Status
from plymill.model.tags import SIDES, site_of

MEMBER_TAGS = {color: f"{side}Member" for color, side in SIDES.items()}
MAX_ID_CHARACTERS = 200
MAX_METADATA_BYTES = 4_096
MAX_METADATA_DEPTH = 10
ANONYMOUS = "Anonymous"

# Any other tag may name a player, or lead to a page that does.
_IMPERSONAL_TAGS = ("Date", "Result", "TimeControl", "Variant", "FEN", "SetUp", "ECO", "Opening")
_OWN_TAGS = ("", "Member", "Elo", "Title", "FideId")


class ListedGame(BaseModel):
    """A stored game, without its moves."""

    id: str
    game_id: str | None = Field(description="Your own id for it.")
    batch_id: str
    status: Status
    created_at: datetime = Field(description="When its batch was sent.")
    white: str
    black: str
    white_member: str | None
    black_member: str | None
    result: str
    plies: int
    opening: str | None
    white_accuracy: float | None
    black_accuracy: float | None
    metadata: dict[str, object] | None


class GamePage(BaseModel):
    games: list[ListedGame]
    next_cursor: int | None


class Erasure(BaseModel):
    status: Literal["done", "pending"] = Field(
        description="A pending erasure goes on by itself. Ask again to learn when it is done."
    )


class Link(BaseModel):
    path: str = Field(description="On this server. Whoever has it can see the page.")
    expires_at: datetime


def member_of(tags: Mapping[str, str], color: chess.Color) -> str | None:
    return tags.get(MEMBER_TAGS[color]) or None


def with_checked_members(game: Game) -> Game:
    """Reject a game that could not be found by its member."""
    if all(len(game.tags.get(tag, "")) <= MAX_ID_CHARACTERS for tag in MEMBER_TAGS.values()):
        return game
    message = f"A member's id is past the limit of {MAX_ID_CHARACTERS} characters."
    return Game(game.tags, error=Notice("bad_member", message))


def with_metadata(game: Game, metadata: object) -> Game:
    """Return *game* with this metadata or, if it cannot be kept, with a warning."""
    if metadata is None:
        return game
    if isinstance(metadata, dict) and _fits(metadata):
        return replace(game, metadata=metadata)
    message = (
        f"The metadata is left out. It must be an object of at most {MAX_METADATA_BYTES:,} bytes "
        f"and {MAX_METADATA_DEPTH} levels."
    )
    return replace(game, metadata=None, warnings=(*game.warnings, Notice("bad_metadata", message)))


def _fits(metadata: dict[str, object]) -> bool:
    level: list[object] = [metadata]
    for _ in range(MAX_METADATA_DEPTH):
        parts = (each.values() if isinstance(each, dict) else each for each in level)
        level = [item for part in parts if isinstance(part, list | ValuesView) for item in part]
    if any(isinstance(each, dict | list) for each in level):
        return False
    try:
        text = json.dumps(metadata, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
        return len(text.encode()) <= MAX_METADATA_BYTES
    except ValueError:
        return False


def without_member_tags(tags: Mapping[str, str]) -> dict[str, str]:
    return {name: text for name, text in tags.items() if name not in MEMBER_TAGS.values()}


def without_members(game: Game) -> Game:
    if game.metadata is None and game.tags.keys().isdisjoint(MEMBER_TAGS.values()):
        return game
    return replace(game, tags=without_member_tags(game.tags), metadata=None)


def kept_for(game: Game, color: chess.Color, new_id: str) -> Game:
    """Return the game with no word in it but what is certainly not of *color*'s opponent."""
    kept = (*_IMPERSONAL_TAGS, *(SIDES[color] + each for each in _OWN_TAGS))
    tags = {name: game.tags[name] for name in kept if name in game.tags}
    # The site's name alone leads to no game, and says how to read the clocks and the ratings.
    tags |= {"Site": site} if (site := site_of(game.tags)) else {}
    error = game.error and Notice(game.error.code, "The game could not be read.")
    return Game(
        tags | {SIDES[not color]: ANONYMOUS, "GameId": new_id},
        game.start_fen,
        game.chess960,
        game.moves,
        error=error,
        analysis=game.analysis,
    )
