"""What is kept of an event, and the report that it makes. Its moves are in ordinary batches."""

from collections.abc import Collection
from dataclasses import dataclass, field

from plymill.batch import game_id
from plymill.events.build import build_report
from plymill.events.entries import Entry, digest_of
from plymill.events.estimates import with_estimates
from plymill.events.overrides import Override
from plymill.events.play import Play, seats
from plymill.events.report import EventReport, Player
from plymill.events.rules import Rules
from plymill.record import RatingEstimate
from plymill.screening.baseline import Baseline


@dataclass(frozen=True, slots=True)
class Searching:
    """How every round of an event is searched."""

    preset: str
    model: str
    openings: str | None = None


@dataclass(frozen=True, slots=True)
class Slot:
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
    slots: tuple[Slot, ...] = ()
    overrides: tuple[Override, ...] = ()
    baseline: Baseline | None = None

    @property
    def batch_ids(self) -> list[str]:
        return list(dict.fromkeys(slot.batch_id for slot in self.slots if slot.batch_id))


@dataclass(slots=True)
class Gathered:
    """What has been taken from the batches. It outlasts them."""

    #: By game id.
    plays: dict[str, Play] = field(default_factory=dict)
    #: For each batch, how far its finished games have been taken.
    cursors: dict[str, int] = field(default_factory=dict)
    #: By `pool_key`, so that one stands for as long as the player's games do.
    estimates: dict[str, RatingEstimate | None] = field(default_factory=dict)


def report_from(content: Content, gathered: Gathered, live_batches: Collection[str]) -> EventReport:
    plays, ids = {}, {}
    for index, slot in enumerate(content.slots):
        if slot.game_id and slot.batch_id in live_batches:
            ids[index] = slot.game_id
        if play := gathered.plays.get(slot.game_id or ""):
            plays[index] = play
        elif slot.batch_id and index not in ids:
            plays[index] = Play("cancelled")
    entries = [slot.entry for slot in content.slots]
    report = build_report(
        entries, content.rules, content.overrides, plays if content.searching else None, ids
    )
    return with_known_estimates(report, content, gathered)


def with_known_estimates(report: EventReport, content: Content, gathered: Gathered) -> EventReport:
    if not gathered.estimates:
        return report
    keys = {player.id: pool_key(player, report, content) for player in report.players}
    return with_estimates(report, {each: gathered.estimates.get(key) for each, key in keys.items()})


def pool_key(player: Player, report: EventReport, content: Content) -> str:
    own = seats(player, report.games)
    return digest_of(
        sorted((content.slots[game.index].entry.digest, game.result, color) for game, color in own)
    )
