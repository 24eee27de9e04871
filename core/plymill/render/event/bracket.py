"""A knock-out's matches as a table, and its last stages drawn as a tree."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from plymill.events.report import BracketMatch, EventGame, EventReport
from plymill.events.systems.knock_out import THIRD_PLACE
from plymill.render.html.templating import macros
from plymill.render.table import Cell, Field, Table
from plymill.render.text import halves

# What fits on A4.
MOST_STAGES_DRAWN, MOST_MATCHES_IN_A_COLUMN = 4, 16


class _Box(NamedTuple):
    match: BracketMatch
    column: int
    #: From 0, among the places that its column has.
    slot: int
    #: Whether a line joins it to a match before it, and to one after it.
    is_fed: bool
    feeds: bool


def bracket(report: EventReport) -> Table:
    def order(match: BracketMatch) -> tuple[int, int]:
        return (1, 0) if match.winner else (0, 1)

    def side(place: int, match: BracketMatch) -> Cell:
        own = order(match)[place]
        name = match.sides[own]
        return Cell(name, name, player_id=None if report.teams else match.ids[own])

    def score(place: int, match: BracketMatch) -> Cell:
        points = match.scores[order(match)[place]]
        return Cell(points, halves(points))

    def games(match: BracketMatch) -> Cell:
        own = [] if report.teams else [report.games[index] for index in match.games]
        parts = tuple((_result(each, match.ids[order(match)[0]]), each.id) for each in own)
        text = " ".join(part for part, _ in parts)
        return Cell(text, text, any(each.overridden for each in own), games=parts)

    fields: list[Field[BracketMatch]] = [
        Field("stage", "Stage", lambda match: match.name, "text"),
        Field("winner", "Winner", lambda match: side(0, match), "name"),
        Field("winner_points", "", lambda match: score(0, match), "main"),
        Field("loser_points", "", lambda match: score(1, match)),
        Field("loser", "Against", lambda match: side(1, match), "name"),
        Field("games", "Games", games, "text"),
        Field("state", "", lambda match: "undecided" if match.winner is None else None, "text"),
    ]
    latest_first = sorted(report.bracket, key=lambda match: -match.stage)
    notes = [] if report.teams else ["The games are from the winner's side. + and - are forfeits."]
    table = Table.of("Bracket", latest_first, fields, notes, "This is no knock-out.")
    return replace(table, drawing=_drawing(report.bracket)) if report.bracket else table


def _result(game: EventGame, player_id: str) -> str:
    if game.kind in ("running", "unfinished"):
        return "*"
    points = game.result.split("-")[game.black_id == player_id].replace("1/2", "½")
    return {"1": "+", "0": "-"}.get(points, points) if game.kind == "forfeit" else points


def _drawing(matches: Sequence[BracketMatch]) -> str:
    last = matches[-1].stage
    columns: list[dict[BracketMatch, int]] = []
    room = 0
    for stage in range(last, max(last - MOST_STAGES_DRAWN, 0), -1):
        own = [each for each in matches if each.stage == stage and each.name != THIRD_PLACE]
        slots = _slots(own, columns[0] if columns else {}, 2 * room)
        needed = max(2 * room, *(slot + 1 for slot in slots.values()), 1)
        if needed > MOST_MATCHES_IN_A_COLUMN:
            break
        columns, room = [slots, *columns], needed
    if not columns:
        return ""
    boxes = [
        _Box(
            match,
            at,
            slot,
            is_fed=at > 0 and any(each // 2 == slot for each in columns[at - 1].values()),
            feeds=at + 1 < len(columns) and slot // 2 in columns[at + 1].values(),
        )
        for at, slots in enumerate(columns)
        for match, slot in slots.items()
    ]
    titles = [next((each.name for each in slots), "") for slots in columns]
    third = next((each for each in matches if each.name == THIRD_PLACE), None)
    return str(macros("bracket.html", halves=halves).tree(titles, boxes, room, third))


def _slots(
    matches: Sequence[BracketMatch], following: dict[BracketMatch, int], free: int
) -> dict[BracketMatch, int]:
    """Put each match where it feeds its winner's next one, and the others below."""
    seats = {key: 2 * slot + at for m, slot in following.items() for at, key in enumerate(m.ids)}
    slots = {}
    for match in matches:
        slot = next((seats[key] for key in match.ids if key in seats), None)
        slots[match], free = (free, free + 1) if slot is None else (slot, free)
    return slots
