"""An explanation in words, as a coach would say it. Nothing is said that the facts do not hold."""

from plymill.model.record import (
    Cause,
    ConcessionKind,
    Explanation,
    PlacedPiece,
    RunnerUp,
    Standing,
    Tactic,
)
from plymill.wording.ideas import idea_phrase
from plymill.wording.language import N_
from plymill.wording.names import Names
from plymill.wording.tactics import (
    OPENING_PLIES,
    SHOWN_PLIES,
    deed,
    mate_phrase,
    own_moves_last,
    told,
    winnings,
)

# In pawns. Where no more than this is lost or missed, a change in who stands better is told too.
SMALL_GAIN = 1

_LEFT_TO_BE_TAKEN: dict[Cause | None, str] = {
    "ignores_threat": N_("{move} ignores the threat to {piece}, and {line} {does}."),
    "moves_into_attack": N_("{move} puts {kind} where it can be taken, and {line} {does}."),
    "removes_guard": N_("{move} leaves {piece} undefended, and {line} {does}."),
    "opens_line": N_("{move} opens a line to {piece}, and {line} {does}."),
    None: N_("{move} leaves {piece} to be taken, and {line} {does}."),
}
_CHANGES: dict[ConcessionKind, str] = {
    "stalemate": N_("{move} gives stalemate."),
    "repetition": N_("{move} allows a draw by repetition."),
    "fifty_moves": N_("{move} allows a draw by the fifty-move rule."),
    "perpetual_check": N_("{move} allows a draw by perpetual check: {line}."),
    "pawn_ending": N_("{move} leads to a pawn ending after {line}."),
    "queen_trade": N_("{move} lets the queens come off with {line}."),
    "castling": N_("{move} gives up the right to castle, and is met by {line}."),
    "king_shelter": N_("{move} loosens the pawns in front of the king, and is met by {line}."),
    "passed_pawn": N_("{move} gives the opponent a passed pawn on {square}, and is met by {line}."),
    "doubled_pawns": N_("{move} leaves doubled pawns on the {file}-file, and is met by {line}."),
    "isolated_pawn": N_("{move} leaves an isolated pawn on {square}, and is met by {line}."),
    "bishop_pair": N_("{move} gives up the bishop pair after {line}."),
    "mobility": N_("{move} shuts in {piece}, and is met by {line}."),
    "tempo": N_("{move} loses time, as {line} drives {kind} away."),
}
_STANDINGS: dict[Standing, str] = {
    "winning": N_("winning"),
    "better": N_("better"),
    "level": N_("level"),
    "worse": N_("worse"),
    "lost": N_("lost"),
}
_ONLY_MOVE: dict[Standing, str] = {
    "winning": N_("{move} is the only move that keeps a winning position."),
    "better": N_("{move} is the only move that keeps the advantage."),
    "level": N_("{move} is the only move that holds the balance."),
}


def explained(san: str, facts: Explanation, names: Names) -> str:
    """Return the comment on the move *san*."""
    telling = _Telling(san, facts, names)
    return " ".join(filter(None, telling.praise(facts.finds) if facts.finds else telling.error()))


class _Telling:
    def __init__(self, san: str, facts: Explanation, names: Names) -> None:
        self.facts, self.names, self.gettext = facts, names, names.gettext
        self.move = names.move(san)
        self.is_pawn_move = san[0].islower()
        self.ply = facts.plies_before

    def error(self) -> list[str]:
        facts = self.facts
        allows, misses = facts.allows, facts.misses
        if allows and allows.mate:
            return [self._allowed_mate(allows), self._instead()]
        if facts.concedes:
            return [self._change(), self._swing(), self._instead()]
        if misses and misses is facts.main:
            # A piece left to be taken is told even where more was missed.
            lost = self._allowed(allows) if allows and allows.gain > SMALL_GAIN else ()
            return [*self._missed(misses), *lost, self._swing(misses)]
        if allows and allows.weight:
            return [*self._allowed(allows), self._swing(allows), self._instead()]
        return [self._answer(), self._swing(), self._instead()]

    def _allowed_mate(self, tactic: Tactic) -> str:
        _, facts = self.gettext, self.facts
        if facts.was_mated:
            message = _("{move} cannot prevent {mate}.")
            message = _("{move} hastens the end: it allows {mate}.") if facts.better else message
        elif facts.cause == "ignores_threat":
            message = _("{move} ignores the threat of {mate}.")
        else:
            message = _("{move} allows {mate}.")
        return message.format(move=self.move, mate=mate_phrase(tactic, self.ply + 1, self.names))

    def _allowed(self, tactic: Tactic) -> tuple[str, str]:
        _, names, cause = self.gettext, self.names, self.facts.cause
        line, does, rest = told(tactic, self.ply + 1, names)
        parts = {"move": self.move, "line": line, "does": does}
        if tactic.takes and len(tactic.line) <= 2 and not deed(tactic, names):
            if cause is None and tactic.gives and len(tactic.line) == 1:
                message = _("{move} loses {material} to {line}.")
                return message.format(material=winnings(tactic, names), **parts), ""
            if len(tactic.line) == 1 and not tactic.gives and "=" not in line:
                parts["does"] = _("wins it")
            taken = {"piece": names.piece(tactic.takes), "kind": names.kind(tactic.takes.piece)}
            return _(_LEFT_TO_BE_TAKEN[cause]).format(**parts, **taken), ""
        if cause == "ignores_threat":
            return _("{move} ignores the threat of {line}, which {does}.").format(**parts), rest
        return _("{move} allows {line}, which {does}.").format(**parts), rest

    def _missed(self, tactic: Tactic) -> tuple[str, str]:
        _ = self.gettext
        if tactic.mate:
            mate = mate_phrase(tactic, self.ply, self.names)
            return _("{move} misses {mate}.").format(move=self.move, mate=mate), ""
        line, does, rest = told(tactic, self.ply, self.names)
        message = _("{move} misses {line}, which {does}.")
        return message.format(move=self.move, line=line, does=does), rest

    def _change(self) -> str:
        change, allows, names = self.facts.concedes, self.facts.allows, self.names
        assert change
        parts = {"move": self.move, "line": names.line(allows.san if allows else (), self.ply + 1)}
        if piece := change.piece:
            parts |= {"piece": names.piece(piece), "kind": names.kind(piece.piece)}
            parts |= {"square": piece.square, "file": piece.square[0]}
        message = _CHANGES[change.kind]
        if change.kind == "king_shelter" and not self.is_pawn_move:
            message = N_("{move} allows {line}, which loosens the pawns in front of the king.")
        return self.gettext(message).format(**parts)

    def _answer(self) -> str:
        _, allows, names = self.gettext, self.facts.allows, self.names
        if not allows:
            return _("{move} makes the position worse.").format(move=self.move)
        parts = {"move": self.move, "line": names.line(allows.san, self.ply + 1)}
        if allows.idea and len(allows.san) > SHOWN_PLIES:
            return _("{move} is met by {line}, and later {last} {does}.").format(
                move=self.move,
                line=names.line(allows.san[:OPENING_PLIES], self.ply + 1),
                last=names.line(allows.san[-1:], self.ply + len(allows.san)),
                does=idea_phrase(allows.idea, names),
            )
        deeds = [_("takes {first}").format(first=names.piece(allows.takes))] if allows.takes else []
        deeds += [idea_phrase(allows.idea, names)] if allows.idea else []
        if deeds:
            message = _("{move} is met by {line}, which {does}.")
            return message.format(does=names.listed(deeds), **parts)
        return _("{move} is met by {line}.").format(**parts)

    def _swing(self, tactic: Tactic | None = None) -> str:
        _, facts = self.gettext, self.facts
        if facts.before == facts.after or (tactic and tactic.weight > SMALL_GAIN):
            return ""
        return _("The position goes from {before} to {after} for {side}.").format(
            side=self.names.side(is_white=facts.side == "white"),
            before=_(_STANDINGS[facts.before]),
            after=_(_STANDINGS[facts.after]),
        )

    def _instead(self) -> str:
        _, facts = self.gettext, self.facts
        if facts.misses and facts.misses.mate:
            mate = mate_phrase(facts.misses, self.ply, self.names)
            return _("There was {mate}.").format(mate=mate)
        if not facts.better:
            return ""
        move = self.names.line([facts.better], self.ply)
        if facts.purpose:
            does = idea_phrase(facts.purpose, self.names, self.ply)
            return _("{move} was better: it {does}.").format(move=move, does=does)
        return _("{move} was better.").format(move=move)

    def _purpose(self) -> str:
        _, purpose = self.gettext, self.facts.purpose
        return _("It {does}.").format(does=idea_phrase(purpose, self.names)) if purpose else ""

    def praise(self, finds: Tactic) -> list[str]:
        other = self.facts.runner_up
        if self.facts.offers:
            return self._sacrifice(finds, self.facts.offers)
        if finds.mate or (finds.gain and not finds.takes_back) or deed(finds, self.names):
            return [*self._found(finds), self._next_best(other)]
        is_alone = other and other.standing != self.facts.after
        message = _ONLY_MOVE.get(self.facts.after) if is_alone else None
        message = message or N_("{move} is the only good move.")
        return [
            self.gettext(message).format(move=self.move),
            self._purpose(),
            self._next_best(other),
        ]

    def _found(self, finds: Tactic) -> tuple[str, str]:
        _ = self.gettext
        if finds.mate:
            mate = mate_phrase(finds, self.ply, self.names, skipped=1)
            return _("{move} forces {mate}.").format(move=self.move, mate=mate), ""
        line, does, rest = told(finds, self.ply, self.names, skipped=1)
        if not line:
            return _("{move} {does}.").format(move=self.move, does=does), rest
        message = _("The point of {move} is {line}, which {does}.")
        return message.format(move=self.move, line=line, does=does), rest

    def _sacrifice(self, finds: Tactic, offers: PlacedPiece) -> list[str]:
        _, names = self.gettext, self.names
        offer = _("{move} offers {piece}.").format(move=self.move, piece=names.piece(offers))
        tactic = self.facts.if_taken or finds
        is_taken = tactic.line[1:2] and tactic.line[1][2:4] == offers.square
        if tactic.mate:
            message = _("Taking it runs into {mate}.") if is_taken else _("It forces {mate}.")
            return [offer, message.format(mate=mate_phrase(tactic, self.ply, names, skipped=1))]
        if tactic.weight:
            line, does, rest = told(tactic, self.ply, names, skipped=1)
            if not line:
                return [offer, _("The move {does}.").format(does=does), rest]
            message = _("Taking it runs into {line}, which {does}.")
            message = message if is_taken else _("The point is {line}, which {does}.")
            return [offer, message.format(line=line, does=does), rest]
        message = _("After {line} the position is {standing} for {side}.")
        if not is_taken:
            message = _("The opponent does best to decline, with {line}.")
        sequel = message.format(
            line=names.line(finds.san[1:], self.ply + 1),
            standing=_(_STANDINGS[self.facts.after]),
            side=names.side(is_white=self.facts.side == "white"),
        )
        if purpose := self.facts.purpose:
            offer = _("{move} offers {piece}, and {does}.").format(
                move=self.move, piece=names.piece(offers), does=idea_phrase(purpose, names)
            )
        return [offer, sequel if finds.san[1:] else "", self._next_best(self.facts.runner_up)]

    def _next_best(self, other: RunnerUp | None) -> str:
        _, names = self.gettext, self.names
        if other is None:
            return ""
        move, allows = names.move(other.san), other.allows
        if allows and allows.mate:
            mate = mate_phrase(allows, self.ply + 1, names)
            return _("The next best, {move}, allows {mate}.").format(move=move, mate=mate)
        if allows:
            return _("The next best, {move}, loses {material} to {line}.").format(
                move=move,
                material=winnings(allows, names),
                line=names.line(own_moves_last(allows), self.ply + 1),
            )
        if other.standing == self.facts.after:
            return ""
        return _("After the next best, {move}, the position is {standing} for {side}.").format(
            move=move,
            standing=_(_STANDINGS[other.standing]),
            side=names.side(is_white=self.facts.side == "white"),
        )
