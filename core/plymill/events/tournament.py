"""An event once it is understood: who met whom, in what system, and how they stand."""

from collections.abc import Sequence

from plymill.events.choices import System
from plymill.events.corrections import correct
from plymill.events.entries import Entry, usual_tag
from plymill.events.overrides import Override
from plymill.events.pairings import Pairing, copies
from plymill.events.rating_changes import card_of
from plymill.events.report import Player, Team
from plymill.events.roster import Person
from plymill.events.rules import Rules, infer_system
from plymill.events.teams import entered_byes, matches_of, team_standings
from plymill.events.tiebreaks import places
from plymill.events.time_control import infer_time_control

UNNAMED = "Unnamed event"


class Tournament:
    def __init__(
        self, entries: Sequence[Entry], rules: Rules, overrides: Sequence[Override]
    ) -> None:
        self.corrected = correct(entries, overrides)
        counted = [each for each in self.corrected.pairings if each.kind != "void"]
        self.rounds = sorted({each.round for each in counted if each.round})
        self.games_of: dict[Person, list[Pairing]] = {}
        for pairing in sorted(counted, key=lambda each: each.round or 0):
            for person in pairing.players:
                self.games_of.setdefault(person, []).append(pairing)
        self.copies = copies(counted)
        self.matches = matches_of(counted)
        self.team_byes = entered_byes(counted, self.matches) | self.corrected.team_byes
        self.system = rules.system or infer_system(counted, self.matches)
        tagged = usual_tag(entries, "Event")
        self.name = rules.name or tagged or UNNAMED
        self.time_control, self.clock_source = (
            (rules.time_control, "as given")
            if rules.time_control
            else infer_time_control(entries, f"{rules.name or ''} {tagged or ''}")
        )
        known = [each for each in entries if each.plies] or entries
        self.is_chess960 = 2 * sum(each.chess960 for each in known) > len(known)
        self.tiebreaks = rules.player_tiebreaks(self.system)
        self.team_tiebreaks = rules.team_tiebreaks(self.system) if self.matches else ()

    def teams(self) -> list[Team]:
        return team_standings(self.matches, self.team_byes, self.team_tiebreaks)

    def players(self) -> list[Player]:
        """Return the standings. Those who share a place are listed by name."""
        people = {each.id: each for each in sorted(self.games_of, key=lambda each: each.name)}
        cards = {
            key: card_of(person, self.games_of[person], self.time_control, self.is_chess960)
            for key, person in people.items()
        }
        # A team's reserve who sits out a round has not missed it.
        is_swiss = self.system == System.SWISS and not self.matches
        outings = {key: card.rounds for key, card in cards.items()}
        standings = places(outings, self.tiebreaks, self.rounds if is_swiss else None)
        return [
            Player(
                id=key,
                name=(person := people[key]).name,
                fide_id=person.fide_id,
                title=person.usual("Title"),
                team=person.usual("Team"),
                rating=person.rating,
                rank=place.rank,
                games=sum(outing.kind == "played" for outing in outings[key]),
                points=place.points,
                tiebreaks=place.tiebreaks,
                overridden=tuple(sorted(person.overridden)),
                **vars(cards[key]),
            )
            for key, place in standings.items()
        ]
