"""Title norms (FIDE Handbook B.01 1.4): who made one, and what those who came near it lack."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, combinations, islice
from math import ceil
from typing import NamedTuple

from plymill.events.choices import NormEvent, System
from plymill.events.pairings import OPEN
from plymill.events.report import Norm, NormStatus, NormTitle, Outing, Player, Ranking
from plymill.events.section import Section
from plymill.ratings import fide
from plymill.ratings.fide import TimeControl


class Bar(NamedTuple):
    performance: int
    mean: int
    #: The lowest opponent is raised to it.
    floor: int


#: The highest first. Each title serves as an opponent's for those below it.
BARS: dict[NormTitle, Bar] = {
    "GM": Bar(2600, 2380, 2200),
    "IM": Bar(2450, 2230, 2050),
    "WGM": Bar(2400, 2180, 2000),
    "WIM": Bar(2250, 2030, 1850),
}
TITLED = (*BARS, "FM", "WFM")
GAMES, LEAST_PERCENT, LEAST_MINUTES, LEAST_HOLDERS = 9, 35, 120, 3
LEAST_OPPONENTS = 5
#: A Swiss with so many in every round needs no mix of federations.
FOREIGNERS, FOREIGN_FEDERATIONS, FOREIGN_MASTERS = 20, 3, 10

#: Whoever is this near a norm's performance, over so many games, is a candidate.
NEAR, LEAST_GAMES_OF_A_CANDIDATE = 50, 5
#: Leaving games out, and the floor, do not lift a performance by more than this.
FAR = 300
# A long league has millions of ways to leave wins out. The likeliest come first.
MOST_CHOICES = 2000

#: What an unrated opponent counted as until then.
OLD_RATING_FLOOR, _FLOOR_RAISED = 1000, "2024.03.01"

_HOLDERS = {title: frozenset(list(BARS)[: at + 1]) for at, title in enumerate(BARS)}
_NO_FEDERATION = (None, "FID")


class Game(NamedTuple):
    round: int | None
    points: float
    opponent: Player
    #: The opponent's, on the day.
    rating: int
    #: What each side had for 60 moves, if that is known.
    minutes: float | None


def norms_of(
    section: Section, ranking: Ranking, players: Sequence[Player], kind: NormEvent | None
) -> Iterator[Norm]:
    """Yield each player's highest norm, and any higher one that they came near."""
    if section.pace.time_control != TimeControl.STANDARD or section.is_chess960:
        return
    judge = _Judge(section, ranking, players, kind)
    for player in players:
        for title in (each for each in _titles_sought(player) if judge.is_in_sight(player, each)):
            if norm := judge.norm(player, title):
                yield norm
                if norm.status == "made":
                    break


def _titles_sought(player: Player) -> list[NormTitle]:
    is_woman = player.sex == "female" or (player.title or "").startswith("W")
    titles = [each for each in BARS if is_woman or not each.startswith("W")]
    return [each for each in titles if player.title not in _HOLDERS[each]]


class _Judge:
    def __init__(
        self, section: Section, ranking: Ranking, players: Sequence[Player], kind: NormEvent | None
    ) -> None:
        self._players = {each.id: each for each in players}
        self._section = section
        self._pairings = {each.index: each for each in section.entered}
        self._ranking = ranking
        self._kind = kind
        is_old = (section.first_date or _FLOOR_RAISED) < _FLOOR_RAISED
        self._unrated = OLD_RATING_FLOOR if is_old else fide.RATING_FLOOR
        self._has_titles = any(each.title for each in players)
        federations = Counter(each.federation for each in players if each.federation)
        # Failing a host, the federation that leaves the fewest foreigners.
        self._host = section.trf and section.trf.federation
        if self._host not in federations or self._host in _NO_FEDERATION:
            self._host = max(federations, key=federations.__getitem__, default=None)
        self._is_international = self._has_foreigners()

    def is_in_sight(self, player: Player, title: NormTitle) -> bool:
        """Rule out most of a large field at a glance."""
        short = BARS[title].performance - (player.performance or 0)
        if short > FAR or short <= 2 * NEAR or not self._has_titles:
            return short <= FAR
        met = (self._players[each.opponent_id] for each in player.rounds if each.opponent_id)
        return sum(each.title in _HOLDERS[title] for each in met) >= LEAST_HOLDERS

    def norm(self, player: Player, title: NormTitle) -> Norm | None:
        games = self._games([each for each in player.rounds if each.kind == "played"])
        if len(games) < LEAST_GAMES_OF_A_CANDIDATE:
            return None
        least = self._least_games(player, len(games))
        has_games_left = self._has_games_left(player)
        mean, performance = self._figures(games, title)
        if mean < BARS[title].mean - FAR or (len(games) < least - 1 and not has_games_left):
            return None
        chosen = self._best_choice(player, title, games, least)
        if not chosen and performance < BARS[title].performance - NEAR:
            return None
        counted = chosen or games
        missing = [] if chosen else list(self._missing(player, title, games, least))
        unknown = list(self._unknown(player, counted))
        status: NormStatus = "unconfirmed" if unknown else "made"
        if not chosen:
            status = "open" if has_games_left else "missed"
            missing = self._needed_now(player, title, games) or missing
        mean, performance = self._figures(counted, title)
        return Norm(
            player_id=player.id,
            name=player.name,
            section=player.section,
            title=title,
            status=status,
            games=len(counted),
            points=sum(each.points for each in counted),
            mean_rating=mean,
            performance=performance,
            left_out=tuple(each.round for each in games if each not in counted and each.round),
            missing=tuple(missing or unknown),
        )

    def _games(self, outings: Sequence[Outing]) -> list[Game]:
        games = []
        for outing in outings:
            pairing = self._pairings[outing.game]
            opponent = next(
                (each for each in pairing.players if each.id == outing.opponent_id), None
            )
            if opponent and pairing.is_rated and pairing.time_control == TimeControl.STANDARD:
                rating = opponent.rating_on(self._section.rating_day(pairing), TimeControl.STANDARD)
                player = self._players[opponent.id]
                games.append(
                    Game(
                        outing.round,
                        outing.points,
                        player,
                        rating or self._unrated,
                        pairing.minutes,
                    )
                )
        return games

    def _least_games(self, player: Player, played: int) -> int:
        rounds, kind = self._ranking.final_round or 0, self._kind
        if kind == NormEvent.TEAM_CHAMPIONSHIP and rounds <= GAMES:
            return GAMES - 2
        has_free_point = any(
            each.bye == "pairing" or (each.kind == "forfeit" and each.points == 1)
            for each in player.rounds
        )
        is_excused = rounds == GAMES and has_free_point and played == GAMES - 1
        return GAMES - (is_excused or kind == NormEvent.WORLD_CUP)

    def _best_choice(
        self, player: Player, title: NormTitle, games: list[Game], least: int
    ) -> list[Game] | None:
        """Return the most games that make the norm, if any do."""
        # A forfeit in the last round may count as a loss, for one who can afford it.
        forfeits = [
            each.model_copy(update={"points": 0})
            for each in player.rounds
            if each.kind == "forfeit" and each.points and each.round == self._ranking.final_round
        ]
        lost = self._games(forfeits)
        holders = sum(each.opponent.title in _HOLDERS[title] for each in (*games, *lost))
        if self._has_titles and holders < LEAST_HOLDERS:
            return None
        choices = chain(
            self._choices(games, least), self._choices([*games, *lost], least) if lost else ()
        )
        fitting = (
            each
            for each in islice(choices, MOST_CHOICES)
            if not next(self._missing(player, title, each, least), None)
        )
        return next(fitting, None)

    def _choices(self, games: list[Game], least: int) -> Iterator[list[Game]]:
        """Yield the games without some wins and, unless the pairings were fixed, the last ones."""
        for spared in range(len(games) - least + 1):
            for last in range(1 if self._ranking.is_round_robin else spared + 1):
                kept = games[: len(games) - last]
                wins = [at for at, each in enumerate(kept) if each.points == 1]
                wins.sort(key=lambda at: games[at].rating)
                for left_out in islice(combinations(wins, spared - last), MOST_CHOICES // 20):
                    yield [each for at, each in enumerate(kept) if at not in left_out]

    def _figures(self, games: Sequence[Game], title: NormTitle) -> tuple[int, int]:
        """Return the opponents' mean rating, and the performance."""
        ratings = self._ratings(games, title)
        points = sum(each.points for each in games)
        return fide.mean_rating(ratings), fide.performance(ratings, points) or 0

    def _ratings(self, games: Sequence[Game], title: NormTitle) -> list[int]:
        ratings = sorted(each.rating for each in games)
        return [max(ratings[0], BARS[title].floor), *ratings[1:]]

    def _missing(
        self, player: Player, title: NormTitle, games: Sequence[Game], least: int
    ) -> Iterator[str]:
        bar, count, points = BARS[title], len(games), sum(each.points for each in games)
        if count < least:
            yield f"{least} games ({count} played)"
        ratings = self._ratings(games, title)
        if (fide.performance(ratings, points) or 0) < bar.performance:
            scores = (half / 2 for half in range(int(2 * points), 2 * count + 1))
            enough = (
                each for each in scores if (fide.performance(ratings, each) or 0) >= bar.performance
            )
            needed = f" ({score:g} points)" if (score := next(enough, None)) else ""
            yield f"a performance of {bar.performance}{needed}"
        if fide.mean_rating(ratings) < bar.mean:
            yield f"a mean rating of {bar.mean}"
        if int(100 * points / count + 0.5) < LEAST_PERCENT:
            yield f"a score of {LEAST_PERCENT}%"
        if (opponents := len({each.opponent.id for each in games})) < min(count, LEAST_OPPONENTS):
            yield f"{LEAST_OPPONENTS} different opponents ({opponents} met)"
        if (minutes := min(each.minutes or LEAST_MINUTES for each in games)) < LEAST_MINUTES:
            yield f"{LEAST_MINUTES} minutes each ({minutes:g} given)"
        if self._has_titles:
            yield from _missing_titles(title, games)
        if not self._is_exempt(player) and self._knows_federations(player, games):
            yield from _missing_federations(player, games)

    def _unknown(self, player: Player, games: Sequence[Game]) -> Iterator[str]:
        if not self._has_titles:
            yield "the opponents' titles, which FIDE's rating list would give"
        if not self._is_exempt(player) and not self._knows_federations(player, games):
            yield "the federations, which FIDE's rating list would give"

    def _knows_federations(self, player: Player, games: Sequence[Game]) -> bool:
        return bool(player.federation) and all(each.opponent.federation for each in games)

    def _has_games_left(self, player: Player) -> bool:
        is_under_way = (self._ranking.final_round or 0) > max(self._ranking.rounds, default=0)
        return is_under_way or any(each.kind in OPEN for each in player.rounds)

    def _needed_now(self, player: Player, title: NormTitle, games: list[Game]) -> list[str]:
        """Return the result that would make the norm, in the one game that is being played."""
        running = self._games([each for each in player.rounds if each.kind in OPEN])
        for points, words in ((0, "any result"), (0.5, "a draw"), (1, "a win")):
            then = [*games, *(each._replace(points=points) for each in running)]
            least = self._least_games(player, len(then))
            if len(running) == 1 and self._best_choice(player, title, then, least):
                return [f"{words} against {running[0].opponent.name}"]
        return []

    def _is_exempt(self, player: Player) -> bool:
        """Say whether the opponents' federations do not matter."""
        is_at_home = self._kind == NormEvent.NATIONAL and player.federation == self._host
        return self._is_international or is_at_home or self._kind == NormEvent.ZONAL

    def _has_foreigners(self) -> bool:
        rounds = self._ranking.rounds
        if self._section.system != System.SWISS or self._section.matches or not rounds:
            return False
        present = {
            each.id: {
                own.round
                for own in each.rounds
                if own.bye == "pairing"
                or (own.opponent_id and (own.kind != "forfeit" or own.points))
            }
            for each in self._players.values()
            if each.rating and each.federation not in (*_NO_FEDERATION, self._host)
        }
        # Only those count who miss one round at most.
        steady = [self._players[key] for key, own in present.items() if len(own) >= len(rounds) - 1]
        by_round = ([each for each in steady if round in present[each.id]] for round in rounds)
        return all(
            len(foreigners) >= FOREIGNERS
            and len({each.federation for each in foreigners}) >= FOREIGN_FEDERATIONS
            and sum(each.title in BARS for each in foreigners) >= FOREIGN_MASTERS
            for foreigners in by_round
        )


def _missing_titles(title: NormTitle, games: Sequence[Game]) -> Iterator[str]:
    titles = [each.opponent.title for each in games]
    least, titled = ceil(len(games) / 2), sum(each in TITLED for each in titles)
    if titled < least:
        yield f"{least} titled opponents ({titled} met)"
    least = max(LEAST_HOLDERS, ceil(len(games) / 3))
    if (holders := sum(each in _HOLDERS[title] for each in titles)) < least:
        yield f"{least} {title}s{'' if title == 'GM' else ' or higher'} ({holders} met)"


def _missing_federations(player: Player, games: Sequence[Game]) -> Iterator[str]:
    federations = (each.opponent.federation for each in games)
    met = Counter(each for each in federations if each not in _NO_FEDERATION)
    if (others := len(met.keys() - {player.federation})) < 2:
        yield f"2 other federations ({others} met)"
    for federation, count in met.items():
        most = 3 * len(games) // 5 if federation == player.federation else 2 * len(games) // 3
        if count > most:
            yield f"at most {most} opponents from {federation} ({count} met)"
