"""What is kept of an event, and the report that it makes."""

from collections.abc import Collection
from dataclasses import dataclass, field

from plymill.events.build import build_report
from plymill.events.entries import digest_of
from plymill.events.history import HeldBack, with_conflicts
from plymill.events.inputs import Inputs
from plymill.events.overrides import Override
from plymill.events.play import Play, counted_games, with_estimates
from plymill.events.report import EventReport, Player
from plymill.events.rules import Rules
from plymill.events.screening.baseline import Baseline
from plymill.events.versions import Version
from plymill.model.batch import batch_id_of
from plymill.model.record import RatingEstimate
from plymill.reading.rating_list import RatingList
from plymill.reading.trf.types import Trf


@dataclass(frozen=True, slots=True)
class Searching:
    """How every round of an event is searched."""

    preset: str
    model: str
    #: The digest of its stored openings, whatever becomes of their name.
    openings: str | None = None


@dataclass(frozen=True, slots=True)
class Setup:
    """All that the organiser has given, but for the games. Its fields are a stored format."""

    rules: Rules
    searching: Searching | None = None
    overrides: tuple[Override, ...] = ()
    baseline: Baseline | None = None
    trfs: tuple[Trf, ...] = ()
    listed: tuple[RatingList, ...] = ()
    conflicts: tuple[HeldBack, ...] = ()


@dataclass(frozen=True, slots=True)
class StoredGame:
    version: Version
    #: Its row's. None until it is stored.
    key: int | None = None
    #: Its id in the batch that searches it, if one does.
    game_id: str | None = None

    @property
    def batch_id(self) -> str | None:
        return self.game_id and batch_id_of(self.game_id)


@dataclass(frozen=True, slots=True)
class Content:
    setup: Setup
    games: tuple[StoredGame, ...] = ()

    @property
    def batch_ids(self) -> list[str]:
        return list(dict.fromkeys(filter(None, (each.batch_id for each in self.games))))

    @property
    def inputs(self) -> Inputs:
        setup, entries = self.setup, [each.version.entry for each in self.games]
        return Inputs(entries, setup.rules, setup.overrides, setup.trfs, setup.listed)


@dataclass(frozen=True, slots=True)
class Listing:
    """An event's games as an edit left them, in their order."""

    keys: list[int]
    game_ids: list[str | None]


@dataclass(slots=True)
class CollectedFigures:
    """The figures that an event has taken from its batches."""

    #: By game id.
    plays: dict[str, Play] = field(default_factory=dict)
    #: By `pool_key`, so that an edit takes away the estimates of those whose games it changes.
    estimates: dict[str, RatingEstimate | None] = field(default_factory=dict)
    #: The `SCORING_VERSION` that gave these.
    scoring: int = 0
    #: The games that were searched again for the screening: by search and digest, each one's id.
    screened: dict[str, str] = field(default_factory=dict)


def report_from(
    content: Content, gathered: CollectedFigures, live_batches: Collection[str]
) -> EventReport:
    """*live_batches* are all of the event's, unless an older release let some be deleted."""
    plays, ids, live = {}, {}, set(live_batches)
    for index, each in enumerate(content.games):
        if each.game_id and each.batch_id in live:
            ids[index] = each.game_id
        if play := gathered.plays.get(each.game_id or ""):
            plays[index] = play
        elif each.version.entry.has_play and index not in ids:
            plays[index] = Play("cancelled")
    report = build_report(content.inputs, plays if content.setup.searching else None, ids)
    report = with_conflicts(report, content.setup.conflicts)
    return with_known_estimates(report, content, gathered)


def with_known_estimates(
    report: EventReport, content: Content, gathered: CollectedFigures
) -> EventReport:
    if not (gathered.estimates and content.setup.searching):
        return report
    keys = {player.id: pool_key(player, report, content) for player in report.players}
    return with_estimates(report, {each: gathered.estimates.get(key) for each, key in keys.items()})


def pool_key(player: Player, report: EventReport, content: Content) -> str:
    own = counted_games(player, report.games)
    games = ((content.games[game.index].version.entry, game, color) for game, color in own)
    return digest_of(sorted((entry.digest, game.result, color) for entry, game, color in games))
