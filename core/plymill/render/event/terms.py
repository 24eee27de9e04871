"""Everybody's tie-breaks, term by term: a line for each, or for a spreadsheet a row a term."""

from collections.abc import Iterator
from typing import NamedTuple

from plymill.events.report import EventReport, Player, Team
from plymill.events.standings import order_of
from plymill.events.tiebreaks.codes import Tiebreak
from plymill.events.tiebreaks.field import Term, Working
from plymill.render.table import Cell, Field, Table, decimal


class _Row(NamedTuple):
    entrant: Player | Team
    tiebreak: Tiebreak
    working: Working
    term: Term = Term(None, None, 0)


def _rows(report: EventReport) -> Iterator[_Row]:
    for entrants in (report.teams, report.players):
        if ranked := [each for each in entrants if each.tiebreaks]:
            order = order_of(report, report.ranking, ranked[0])
            for each in ranked:
                workings = order.workings(each.id if isinstance(each, Player) else each.name)
                yield from (_Row(each, Tiebreak.of(name), own) for name, own in workings.items())


def _name(row: _Row) -> Cell:
    key = row.entrant.id if isinstance(row.entrant, Player) else None
    return Cell(row.entrant.name, row.entrant.name, player_id=key)


_WHOSE: list[Field[_Row]] = [
    Field("rank", "Rank", lambda row: row.entrant.rank),
    Field("name", "Of", _name, "name"),
    Field("tiebreak", "Tie-break", lambda row: row.tiebreak.code, "text"),
    Field("value", "Value", lambda row: decimal(row.working.value, row.tiebreak.decimals), "main"),
]
_NONE = "No tie-break orders this event."


def terms_in_lines(report: EventReport) -> Table:
    def text(term: Term) -> str:
        value = f"{round(term.value, 2):g}"
        where = f"R{term.round}:\N{NO-BREAK SPACE}" if term.round else ""
        return where + (f"({value})" if term.is_cut else value)

    rows = list(_rows(report))
    terms: Field[_Row] = Field(
        "terms", "Terms", lambda row: ", ".join(map(text, row.working.terms)), "prose"
    )
    methods = {row.tiebreak.code: row.working.method for row in reversed(rows)}
    notes = [f"{code}: {method}" for code, method in sorted(methods.items())]
    notes.append("R3 is round 3. A term in brackets does not count.")
    return Table.of("Tie-breaks, term by term", rows, [*_WHOSE, terms], notes, _NONE)


def terms_in_rows(report: EventReport) -> Table:
    names = {each.id: each.name for each in report.players}
    fields: list[Field[_Row]] = [
        *_WHOSE,
        Field("round", "", lambda row: row.term.round),
        Field("opponent", "", lambda row: names.get(row.term.opponent or "", row.term.opponent)),
        Field("term", "", lambda row: row.term.value),
        Field("counts", "", lambda row: "no" if row.term.is_cut else "yes"),
        Field("note", "", lambda row: row.term.note),
    ]
    rows = [row._replace(term=term) for row in _rows(report) for term in row.working.terms]
    return Table.of("Tie-breaks, term by term", rows, fields, if_empty=_NONE)
