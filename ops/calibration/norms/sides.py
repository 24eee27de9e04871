"""Each side of each evaluated game, as the facts that a profile would have of it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ops.script import games_in
from plymill.model.record import Record
from plymill.model.tags import SIDES
from plymill.players.comparison import Played
from plymill.players.facts import MODEL, SideFacts, facts_of
from plymill.scoring.score import score_as_read


@dataclass(frozen=True, slots=True)
class Sample:
    player: str
    engine: str | None
    facts: SideFacts

    @property
    def key(self) -> tuple[str, bool]:
        """What is the same under every search."""
        return self.facts.digest, self.facts.is_white


def samples_in(files: Iterable[Path]) -> Iterator[Sample]:
    for game in games_in(files):
        yield from samples_of(score_as_read(game, 0, MODEL))


def samples_of(record: Record) -> Iterator[Sample]:
    facts, engine = facts_of(record), record.engine.name if record.engine else None
    for color, tag in SIDES.items():
        if side := facts.of(color):
            yield Sample(record.tags.get(tag, "?"), engine, side)


def by_player(samples: Iterable[Sample], least_games: int) -> dict[str, list[Played]]:
    games: defaultdict[str, list[Played]] = defaultdict(list)
    for index, sample in enumerate(samples):
        games[sample.player].append(Played(sample.facts, index))
    return {player: own for player, own in games.items() if len(own) >= least_games}
