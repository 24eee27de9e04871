"""What is kept of an event, and the report that it makes. Its moves are in ordinary batches."""

from collections.abc import Collection
from dataclasses import dataclass, field

from plymill.events.build import build_report
from plymill.events.entries import Entry, digest_of
from plymill.events.inputs import Inputs
from plymill.events.overrides import Override
from plymill.events.play import Play, counted_games, with_estimates
from plymill.events.report import EventReport, Player
from plymill.events.rules import Rules
from plymill.events.screening.baseline import Baseline
from plymill.model.batch import game_id
from plymill.model.record import RatingEstimate


@dataclass(frozen=True, slots=True)
class Searching:
    """How every round of an event is searched."""

    preset: str
    model: str
    openings: str | None = None


@dataclass(frozen=True, slots=True)
class StoredGame:
    entry: Entry
    #: None for a game that is not searched.
    batch_id: str | None = None
    number: int = 0

    @property
    def game_id(self) -> str | None:
        return self.batch_id and game_id(self.batch_id, self.number)


@dataclass(frozen=True, slots=True)
class Content:
    """All that the organiser has given."""

    rules: Rules
    searching: Searching | None
    held_games: tuple[StoredGame, ...] = ()
    overrides: tuple[Override, ...] = ()
    baseline: Baseline | None = None

    @property
    def batch_ids(self) -> list[str]:
        return list(dict.fromkeys(held.batch_id for held in self.held_games if held.batch_id))


@dataclass(slots=True)
class CollectedFigures:
    """The figures that an event has taken from its batches, and keeps when they are gone."""

    #: By game id.
    plays: dict[str, Play] = field(default_factory=dict)
    #: For each batch, how far its finished games have been taken.
    cursors: dict[str, int] = field(default_factory=dict)
    #: By `pool_key`, so that an estimate is kept until the player's games change.
    estimates: dict[str, RatingEstimate | None] = field(default_factory=dict)
    #: The `SCORING_VERSION` that gave these.
    scoring: int = 0


def report_from(
    content: Content, gathered: CollectedFigures, live_batches: Collection[str]
) -> EventReport:
    plays, ids = {}, {}
    for index, held in enumerate(content.held_games):
        if held.game_id and held.batch_id in live_batches:
            ids[index] = held.game_id
        if play := gathered.plays.get(held.game_id or ""):
            plays[index] = play
        elif held.batch_id and index not in ids:
            plays[index] = Play("cancelled")
    entries = [held.entry for held in content.held_games]
    report = build_report(
        Inputs(entries, content.rules, content.overrides), plays if content.searching else None, ids
    )
    return with_known_estimates(report, content, gathered)


def with_known_estimates(
    report: EventReport, content: Content, gathered: CollectedFigures
) -> EventReport:
    if not gathered.estimates:
        return report
    keys = {player.id: pool_key(player, report, content) for player in report.players}
    return with_estimates(report, {each: gathered.estimates.get(key) for each, key in keys.items()})


def pool_key(player: Player, report: EventReport, content: Content) -> str:
    own = counted_games(player, report.games)
    return digest_of(
        sorted(
            (content.held_games[game.index].entry.digest, game.result, color) for game, color in own
        )
    )
