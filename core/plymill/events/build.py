"""From an event's entries to its report. It is pure, and quick: the engine's part is optional."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, get_args

from plymill.events import play
from plymill.events.assumptions import assumptions
from plymill.events.entries import Entry, checksum
from plymill.events.faults.collect import all_faults
from plymill.events.inputs import Inputs
from plymill.events.norms import norms_of
from plymill.events.overrides import in_force
from plymill.events.pairings import Pairing, copies
from plymill.events.particulars import particulars_of
from plymill.events.play import Play
from plymill.events.prizes import award
from plymill.events.report import EventGame, EventReport, EventSection, Figure, Player, Team
from plymill.events.sources.sections import site_of
from plymill.events.systems.team_events import with_boards
from plymill.events.tournament import Ranked, Tournament
from plymill.model.record import Status

_FIGURES: tuple[Figure, ...] = get_args(Figure)


def build_report(
    inputs: Inputs,
    plays: Mapping[int, Play] | None = None,
    game_ids: Mapping[int, str] | None = None,
) -> EventReport:
    """Return the report. *plays* are those searched so far, by index, or None with no engine."""
    event = Tournament(inputs)
    parts, rules = event.sections, inputs.rules
    norms = [
        norm
        for each in parts
        for norm in norms_of(each.section, each.standings.ranking, each.players, rules.norm_event)
    ]
    prizes = [prize for each in parts for prize in award(each.section, each.players, rules.prizes)]
    players = [player for each in parts for player in with_boards(each.section, each.players)]
    teams = event.teams
    if in_force(inputs.overrides):
        as_filed = Tournament(replace(inputs, overrides=()))
        players = list(_marked_players(players, as_filed.players))
        teams = list(_marked_teams(teams, as_filed.teams))
    pairings = event.corrected.pairings
    if plays:
        plays = {index: found.under(pairings[index].result) for index, found in plays.items()}
    groups = copies(pairings)
    copied = {pairing for group in groups for pairing in group}
    games = tuple(
        _game(
            each,
            each in copied or (each.is_reversed and each.kind == "played"),
            plays,
            game_ids or {},
        )
        for each in pairings
    )
    if plays:
        players = [each.model_copy(update=play.figures_of(each, games, plays)) for each in players]
    largest = max(parts, key=lambda each: len(each.players))
    days = [
        day for each in parts for day in (each.section.first_date, each.section.last_date) if day
    ]
    whole = {"first_date": min(days, default=None), "last_date": max(days, default=None)}
    return EventReport(
        **_competition(largest) | whole,
        name=event.name,
        site=site_of(largest.section),
        sections=tuple(
            EventSection(name=name, **_competition(each))
            for each in parts
            if (name := each.section.name)
        ),
        checksum=checksum(inputs.entries, *map(repr, inputs.trfs)),
        search=None if plays is None else play.search_of(games, plays),
        faults=all_faults(event, groups, plays or {}),
        assumptions=tuple(assumptions(parts, inputs)),
        players=tuple(players),
        teams=tuple(teams),
        norms=tuple(norms),
        prizes=tuple(prizes),
        games=games,
        best_games=play.best_games(games),
        brilliant_moves=play.brilliant_moves(games, plays or {}),
    )


def _competition(ranked: Ranked) -> dict[str, Any]:
    section, ranking = ranked.section, ranked.standings.ranking
    return {
        "first_date": section.first_date,
        "last_date": section.last_date,
        "system": section.system,
        "rounds": tuple(section.rounds),
        "planned_rounds": section.planned_rounds,
        "time_control": section.pace.time_control,
        "tiebreaks": ranking.tiebreaks,
        "team_tiebreaks": ranking.team_tiebreaks,
        "ranking": ranking,
        "particulars": particulars_of(section),
        "bracket": tuple(section.bracket),
    }


def _game(
    pairing: Pairing, is_copy: bool, plays: Mapping[int, Play] | None, ids: Mapping[int, str]
) -> EventGame:
    entry, white, black = pairing.entry, pairing.white, pairing.black
    found = plays.get(pairing.index) if plays else None
    is_judged = pairing.kind == "played" and not is_copy
    return EventGame(
        index=pairing.index,
        id=ids.get(pairing.index),
        round=pairing.round,
        board=pairing.board,
        white=white.name if white else None,
        black=black.name if black else None,
        white_id=white.id if white else None,
        black_id=black.id if black else None,
        result=pairing.result,
        kind=pairing.kind,
        plies=entry.plies if entry else 0,
        moves_checksum=entry.moves_digest if entry and entry.plies else None,
        overridden=pairing.overridden,
        is_rejected=bool(entry and entry.error),
        is_copy=is_copy,
        time_control=pairing.time_control,
        date=pairing.date,
        status=None if plays is None else _status(entry, found),
        opening=found.opening if found else None,
        white_accuracy=found.white.accuracy if is_judged and found and found.white else None,
        black_accuracy=found.black.accuracy if is_judged and found and found.black else None,
    )


def _status(entry: Entry | None, found: Play | None) -> Status:
    if entry and entry.has_play:
        return found.status if found else "pending"
    return "rejected" if entry and entry.error else "no_moves"


def _marked_players(players: list[Player], as_filed: list[Player]) -> Iterator[Player]:
    """Mark each figure that would be another without the overrides, whosever they are."""
    before = {player.id: player for player in as_filed}
    for player in players:
        old = before.get(player.id, player)
        changes = {outing.game: outing.rating_change for outing in old.rounds}
        figures = tuple(
            figure
            for figure in _FIGURES
            if figure in player.overridden or getattr(player, figure) != getattr(old, figure)
        )
        rounds = tuple(
            outing.model_copy(update={"rating_overridden": True})
            if outing.rating_change != changes.get(outing.game)
            else outing
            for outing in player.rounds
        )
        is_same = not figures and rounds == player.rounds
        yield (
            player
            if is_same
            else player.model_copy(update={"overridden": figures, "rounds": rounds})
        )


def _marked_teams(teams: list[Team], as_filed: list[Team]) -> Iterator[Team]:
    before = {(team.section, team.name): team for team in as_filed}
    for team in teams:
        old = before.get((team.section, team.name), team)
        figures = tuple(name for name, value in team if value != getattr(old, name))
        yield team.model_copy(update={"overridden": figures})
