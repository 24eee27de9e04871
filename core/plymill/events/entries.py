"""What the standings need of a game: small enough to keep for every game of an event."""

import datetime
import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

import chess

from plymill.model.errors import LimitError
from plymill.model.game import Game, Notice
from plymill.model.replay import boards_of
from plymill.model.tags import FINAL_RESULTS, RESULTS, UNKNOWN_RESULT
from plymill.reading.limits import Limits
from plymill.reading.rate_of_play import MOST_INCREMENT
from plymill.reading.read import Source, refuse_oversized
from plymill.scoring.endings import ends_in_draw, ends_in_signal

# Twice an Olympiad, with both its sections.
MAX_GAMES = 15_000
# A higher number in a Round tag counts something else.
MAX_ROUND = 99
TAG_CHARACTERS = 100
DIGEST_CHARACTERS = 20

# The clocks of so many plies show the time at the start, and of so many the increment.
START_PLIES, INCREMENT_PLIES = 6, 40

#: Only the software of electronic boards and of broadcasts writes these.
_LIVE_TAGS = ("WhiteClock", "ReferenceTime", "ePGN", "GameURL")
_OF_A_SIDE = ("", "Elo", "FideId", "Title", "Team", "Fed", "Country")
_KEPT_TAGS = (
    *("Event", "Section", "Site", "Round", "Board", "Result", "Termination", "TimeControl"),
    *("Date", "UTCDate", "EventDate", "EventType", "EventRounds"),
    *(side + of for side in ("White", "Black") for of in _OF_A_SIDE),
)
_UNKNOWN = ("", "?", "-", "????.??.??")
_DATE = re.compile(r"([0-9]{4})[-./]([0-9]{1,2})[-./]([0-9]{1,2})")
_ROUND = re.compile(r"[^0-9]{0,8}([0-9]{1,4})(?:[.,/-]([0-9.]{1,8}))?[^0-9]*")
_ROUND_IN_A_NAME = re.compile(r"(?i)[-|,:( ]*\b(?:round|rd|runde|ronde|ronda|turno)\.? ?[0-9.]+\)?")


@dataclass(frozen=True, slots=True)
class Clocks:
    """What a game's first clocks show of its time control, in seconds."""

    white: float
    black: float
    #: The most that a move gained, which is a little under the increment.
    gain: float

    @classmethod
    def of(cls, game: Game) -> Self | None:
        clocks = [move.clock or 0 for move in game.moves[:INCREMENT_PLIES]]
        white, black = (max(clocks[side:START_PLIES:2], default=0) for side in (0, 1))
        steps = zip(clocks, clocks[2:], strict=False)
        gains = (now - was for was, now in steps if was and now - was <= MOST_INCREMENT)
        return cls(white, black, max([0, *gains])) if white and black else None

    @property
    def start(self) -> float:
        return max(self.white, self.black)


@dataclass(frozen=True, slots=True)
class Entry:
    """A server stores it, so a new field needs a default."""

    #: Only those that say something.
    tags: dict[str, str]
    plies: int
    chess960: bool
    #: Equal for games with the same start and moves.
    moves_digest: str
    #: Equal for games that are the same in their tags too, and so have the same record.
    digest: str
    error: Notice | None
    warnings: tuple[Notice, ...]
    #: The last move, under each result that the game's own evaluations show it to signal.
    signals: dict[str, str]
    clocks: Clocks | None = None
    #: Whether it was recorded as it was played, so that it may be running still.
    is_relayed: bool = False

    @classmethod
    def of(cls, game: Game) -> Self:
        moves = digest_of(game.start_fen, game.chess960, [move.uci for move in game.moves])
        kept = ((name, game.tags.get(name, "")[:TAG_CHARACTERS]) for name in _KEPT_TAGS)
        clocks = Clocks.of(game)
        return cls(
            tags={name: value for name, value in kept if value not in _UNKNOWN},
            plies=len(game.moves),
            chess960=game.chess960,
            moves_digest=moves,
            digest=digest_of(moves, game.tags, game.error and game.error.code),
            error=game.error,
            warnings=game.warnings,
            signals=_signals(game),
            clocks=clocks,
            is_relayed=bool(clocks) or not game.tags.keys().isdisjoint(_LIVE_TAGS),
        )

    @property
    def round(self) -> int | None:
        return _round_tag(self.tags.get("Round", ""))[0]

    @property
    def board(self) -> str | None:
        """The Board tag. What follows the round is the board too or, beside that tag, the match."""
        after, board = _round_tag(self.tags.get("Round", ""))[1], self.tags.get("Board")
        return f"{after}.{board}" if after and board else after or board

    @property
    def date(self) -> str | None:
        return read_day(self.tags.get("Date", "")) or read_day(self.tags.get("UTCDate", ""))

    @property
    def heading(self) -> tuple[str, str]:
        """Its Event and Section tags, less anything that names a round or a game."""
        tags = self.tags
        event = tags.get("Event", "")
        names_players = tags.get("White", "\n") in event and tags.get("Black", "\n") in event
        return "" if names_players else _without_round(event), _without_round(
            tags.get("Section", "")
        )

    @property
    def has_play(self) -> bool:
        """Whether both sides have moved, which is what makes a game for FIDE."""
        return self.plies > 1

    @property
    def is_bare(self) -> bool:
        """Whether it is a result alone, as in a pairing program's list."""
        return not (self.plies or self.error)

    def is_result_of(self, game: "Entry") -> bool:
        """Say whether this is *game* without its moves, given the same players and round."""
        results = {each.tags.get("Result") for each in (self, game)} - {UNKNOWN_RESULT}
        agree = len(results) < 2 and self.tags.get("Result") in RESULTS
        return self.is_bare and game.has_play and agree and not self._reverses(game)

    def is_next_game_after(self, earlier: "Entry") -> bool:
        """Say whether these are two games of one pair, as in a match that is all one round."""
        if not (self.has_play and earlier.has_play) or self.moves_digest == earlier.moves_digest:
            return False
        may_correct = earlier.board or earlier.tags.get("Result") == UNKNOWN_RESULT
        is_another_day = len({self.date, earlier.date} - {None}) > 1
        return self._reverses(earlier) or (is_another_day and not may_correct)

    def _reverses(self, other: "Entry") -> bool:
        return self.tags.get("White") == other.tags.get("Black")


@lru_cache(maxsize=4096)
def _round_tag(tag: str) -> tuple[int | None, str | None]:
    found = _ROUND.fullmatch(tag)
    if not found:
        return None, None
    return int(found[1]) if 0 < int(found[1]) <= MAX_ROUND else None, found[2]


@lru_cache(maxsize=1024)
def read_day(text: str) -> str | None:
    """Return a whole date as PGN writes it, if the calendar has it."""
    if found := _DATE.fullmatch(text):
        with suppress(ValueError):
            return datetime.date(*map(int, found.groups())).isoformat().replace("-", ".")
    return None


@lru_cache(maxsize=256)
def _without_round(name: str) -> str:
    return " ".join(_ROUND_IN_A_NAME.sub(" ", name).split()).strip(" -|,:")


def refuse_oversized_event(sources: Sequence[Source], limits: Limits) -> None:
    """Raise LimitError for an upload that is sure to pass a limit, without reading any game."""
    refuse_oversized(sources, limits)
    try:
        refuse_oversized(sources, limits.model_copy(update={"max_upload_games": MAX_GAMES}))
    except LimitError:
        refuse_too_many(MAX_GAMES + 1)


def refuse_too_many(games: int) -> None:
    if games > MAX_GAMES:
        raise LimitError(f"The event is past the limit of {MAX_GAMES:,} games.")


def usual_tag(entries: Iterable[Entry], name: str) -> str | None:
    """Return the commonest value of a tag, and of equally common ones the first."""
    values = Counter(entry.tags[name] for entry in entries if name in entry.tags)
    return max(values, key=values.__getitem__, default=None)


def checksum(entries: Iterable[Entry], *others: str) -> str:
    return digest_of([entry.digest for entry in entries], *others)


def _signals(game: Game) -> dict[str, str]:
    if signal := signal_of(game):
        return dict.fromkeys(FINAL_RESULTS, signal)
    found = ((result, signal_of(ruled)) for result, ruled in under_other_results(game))
    return {result: move for result, move in found if move}


def digest_of(*parts: object) -> str:
    text = json.dumps(parts, sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:DIGEST_CHARACTERS]


def signal_of(game: Game) -> str | None:
    """Return the last move, if the evaluations show it to be a signal of the result."""
    if game.analysis and ends_in_signal(game, game.analysis):
        return numbered_move(game, len(game.moves))
    return None


def under_other_results(game: Game) -> Iterator[tuple[str, Game]]:
    """Yield *game* with each result under which its last move is judged otherwise.

    A signal stays one: it tells what the players agreed, whatever an arbiter ruled later.
    """
    if game.analysis and not signal_of(game):
        boards = boards_of(game)
        is_drawn = ends_in_draw(game, boards)
        for result in FINAL_RESULTS:
            ruled = replace(game, tags={**game.tags, "Result": result})
            if signal_of(ruled) or (not is_drawn and ends_in_draw(ruled, boards)):
                yield result, ruled


def numbered_move(game: Game, ply: int) -> str:
    number, by_black = divmod(game.start().ply() + ply - 1, len(chess.COLORS))
    return f"{number + 1}{'...' if by_black else '.'}{game.moves[ply - 1].san}"
