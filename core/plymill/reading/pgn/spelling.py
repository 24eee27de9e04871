"""What a written move can mean, in each language and manner of writing that plymill reads."""

import re
from dataclasses import dataclass
from functools import lru_cache

import chess

from plymill.model.tags import DASHES

FIGURINES = "♔♕♖♗♘♙♚♛♜♝♞♟"
NULL_MOVES = ("--", "Z0", "0000", "@@@@")
CASTLING_PATTERN = rf"[Oo0](?:[-{DASHES}][Oo0]){{1,2}}|O(?: - O){{1,2}}|OOO?|ooo?|000?"
# Real files use a few thousand different words.
CACHED_WORDS = 1 << 14

_PIECES = (chess.KING, chess.QUEEN, chess.ROOK, chess.BISHOP, chess.KNIGHT, chess.PAWN)
_CASTLING = re.compile(CASTLING_PATTERN)
_BODY = re.compile(r"([a-h])?([1-8])?([-x:])?([a-h])([1-8])?(:)?(?:[=/]?\(?(\D)\)?)?")
_COORDINATES = re.compile(r"[a-h][1-8][-x:]?[a-h][1-8]")


@dataclass(frozen=True, slots=True, eq=False)
class Dialect:
    name: str
    #: For king, queen, rook, bishop, knight and, if it has one, pawn.
    letters: str
    #: True where case says nothing, so that "bxc3" may be a pawn's move or a bishop's.
    is_caseless: bool = False

    def piece(self, letter: str) -> chess.PieceType | None:
        if letter in FIGURINES:
            return _PIECES[FIGURINES.index(letter) % len(_PIECES)]
        return dict(zip(self.letters, _PIECES, strict=False)).get(letter)


ENGLISH = Dialect("English", "KQRBN")
DIALECTS = (
    ENGLISH,
    Dialect("German", "KDTLS"),
    Dialect("French", "RDTFC"),
    Dialect("Spanish", "RDTAC"),
    Dialect("Portuguese", "RDTBC"),
    Dialect("Dutch", "KDTLP"),
    Dialect("English (P for pawn)", "KQRBNP"),
)
CASELESS_DIALECTS = tuple(Dialect(each.name, each.letters, True) for each in DIALECTS)


@dataclass(frozen=True, slots=True)
class Shape:
    """What a word says of a move, before any board is consulted."""

    #: None where only squares are given.
    piece: chess.PieceType | None
    origins: chess.Bitboard
    targets: chess.Bitboard
    promotion: chess.PieceType | None = None
    claims_capture: bool = False

    def moves(self, board: chess.Board) -> list[chess.Move]:
        """Return the legal moves that fit. With no promotion piece named, any fits."""
        if self.piece is None:
            return self._moves_between_squares(board)
        origins = self.origins & board.pieces_mask(self.piece, board.turn)
        # A king's move onto its own rook would be castling.
        targets = self.targets & ~board.occupied_co[board.turn]
        moves = board.generate_legal_moves(origins, targets)
        return [move for move in moves if self.promotion in (None, move.promotion)]

    def _moves_between_squares(self, board: chess.Board) -> list[chess.Move]:
        origin, target = chess.lsb(self.origins), chess.lsb(self.targets)
        if board.pawns & self.origins:
            return Shape(chess.PAWN, self.origins, self.targets, self.promotion).moves(board)
        try:
            return [board.find_move(origin, target, self.promotion)]
        except chess.IllegalMoveError:
            return []


@dataclass(frozen=True, slots=True)
class Castling:
    is_long: bool

    def moves(self, board: chess.Board) -> list[chess.Move]:
        moves = board.generate_castling_moves()
        return [move for move in moves if board.is_queenside_castling(move) == self.is_long]


@lru_cache(CACHED_WORDS)
def meanings(word: str, dialect: Dialect) -> tuple[Shape | Castling, ...]:
    """Return the ways to take *word*: none if it is no move in this dialect."""
    if _CASTLING.fullmatch(word):
        return (Castling(is_long=sum(map(str.isalnum, word)) == len("OOO")),)
    letter, rest = word[0], word[1:].lstrip("\ufe0e\ufe0f ").replace("X", "x")
    if dialect.is_caseless:
        word, rest = word.lower(), rest.lower()
        letter = "" if _COORDINATES.match(word) else letter.upper()
    piece = dialect.piece(letter) if len(letter) == 1 else None
    shapes = (_shape(None, word.replace("X", "x"), dialect), piece and _shape(piece, rest, dialect))
    return tuple(shape for shape in shapes if shape)


def legal_moves(word: str, dialect: Dialect, board: chess.Board) -> list[chess.Move]:
    """Return every legal move that *word* can mean."""
    moves = (move for meaning in meanings(word, dialect) for move in meaning.moves(board))
    return list(dict.fromkeys(moves))


def _shape(piece: chess.PieceType | None, body: str, dialect: Dialect) -> Shape | None:
    if not (parts := _BODY.fullmatch(body)):
        return None
    from_file, from_rank, link, to_file, to_rank, colon, promoted = parts.groups()
    if promoted == "N" and piece not in (None, chess.PAWN):
        promoted = None  # the sign for a novelty
    promotion = promoted and (dialect.piece(promoted.upper()) or ENGLISH.piece(promoted.upper()))
    if piece is None and not (from_file and from_rank):
        piece = chess.PAWN
    if piece == chess.PAWN:
        # "ed" is a capture in the old short form, but "xd5" and "4d5" have lost their piece.
        if not from_file and (from_rank or link or not to_rank):
            return None
        from_file = from_file or to_file
    elif not to_rank:
        return None
    if promoted and not (promotion and to_rank):
        return None
    origins, targets = _squares(from_file, from_rank), _squares(to_file, to_rank)
    return Shape(piece, origins, targets, promotion or None, bool(colon) or link in ("x", ":"))


def _squares(file: str | None, rank: str | None) -> chess.Bitboard:
    files = chess.BB_FILES[chess.FILE_NAMES.index(file)] if file else chess.BB_ALL
    return files & (chess.BB_RANKS[int(rank) - 1] if rank else chess.BB_ALL)
