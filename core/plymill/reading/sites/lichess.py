"""Lichess's exports, as https://lichess.org/api describes them."""

from collections.abc import Generator
from contextlib import closing

import httpx
from pydantic import BaseModel, Field, ValidationError

from plymill.reading.sites.address import Page, PageKind, Player
from plymill.reading.sites.session import Download, Host, Session

HOST = Host("Lichess", httpx.URL("https://lichess.org"), pause_seconds=60)

# The PGN has the tags, and the JSON around it the best moves of Lichess's own analysis.
DETAILS = {"pgnInJson": "true", "clocks": "true", "evals": "true", "opening": "true"}
# Chosen here, since with `perfType` Lichess orders and bounds games by their last move, and a
# stream that is resumed by their start loses some (lila#15929).
VARIANTS = ("standard", "fromPosition", "chess960")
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


class _Game(BaseModel):
    id: str
    created_at: int = Field(alias="createdAt")
    variant: str = "standard"


def fetch_player(session: Session, player: Player, download: Download) -> None:
    path, limit = f"/api/games/user/{player.name}", player.limit
    query = dict(DETAILS)
    if player.since:
        query["since"] = str(max(FIRST_MILLISECOND, int(player.start.timestamp()) * 1000))
    seen: set[str] = set()
    place = {"max": str(limit)} if limit else {}

    def attempt() -> None:
        nonlocal place
        with closing(_unseen(session, path, query | place, seen)) as games:
            for game, line in games:
                place = {"until": str(game.created_at + OVERLAP_MILLISECONDS)}
                if game.variant in VARIANTS:
                    download.add(line)
                else:
                    download.pass_over()
                if download.count == limit:
                    return

    session.retrying(attempt, lambda: len(seen))
    # Other variants took up some of `max`. The stream that goes on is closed once it gave enough.
    if limit and download.count < limit <= len(seen):
        session.retrying(attempt, lambda: len(seen))


def fetch_page(session: Session, page: Page, download: Download) -> None:
    path = PATHS[page.kind].format(*page.ids)
    if page.kind in ("arena", "swiss"):
        _fetch_tournament(session, path, download)
    elif page.kind == "game":
        download.add(session.document(path, "application/json", DETAILS))
    elif games := session.document(path, "application/x-chess-pgn").strip():
        download.add(games)


def _fetch_tournament(session: Session, path: str, download: Download) -> None:
    seen: set[str] = set()

    def attempt() -> None:
        with closing(_unseen(session, path, DETAILS, seen)) as games:
            for _, line in games:
                download.add(line)

    session.retrying(attempt, lambda: len(seen))


def _unseen(
    session: Session, path: str, query: dict[str, str], seen: set[str]
) -> Generator[tuple[_Game, bytes]]:
    """Yield the games of a stream whose ids are not in *seen*, and add those."""
    with closing(session.lines(path, query)) as lines:
        for line in lines:
            try:
                game = _Game.model_validate_json(line)
            except ValidationError as error:
                raise session.unexpected() from error
            if game.id not in seen:
                seen.add(game.id)
                yield game, line
