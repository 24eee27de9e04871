"""The little that a profile needs of one side of one game. A server stores it beside the record."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date
from hashlib import blake2b

import chess
from pydantic import Field

from plymill.model.boards import fen_of
from plymill.model.choices import ModelName, RatingScale
from plymill.model.notation import best_in_san, numbered_line
from plymill.model.notices import player
from plymill.model.record import Label, MoveRecord, Part, Record, Side
from plymill.model.replay import boards_of, game_of_record
from plymill.model.tags import ROSTER, SIDES, rating_of, site_of
from plymill.players.norms import Search, Setting, search_of
from plymill.players.speed import Speed, speed_of, time_control
from plymill.players.tally import Tally
from plymill.scoring.rating.marks import Mark, marks_of_record
from plymill.scoring.score import rescored

#: Goes up whenever the same record would give other facts. A server then makes them again.
FACTS_VERSION = 2
#: The norms hold for this model, so a game under another is scored again.
MODEL = ModelName.REVIEW
DECIMALS = 4

_ADDRESS = re.compile(
    r"https://(lichess\.org/\w{8}|www\.chess\.com/game/(\w{1,9}/)?[0-9]{1,20})", re.ASCII
)


class Position(Part):
    """A move of the player's, with the position before it."""

    ply: int
    fen: str
    move: str = Field(description="With its number, as in `12... Nf6`.")
    uci: str
    label: Label | None
    loss: float = Field(description="In points of winning chance.")
    best: str | None = Field(description="The engine's choice, in UCI.")
    best_san: str | None
    comment: str | None


class SideFacts(Part):
    #: Equal for two copies of a game.
    digest: str
    is_white: bool
    opponent: str
    day: date | None
    #: The game's page on Lichess or Chess.com.
    address: str | None
    chess960: bool
    #: The opening's family, such as "Sicilian Defense".
    opening: str | None
    speed: Speed | None
    has_increment: bool
    search: Search | None
    #: Only a Lichess blitz or rapid rating, which is the scale of the norms.
    rating: int | None
    #: Where there is no such rating: the level and the gap of the game's `Mark` on that scale.
    mark: int | None
    gap: int = 0
    #: The player's rating less the opponent's, on any scale.
    lead: int | None
    points: float | None
    side: Side
    #: By the names in `MEASURES`. Zeros are left out.
    counts: dict[str, float]
    #: The points that were lost, for each measure that can be a finding.
    costs: dict[str, float]
    #: The ply of the costliest move for each of those, and of the first out of the book.
    examples: dict[str, int]
    positions: dict[int, Position]
    #: The moves before the player left the book, if the opponent had not.
    book_line: str | None

    @property
    def lichess_mark(self) -> Mark | None:
        return None if self.mark is None else Mark(RatingScale.LICHESS, self.mark, self.gap)

    def setting(self, rating: float) -> Setting:
        speed = self.speed if self.rating else None
        lead = self.lead or 0
        return Setting(rating, lead, self.is_white, speed, self.has_increment, self.search)


class GameFacts(Part):
    white: SideFacts | None
    black: SideFacts | None

    def of(self, color: chess.Color) -> SideFacts | None:
        return self.white if color == chess.WHITE else self.black


def facts_of(
    record: Record,
    boards: Sequence[chess.Board] = (),
    marks: Mapping[chess.Color, Mark] | None = None,
) -> GameFacts:
    """Return the facts of each side that has a judged move. The arguments are as in `Scored`."""
    record = rescored(record, MODEL)
    boards = boards or boards_of(game_of_record(record))
    sides = {
        color: side
        for color, side in zip(chess.COLORS, (record.white, record.black), strict=True)
        if side and side.accuracy is not None
    }
    unrated = [color for color in sides if not _lichess_rating(record, color)]
    if unrated and marks is None:
        found_marks = marks_of_record(record, [RatingScale.LICHESS], boards)
        marks = {color: mark for color, [mark] in found_marks.items()}
    marks = {color: mark for color, mark in (marks or {}).items() if color in unrated}
    tallies = {color: Tally(record, color, side) for color, side in sides.items()}
    plies = {move.ply for tally in tallies.values() for move in tally.examples.values()}
    shown = _positions(record, boards, plies)
    found = {color: _facts(tally, marks.get(color), shown) for color, tally in tallies.items()}
    return GameFacts(white=found.get(chess.WHITE), black=found.get(chess.BLACK))


def _facts(tally: Tally, mark: Mark | None, shown: dict[int, Position]) -> SideFacts:
    record, color = tally.record, tally.color
    tags, control = record.tags, time_control(record.tags)
    own, other = rating_of(tags, color), rating_of(tags, not color)
    departure = tally.examples.get("left_first")
    return SideFacts(
        digest=_digest(record),
        is_white=color,
        opponent=player(tags, SIDES[not color]),
        day=_day(tags),
        address=next(_addresses(tags), None),
        chess960=record.chess960,
        opening=record.opening and re.split("[:,]", record.opening.name)[0],
        speed=speed_of(tags),
        has_increment=bool(control and control[1]),
        search=search_of(record),
        rating=_lichess_rating(record, color),
        mark=mark.level if mark else None,
        gap=mark.gap if mark else 0,
        lead=own - other if own and other else None,
        points=tally.points,
        side=tally.side,
        counts={key: round(count, DECIMALS) for key, count in tally.counts.items() if count},
        costs={key: round(cost, DECIMALS) for key, cost in tally.costs.items()},
        examples={key: move.ply for key, move in tally.examples.items()},
        positions={move.ply: shown[move.ply] for move in tally.examples.values()},
        book_line=departure and _line(record.moves[: departure.ply - 1]),
    )


def _positions(
    record: Record, boards: Sequence[chess.Board], plies: set[int]
) -> dict[int, Position]:
    return {
        move.ply: Position(
            ply=move.ply,
            fen=board.fen() if board.chess960 else fen_of(board),
            move=numbered_line(board, [move.san]),
            uci=move.uci,
            label=move.label,
            loss=round(move.loss or 0, 1),
            best=move.best,
            best_san=best_in_san(board, move),
            comment=move.comment,
        )
        for board, move in zip(boards, record.moves, strict=False)
        if move.ply in plies
    }


def _line(moves: Sequence[MoveRecord]) -> str:
    return numbered_line(chess.Board(), (move.san for move in moves))


def _lichess_rating(record: Record, color: chess.Color) -> int | None:
    is_on_scale = site_of(record.tags) == "lichess.org" and not record.chess960
    is_fitted = is_on_scale and speed_of(record.tags) in ("blitz", "rapid")
    return rating_of(record.tags, color) if is_fitted else None


def _digest(record: Record) -> str:
    tags = (record.tags.get(name, "") for name in (*ROSTER, "UTCTime", "GameId", "Link"))
    text = ascii([*tags, *(move.uci for move in record.moves)])
    return blake2b(text.encode(), digest_size=8).hexdigest()


def _day(tags: dict[str, str]) -> date | None:
    for name in ("Date", "UTCDate"):
        with suppress(ValueError):
            return date.fromisoformat(re.sub("[./]", "-", tags.get(name, "")))
    return None


def _addresses(tags: dict[str, str]) -> Iterator[str]:
    return (tags[name] for name in ("Link", "Site") if _ADDRESS.fullmatch(tags.get(name, "")))
