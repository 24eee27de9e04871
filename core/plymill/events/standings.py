"""The order of a section's players and of its teams, and how a tie-break was made."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from plymill.events.choices import System
from plymill.events.pairings import OPEN, Person
from plymill.events.report import EventReport, Fault, Outing, Player, Ranking, Team
from plymill.events.rules import Rules
from plymill.events.section import Section
from plymill.events.teams import team_rounds, usual_boards
from plymill.events.tiebreaks.codes import Tiebreak, names_of, order_in_words
from plymill.events.tiebreaks.editions import UNPLAYED_IN_WORDS, edition_on
from plymill.events.tiebreaks.field import Working
from plymill.events.tiebreaks.order import Order, Place, Scores, why_dropped
from plymill.events.tiebreaks.scores import Entrant, player_scores, team_scores, with_odd_points
from plymill.model.errors import InputError
from plymill.model.points import GAME_POINTS, MATCH_POINTS
from plymill.model.text import quote

# For a Swiss, and for a round robin.
_DEFAULTS = (names_of(["BH-C1", "BH", "SB"]), names_of(["SB"]))
_TEAM_DEFAULTS = (names_of(["OSB", "GP"]), names_of(["GP", "OSB"]))
_MATCH_POINTS, _GAME_POINTS_FIRST = Tiebreak("MP").name, Tiebreak("GPTS").name
_GIVEN, _FILED = "", " This is the TRF's order."
_DEFAULT = " This is the default; the event's regulations decide."
_UNFIT = " This is the default, as none of the given tie-breaks applies to them."


@dataclass(slots=True)
class Standings:
    ranking: Ranking
    #: The best first. Those who share a place go by name.
    places: dict[Person, Place] = field(default_factory=dict)
    teams: list[Team] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)
    assumptions: list[str] = field(default_factory=list)


def rank(section: Section, rules: Rules, outings: Mapping[Person, Sequence[Outing]]) -> Standings:
    filed, faults = _filed_tiebreaks(section)
    order, source = _player_order(section, rules, filed)
    team_order, team_source = _team_order(section, rules, filed)
    standings = Standings(_ranking(section, rules, order, team_order), faults=faults)
    ranking = standings.ranking
    people = {each.id: each for each in sorted(section.games_of, key=lambda each: each.name)}
    entrants = {
        key: Entrant(outings[each], each.start_number, each.rating) for key, each in people.items()
    }
    scores = player_scores(entrants, ranking)
    standings.places = {people[key]: place for key, place in Order(scores, order).places().items()}
    standings.faults += _dropped(scores, order)
    scoring = "" if ranking.scoring == GAME_POINTS else f" ({ranking.scoring})"
    standings.assumptions.append(f"Players are ordered by points{scoring}{_then(order)}{source}")
    if section.matches:
        _rank_teams(section, standings)
        score = (
            "game points"
            if ranking.is_by_game_points
            else f"match points ({ranking.match_scoring})"
        )
        words = f"Teams are ordered by {score}{_then(ranking.team_tiebreaks)}{team_source}"
        standings.assumptions.append(words)
    standings.assumptions += _on_unplayed_rounds(section, ranking)
    return standings


def workings_of(
    report: EventReport, ranking: Ranking, entrant: Player | Team
) -> dict[str, Working]:
    """Return how each of a player's or a team's tie-breaks was made."""
    key = entrant.name if isinstance(entrant, Team) else entrant.id
    return order_of(report, ranking, entrant).workings(key) if entrant.tiebreaks else {}


def order_of(report: EventReport, ranking: Ranking, entrant: Player | Team) -> Order:
    """Return the order of the players, or of the teams, among whom *entrant* is ranked."""
    if isinstance(entrant, Team):
        teams = (each for each in report.teams if each.section == entrant.section)
        scores = team_scores(
            {each.name: (each.rounds, each.start_number) for each in teams}, ranking
        )
        return Order(scores, ranking.team_tiebreaks)
    entrants = {
        each.id: Entrant(each.rounds, each.start_number, each.rating)
        for each in report.players
        if each.section == entrant.section and each.tiebreaks
    }
    return Order(player_scores(entrants, ranking), ranking.tiebreaks)


def _ranking(
    section: Section, rules: Rules, order: tuple[str, ...], team_order: tuple[str, ...]
) -> Ranking:
    trf, last = section.trf, max(section.rounds, default=None)
    is_by_game_points = team_order[:1] == (_GAME_POINTS_FIRST,)
    boards = ((trf and trf.boards) or usual_boards(section.matches)) if section.matches else 0
    return Ranking(
        tiebreaks=order,
        team_tiebreaks=team_order[is_by_game_points:],
        is_by_game_points=is_by_game_points,
        edition=edition_on(section.first_date),
        is_round_robin=section.system == System.ROUND_ROBIN,
        rounds=tuple(section.rounds),
        final_round=last and max(last, section.planned_rounds or 0),
        scoring=rules.scoring or (trf.scoring if trf else GAME_POINTS),
        match_scoring=rules.match_scoring or (trf.match_scoring if trf else MATCH_POINTS),
        boards=boards,
        bye_game_points=trf.bye_game_points if trf else None,
        odd_points=trf.odd_points if trf else (),
    )


def _filed_tiebreaks(section: Section) -> tuple[tuple[str, ...], list[Fault]]:
    """Return a TRF's list up to the first tie-break that is not known, and a fault for that."""
    codes = section.trf.tiebreaks if section.trf else ()
    for known, code in enumerate(codes):
        try:
            names_of(codes[: known + 1])
        except InputError:
            message = (
                f"The TRF's tie-break {quote(code)} is none of FIDE's, so its list is followed "
                "only up to there."
            )
            fault = Fault(code="unknown_tiebreak", severity="warning", message=message)
            return names_of(codes[:known]), [fault]
    return names_of(codes), []


def _without(whom: str, names: Sequence[str]) -> tuple[str, ...]:
    return tuple(name for name in names if Tiebreak.of(name).whom != whom)


def _player_order(
    section: Section, rules: Rules, filed: Sequence[str]
) -> tuple[tuple[str, ...], str]:
    if given := _without("teams", rules.tiebreaks):
        return given, _GIVEN
    if not section.matches and (own := _without("teams", filed)):
        return own, _FILED
    default = _DEFAULTS[section.system == System.ROUND_ROBIN]
    return default, _UNFIT if rules.tiebreaks else _DEFAULT


def _team_order(
    section: Section, rules: Rules, filed: Sequence[str]
) -> tuple[tuple[str, ...], str]:
    if not section.matches:
        return (), _GIVEN
    among_players = [name for name in rules.tiebreaks if Tiebreak.of(name).whom == "teams"]
    lists = ((rules.team_tiebreaks, _GIVEN), (among_players, _GIVEN), (filed, _FILED))
    for names, source in lists:
        if order := _without("players", names):
            # Match points decide without saying, though a list may begin with them.
            return order[order[0] == _MATCH_POINTS and len(order) > 1 :], source
    default = _TEAM_DEFAULTS[section.system == System.ROUND_ROBIN]
    return default, _UNFIT if rules.tiebreaks else _DEFAULT


def _rank_teams(section: Section, standings: Standings) -> None:
    ranking = standings.ranking
    rounds = team_rounds(section.matches, section.team_byes, ranking)
    numbers = _team_numbers(section, list(rounds))
    teams = {
        name: (with_odd_points(rounds[name], numbers[name], ranking), numbers[name])
        for name in sorted(rounds)
    }
    scores = team_scores(teams, ranking)
    for name, place in Order(scores, ranking.team_tiebreaks).places().items():
        own, match_points = teams[name][0], scores.matches.points[name]
        outcomes = Counter(each.points for each in own if each.opponent and each.kind not in OPEN)
        team = Team(
            name=name,
            section=section.name,
            start_number=numbers[name],
            rank=place.rank,
            matches=outcomes.total(),
            won=outcomes[1],
            drawn=outcomes[0.5],
            lost=outcomes[0],
            match_points=int(match_points) if match_points.is_integer() else match_points,
            game_points=scores.games.points[name],
            tiebreaks=place.tiebreaks,
            rounds=tuple(own),
        )
        standings.teams.append(team)
    standings.faults += _dropped(scores, ranking.team_tiebreaks)
    standings.faults += _against_stated(section, standings.teams)


def _team_numbers(section: Section, names: list[str]) -> dict[str, int]:
    """Return the TRF's start numbers, and for others the order of their best players' ratings."""
    numbers = {team.name: team.number for team in (section.trf.teams if section.trf else ())}
    ratings: dict[str | None, list[int]] = {}
    for person in section.games_of:
        ratings.setdefault(person.team, []).append(person.rating or 0)
    boards = usual_boards(section.matches)
    others = sorted(name for name in names if name not in numbers)
    others.sort(key=lambda name: -sum(sorted(ratings.get(name, []))[-boards:]))
    first = max(numbers.values(), default=0) + 1
    return numbers | {name: number for number, name in enumerate(others, first)}


def _against_stated(section: Section, teams: Sequence[Team]) -> Iterator[Fault]:
    if not section.trf or any(each.overridden for each in section.pairings):
        return
    stated = {team.name: team.match_points for team in section.trf.teams}
    for team in teams:
        if (points := stated.get(team.name)) is not None and points != team.match_points:
            message = (
                f"The TRF gives {team.name} {points:g} match points, but its rounds add up to "
                f"{team.match_points:g}."
            )
            yield Fault(
                code="trf_points", severity="warning", players=(team.name,), message=message
            )


def _dropped(scores: Scores, order: Sequence[str]) -> Iterator[Fault]:
    for name in order:
        if reason := why_dropped(scores.primary, Tiebreak.of(name)):
            yield Fault(code="dropped_tiebreak", severity="warning", message=reason)


def _then(order: Sequence[str]) -> str:
    return f", then {order_in_words(order)}." if order else "."


def _on_unplayed_rounds(section: Section, ranking: Ranking) -> Iterator[str]:
    why = "by the event's first day" if section.first_date else "as the event has no date"
    edition = f"Tie-breaks follow FIDE's rules {ranking.edition}, {why}."
    if ranking.is_round_robin:
        yield f"{edition} A forfeit counts as a game, except in tie-breaks by rating."
    elif not section.matches:
        yield f"{edition} {UNPLAYED_IN_WORDS[ranking.edition]} A missed round scores nothing."
    else:
        unplayed = UNPLAYED_IN_WORDS[ranking.edition]
        is_general = any(
            Tiebreak.of(each).base not in ("OSB", "OMP", "GP") for each in ranking.team_tiebreaks
        )
        yield f"{edition} {unplayed}" if is_general else edition
        yield "In a team's players' tie-breaks, a round with no opponent counts for nothing."
    if "pairing" in section.team_byes.values() and ranking.match_scoring.pairing_bye is None:
        yield "The one team that a round leaves over has the pairing's bye, worth a drawn match."
