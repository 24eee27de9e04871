"""Lichess's exports, as https://lichess.org/api describes them."""

from collections.abc import Callable
from contextlib import closing

import httpx
from pydantic import BaseModel, Field, ValidationError

from plymill.sites.address import Page, PageKind, Player
from plymill.sites.visit import Host, Visit

HOST = Host("Lichess", httpx.URL("https://lichess.org"), pause_seconds=60)

# The PGN has the tags, and the JSON around it the best moves of Lichess's own analysis.
DETAILS = {"pgnInJson": "true", "clocks": "true", "evals": "true", "opening": "true"}
#: All that is standard chess or Chess960.
PERF_TYPES = "ultraBullet,bullet,blitz,rapid,classical,correspondence,chess960"
#: The least `since` that the API takes.
FIRST_MILLISECOND = 1_356_998_400_070
# A resumed stream starts a little early, since several games can begin at one instant.
OVERLAP_MILLISECONDS = 1000

PATHS: dict[PageKind, str] = {
    "game": "/game/export/{}",
    "arena": "/api/tournament/{}/games",
    "swiss": "/api/swiss/{}/games",
    "broadcast": "/api/broadcast/{}.pgn",
    "round": "/api/broadcast/round/{}.pgn",
    # A broadcast's round is a study, with a chapter for each board.
    "board": "/api/study/{}/{}.pgn",
}


class _Stamp(BaseModel):
    id: str
    created_at: int = Field(alias="createdAt")


def fetch_player(visit: Visit, player: Player, keep: Callable[[bytes], None]) -> None:
    query = DETAILS | {"perfType": PERF_TYPES}
    if player.since:
        query["since"] = str(max(FIRST_MILLISECOND, int(player.start.timestamp()) * 1000))
    if player.limit:
        query["max"] = str(player.limit)
    _stream(visit, f"/api/games/user/{player.name}", query, keep, player.limit, can_seek=True)


def fetch_page(visit: Visit, page: Page, keep: Callable[[bytes], None]) -> None:
    path = PATHS[page.kind].format(*page.ids)
    if page.kind in ("arena", "swiss"):
        _stream(visit, path, DETAILS, keep)
    elif page.kind == "game":
        keep(visit.document(path, "application/json", DETAILS))
    elif games := visit.document(path, "application/x-chess-pgn").strip():
        keep(games)


def _stream(
    visit: Visit,
    path: str,
    query: dict[str, str],
    keep: Callable[[bytes], None],
    limit: int | None = None,
    *,
    can_seek: bool = False,
) -> None:
    """Keep each game of a stream once, however often that breaks off and is asked for again."""
    seen: set[str] = set()
    place: dict[str, str] = {}

    def attempt() -> None:
        with closing(visit.lines(path, query | place)) as lines:
            for line in lines:
                try:
                    game = _Stamp.model_validate_json(line)
                except ValidationError as error:
                    raise visit.unexpected() from error
                if game.id in seen:
                    continue
                seen.add(game.id)
                keep(line)
                if len(seen) == limit:
                    return
                if can_seek:
                    place["until"] = str(game.created_at + OVERLAP_MILLISECONDS)

    visit.persist(attempt, lambda: len(seen))
