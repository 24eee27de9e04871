"""How a player's or a team's tie-breaks were made, term by term, to answer a protest."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from plymill.events.report import EventReport, Player, Ranking, Team
from plymill.events.standings import workings_of
from plymill.events.tiebreaks.codes import Tiebreak
from plymill.events.tiebreaks.field import Term, Working
from plymill.render.table import Cell, Field, Table


def tiebreak_tables(
    report: EventReport, ranking: Ranking, entrant: Player | Team
) -> Iterator[Table]:
    """Yield a table for each tie-break of *ranking*, which is that of the entrant's section."""
    names = {each.id: each.name for each in report.players} if isinstance(entrant, Player) else {}
    for name, working in workings_of(report, ranking, entrant).items():
        yield replace(_table(Tiebreak.of(name), working, names), name=name).for_medium("page")


def _table(tiebreak: Tiebreak, working: Working, names: Mapping[str, str]) -> Table:
    def opponent(term: Term) -> Cell:
        name = names.get(term.opponent or "", term.opponent)
        return Cell(name, name or "", player_id=term.opponent if names else None)

    def value(term: Term) -> Cell:
        text = f"{round(term.value, 2):g}"
        return Cell(term.value, f"({text})" if term.is_cut else text)

    fields: list[Field[Term]] = [
        Field("round", "Round", lambda term: term.round),
        Field("opponent", "Opponent", opponent, "name"),
        Field("value", "Term", value, "main"),
        Field("note", "Note", lambda term: term.note, "text"),
    ]
    cut = ["A term in brackets does not count."] * any(each.is_cut for each in working.terms)
    shown = "none" if working.value is None else f"{round(working.value, 2):g}"
    title = f"{tiebreak.words[0].upper()}{tiebreak.words[1:]} ({tiebreak.code}): {shown}"
    return Table.of(title, working.terms, fields, [working.method, *cut], working.method)
