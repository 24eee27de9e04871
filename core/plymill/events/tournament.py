"""An event once it is understood: its sections, their systems, and how everybody stands."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from plymill.events.choices import System
from plymill.events.corrections import correct
from plymill.events.inputs import Inputs
from plymill.events.pairings import OPEN, Pairing, Person
from plymill.events.rating_changes import card_of
from plymill.events.report import Player, Team
from plymill.events.section import Section
from plymill.events.sources.players import describe_players, number_players
from plymill.events.sources.rating_list import apply_lists
from plymill.events.sources.sections import Lines, event_name, split_sections, title_of
from plymill.events.standings import Standings, rank
from plymill.events.systems.infer import infer_system, planned_rounds
from plymill.events.systems.knock_out import Bracket
from plymill.events.systems.meetings import meetings_of
from plymill.events.systems.play_off import play_off_scores, set_play_off_apart
from plymill.events.systems.round_robin import Schedule
from plymill.events.systems.team_events import mend_team_names
from plymill.events.teams import matches_of, team_byes
from plymill.events.tiebreaks.order import Place
from plymill.events.time_control import set_time_controls


@dataclass(frozen=True, slots=True)
class Ranked:
    """A section with its standings."""

    section: Section
    standings: Standings
    players: list[Player]


class Tournament:
    def __init__(self, inputs: Inputs) -> None:
        self._inputs = inputs
        self.corrected = correct(inputs)
        pairings = self.corrected.pairings
        parts = split_sections(pairings, inputs.trfs, self.corrected.roster)
        self.name = inputs.rules.name or event_name(list(parts))
        self.sections = [self._ranked(self._understood(*each)) for each in parts.items()]

    @property
    def players(self) -> list[Player]:
        return [player for each in self.sections for player in each.players]

    @property
    def teams(self) -> list[Team]:
        return [team for each in self.sections for team in each.standings.teams]

    def _understood(self, section: Section, lines: Lines) -> Section:
        rules = self._inputs.rules
        name = f"{rules.name or ''} {title_of(section)} {section.name or ''}"
        section.pace = set_time_controls(section.entered, section.trf, name, rules.time_control)
        section.planned_rounds = planned_rounds(section)
        section.faults += mend_team_names(section.entered)
        _mark_games_to_come(section)
        section.matches = matches_of(section.pairings, section.trf)
        section.faults += describe_players(section, lines)
        section.faults += apply_lists(section, self._inputs.listed)
        number_players(section)
        section.system, section.system_source = (
            (rules.system, "as given")
            if rules.system
            else infer_system(section, meetings_of(section), name)
        )
        if section.system != System.KNOCK_OUT and not section.matches:
            section.faults += set_play_off_apart(section)
        if section.system == System.ROUND_ROBIN:
            schedule = Schedule(section)
            section.faults += schedule.settle_withdrawals(self.corrected.pairings)
            section.faults += schedule.missing_games()
            section.planned_rounds = schedule.rounds if schedule.is_under_way else None
        section.team_byes = team_byes(
            section.pairings,
            section.matches,
            section.trf,
            self.corrected.team_byes,
            is_swiss=section.system == System.SWISS,
        )
        return section

    def _ranked(self, section: Section) -> Ranked:
        rules = self._inputs.rules
        cards = {person: card_of(person, section) for person in section.entered_of}
        outings = {person: card.rounds for person, card in cards.items()}
        if section.system == System.KNOCK_OUT:
            standings = rank(replace(section, system=System.ROUND_ROBIN), rules, outings)
            _order_by_bracket(section, standings)
        else:
            standings = rank(section, rules, outings)
        section.faults += standings.faults
        places = standings.places
        if section.play_off:
            places = dict(_by_play_off(places, section.play_off))
        places |= dict.fromkeys(section.unranked, Place(len(places) + 1, 0, {}))
        players = [
            Player(
                id=person.id,
                name=person.name,
                fide_id=person.fide_id,
                title=person.title,
                team=person.team,
                rating=person.rating,
                section=section.name,
                start_number=person.start_number,
                federation=person.federation,
                sex=person.sex,
                birth_year=person.birth_year,
                rank=place.rank,
                is_ranked=person not in section.unranked,
                games=sum(each.kind == "played" for each in section.entered_of[person]),
                points=place.points,
                tiebreaks=place.tiebreaks,
                overridden=tuple(sorted(person.overridden)),
                **vars(cards[person]),
            )
            for person, place in places.items()
        ]
        return Ranked(section, standings, players)


def _mark_games_to_come(section: Section) -> None:
    """Tell running games from missing results, and leave out rounds that have not begun."""
    games = [each for each in section.entered if each.white and each.black]
    begun = (each for each in games if each.kind not in OPEN or (each.entry and each.entry.plies))
    last = max((each.round or 0 for each in begun), default=0)
    # A board whose clock is not connected is relayed all the same.
    relayed = {each.round for each in games if each.entry and each.entry.is_relayed}
    for game in section.entered:
        entry, round = game.entry, game.round or last
        is_live = not entry or game.round in relayed or entry.is_bare or game.is_in_trf
        has_odd_result = entry and entry.tags.get("Result", "*") != "*"
        if game.kind == "unfinished" and round >= last and is_live and not has_odd_result:
            game.kind = "running"
        if round > last and (game.kind in OPEN or game.is_in_trf):
            game.counts = False
    ahead = {each.round for each in games if not each.counts}
    for game in section.entered:
        game.counts = game.counts and game.round not in ahead
    section.recount()


def _order_by_bracket(section: Section, standings: Standings) -> None:
    """Keep the points of *standings*, and put the bracket's places in place of the tie-breaks."""
    bracket = Bracket(meetings_of(section))
    section.bracket, ranks = bracket.matches(), bracket.ranks()
    standings.faults = list(bracket.faults())
    if section.matches:
        teams = (
            each.model_copy(update={"rank": ranks.get(each.name, 1), "tiebreaks": {}})
            for each in standings.teams
        )
        standings.teams = sorted(teams, key=lambda each: each.rank)
        standings.ranking = standings.ranking.model_copy(update={"team_tiebreaks": ()})
        return
    # Someone who has had only a bye so far is still in the event.
    waiting = sum(person not in ranks for person in standings.places)
    places = {
        person: Place(own + waiting * (own > 1), place.points, {})
        for person, place in standings.places.items()
        for own in (ranks.get(person, 1),)
    }
    standings.places = dict(
        sorted(places.items(), key=lambda each: (each[1].rank, each[0].start_number))
    )
    standings.ranking = standings.ranking.model_copy(update={"tiebreaks": ()})


def _by_play_off(
    places: dict[Person, Place], games: Sequence[Pairing]
) -> Iterator[tuple[Person, Place]]:
    """Among those level on points, a play-off goes before every tie-break."""
    scores = play_off_scores(games)
    keys = {
        person: (-place.points, -scores.get(person, -1), place.rank)
        for person, place in places.items()
    }
    ranks: dict[object, int] = {}
    for number, person in enumerate(sorted(places, key=keys.__getitem__), 1):
        yield person, replace(places[person], rank=ranks.setdefault(keys[person], number))
