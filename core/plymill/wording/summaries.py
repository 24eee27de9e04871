"""A game in two or three sentences: its course, the move that decided it, and its finest move."""

from collections.abc import Sequence

from plymill.model.notation import ERRORS
from plymill.model.record import Explanation, Motif, MoveRecord
from plymill.wording.language import N_
from plymill.wording.names import Names
from plymill.wording.tactics import winnings

# Of a side's winning chance, in %: from the first it is winning, and under the second it is worse.
WINNING, WORSE = 71.5, 41.8

_LOSERS: dict[str | None, str] = {"1-0": "black", "0-1": "white"}
_TACTICS: dict[Motif | None, str] = {
    "fork": N_("a fork"),
    "skewer": N_("a skewer"),
    "pin": N_("a pin"),
    "doubleCheck": N_("a double check"),
    "discoveredAttack": N_("a discovered attack"),
    "deflection": N_("a deflection"),
    "promotion": N_("a promotion"),
}


def summarised(moves: Sequence[MoveRecord], result: str | None, names: Names) -> str | None:
    """Return nothing for a game whose evaluations stop before its end."""
    # The last move may be a board's signal, and an export may leave out its evaluation.
    if len(moves) < 2 or moves[-2].win is None:
        return None
    chances = [move.win for move in moves if move.win is not None and move.loss is not None]
    if not chances:
        return None
    if moves[-1].san.endswith("#") and moves[-1].win is not None:
        result = "1-0" if moves[-1].win > 50 else "0-1"
    parts = (
        _course(chances, result, names),
        _decision(moves, result, names),
        _finest(moves, result, names),
    )
    return " ".join(filter(None, parts))


def _course(whites: Sequence[float], result: str | None, names: Names) -> str:
    _ = names.gettext
    is_white = result == "1-0" if result in _LOSERS else max(whites) >= 100 - min(whites)
    own = whites if is_white else [100 - each for each in whites]
    if result in _LOSERS:
        if own[-1] <= 100 - WORSE:
            message = _("{side} won without an advantage in the last position.")
        elif min(own) <= 100 - WINNING:
            message = _("{side} came back from a lost position to win.")
        elif min(own) < WORSE:
            message = _("{side} won after standing worse.")
        else:
            message = _("{side} won without ever standing worse.")
    elif result != "1/2-1/2":
        is_white = whites[-1] > 50
        if max(whites[-1], 100 - whites[-1]) > 100 - WORSE:
            message = _("{side} stands better in the last position, and the game has no result.")
        else:
            message = _("The last position is level, and the game has no result.")
    elif max(own) < WINNING:
        message = _("The game was drawn, and neither side was ever winning.")
    elif min(own) <= 100 - WINNING:
        message = _("The game was drawn, after each side had stood to win.")
    else:
        message = _("{side} had a winning position, but the game was drawn.")
    text = message.format(side=names.side(is_white=is_white))
    return text[0].upper() + text[1:]


def _decision(moves: Sequence[MoveRecord], result: str | None, names: Names) -> str:
    _ = names.gettext
    errors = [
        (move, move.explanation) for move in moves if move.label in ERRORS and move.explanation
    ]
    if not errors:
        return _("No single move was an error.")
    loser = _LOSERS.get(result)
    # The move from which the loser never recovered.
    fatal = [
        (move, facts)
        for move, facts in errors
        if facts.side == loser
        and facts.before != facts.after == "lost"
        and _stays_lost(moves[move.ply :], is_white=loser == "white")
    ]
    move, facts = fatal[0] if fatal else max(errors, key=lambda each: each[0].loss or 0)
    named, did = _numbered(move, facts, names), _did(facts, names)
    if did:
        named = _("{move}, which {did}").format(move=named, did=did)
    message = _("The deciding error was {move}.") if fatal else _("The costliest error was {move}.")
    return message.format(move=named)


def _stays_lost(later: Sequence[MoveRecord], *, is_white: bool) -> bool:
    chances = (move.win for move in later if move.win is not None)
    return all((each if is_white else 100 - each) < WORSE for each in chances)


def _did(facts: Explanation, names: Names) -> str | None:
    _, tactic = names.gettext, facts.main
    is_missed = tactic is facts.misses
    if tactic is None:
        return None
    if tactic.mate:
        what = _("{mate} in {moves}").format(mate=_("mate"), moves=tactic.mate)
    elif noun := _TACTICS.get(tactic.point.motif if tactic.point else None):
        what = _(noun)
    elif not tactic.gain:
        return None
    elif is_missed:
        return _("missed a chance to win {material}").format(material=winnings(tactic, names))
    else:
        return _("lost {material}").format(material=winnings(tactic, names))
    return (_("missed {tactic}") if is_missed else _("allowed {tactic}")).format(tactic=what)


def _finest(moves: Sequence[MoveRecord], result: str | None, names: Names) -> str | None:
    _ = names.gettext
    for move in moves:
        if (facts := move.explanation) and facts.offers and facts.side != _LOSERS.get(result):
            sacrifice = _numbered(move, facts, names)
            return _("There was a brilliant sacrifice, {move}.").format(move=sacrifice)
    return None


def _numbered(move: MoveRecord, facts: Explanation, names: Names) -> str:
    return names.line([move.san], facts.plies_before)
