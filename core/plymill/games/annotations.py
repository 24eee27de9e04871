"""What stands around a game's moves: clocks, evaluations, comments, glyphs and side lines."""

from dataclasses import dataclass, field
from itertools import takewhile

import chess

from plymill.evaluation import Analysis, Evaluation
from plymill.games.comments import (
    OWN_MARK,
    Commentary,
    read_comments,
    tidy_comment,
    unit_of_evaluations,
)
from plymill.games.faults import quote
from plymill.games.game import Annotations, Note, Notice, Ply, mover_of
from plymill.games.main_line import MainLine, numbered
from plymill.games.movetext import Line, Movetext, Remarks
from plymill.games.spelling import ENGLISH, NULL_MOVES, Dialect, legal_moves


@dataclass(frozen=True, slots=True)
class _SideLine:
    pgn: str
    moves: tuple[str, ...]


@dataclass(slots=True)
class _SideLineReader:
    """Rewrites side lines as standard PGN. One that cannot be played is kept as a comment."""

    movetext: Movetext
    dialect: Dialect
    unplayable: list[Line] = field(default_factory=list)

    def read(
        self, remarks: Remarks, board: chess.Board | None
    ) -> tuple[list[_SideLine], list[str]]:
        """Return the lines that can be played from *board*, and the text of the others."""
        lines, texts = [], []
        for line in remarks.side_lines:
            if board is not None and line.words and (side_line := self._play(line, board)):
                lines.append(side_line)
            elif text := tidy_comment(self.movetext.text[line.start : line.end]):
                texts.append(f"({text})")
                self.unplayable.append(line)
        return lines, texts

    def _play(self, line: Line, start: chess.Board) -> _SideLine | None:
        board = start.copy(stack=False)
        parts, moves = self._remarks(line.remarks.get(0), None, has_move=False), []
        for count, word in enumerate(line.words, 1):
            if (move := self._move(word, board)) is None:
                return None
            needs_number = board.turn == chess.WHITE or count == 1 or parts[-1][-1] in ")}"
            parts.append(numbered(board, board.san(move)) if needs_number else board.san(move))
            parts += self._remarks(line.remarks.get(count), board, has_move=True)
            moves.append(move)
            board.push(move)
        # A null move is false, and no line of best play goes on after one.
        return _SideLine(" ".join(parts), tuple(move.uci() for move in takewhile(bool, moves)))

    def _move(self, word: str, board: chess.Board) -> chess.Move | None:
        if word in NULL_MOVES:
            return None if board.is_check() else chess.Move.null()
        moves = legal_moves(word, self.dialect, board)
        return moves[0] if len(moves) == 1 else None

    def _remarks(
        self, remarks: Remarks | None, board: chess.Board | None, *, has_move: bool
    ) -> list[str]:
        if remarks is None:
            return []
        lines, texts = self.read(remarks, board)
        return [
            *(f"${nag}" for nag in remarks.nags if has_move),
            *(f"{{ {text} }}" for text in [*map(tidy_comment, remarks.comments), *texts] if text),
            *(f"( {line.pgn} )" for line in lines),
        ]


@dataclass(frozen=True, slots=True)
class Annotated:
    plies: list[Ply]
    analysis: Analysis | None = None
    annotations: Annotations | None = None
    warnings: tuple[Notice, ...] = ()


def read_annotations(start: chess.Board, movetext: Movetext, main: MainLine) -> Annotated:
    remarks = {ply: each for ply, each in movetext.main.remarks.items() if ply <= len(main.plies)}
    if not remarks:
        return Annotated(main.plies)
    unit = unit_of_evaluations(movetext.text)
    said = {
        ply: read_comments(each.comments, mover_of(ply, start.turn), unit)
        for ply, each in remarks.items()
    }
    # A game that opens with plymill's mark names its best moves: other lines are the user's.
    is_own = 0 in said and said[0].has_own_mark
    reader = _SideLineReader(movetext, main.dialect)
    board, plies = start.copy(), list(main.plies)
    notes: list[Note] = []
    best_lines: dict[int, tuple[str, ...]] = {}
    for ply, commentary in said.items():
        if ply and commentary.clock is not None:
            plies[ply - 1] = Ply(plies[ply - 1].san, plies[ply - 1].uci, commentary.clock)
        lines: list[_SideLine] = []
        texts: list[str] = []
        if remarks[ply].side_lines or commentary.best:
            for played in plies[len(board.move_stack) : max(0, ply - 1)]:
                board.push(chess.Move.from_uci(played.uci))
            lines, texts = reader.read(remarks[ply], board if ply else None)
            if ply and (commentary.best or not is_own):
                best_lines[ply - 1] = _best_line(board, commentary.best, lines)
        notes.append(_note(ply, remarks[ply], commentary, lines, texts))

    kept = tuple(note for note in notes if note.nags or note.comments or note.variations)
    return Annotated(
        plies,
        _analysis(said, best_lines, names_best_moves=is_own or any(best_lines.values())),
        Annotations(kept) if kept else None,
        tuple(_unplayable(movetext, line) for line in reader.unplayable[:1]),
    )


def _note(
    ply: int, remarks: Remarks, said: Commentary, lines: list[_SideLine], texts: list[str]
) -> Note:
    return Note(
        ply,
        nags=tuple(dict.fromkeys(nag for nag in remarks.nags if ply and nag != said.own_nag)),
        comments=(*said.texts, *texts),
        variations=tuple(line.pgn for line in lines if not line.pgn.endswith(f"{{ {OWN_MARK} }}")),
    )


def _best_line(board: chess.Board, named: str | None, lines: list[_SideLine]) -> tuple[str, ...]:
    """Return the line of the move that a comment calls best, or else the first side line."""
    moves = legal_moves(named, ENGLISH, board) if named else []
    if len(moves) != 1:
        return lines[0].moves if lines else ()
    best = (moves[0].uci(),)
    return next((line.moves for line in reversed(lines) if line.moves[:1] == best), best)


def _analysis(
    said: dict[int, Commentary], best_lines: dict[int, tuple[str, ...]], *, names_best_moves: bool
) -> Analysis | None:
    last = max((ply for ply, commentary in said.items() if commentary.score), default=0)
    if not last:
        return None
    silent = Commentary()
    positions = tuple(
        Evaluation(
            said.get(ply, silent).score, best_lines.get(ply, ()), said.get(ply, silent).depth
        )
        for ply in range(last + 1)
    )
    return Analysis(positions, names_best_moves)


def _unplayable(movetext: Movetext, line: Line) -> Notice:
    shown = quote(movetext.text[line.start : line.end])
    message = f"The side line {shown} cannot be played, and is kept as a comment."
    return Notice("unplayable_side_line", message, movetext.line_at(line.start))
