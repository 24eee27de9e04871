"""A player's profile: a pure function of the facts of their games."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from statistics import fmean, median_low
from typing import Literal

from pydantic import Field

from plymill.model.choices import RatingScale
from plymill.model.game import Notice
from plymill.model.record import Label, Part, RatingEstimate, Record
from plymill.model.text import counted
from plymill.players.advice import Example, Finding, findings
from plymill.players.comparison import ENOUGH_GAMES, Comparison, Figure, Played, Rated
from plymill.players.facts import SideFacts, facts_of
from plymill.players.measures import MEASURES, Section
from plymill.players.names import color_of
from plymill.players.norms import HIGHEST_RATING, LEAST_DEPTH, LOWEST_RATING, Norms, fitted_norms
from plymill.players.totals import Totals

MOST_PERIODS = 10
MOST_OPENINGS = 12
MOST_DEPARTURES = 8


class Group(Part):
    """Some of the player's games, such as those with White."""

    name: str
    games: int
    wins: int
    draws: int
    losses: int
    score: Figure
    accuracy: Figure


class Departure(Part):
    """A move with which the player left the named openings in several games."""

    line: str = Field(description="The moves before it.")
    games: int
    score: float | None = Field(description="In %.")
    example: Example


class Peers(Part):
    """The players whose norms stand beside the figures."""

    rating: int = Field(description="On Lichess's scale. Each game is compared at its own.")
    source: Literal["tags", "play"] = Field(description="`play` is the estimate from the moves.")
    scale: RatingScale = Field(RatingScale.LICHESS, description="That of the norms, for any games.")


class Profile(Part):
    player: str
    games: int
    notices: tuple[Notice, ...]
    peers: Peers | None
    advice: tuple[Finding, ...] = Field(description="Up to three, the weightiest first.")
    overall: Group
    errors: Figure = Field(description="Mistakes, misses and blunders.")
    labels: dict[Label, int]
    periods: tuple[Group, ...] = Field(description="Equally many games each, the oldest first.")
    colors: tuple[Group, ...]
    speeds: tuple[Group, ...]
    openings: tuple[Group, ...] = Field(description="The most played, by colour.")
    phases: tuple[Figure, ...]
    allowed: tuple[Figure, ...] = Field(description="Errors by the tactic that they allow.")
    missed: tuple[Figure, ...] = Field(description="Errors by the tactic that they miss.")
    clock: tuple[Figure, ...]
    chances: tuple[Figure, ...]
    theory: tuple[Figure, ...]
    departures: tuple[Departure, ...]


def games_of(name: str, records: Iterable[Record]) -> Iterable[Played]:
    """Yield the scored games of the player of this whole name."""
    for record in records:
        color = color_of(name, record.tags)
        if color is not None and (facts := facts_of(record).of(color)):
            yield Played(facts, record.index, record.id)


def profile_of(
    player: str, played: Iterable[Played], norms: Norms | None = None, *, left_out: int = 0
) -> Profile:
    """Return the profile. A game that comes twice counts once.

    *left_out* is how many more games the player has, which the profile then mentions.
    """
    norms = norms or fitted_norms()
    distinct: dict[str, Played] = {}
    for game in played:
        distinct.setdefault(game.facts.digest, game)
    totals = Totals()
    for game in distinct.values():
        totals.add(game.facts.side, mark=game.facts.lichess_mark)
    estimate = totals.estimated_rating
    games = [Rated.at(game, estimate.value if estimate else None) for game in distinct.values()]
    compared = {
        key: Comparison.of(measure, games, norms.measures.get(key))
        for key, measure in MEASURES.items()
    }
    peers = _peers(games, estimate)

    def section(name: Section) -> tuple[Figure, ...]:
        return tuple(each.figure() for each in compared.values() if each.measure.section == name)

    def groups(name_of: Callable[[SideFacts], str | None], most: int) -> tuple[Group, ...]:
        return tuple(_group(name, own, norms) for name, own in _by(games, name_of)[:most])

    return Profile(
        player=player,
        games=len(games),
        notices=tuple(_notices(games, peers, left_out)),
        peers=peers,
        advice=tuple(findings(compared.values(), games, norms)),
        overall=_group("All games", games, norms),
        errors=compared["errors"].figure(),
        labels=dict(totals.labels),
        periods=tuple(_group(name, own, norms) for name, own in _periods(games)),
        colors=tuple(sorted(groups(_color, 2), key=lambda group: group.name, reverse=True)),
        speeds=groups(lambda facts: facts.speed and facts.speed.capitalize(), len(games)),
        openings=groups(
            lambda facts: facts.opening and f"{facts.opening} as {_color(facts)}", MOST_OPENINGS
        ),
        phases=section("phases"),
        allowed=section("allowed"),
        missed=section("missed"),
        clock=section("clock"),
        chances=section("chances"),
        theory=section("theory"),
        departures=tuple(_departures(games)),
    )


def _color(facts: SideFacts) -> str:
    return "White" if facts.is_white else "Black"


def _by(
    games: Sequence[Rated], name_of: Callable[[SideFacts], str | None]
) -> list[tuple[str, list[Rated]]]:
    """Return the games under each name, the commonest first."""
    named = defaultdict(list)
    for game in games:
        if name := name_of(game.facts):
            named[name].append(game)
    return sorted(named.items(), key=lambda item: (-len(item[1]), item[0]))


def _group(name: str, games: Sequence[Rated], norms: Norms) -> Group:
    points = [game.facts.points for game in games]
    score, accuracy = (
        Comparison.of(MEASURES[key], games, norms.measures.get(key)).figure()
        for key in ("score", "accuracy")
    )
    return Group(
        name=name,
        games=len(games),
        wins=points.count(1),
        draws=points.count(0.5),
        losses=points.count(0),
        score=score,
        accuracy=accuracy,
    )


def _periods(games: Sequence[Rated]) -> Iterable[tuple[str, list[Rated]]]:
    """Cut the dated games between days, into runs that are each long enough to judge."""
    days = sorted(_by(games, lambda facts: str(facts.day or "")))
    left = sum(len(own) for _, own in days)
    size = max(ENOUGH_GAMES, -(-left // MOST_PERIODS))
    run: list[Rated] = []
    for day, own in days:
        run, left = run + own, left - len(own)
        if not left or (len(run) >= size and left >= ENOUGH_GAMES):
            first = str(run[0].facts.day)
            yield (day if first == day else f"{first} to {day}"), run
            run = []


def _departures(games: Sequence[Rated]) -> Iterable[Departure]:
    def move_of(facts: SideFacts) -> str | None:
        position = facts.positions.get(facts.examples.get("left_first", 0))
        return f"{position.fen.rsplit(maxsplit=2)[0]} {position.uci}" if position else None

    for _, own in _by(games, move_of)[:MOST_DEPARTURES]:
        if len(own) > 1:
            shown = min(own, key=lambda game: game.facts.digest)
            points = [game.facts.points for game in own if game.facts.points is not None]
            yield Departure(
                line=shown.facts.book_line or "",
                games=len(own),
                score=round(100 * fmean(points), 2) if points else None,
                example=Example.of(shown, "left_first"),
            )


def _peers(games: Sequence[Played], estimate: RatingEstimate | None) -> Peers | None:
    ratings = [game.facts.rating for game in games if game.facts.rating]
    if estimate and 2 * len(ratings) < len(games):
        return Peers(rating=estimate.value, source="play")
    return Peers(rating=median_low(ratings), source="tags") if ratings else None


def _notices(games: Sequence[Played], peers: Peers | None, left_out: int) -> Iterable[Notice]:
    if left_out:
        message = f"Only analysed games count, which leaves out {left_out:,} of the player's."
        yield Notice("left_out", message)
    if len(games) < ENOUGH_GAMES:
        message = f"Advice needs {ENOUGH_GAMES} games, and the profile has {len(games)}."
        yield Notice("few_games", message)
    searches = [game.facts.search for game in games]
    if shallow := searches.count(None):
        message = f"No norm holds below depth {LEAST_DEPTH}, as in {counted(shallow, 'game')}."
        yield Notice("shallow_search", message)
    elif games and not peers:
        message = "There are no norms, as the games give no Lichess rating and no estimate."
        yield Notice("no_rating", message)
    if given := searches.count("given"):
        message = f"Tactics are not counted in {counted(given, 'game')} without plymill's search."
        yield Notice("no_lines", message)
    if peers and not LOWEST_RATING <= peers.rating <= HIGHEST_RATING:
        message = f"The norms go from {LOWEST_RATING} to {HIGHEST_RATING}, and the nearest is used."
        yield Notice("rating_outside_norms", message)
