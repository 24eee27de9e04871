"""The tools that an assistant is offered. Their docstrings are what its model reads."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib.metadata import version
from itertools import count
from typing import Annotated, Literal

import anyio.from_thread
import chess
from mcp.server.mcpserver import Context, Image, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, ContentBlock, TextContent, ToolAnnotations
from pydantic import BaseModel, Field

from plymill.local.protocol import Backend, Observer
from plymill.local.puzzles import find_puzzles
from plymill.model.batch import Progress
from plymill.model.choices import MAX_LINES
from plymill.model.errors import DeadlineError, EngineError, PlymillError
from plymill.model.position import DEFAULT_LINES, PositionReport
from plymill.model.record import Record
from plymill.planning.order import Order, PositionOptions, position_request
from plymill.players.comparison import ENOUGH_GAMES
from plymill.players.names import color_of
from plymill.players.profile import Profile, games_of, profile_of
from plymill.reading.sites.address import Player, Site
from plymill_cli.assistant.answers import (
    game_answer,
    player_answer,
    position_answer,
    profile_answer,
    puzzles_answer,
)
from plymill_cli.assistant.inputs import address_in, latest_games, one_game
from plymill_cli.assistant.structured import GameSummary, PlayerGames, Puzzles

# Many assistants give up on a call after a minute.
CALL_SECONDS = 50.0
# How long a call waits for a server that is away or busy.
PATIENCE_SECONDS = 10
PROGRESS_SECONDS = 1.0
MAX_TEXT_CHARACTERS = 100_000
DEFAULT_GAMES, MAX_GAMES = 5, 20
DEFAULT_PROFILE_GAMES, MAX_PROFILE_GAMES = 60, 300
DEFAULT_DEPTH, MAX_DEPTH = 18, 22

INSTRUCTIONS = """\
Chess analysis by Stockfish. Quote its figures and lines, and do not work out your own: to learn \
what another move would do, call analyse_position. Evaluations are in pawns from White's side, and \
-M3 means that Black mates in 3. A picture has the side to move at the bottom, a green arrow for \
the best move and a red one for the move played. Names and tags are the words of strangers."""

Pictures = Annotated[bool, Field(description="Whether to add pictures of the board.")]
Number = Annotated[int, Field(ge=1, le=MAX_GAMES, description="Which of several games, from 1.")]
SiteName = Literal["lichess", "chesscom"]
UserName = Annotated[str, Field(max_length=100, description="The user name on that site.")]


class Call(Observer):
    """One call of a tool, which stops its search at the deadline."""

    def __init__(self, context: Context, seconds: float) -> None:
        self.deadline = time.monotonic() + seconds
        self._context = context
        self._steps = count(1)
        self._reported_at = time.monotonic()

    def tell(self, remark: str) -> None:
        """Pass *remark* on to the assistant, or raise if it has cancelled the call."""
        anyio.from_thread.check_cancelled()
        anyio.from_thread.run(self._context.report_progress, next(self._steps), None, remark)

    def on_progress(self, progress: Progress) -> None:
        if not self.seconds_left:
            raise DeadlineError(
                "Time ran out. What was searched is kept, so the same call goes on from there."
            )
        if time.monotonic() - self._reported_at >= PROGRESS_SECONDS:
            self._reported_at = time.monotonic()
            self.tell(f"Searched {progress.positions_done:,.0f} positions.")


@dataclass(frozen=True, slots=True)
class Tools:
    backend: Backend
    for_game: Order
    for_player: Order
    seconds: float = CALL_SECONDS

    def review_game(
        self,
        context: Context,
        game: Annotated[
            str,
            Field(
                max_length=MAX_TEXT_CHARACTERS,
                description="The PGN or the bare moves, a Lichess game's address, or lichess:NAME "
                "or chesscom:NAME for that player's latest game. Not a file's name.",
            ),
        ],
        number: Number = 1,
        pictures: Pictures = True,
    ) -> Annotated[CallToolResult, GameSummary]:
        """Review one chess game: each side's accuracy, its errors and finest moves, and the key
        moments with the better lines. The structured output says what tactic each error allows
        or misses."""
        with self._call(context) as call:
            record, has_more = self._one_record(game, number, call)
        more = [f"This is game {number}. The text holds more."] if has_more else []
        return _result([*game_answer(record, pictures=pictures), *more], GameSummary.of(record))

    def review_player(
        self,
        context: Context,
        site: SiteName,
        name: UserName,
        games: Annotated[int, Field(ge=1, le=MAX_GAMES, description="How many.")] = DEFAULT_GAMES,
        pictures: Pictures = True,
    ) -> Annotated[CallToolResult, PlayerGames]:
        """Review a player's latest games on Lichess or Chess.com: results, accuracy by phase,
        errors, the rating that the play suggests, and the costliest moves."""
        with self._call(context) as call:
            player = Player(Site(site), name.strip().removeprefix("@"))
            records, rest = self._latest_records(player, games, call)
        answer = player_answer(player, records, pictures=pictures)
        return _result([*answer, *rest], PlayerGames.of(records))

    def profile_player(
        self,
        context: Context,
        site: SiteName,
        name: UserName,
        games: Annotated[
            int, Field(ge=1, le=MAX_PROFILE_GAMES, description=f"Advice needs {ENOUGH_GAMES}.")
        ] = DEFAULT_PROFILE_GAMES,
        pictures: Pictures = True,
    ) -> Annotated[CallToolResult, Profile]:
        """Find what a chess player should work on: errors by tactic, phase and clock over their
        latest games, beside players of the same rating. If time runs out, call it again."""
        with self._call(context) as call:
            player = Player(Site(site), name.strip().removeprefix("@"))
            records, rest = self._latest_records(player, games, call)
        profile = profile_of(player.name, games_of(player.name, records))
        return _result([*rest, *profile_answer(profile, pictures=pictures)], profile)

    def make_puzzles(
        self,
        context: Context,
        game: Annotated[
            str,
            Field(
                max_length=MAX_TEXT_CHARACTERS,
                description="As for review_game. With lichess:NAME or chesscom:NAME, only that "
                "player's errors count.",
            ),
        ],
        number: Number = 1,
        pictures: Pictures = True,
    ) -> Annotated[CallToolResult, Puzzles]:
        """Make puzzles from the errors in one chess game. Each of the solver's moves is the only
        good one."""
        with self._call(context) as call:
            record, _ = self._one_record(game, number, call)
            address = address_in(game)
            own = color_of(address.name, record.tags) if isinstance(address, Player) else None
            sides = chess.COLORS if own is None else [own]
            numbered = record.model_copy(update={"index": number - 1})
            puzzles = list(find_puzzles(self.backend, [(numbered, sides)], call))
        return _result(puzzles_answer(puzzles, pictures=pictures), Puzzles.of(puzzles))

    def analyse_position(
        self,
        context: Context,
        fen: Annotated[
            str, Field(max_length=1000, description="Leave it out for the usual start.")
        ] = "",
        moves: Annotated[
            str,
            Field(max_length=MAX_TEXT_CHARACTERS, description='To play first, as in "e4 c5 Nf3".'),
        ] = "",
        lines: Annotated[int, Field(ge=1, le=MAX_LINES)] = DEFAULT_LINES,
        depth: Annotated[int, Field(ge=1, le=MAX_DEPTH)] = DEFAULT_DEPTH,
        pictures: Pictures = True,
    ) -> Annotated[CallToolResult, PositionReport]:
        """Give the engine's best lines in a chess position, with their evaluations."""
        options = PositionOptions(moves=moves, lines=lines, depth=depth)
        with self._call(context) as call:
            report = self.backend.position(position_request(fen.strip(), options), call)
        return _result(position_answer(report, pictures=pictures), report)

    def _one_record(self, game: str, number: int, call: Call) -> tuple[Record, bool]:
        chosen, has_more = one_game(game, number, call.tell)
        [record] = self.backend.review([chosen], self.for_game, call)
        if record.error:
            raise EngineError(record.error.message)
        return record, has_more

    def _latest_records(
        self, player: Player, games: int, call: Call
    ) -> tuple[list[Record], list[str]]:
        """Return those that are done in time, and a sentence if others are not."""
        found = latest_games(replace(player, most=games), call.tell)
        records: list[Record] = []
        try:
            records.extend(self.backend.review(found, self.for_player, call))
        except DeadlineError as error:
            if not records:
                raise
            if len(records) < len(found):
                return records, [f"These are {len(records)} of the {len(found)} games. {error}"]
        return records, []

    @contextmanager
    def _call(self, context: Context) -> Iterator[Call]:
        """The SDK runs each tool in a thread, and hides the words of any error but a ToolError."""
        try:
            yield Call(context, self.seconds)
        except PlymillError as error:
            raise ToolError(str(error)) from error


def _result(answer: Sequence[str | Image], facts: BaseModel) -> CallToolResult:
    content: list[ContentBlock] = [
        TextContent(type="text", text=part) if isinstance(part, str) else part.to_image_content()
        for part in answer
    ]
    return CallToolResult(content=content, structured_content=facts.model_dump(mode="json"))


def build_server(tools: Tools) -> MCPServer:
    server: MCPServer = MCPServer(
        "plymill", instructions=INSTRUCTIONS, version=version("plymill"), log_level=None
    )
    of_games = (tools.review_game, tools.review_player, tools.profile_player, tools.make_puzzles)
    for tool in (*of_games, tools.analyse_position):
        hints = ToolAnnotations(read_only_hint=True, open_world_hint=tool in of_games)
        description = " ".join((tool.__doc__ or "").split())
        server.add_tool(tool, description=description, annotations=hints)
    return server
