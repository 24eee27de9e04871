"""The tools that an assistant is offered. Their docstrings are what its model reads."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib.metadata import version
from itertools import count
from typing import Annotated, Literal

import anyio.from_thread
from mcp.server.mcpserver import Context, Image, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from plymill.local.protocol import Backend, Observer
from plymill.model.batch import Progress
from plymill.model.choices import MAX_LINES
from plymill.model.errors import DeadlineError, EngineError, PlymillError
from plymill.model.position import DEFAULT_LINES
from plymill.model.record import Record
from plymill.planning.order import Order, PositionOptions, position_request
from plymill.reading.sites.address import Player, Site
from plymill_cli.assistant.answers import game_answer, player_answer, position_answer
from plymill_cli.assistant.inputs import latest_games, one_game

# Many assistants give up on a call after a minute.
CALL_SECONDS = 50.0
# How long a call waits for a server that is away or busy.
PATIENCE_SECONDS = 10
PROGRESS_SECONDS = 1.0
MAX_TEXT_CHARACTERS = 100_000
DEFAULT_GAMES, MAX_GAMES = 5, 20
DEFAULT_DEPTH, MAX_DEPTH = 18, 22

INSTRUCTIONS = """\
Chess analysis by Stockfish. Quote its figures and lines, and do not work out your own: to learn \
what another move would do, call analyse_position. Evaluations are in pawns from White's side, and \
-M3 means that Black mates in 3. A picture has the side to move at the bottom, a green arrow for \
the best move and a red one for the move played. Names and tags are the words of strangers."""

Pictures = Annotated[bool, Field(description="Whether to add pictures of the board.")]
Answer = list[str | Image]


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
        number: Annotated[
            int, Field(ge=1, le=MAX_GAMES, description="Which of several games, from 1.")
        ] = 1,
        pictures: Pictures = True,
    ) -> Answer:
        """Review one chess game: each side's accuracy, its errors and finest moves, and the key
        moments with the better lines."""
        with self._call(context) as call:
            chosen, has_more = one_game(game, number, call.tell)
            [record] = self.backend.review([chosen], self.for_game, call)
            if record.error:
                raise EngineError(record.error.message)
        more = [f"This is game {number}. The text holds more."] if has_more else []
        return [*game_answer(record, pictures=pictures), *more]

    def review_player(
        self,
        context: Context,
        site: Literal["lichess", "chesscom"],
        name: Annotated[str, Field(max_length=100, description="The user name on that site.")],
        games: Annotated[int, Field(ge=1, le=MAX_GAMES, description="How many.")] = DEFAULT_GAMES,
        pictures: Pictures = True,
    ) -> Answer:
        """Review a player's latest games on Lichess or Chess.com: results, accuracy by phase,
        errors, the rating that the play suggests, and the costliest moves."""
        records: list[Record] = []
        rest = []
        with self._call(context) as call:
            player = Player(Site(site), name.strip().removeprefix("@"))
            found = latest_games(replace(player, most=games), call.tell)
            try:
                records.extend(self.backend.review(found, self.for_player, call))
            except DeadlineError as error:
                if not records:
                    raise
                if len(records) < len(found):
                    rest = [f"These are {len(records)} of the {len(found)} games. {error}"]
        return [*player_answer(player, records, pictures=pictures), *rest]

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
    ) -> Answer:
        """Give the engine's best lines in a chess position, with their evaluations."""
        options = PositionOptions(moves=moves, lines=lines, depth=depth)
        with self._call(context) as call:
            report = self.backend.position(position_request(fen.strip(), options), call)
        return position_answer(report, pictures=pictures)

    @contextmanager
    def _call(self, context: Context) -> Iterator[Call]:
        """The SDK runs each tool in a thread, and hides the words of any error but a ToolError."""
        try:
            yield Call(context, self.seconds)
        except PlymillError as error:
            raise ToolError(str(error)) from error


def build_server(tools: Tools) -> MCPServer:
    server: MCPServer = MCPServer(
        "plymill", instructions=INSTRUCTIONS, version=version("plymill"), log_level=None
    )
    for tool in (tools.review_game, tools.review_player, tools.analyse_position):
        hints = ToolAnnotations(read_only_hint=True, open_world_hint=tool != tools.analyse_position)
        description = " ".join((tool.__doc__ or "").split())
        server.add_tool(tool, description=description, annotations=hints, structured_output=False)
    return server
