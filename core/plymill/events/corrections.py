"""Applying overrides, adding one, and the file to start from. Each is listed among the faults."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property
from itertools import islice

from plymill.events.choices import System
from plymill.events.inputs import Inputs
from plymill.events.overrides import (
    BY_COLOR,
    COLUMNS,
    MAX_BYTES,
    SIZE_LIMIT,
    Override,
    Ruling,
    in_force,
)
from plymill.events.pairings import Pairing, Person, Points, absences
from plymill.events.report import EventReport, Fault, Kind, Player
from plymill.events.roster import Roster
from plymill.events.sources.pair import pair
from plymill.model.errors import InputError, LimitError
from plymill.model.text import printable, quote

#: What a ruling makes of a round, with the points of the row's player first.
_RULINGS: dict[Ruling, tuple[Kind, Points]] = {
    Ruling.WIN: ("played", (1, 0)),
    Ruling.DRAW: ("played", (0.5, 0.5)),
    Ruling.LOSS: ("played", (0, 1)),
    Ruling.WHITE_WINS: ("played", (1, 0)),
    Ruling.BLACK_WINS: ("played", (0, 1)),
    Ruling.FORFEIT_WIN: ("forfeit", (1, 0)),
    Ruling.FORFEIT_LOSS: ("forfeit", (0, 1)),
    Ruling.DOUBLE_FORFEIT: ("forfeit", (0, 0)),
    Ruling.FULL_BYE: ("bye", (1, 0)),
    Ruling.HALF_BYE: ("bye", (0.5, 0)),
    Ruling.ZERO_BYE: ("bye", (0, 0)),
    Ruling.VOID: ("void", (0, 0)),
}

#: How an override names a game: by a player, with the round, the opponent or both.
_Address = tuple[Person, int | None, Person | None]

# Each goes through all the players, and a file may have thousands of rows that fit nobody.
MOST_HINTS = 20
LEAST_LIKENESS = 0.7


class Hints:
    def __init__(self, roster: Roster) -> None:
        self._roster = roster
        self._left = MOST_HINTS

    def unknown(self, name: str) -> str:
        """Say that nobody has this name, and whose is closest."""
        said = f"No player is called {quote(name)}."
        self._left -= 1
        if self._left < 0:
            return said
        words = _words(name)
        # A surname alone is like no whole name.
        holding = [key for key in self._names if set(words) <= set(key.split())]
        close = get_close_matches(" ".join(words), self._names, 1, LEAST_LIKENESS)
        if found := holding if len(holding) == 1 else close:
            return f"{said} Did you mean {quote(self._names[found[0]])}?"
        return said

    @cached_property
    def _names(self) -> dict[str, str]:
        return {" ".join(_words(person.name)): person.name for person in self._roster}


def edited_names(roster: Roster, overrides: Sequence[Override], hints: Hints) -> Iterator[Fault]:
    """Warn of each name that seems to be corrected in the column `player`, which renames nobody."""
    given = {each.new_name for each in overrides}
    for row in overrides:
        if not row.player or row.new_name or row.player in given:
            continue
        found = roster.find(row.player, row.fide_id)
        if found and row.fide_id:
            name = found[0].name
            if row.player not in map(_as_in_a_cell, (name, *found[0].tags["Name"])):
                yield _warning(name, f"An override calls this player {quote(row.player)}.")
        elif not (found or row.fide_id or row.changes_anything):
            yield _warning(row.player, hints.unknown(row.player))


def _warning(name: str, cause: str) -> Fault:
    message = f"{cause} The column player renames nobody: put a corrected name in new_name."
    return Fault(code="unused_override", severity="warning", players=(name,), message=message)


def _as_in_a_cell(name: str) -> str:
    return " ".join(printable(name).split())


def _words(name: str) -> list[str]:
    return sorted(re.findall(r"[^\W_]+", name.casefold()))


class _UnusedOverrideError(Exception):
    """An override that fits nothing in the games, which may yet be corrected or added to."""


class _FalseMergerError(_UnusedOverrideError):
    """A new name that would make one player of two who are known to be two."""


@dataclass(slots=True)
class Corrected:
    roster: Roster
    hints: Hints
    pairings: list[Pairing] = field(default_factory=list)
    #: For a team and a round, the share of a match's points that its bye gives.
    team_byes: dict[tuple[str, int], float] = field(default_factory=dict)
    faults: list[Fault] = field(default_factory=list)
    #: Why some rows can never be applied.
    refusals: list[str] = field(default_factory=list)
    #: For each result that fell on a pairing of the files, the opponent there.
    opponents: dict[Override, Person | None] = field(default_factory=dict)


def correct(inputs: Inputs) -> Corrected:
    roster, overrides = Roster(inputs), inputs.overrides
    event = Corrected(roster, Hints(roster))
    # Names come first, since they decide who met whom.
    for override in sorted(overrides, key=lambda each: not each.new_name):
        try:
            _correct_player(event, override)
        except _UnusedOverrideError as error:
            event.faults.append(_unused(override, error))
            event.refusals += [str(error)] * isinstance(error, _FalseMergerError)
    event.faults += edited_names(roster, overrides, event.hints)
    event.pairings, disagreements = pair(inputs, roster)
    event.faults += disagreements
    if rulings := [(each, each.result) for each in overrides if each.result]:
        referee = _Referee(event)
        for override, ruling in rulings:
            try:
                referee.rule(override, ruling)
            except _UnusedOverrideError as error:
                event.faults.append(_unused(override, error))
    event.faults = list(dict.fromkeys(event.faults))
    return event


def _correct_player(event: Corrected, override: Override) -> None:
    changes = []
    if override.new_name:
        changes.append(f"the name replaces {quote(override.subject)}")
    if override.rating is not None:
        changes.append(f"the rating is {override.rating or 'none'}")
    if override.k:
        changes.append(f"K is {override.k}")
    if changes:
        person = _one_player(event, override.player, override.fide_id)
        _refuse_false_merger(event.roster, person, override.new_name)
        event.roster.correct(person, override)
        event.faults.append(_applied(override.new_name or person.name, None, ", ".join(changes)))


def _refuse_false_merger(roster: Roster, person: Person, new_name: str | None) -> None:
    namesakes = (each for each in roster.find(new_name) if each.name == new_name)
    for other in namesakes if new_name and person.fide_id else ():
        if other.fide_id not in (None, person.fide_id):
            raise _FalseMergerError(
                f"The name {quote(other.name)} would join two players with different FIDE ids, "
                f"{person.fide_id} and {other.fide_id}. If one is wrong, correct it in the games."
            )


class _Referee:
    def __init__(self, event: Corrected) -> None:
        self._event = event
        self._filed = len(event.pairings)
        self._last_round = max((each.round or 0 for each in event.pairings), default=0)
        self._pairings_at: defaultdict[_Address, dict[Pairing, None]] = defaultdict(dict)
        self._rounds_of_team: defaultdict[str | None, set[int | None]] = defaultdict(set)
        for pairing in event.pairings:
            if pairing.kind != "void":
                self._note(pairing)
            for person in pairing.players:
                rounds = self._rounds_of_team[person.usual("Team")]
                if pairing.kind != "void" and pairing.opponent_of(person):
                    rounds.add(pairing.round)

    def rule(self, override: Override, ruling: Ruling) -> None:
        kind, points = _RULINGS[ruling]
        if kind == "bye" and (override.round or 0) > self._last_round > 0:
            # Byes are asked for in advance.
            if not self._is_team(override):
                _one_player(self._event, override.player, override.fide_id)
            what = f"a {ruling}, once the round's games are here"
            self._event.faults.append(_applied(override.subject, override.round, what))
        elif kind == "bye" and override.round and self._is_team(override):
            if override.round in self._rounds_of_team[override.player]:
                raise _UnusedOverrideError("The team has games in that round.")
            self._event.team_byes[override.subject, override.round] = points[0]
            self._event.faults.append(_applied(override.subject, override.round, f"a {ruling}"))
        else:
            self._rule_on_player(override, ruling)

    def _is_team(self, override: Override) -> bool:
        is_player = override.fide_id or self._event.roster.find(override.player)
        return not is_player and override.player in self._rounds_of_team

    def _rule_on_player(self, override: Override, ruling: Ruling) -> None:
        kind = _RULINGS[ruling][0]
        person = _one_player(self._event, override.player, override.fide_id)
        named = override.opponent or override.against
        opponent = _one_player(self._event, named) if named else None
        if override.against is not None:
            self._require_pairing(person, opponent, override.round)
        # A play-off may have several games in one round.
        is_struck = kind == "void" and override.round and opponent
        struck = list(self._pairings_at[person, override.round, opponent]) if is_struck else []
        for pairing in struck or [self._pairing(person, opponent, override.round, kind)]:
            if pairing.index < self._filed:
                self._event.opponents[override] = pairing.opponent_of(person)
            self._apply(ruling, person, pairing)

    def _require_pairing(self, person: Person, opponent: Person | None, round: int | None) -> None:
        own = self._pairings_at[person, round, None]
        if not any(each.opponent_of(person) is opponent for each in own):
            what = f"the game against {quote(opponent.name)}" if opponent else "a bye"
            raise _UnusedOverrideError(
                f"It was given for {what}, and that pairing is gone. Remove the row, or give "
                "the new opponent in it."
            )

    def _apply(self, ruling: Ruling, person: Person, pairing: Pairing) -> None:
        kind, points = _RULINGS[ruling]
        if len(pairing.players) == 1 and kind != "void":
            kind = "bye"
        is_swapped = pairing.black is person and ruling not in BY_COLOR
        pairing.points = (points[1], points[0]) if is_swapped else points
        pairing.kind, pairing.overridden = kind, True
        if kind == "void":
            for address in _addresses(pairing):
                del self._pairings_at[address][pairing]
        whose = "" if ruling in BY_COLOR else f" for {person.name}"
        self._event.faults.append(
            pairing.fault("override", "note", f"By override: {ruling}{whose}.")
        )

    def _pairing(
        self, person: Person, opponent: Person | None, round: int | None, kind: Kind
    ) -> Pairing:
        """Return the pairing that a ruling is about. One that the file lacks is added."""
        found = list(islice(self._pairings_at[person, round, opponent], 2))
        if person is opponent:
            raise _UnusedOverrideError("The player and the opponent are the same.")
        if len(found) > 1 and round and opponent:
            raise _UnusedOverrideError(
                "They have several games in that round. Correct the games' file."
            )
        if len(found) > 1:
            raise _UnusedOverrideError(
                "It fits several games. Give both the round and the opponent."
            )
        if found and kind == "bye" and found[0].opponent_of(person):
            raise _UnusedOverrideError(
                "The player has a game in that round. Make it void in a row above."
            )
        if found:
            return found[0]
        if kind == "void" or (kind == "played" and not opponent):
            raise _UnusedOverrideError("There is no such game. To add one, give the opponent.")
        for player in (person, opponent) if round and opponent else ():
            rivals = (each.opponent_of(player) for each in self._pairings_at[player, round, None])
            if rival := next(filter(None, rivals), None):
                raise _UnusedOverrideError(
                    f"There is no such pairing: {quote(player.name)} meets {quote(rival.name)} in "
                    "that round. To replace that game, make it void in a row above."
                )
        pairings = self._event.pairings
        added = Pairing(len(pairings), round, person, None if kind == "bye" else opponent, kind)
        pairings.append(added)
        self._note(added)
        return added

    def _note(self, pairing: Pairing) -> None:
        for address in _addresses(pairing):
            self._pairings_at[address][pairing] = None


def _addresses(pairing: Pairing) -> set[_Address]:
    return {
        (person, round, opponent)
        for person in pairing.players
        for round in (None, pairing.round)
        for opponent in (None, pairing.opponent_of(person))
    }


def _one_player(event: Corrected, name: str | None, fide_id: int | None = None) -> Person:
    if not fide_id and name and name.isdecimal():
        fide_id = int(name)
    found = event.roster.find(name, fide_id)
    if len(found) == 1:
        return found[0]
    if found:
        raise _UnusedOverrideError(
            f"Several players are called {quote(name or '')}. Give the FIDE id."
        )
    if fide_id:
        raise _UnusedOverrideError(f"No player has the FIDE id {fide_id}.")
    raise _UnusedOverrideError(event.hints.unknown(name or ""))


def _applied(name: str, round: int | None, what: str) -> Fault:
    message = f"By override: {what}."
    return Fault(code="override", severity="note", round=round, players=(name,), message=message)


def _unused(override: Override, error: _UnusedOverrideError) -> Fault:
    return Fault(
        code="unused_override",
        severity="error",
        round=override.round,
        players=(override.subject,),
        message=f"An override is not applied. {error}",
    )


def bound(inputs: Inputs) -> tuple[Override, ...]:
    """Return the overrides in force, each result with the pairing that it now falls on.

    Rows that change nothing are dropped, as they may name players as only these games do.
    """
    rows = in_force(inputs.overrides)
    if not any(each.result and each.against is None for each in rows):
        return tuple(rows)
    event = correct(inputs)

    def address(opponent: Person | None) -> str:
        is_clear = opponent and event.roster.find(opponent.name) == [opponent]
        return (opponent.name if is_clear else str(opponent.fide_id)) if opponent else ""

    return tuple(
        replace(each, against=address(event.opponents[each])) if each in event.opponents else each
        for each in rows
    )


def with_overrides(inputs: Inputs, rows: Sequence[Override]) -> tuple[Override, ...]:
    """Return *rows* in place of the overrides. A row that comes again keeps its pairing."""
    known = {each: each for each in inputs.overrides}
    new = tuple(known.get(each, each) for each in rows)
    if any(each.new_name and each not in known for each in new):
        refusals = correct(replace(inputs, overrides=new)).refusals
        if fresh := refusals and sorted({*refusals} - {*correct(inputs).refusals}):
            raise InputError(fresh[0])
    return new


def with_override(inputs: Inputs, row: Override) -> tuple[Override, ...]:
    """Return the overrides with *row* last. One that fits nothing is refused, and not kept."""
    if bool(row.round) != bool(row.result):
        raise InputError("Give both the round and the result, or neither.")
    if not row.changes_anything:
        raise InputError("Give a new name, a rating or a result.")
    old = in_force(inputs.overrides)
    # A row that is given anew is about the pairing as it is now.
    new = [*(each for each in old if each != row), row]
    if sum(map(_most_bytes, new)) > MAX_BYTES - len(str(COLUMNS)):
        raise LimitError(f"One more row would be past {SIZE_LIMIT}.")
    known = set(_errors(inputs, old))
    if error := next((each for each in _errors(inputs, new) if each not in known), None):
        raise InputError(error.message)
    return tuple(new)


def _most_bytes(row: Override) -> int:
    """Return no less than the row takes in a file, where a cell may be quoted and made inert."""
    cells = (str(cell or "") for cell in row.cells)
    return sum(len(cell.encode()) + cell.count('"') + cell.count(";") + 4 for cell in cells)


def _errors(inputs: Inputs, overrides: Sequence[Override]) -> list[Fault]:
    faults = correct(replace(inputs, overrides=overrides)).faults
    return [each for each in faults if each.severity == "error"]


def starter(report: EventReport, overrides: Sequence[Override] = ()) -> list[Override]:
    """Return the *overrides* in force, and then rows that change nothing until filled in."""
    players = sorted(report.players, key=lambda player: player.name.casefold())
    kept = in_force(overrides)
    named = {
        key for row in kept if not row.result for key in (row.fide_id, row.player, row.new_name)
    }
    return [
        *kept,
        *(row for player in players for row in _open_rounds(report, player)),
        *(
            Override(player.name, player.fide_id, note=_standing(player))
            for player in players
            if (player.fide_id or player.name) not in named
        ),
    ]


def _open_rounds(report: EventReport, player: Player) -> Iterator[Override]:
    for outing in player.rounds:
        if outing.kind == "unfinished" and outing.color != "black":
            opponent = report.games[outing.game].black if outing.color else None
            note = "Result: win, draw or loss"
            yield Override(
                player.name, player.fide_id, round=outing.round, opponent=opponent, note=note
            )
    if report.system == System.SWISS and not report.teams:
        last = max((outing.round or 0 for outing in player.rounds), default=0)
        for round in absences(player.rounds, report.rounds):
            if round < last:
                note = "No entry. Result, if any: half bye, full bye"
                yield Override(player.name, player.fide_id, round=round, note=note)


def _standing(player: Player) -> str:
    if not player.rating:
        return "Now unrated"
    return f"Now rated {player.rating}" + (f" with K {player.k}" if player.k else "")
