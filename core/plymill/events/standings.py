"""The order of a section's players and of its teams."""

from plymill.events.choices import System, Tiebreak
from plymill.events.pairings import Person
from plymill.events.rating_changes import outing_of
from plymill.events.report import Team
from plymill.events.rules import Rules
from plymill.events.section import Section
from plymill.events.teams import team_standings
from plymill.events.tiebreaks import Place, places

Order = tuple[Tiebreak, ...]


def player_places(section: Section, rules: Rules) -> tuple[Order, dict[Person, Place]]:
    """Return the tie-breaks and the places, the best first. Those who share one go by name."""
    order = rules.player_tiebreaks(section.system)
    people = {each.id: each for each in sorted(section.games_of, key=lambda each: each.name)}
    outings = {
        key: [outing_of(person, each) for each in section.games_of[person]]
        for key, person in people.items()
    }
    # A team's reserve who sits out a round has not missed it.
    is_swiss = section.system == System.SWISS and not section.matches
    found = places(outings, order, section.rounds if is_swiss else None)
    return order, {people[key]: place for key, place in found.items()}


def team_places(section: Section, rules: Rules) -> tuple[Order, list[Team]]:
    order = rules.team_tiebreaks(section.system) if section.matches else ()
    return order, team_standings(section.matches, section.team_byes, order)
