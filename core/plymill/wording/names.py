"""What motifs, sides, pieces and moves are called."""

from collections.abc import Iterable, Sequence

from plymill.model.notation import numbered_from
from plymill.model.record import Motif, PieceName, PlacedPiece
from plymill.wording.language import DEFAULT_LANGUAGE, N_, catalogue, local_san

_MOTIFS: dict[Motif, str] = {
    "mateIn1": N_("mate in 1"),
    "mateIn2": N_("mate in 2"),
    "mateIn3": N_("mate in 3"),
    "mateIn4": N_("mate in 4"),
    "mateIn5": N_("mate in 5"),
    "backRankMate": N_("back-rank mate"),
    "smotheredMate": N_("smothered mate"),
    "hangingPiece": N_("hanging piece"),
    "fork": N_("fork"),
    "skewer": N_("skewer"),
    "doubleCheck": N_("double check"),
    "discoveredAttack": N_("discovered attack"),
    "trappedPiece": N_("trapped piece"),
    "pin": N_("pin"),
    "capturingDefender": N_("capturing the defender"),
    "deflection": N_("deflection"),
    "attraction": N_("attraction"),
    "intermezzo": N_("in-between move"),
    "promotion": N_("promotion"),
    "sacrifice": N_("sacrifice"),
}
# A language may give each piece a gender, so an article or a number is never a message of its own.
_THE: dict[PieceName, str] = {
    "pawn": N_("the pawn"),
    "knight": N_("the knight"),
    "bishop": N_("the bishop"),
    "rook": N_("the rook"),
    "queen": N_("the queen"),
    "king": N_("the king"),
}
_COUNTED: dict[PieceName, tuple[str, str, str]] = {
    "queen": (N_("a queen"), N_("two queens"), N_("{count} queens")),
    "rook": (N_("a rook"), N_("two rooks"), N_("{count} rooks")),
    "bishop": (N_("a bishop"), N_("two bishops"), N_("{count} bishops")),
    "knight": (N_("a knight"), N_("two knights"), N_("{count} knights")),
    "pawn": (N_("a pawn"), N_("two pawns"), N_("{count} pawns")),
}


def motif_name(motif: Motif, language: str = DEFAULT_LANGUAGE) -> str:
    return catalogue(language).gettext(_MOTIFS[motif])


class Names:
    """The parts of a sentence, in one language."""

    def __init__(self, language: str) -> None:
        self.language = language
        self.gettext = catalogue(language).gettext

    def side(self, *, is_white: bool) -> str:
        _ = self.gettext
        # Translators: as in the middle of a sentence.
        return _("White") if is_white else _("Black")

    def move(self, san: str) -> str:
        return local_san(san, self.language)

    def line(self, sans: Iterable[str], ply: int) -> str:
        """Return moves with their numbers. White's first move of a game follows *ply* 0."""
        return self.move(numbered_from(ply, sans))

    def piece(self, placed: PlacedPiece) -> str:
        name = self.gettext(_THE[placed.piece])
        if placed.piece == "king":
            return name
        return self.gettext("{piece} on {square}").format(piece=name, square=placed.square)

    def kind(self, piece: PieceName) -> str:
        return self.gettext(_THE[piece])

    def listed(self, parts: Sequence[str]) -> str:
        if len(parts) < 2:
            return "".join(parts)
        both = self.gettext("{first} and {last}")
        return both.format(first=", ".join(parts[:-1]), last=parts[-1])

    def material(self, wins: Sequence[PieceName], gives: Sequence[PieceName]) -> str:
        """Name what is won once even trades are set aside, as in "a rook for a knight"."""
        net = {kind: wins.count(kind) - gives.count(kind) for kind in _COUNTED}
        if net["knight"] * net["bishop"] < 0:
            minors = net["knight"] + net["bishop"]
            net["knight"], net["bishop"] = (
                minors if net[kind] * minors > 0 else 0 for kind in ("knight", "bishop")
            )
        won, given = (
            self.listed(
                [
                    self._counted(kind, way * n, is_won=way > 0)
                    for kind, n in net.items()
                    if way * n > 0
                ]
            )
            for way in (1, -1)
        )
        return self.gettext("{won} for {given}").format(won=won, given=given) if given else won

    def _counted(self, piece: PieceName, count: int, *, is_won: bool) -> str:
        if (piece, count) == ("queen", 1) and is_won:
            return self.kind(piece)
        return self.gettext(_COUNTED[piece][min(count, 3) - 1]).format(count=count)
