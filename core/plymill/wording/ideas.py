"""What a single move does, in words that follow "which" or "it"."""

from plymill.model.record import Idea, IdeaKind
from plymill.wording.language import N_
from plymill.wording.names import Names

# Translators: each of these follows a move, or "which".
_IDEAS: dict[IdeaKind, str] = {
    "threatens_mate": N_("threatens mate with {move}"),
    "threatens_fork": N_("threatens {move}, forking the king and {first}"),
    "discovered_check": N_("gives discovered check"),
    "displaces_king": N_("drives the king out before it can castle"),
    "traps": N_("traps {first}"),
    "attacks": N_("attacks {all}"),
    "pins": N_("pins {first} to {last}"),
    "joins_attack": N_("brings {kind} to bear on the king's position"),
    "passed_pawn": N_("pushes a passed pawn"),
    "pawn_break": N_("challenges {all}"),
    "opposition": N_("takes the opposition"),
    "king_to_pawn": N_("brings the king nearer to the passed pawn on {square}"),
    "king_to_centre": N_("brings the king nearer to the centre"),
    "outpost": N_("puts the knight where no pawn can drive it away"),
    "seventh_rank": N_("brings the rook to the seventh rank"),
    "open_file": N_("puts the rook on the open {file}-file"),
    "takes": N_("takes {first}"),
    "takes_back": N_("takes back on {square}"),
    "exchanges": N_("trades off {first}"),
    "saves": N_("gets {first} out of danger"),
    "saves_by_trade": N_("gets {first} out of danger by a trade"),
    "defends": N_("defends {first}"),
    "sidesteps": N_("moves {kind} away in time"),
    "prevents": N_("rules out {move}"),
    "covers": N_("guards against {move}"),
    "parries_mate": N_("meets the threat of {move}"),
    "king_attack": N_("opens an attack on the king, with {move} to come"),
    "behind_pawn": N_("puts the rook behind the passed pawn on {square}"),
    "lends": N_("gives up {kind} only to win the material back with {move}"),
    "perpetual_check": N_("starts a run of checks that draws"),
    "stalemate": N_("would leave a stalemate after {move}"),
}


def idea_phrase(idea: Idea, names: Names, ply: int = 0) -> str:
    """A move that is prevented has its number, to show whose it is: the idea's follows *ply*."""
    san, is_theirs = idea.san or "", idea.kind in ("prevents", "covers")
    parts = {"move": names.line([san], ply + 1) if is_theirs else names.move(san)}
    if idea.pieces:
        first, pieces = idea.pieces[0], [names.piece(each) for each in idea.pieces]
        parts |= {"all": names.listed(pieces), "first": pieces[0], "last": pieces[-1]}
        parts |= {"kind": names.kind(first.piece), "square": first.square, "file": first.square[0]}
    return names.gettext(_IDEAS[idea.kind]).format(**parts)
