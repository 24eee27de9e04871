"""From the players' lines to pairings. A TRF tells of each game twice, and the two may differ."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from plymill.model.game import Notice
from plymill.model.text import quote
from plymill.reading.trf.players import Cell, PlayerLine, as_bye
from plymill.reading.trf.types import SHARES, Code, TrfPairing

#: What programs call the player who makes an odd field even.
_DUMMY = re.compile(r"\W*(?:bye|spielfrei|freilos|dummy|exempt|descansa|libre|riposo)\W*", re.I)
_OPPOSITES: dict[Code, Code] = {
    "1": "0", "=": "=", "0": "1", "W": "L", "D": "D", "L": "W", "+": "-", "-": "+", "*": "*",
    "U": "-", "F": "-", "H": "H", "Z": "+",
}  # fmt: skip
_UNPLAYED = "+-UFHZ"


def without_dummies(lines: Sequence[PlayerLine]) -> list[PlayerLine]:
    dummies = {
        each.player.number
        for each in lines
        # An account may have such a name, but a dummy never scores.
        if _DUMMY.fullmatch(each.player.name) and not each.player.rating and not each.player.points
    }
    return [
        replace(
            each,
            cells={
                round: as_bye(cell) if cell.opponent in dummies else cell
                for round, cell in each.cells.items()
            },
        )
        for each in lines
        if each.player.number not in dummies
    ]


def pair_up(lines: Sequence[PlayerLine]) -> tuple[list[TrfPairing], list[Notice]]:
    """Return the pairings by round, and where the lines contradict each other."""
    by_number = {each.player.number: each for each in lines}
    pairings, errors = [], []
    taken: set[tuple[int, int]] = set()
    for own in lines:
        errors += [
            _error(own, round, f"has {quote(text)}, which is no opponent, colour and result")
            for round, text in own.unread.items()
        ]
        for round, cell in own.cells.items():
            number = own.player.number
            if not cell.opponent:
                pairings.append(TrfPairing(round, number, None, cell.result, has_colors=False))
                continue
            other = by_number.get(cell.opponent)
            if other is None or other is own:
                what = "their own number" if other else "which no player has"
                errors.append(_error(own, round, f"meets number {cell.opponent}, {what}"))
            elif (round, number) not in taken:
                theirs = other.cells.get(round)
                faults = _contradictions(own, other, round, by_number)
                errors += [_error(own, round, words) for words in faults]
                is_free = theirs is None and (round, cell.opponent) not in taken
                if is_free or (theirs and theirs.opponent == number):
                    taken.add((round, cell.opponent))
                    pairings.append(_game(round, number, cell.opponent, cell, theirs))
    return sorted(pairings, key=lambda each: each.round), errors


def _game(round: int, number: int, opponent: int, own: Cell, theirs: Cell | None) -> TrfPairing:
    results = (own.result, theirs.result if theirs else _OPPOSITES[own.result])
    if "*" in results or sum(SHARES[each] for each in results) > 1:
        results = ("*", "*")
    is_white = own.is_white
    if is_white is None and theirs and theirs.is_white is not None:
        is_white = not theirs.is_white
    if is_white is False:
        return TrfPairing(round, opponent, number, results[1], results[0])
    return TrfPairing(round, number, opponent, *results, has_colors=is_white is not None)


def _contradictions(
    own: PlayerLine, other: PlayerLine, round: int, by_number: Mapping[int, PlayerLine]
) -> Iterator[str]:
    cell, theirs, name = own.cells[round], other.cells.get(round), other.player.name
    if theirs is None:
        if round not in other.unread:
            yield f"meets {name}, whose line has nothing for that round"
    elif theirs.opponent != own.player.number:
        third = by_number.get(theirs.opponent or 0)
        instead = f"meets {third.player.name}" if third else "has no such opponent"
        yield f"meets {name}, who {instead}. The game is left out"
    else:
        if cell.is_white is not None and cell.is_white == theirs.is_white:
            yield f"has the same colour as the opponent, {name}"
        results = (cell.result, theirs.result)
        is_one_sided = results.count("*") == 1
        has_play = [each not in _UNPLAYED for each in results]
        total = sum(SHARES[each] for each in results)
        if is_one_sided or total > 1 or (total and has_play[0] != has_play[1]):
            yield f"has the result {results[0]}, and the opponent, {name}, has {results[1]}"


def _error(own: PlayerLine, round: int, words: str) -> Notice:
    return Notice("trf_pairing", f"In round {round}, {own.player.name} {words}.", own.line)
