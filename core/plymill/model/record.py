"""The game record: one JSON object a game, the same from every command and route."""

import math
import operator
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, Self

import chess
from pydantic import BaseModel, ConfigDict, Field
from typing_extensions import TypedDict

from plymill.model.choices import RatingScale
from plymill.model.evaluation import Centipawns, Mate, Provenance, Score
from plymill.model.game import Annotations, Game, Notice

Status = Literal["done", "no_moves", "rejected", "failed", "cancelled", "pending"]
Label = Literal[
    "brilliant",
    "great",
    "best",
    "excellent",
    "good",
    "book",
    "forced",
    "inaccuracy",
    "mistake",
    "miss",
    "blunder",
]
#: Lichess's theme keys.
Motif = Literal[
    "mateIn1",
    "mateIn2",
    "mateIn3",
    "mateIn4",
    "mateIn5",
    "backRankMate",
    "smotheredMate",
    "hangingPiece",
    "fork",
    "skewer",
    "doubleCheck",
    "discoveredAttack",
    "trappedPiece",
    "pin",
    "capturingDefender",
    "deflection",
    "attraction",
    "intermezzo",
    "promotion",
    "sacrifice",
]
PieceName = Literal["pawn", "knight", "bishop", "rook", "queen", "king"]
#: How the mover stands.
Standing = Literal["lost", "worse", "level", "better", "winning"]
Cause = Literal["ignores_threat", "moves_into_attack", "removes_guard", "opens_line"]
ConcessionKind = Literal[
    "stalemate",
    "repetition",
    "fifty_moves",
    "perpetual_check",
    "pawn_ending",
    "queen_trade",
    "castling",
    "king_shelter",
    "passed_pawn",
    "doubled_pawns",
    "isolated_pawn",
    "bishop_pair",
    "mobility",
    "tempo",
]
IdeaKind = Literal[
    "threatens_mate",
    "threatens_fork",
    "discovered_check",
    "displaces_king",
    "traps",
    "attacks",
    "pins",
    "joins_attack",
    "passed_pawn",
    "pawn_break",
    "opposition",
    "king_to_pawn",
    "king_to_centre",
    "outpost",
    "seventh_rank",
    "open_file",
    "takes",
    "takes_back",
    "exchanges",
    "saves",
    "saves_by_trade",
    "defends",
    "sidesteps",
    "prevents",
    "covers",
    "parries_mate",
    "king_attack",
    "behind_pawn",
    "lends",
    "perpetual_check",
    "stalemate",
]

# For `exclude_if`. Ctrl-C inside a function written in Python would become an error of pydantic's.
is_none = partial(operator.is_, None)
is_empty = operator.not_


class Part(BaseModel):
    # A field is always written, so its schema promises it even where it has a default.
    model_config = ConfigDict(
        frozen=True, allow_inf_nan=False, json_schema_serialization_defaults_required=True
    )


class CpEval(TypedDict):
    cp: int


class MateEval(TypedDict):
    """Moves to mate: above zero where White mates."""

    mate: int


Eval = CpEval | MateEval


def to_eval(score: Score | None) -> Eval | None:
    """Return *score* as a record spells it: nothing for a checkmate on the board."""
    match score:
        case Centipawns(cp):
            return CpEval(cp=cp)
        case Mate(moves, winner) if moves:
            return MateEval(mate=moves if winner == chess.WHITE else -moves)
    return None


def to_score(value: Eval) -> Score:
    match value:
        case {"mate": int(moves)}:
            return Mate(abs(moves), moves > 0)
        case {"cp": int(cp)}:
            return Centipawns(cp)
    raise ValueError(f"not an evaluation: {value!r}")


class Alternative(Part):
    eval: Eval
    line: tuple[str, ...]


class PlacedPiece(Part):
    piece: PieceName
    square: str


class Point(Part):
    """Where in a line a motif appears, and between which pieces."""

    motif: Motif
    step: int = Field(description="The index in the line of the move that makes it.")
    by: PlacedPiece
    targets: tuple[PlacedPiece, ...] = ()


class Idea(Part):
    """What one move does on the board, short of winning anything."""

    kind: IdeaKind
    step: int = Field(0, description="The index of that move in its line.")
    pieces: tuple[PlacedPiece, ...] = Field((), description="The men that it is about.")
    san: str | None = Field(None, description="The move that it threatens or prevents.")


class Tactic(Part):
    """A line for the side that moves first in it, cut where its point is made."""

    motifs: tuple[Motif, ...] = Field((), description="Lichess's theme keys. It may be empty.")
    line: tuple[str, ...]
    san: tuple[str, ...] = Field(description="The line in SAN.")
    squares: tuple[str, ...] = Field((), description="The squares to look at.")
    wins: tuple[PieceName, ...] = Field((), description="What it takes, if it gains by that.")
    gives: tuple[PieceName, ...] = Field((), description="What it gives for that.")
    gain: int = Field(0, description="The difference in pawns, with any promotion.")
    mate: int | None = Field(None, description="Moves to mate.")
    point: Point | None = Field(None, description="The motif that matters most.")
    takes: PlacedPiece | None = Field(None, description="What its first move takes.")
    attacks: tuple[PlacedPiece, ...] = Field((), description="What a mere reply puts in danger.")
    takes_back: bool = Field(False, description="Whether it only regains what was just lost.")
    idea: Idea | None = Field(None, description="What it sets out to do, where it has no `point`.")

    @property
    def weight(self) -> float:
        """How much it matters, in pawns: a mate most, and a bare motif least."""
        return math.inf if self.mate else self.gain or 0.5 * bool(self.point)


class Concession(Part):
    """What an error changes for the worse, where it loses no material."""

    kind: ConcessionKind
    piece: PlacedPiece | None = None


class RunnerUp(Part):
    """The best move other than a praised one."""

    san: str
    standing: Standing
    allows: Tactic | None = None


class Explanation(Part):
    allows: Tactic | None = Field(None, description="The punishment, from after the move.")
    misses: Tactic | None = Field(None, description="What the better move would have done.")
    finds: Tactic | None = Field(None, description="What a praised move does.")
    side: Literal["white", "black"] = Field(description="The mover.")
    number: int = Field(description="The move's number.")
    before: Standing
    after: Standing
    was_mated: bool = Field(False, description="Whether the mover was being mated in any case.")
    better: str | None = Field(None, description="For an error, the engine's choice in SAN.")
    purpose: Idea | None = Field(None, description="What the better or the praised move is for.")
    cause: Cause | None = Field(None, description="How the move brings about what it allows.")
    concedes: Concession | None = None
    offers: PlacedPiece | None = Field(None, description="What a brilliant move sacrifices.")
    if_taken: Tactic | None = Field(None, description="The sacrifice, where it is wrongly taken.")
    runner_up: RunnerUp | None = None

    @property
    def main(self) -> Tactic | None:
        """The tactic that says most about the move."""
        if self.finds or not self.misses or (self.allows and self.allows.mate):
            return self.finds or self.allows
        return (
            self.allows if self.allows and self.allows.weight >= self.misses.weight else self.misses
        )

    @property
    def plies_before(self) -> int:
        """As move numbers count them, which in a game from a position is not from its start."""
        return 2 * (self.number - 1) + (self.side == "black")


class MoveRecord(Part):
    ply: int
    san: str
    uci: str
    eval: Eval | None = Field(None, description="After the move, from White's side.")
    depth: int | None = Field(None, description="How deep the search behind `eval` went.")
    win: float | None = Field(None, description="White's winning chance after the move, in %.")
    best: str | None = Field(None, description="The engine's choice in place of the move.")
    line: tuple[str, ...] = Field((), description="The play that starts with `best`.")
    alternatives: tuple[Alternative, ...] = Field((), description="The lines next to `best`.")
    candidates: dict[str, int] = Field(
        default_factory=dict,
        description="The moves that a very short search prefers, with White's centipawns.",
        exclude_if=is_empty,
    )
    loss: float | None = Field(None, description="The mover's, in points of winning chance.")
    accuracy: float | None = None
    label: Label | None = None
    explanation: Explanation | None = Field(None, description="For an error or a praised move.")
    comment: str | None = Field(None, description="The explanation in words.")
    clock: float | None = Field(None, description="Seconds left to the mover.")

    @property
    def is_best(self) -> bool:
        # A checkmate is labelled best even where the engine named another move.
        return self.best == self.uci or self.label == "best"


class Phases(Part):
    opening: float | None = None
    middlegame: float | None = None
    endgame: float | None = None


class RatingEstimate(Part):
    value: int
    low: int
    high: int
    scale: RatingScale = RatingScale.LICHESS


class Side(Part):
    accuracy: float | None
    acpl: float | None
    labels: dict[Label, int]
    phases: Phases
    estimated_rating: RatingEstimate | None = None
    rating_notice: Notice | None = Field(None, description="Why there is no estimated rating.")


class Division(Part):
    """The plies after which each phase began."""

    middlegame: int | None
    endgame: int | None


class Opening(Part):
    eco: str
    name: str


class Basis(Part):
    """What scoring needs besides the moves, so that a record can be scored again."""

    start_eval: Eval | None
    start_depth: int | None
    end_line: tuple[str, ...] = Field((), description="The best play after the last move.")
    plies: int = Field(description="How many plies, from the first, were scored.")
    names_best_moves: bool
    overruled: tuple[Eval | None, ...] = Field(
        (), description="The last of those positions' own evaluations, where the rules gave others."
    )


class Record(Part):
    index: int
    id: str | None = Field(None, exclude_if=is_none)
    status: Status
    error: Notice | None = None
    warnings: tuple[Notice, ...] = ()
    tags: dict[str, str]
    metadata: dict[str, Any] | None = Field(None, exclude_if=is_none)
    start_fen: str | None = None
    chess960: bool = False
    engine: Provenance | None = None
    model: str | None = None
    model_version: int | None = None
    rating_scale: RatingScale | None = Field(
        None, exclude_if=is_none, description="Only where one was asked for."
    )
    opening: Opening | None = None
    division: Division | None = None
    start_win: float | None = Field(None, description="White's winning chance at the start, in %.")
    white: Side | None = None
    black: Side | None = None
    moves: tuple[MoveRecord, ...] = ()
    key_moments: tuple[int, ...] | None = Field(None, description="The plies that decided it.")
    summary: str | None = Field(None, description="The game in two or three sentences.")
    basis: Basis | None = None

    @classmethod
    def unscored(cls, game: Game, index: int, status: Status, error: Notice | None = None) -> Self:
        """Return the record of a game that has no figures, for the reason that *status* gives."""
        return cls(
            index=index,
            status=status,
            error=error or game.error,
            warnings=game.warnings,
            tags=game.tags,
            metadata=game.metadata,
            start_fen=game.start_fen,
            chess960=game.chess960,
            moves=tuple(
                MoveRecord(ply=ply, san=move.san, uci=move.uci, clock=move.clock)
                for ply, move in enumerate(game.moves, 1)
            ),
        )


def status_as_read(game: Game) -> Status:
    """Return what becomes of *game* before any search: `pending` where it needs one."""
    if game.error:
        return "rejected"
    return "pending" if game.moves else "no_moves"


@dataclass(frozen=True, slots=True)
class Report:
    """A record, with the user's own annotations where they are at hand."""

    record: Record
    annotations: Annotations | None = None
