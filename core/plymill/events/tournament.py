"""An event once it is understood: who met whom, in what system, and how they stand."""

from plymill.events.choices import System
from plymill.events.corrections import correct
from plymill.events.entries import usual_tag
from plymill.events.inputs import Inputs
from plymill.events.pairings import Pairing, Person, copies, round_dates
from plymill.events.rating_changes import card_of
from plymill.events.report import Player, Team
from plymill.events.rules import infer_system
from plymill.events.section import Section
from plymill.events.standings import rank
from plymill.events.teams import matches_of, team_byes
from plymill.events.time_control import infer_time_control

UNNAMED = "Unnamed event"


class Tournament:
    def __init__(self, inputs: Inputs) -> None:
        entries, rules = inputs.entries, inputs.rules
        self.corrected = correct(inputs)
        counted = [each for each in self.corrected.pairings if each.kind != "void"]
        self.rounds = sorted({each.round for each in counted if each.round})
        self.games_of: dict[Person, list[Pairing]] = {}
        for pairing in sorted(counted, key=lambda each: each.round or 0):
            for person in pairing.players:
                self.games_of.setdefault(person, []).append(pairing)
        self.copies = copies(counted)
        self.matches = matches_of(counted)
        self.system = rules.system or infer_system(counted, self.matches)
        self.team_byes = team_byes(
            counted,
            self.matches,
            None,
            self.corrected.team_byes,
            is_swiss=self.system == System.SWISS,
        )
        tagged = usual_tag(entries, "Event")
        self.name = rules.name or tagged or UNNAMED
        self.time_control, self.clock_source = (
            (rules.time_control, "as given")
            if rules.time_control
            else infer_time_control(entries, f"{rules.name or ''} {tagged or ''}")
        )
        known = [each for each in entries if each.plies] or entries
        self.is_chess960 = 2 * sum(each.chess960 for each in known) > len(known)
        first_date = min(round_dates(counted).values(), default=None)
        section = Section(
            None,
            self.system,
            counted,
            self.games_of,
            self.rounds,
            None,
            first_date,
            self.matches,
            self.team_byes,
        )
        self._cards = {
            person: card_of(person, own, self.time_control, self.is_chess960)
            for person, own in self.games_of.items()
        }
        self.standings = rank(
            section, rules, {person: card.rounds for person, card in self._cards.items()}
        )

    def teams(self) -> list[Team]:
        return self.standings.teams

    def players(self) -> list[Player]:
        return [
            Player(
                id=person.id,
                name=person.name,
                fide_id=person.fide_id,
                title=person.title,
                team=person.team,
                rating=person.rating,
                rank=place.rank,
                games=sum(each.kind == "played" for each in self.games_of[person]),
                points=place.points,
                tiebreaks=place.tiebreaks,
                overridden=tuple(sorted(person.overridden)),
                **vars(self._cards[person]),
            )
            for person, place in self.standings.places.items()
        ]
