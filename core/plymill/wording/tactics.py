"""A tactic in words: the mate that it gives, what its point does, and what it wins."""

from plymill.model.record import Motif, Point, Tactic
from plymill.wording.ideas import idea_phrase
from plymill.wording.language import N_
from plymill.wording.names import Names

# A longer mate is named by its first move alone.
SHOWN_MATE_PLIES = 5
# Nobody follows a longer line in a sentence, so it is told by how it opens and what it wins.
SHOWN_PLIES, OPENING_PLIES = 5, 3

_PATTERNS: dict[Motif | None, str] = {
    "backRankMate": N_("a back-rank mate"),
    "smotheredMate": N_("a smothered mate"),
}
# Translators: each of these follows a move, or "which".
_DEEDS: dict[Motif, str] = {
    "fork": N_("forks {all}"),
    "skewer": N_("skewers {all}"),
    "doubleCheck": N_("gives double check"),
    "discoveredAttack": N_("uncovers an attack on {first}"),
    "trappedPiece": N_("traps {first}"),
    "pin": N_("pins {first} to {last}"),
    "capturingDefender": N_("takes the defender of {first}"),
    "deflection": N_("draws {first} away from {last}"),
    "attraction": N_("lures {first} to {square}"),
    "intermezzo": N_("comes before the recapture"),
}


def mate_phrase(tactic: Tactic, ply: int, names: Names, skipped: int = 0) -> str:
    """Return a phrase such as "mate in 2 with 26. Qe8+ Rxe8 27. Rxe8#".

    The line starts after *ply* plies, and its first *skipped* moves have been named already.
    """
    _, sans = names.gettext, tactic.san[skipped:]
    pattern = _PATTERNS.get(tactic.point.motif if tactic.point else None)
    mate, moves = _(pattern) if pattern else _("mate"), (tactic.mate or 0) - skipped
    if moves != 1 or not sans:
        mate = _("{mate} in {moves}").format(mate=mate, moves=moves)
    if tactic.point and len(sans) <= SHOWN_MATE_PLIES:
        return _("{mate} with {line}").format(mate=mate, line=names.line(sans, ply + skipped))
    if skipped or not sans:
        return mate
    return _("{mate}, starting with {line}").format(mate=mate, line=names.line(sans[:1], ply))


def deed(tactic: Tactic, names: Names) -> str | None:
    """Return what the move that makes the point does, such as "forks the king and the rook"."""
    point, _ = tactic.point, names.gettext
    if point is None or point.motif not in _DEEDS:
        return None
    targets = [names.piece(each) for each in point.targets]
    return _(_variant(point, tactic.line[point.step]) or _DEEDS[point.motif]).format(
        all=names.listed(targets),
        first=next(iter(targets), ""),
        last=next(reversed(targets), ""),
        square=point.by.square,
    )


def _variant(point: Point, uci: str) -> str | None:
    if point.motif == "pin" and uci[2:4] != point.by.square:
        return N_("exploits the pin on {first}")
    if point.motif == "discoveredAttack" and point.targets[0].piece == "king":
        return N_("gives discovered check")
    if point.motif == "deflection" and len(point.targets) == 1:
        return N_("draws {first} away from the queening square")
    return None


def prize(tactic: Tactic, names: Names) -> str:
    """Return what the whole line does, such as "wins a rook for a knight"."""
    _ = names.gettext
    if any("=" in san for san in tactic.san[::2]) and not _is_told_by_captures(tactic):
        return _("promotes a pawn")
    won = winnings(tactic, names)
    return (_("wins back {material}") if tactic.takes_back else _("wins {material}")).format(
        material=won
    )


def winnings(tactic: Tactic, names: Names) -> str:
    if not _is_told_by_captures(tactic):
        return names.gettext("material")
    return names.material(tactic.wins, tactic.gives)


def _is_told_by_captures(tactic: Tactic) -> bool:
    """A promotion changes the balance too, unless the new piece is taken at once."""
    line = tactic.line
    return bool(tactic.wins) and all(
        index + 1 < len(line) and line[index + 1][2:4] == uci[2:4]
        for index, uci in enumerate(line)
        if "=" in tactic.san[index]
    )


def told(tactic: Tactic, ply: int, names: Names, skipped: int = 0) -> tuple[str, str, str]:
    """Return the moves up to the point, what the last of them does, and a sentence on the rest."""
    _, sans = names.gettext, own_moves_last(tactic)
    does, cut = deed(tactic, names), tactic.point.step + 1 if tactic.point else 1
    if does is None and tactic.idea and tactic.gain:
        does = idea_phrase(tactic.idea, names)
    if does is None:
        if len(sans) <= SHOWN_PLIES or "=" in sans[-1]:
            return names.line(sans[skipped:], ply + skipped), _paid_prize(tactic, ply, names), ""
        opening = names.line(sans[skipped:OPENING_PLIES], ply + skipped)
        return opening, _("in the end {does}").format(does=prize(tactic, names)), ""
    first, rest = names.line(sans[skipped:cut], ply + skipped), names.line(sans[cut:], ply + cut)
    if not tactic.gain:
        return first, does, _("Then comes {line}.").format(line=rest) if rest else ""
    if len(sans) - cut > SHOWN_PLIES:
        return first, does, _("In the end that {does}.").format(does=prize(tactic, names))
    wins = _paid_prize(tactic, ply, names)
    if not rest:
        return first, names.listed([does, wins]), ""
    return first, does, _("Then {line} {does}.").format(line=rest, does=wins)


def _paid_prize(tactic: Tactic, ply: int, names: Names) -> str:
    """Name a last capture in return that is on another square, as no reader would guess it."""
    line, wins = tactic.line, prize(tactic, names)
    if len(line) % 2 or line[-1][2:4] == line[-2][2:4] or not _is_told_by_captures(tactic):
        return wins
    last = names.line(tactic.san[-1:], ply + len(line) - 1)
    return names.gettext("{does} after {line}").format(does=wins, line=last)


def own_moves_last(tactic: Tactic) -> tuple[str, ...]:
    """Return the line without a last capture in return, which "a rook for a knight" implies."""
    return tactic.san if len(tactic.san) % 2 else tactic.san[:-1]
