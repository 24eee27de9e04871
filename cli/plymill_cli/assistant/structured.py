"""The answers as data, which go beside their text. A stranger's tags are few and short in both."""

from collections.abc import Sequence
from typing import Self

from pydantic import Field

from plymill.model.puzzle import Puzzle
from plymill.model.record import Eval, Explanation, Label, Opening, Part, Record, Side
from plymill_cli.assistant.wording import Moment, moments, tag

TAGS = ("White", "Black", "WhiteElo", "BlackElo", "Result", "Event", "Date", "TimeControl")


def short_tags(record: Record | Puzzle) -> dict[str, str]:
    return {name: value for name in TAGS if (value := tag(record, name))}


class ExplainedMove(Part):
    ply: int
    move: str = Field(description="With its number and its sign.")
    fen: str = Field(description="The position before it.")
    label: Label | None
    eval: Eval | None = Field(description="After the move, from White's side.")
    loss: float | None = Field(description="In points of winning chance.")
    best: str | None = Field(description="The engine's choice, in UCI.")
    comment: str | None
    explanation: Explanation | None

    @classmethod
    def of(cls, moment: Moment) -> Self:
        shared = {name: value for name, value in moment.move if name in cls.model_fields}
        return cls(**shared, move=moment.played(), fen=moment.board.fen())


class GameSummary(Part):
    tags: dict[str, str]
    opening: Opening | None
    summary: str | None
    white: Side | None
    black: Side | None
    key_moments: tuple[int, ...] = Field(description="The plies that decided it.")
    moves: tuple[ExplainedMove, ...] = Field(
        description="In one game's review, every error and praised move; else the key moments."
    )

    @classmethod
    def of(cls, record: Record, *, is_brief: bool = False) -> Self:
        key = record.key_moments or ()
        return cls(
            tags=short_tags(record),
            opening=record.opening,
            summary=record.summary,
            white=record.white,
            black=record.black,
            key_moments=key,
            moves=tuple(
                ExplainedMove.of(moment)
                for moment in moments(record)
                if moment.move.ply in key or (moment.move.explanation and not is_brief)
            ),
        )


class PlayerGames(Part):
    games: tuple[GameSummary, ...] = Field(description="The newest first.")

    @classmethod
    def of(cls, records: Sequence[Record]) -> Self:
        return cls(games=tuple(GameSummary.of(record, is_brief=True) for record in records))


class Puzzles(Part):
    puzzles: tuple[Puzzle, ...]

    @classmethod
    def of(cls, puzzles: Sequence[Puzzle]) -> Self:
        return cls(puzzles=tuple(it.model_copy(update={"tags": short_tags(it)}) for it in puzzles))
