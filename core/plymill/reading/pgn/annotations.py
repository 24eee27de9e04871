"""What stands around a game's moves: clocks, evaluations, comments, glyphs and side lines."""

from dataclasses import dataclass, field, replace
from itertools import takewhile

import chess

from plymill.model.boards import move_of
from plymill.model.evaluation import Analysis, Evaluation
from plymill.model.game import Annotations, Game, Note, Notice, Ply
from plymill.model.notation import numbered_line
from plymill.model.text import quote
from plymill.reading.clocks import read_clocks
from plymill.reading.pgn.comments import (
    OWN_MARK,
    Commentary,
    are_database_glyphs,
    is_bare_line,
    read_comments,
    tidy_comment,
    without_lichess_verdict,
)
from plymill.reading.pgn.main_line import MainLine
from plymill.reading.pgn.movetext import Line, Movetext, Remarks
from plymill.reading.pgn.spelling import ENGLISH, NULL_MOVES, Dialect, legal_moves
from plymill.reading.scores import PlayedMoves, clear_errors, read_scores

_OWN_ENDING = f" {{ {OWN_MARK} }}"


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
            san = board.san(move)
            parts.append(numbered_line(board, [san]) if needs_number else san)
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


def with_annotations(game: Game, start: chess.Board, movetext: Movetext, main: MainLine) -> Game:
    remarks = _remarks_on(movetext.main, len(main.plies))
    if not remarks:
        return game
    said = {ply: read_comments(each.comments) for ply, each in remarks.items()}
    play = PlayedMoves(start, main.plies)
    written = {ply: each.clock for ply, each in said.items() if ply and each.clock}
    clocks, unread_clocks = read_clocks(written, game.tags.get("TimeControl", ""), play)
    written = {ply: each.evaluation for ply, each in said.items() if each.evaluation}
    scores, unread_scores = read_scores(written, play)
    # A game that opens with plymill's mark names its best moves: other lines are the user's.
    is_own = 0 in said and bool(said[0].own_text)
    reader = _SideLineReader(movetext, main.dialect)
    board, plies = start.copy(), list(main.plies)
    notes: list[Note] = []
    verdicts: list[Note] = []
    best_lines: dict[int, tuple[str, ...]] = {}
    for ply, commentary in said.items():
        if ply in clocks:
            plies[ply - 1] = Ply(plies[ply - 1].san, plies[ply - 1].uci, clocks[ply])
        lines: list[_SideLine] = []
        texts: list[str] = []
        if remarks[ply].side_lines or commentary.best:
            for played in plies[len(board.move_stack) : max(0, ply - 1)]:
                board.push(move_of(played.uci))
            lines, texts = reader.read(remarks[ply], board if ply else None)
            if ply and (commentary.best or not is_own):
                best_lines[ply - 1] = _best_line(board, commentary.best, lines)
        comments = (*commentary.without(clock=ply in clocks, evaluation=ply in scores), *texts)
        nags = tuple(dict.fromkeys(remarks[ply].nags)) if ply and remarks[ply].nags else ()
        if nags or comments or lines or commentary.own_text:
            note = Note(ply, nags, comments, tuple(line.pgn for line in lines))
            users, own = _split_note(note, commentary)
            notes += _unless_empty(users)
            verdicts += _unless_empty(own)

    if not verdicts and are_database_glyphs(notes, game.tags.get("Site", ""), scores, play):
        notes, verdicts = [], notes
    if not is_own and _are_human_lines(best_lines, notes, scores, play):
        best_lines = {}
    offsets = [0, *movetext.main.offsets]
    unread = [
        replace(warning, line=movetext.line_at(offsets[ply]))
        for ply, warning in (*unread_clocks, *unread_scores)
    ]
    unplayable = [_unplayable(movetext, line) for line in reader.unplayable[:1]]
    return replace(
        game,
        moves=tuple(plies),
        warnings=(*game.warnings, *unread, *unplayable),
        analysis=_analysis(scores, best_lines, names_best_moves=is_own or any(best_lines.values())),
        annotations=Annotations(tuple(notes), tuple(verdicts)) if notes or verdicts else None,
    )


def _are_human_lines(
    best_lines: dict[int, tuple[str, ...]],
    notes: list[Note],
    scores: dict[int, Evaluation],
    play: PlayedMoves,
) -> bool:
    """A program gives a line for each error. If one has none, the lines are no engine's choice."""
    if not best_lines or any(without_lichess_verdict(note) != note for note in notes):
        return False
    return not all(best_lines.get(ply - 1) for ply in clear_errors(scores, play))


def _remarks_on(line: Line, plies: int) -> dict[int, Remarks]:
    """Return the remarks by ply. Words after a dropped signal of the result go to the last move."""
    if len(line.words) == plies:
        return line.remarks
    remarks = {ply: each for ply, each in line.remarks.items() if ply <= plies}
    late = [text for ply, each in line.remarks.items() if ply > plies for text in each.comments]
    if words := read_comments(late).without(clock=True, evaluation=True):
        last = remarks.get(plies, Remarks())
        remarks[plies] = replace(last, comments=[*last.comments, *words])
    return remarks


def _split_note(note: Note, said: Commentary) -> tuple[Note, Note]:
    """Return the user's part of *note*, and plymill's. A line that the user added to is theirs."""
    own_lines = tuple(
        line
        for line in note.variations
        if line.endswith(_OWN_ENDING) and is_bare_line(line.removesuffix(_OWN_ENDING))
    )
    users = Note(
        note.ply,
        tuple(nag for nag in note.nags if nag != said.own_nag),
        note.comments,
        tuple(line.removesuffix(_OWN_ENDING) for line in note.variations if line not in own_lines),
    )
    own_nags = tuple(nag for nag in note.nags if nag == said.own_nag)
    return users, Note(note.ply, own_nags, (said.own_text,) if said.own_text else (), own_lines)


def _unless_empty(note: Note) -> list[Note]:
    return [note] if note.nags or note.comments or note.variations else []


def _best_line(board: chess.Board, named: str | None, lines: list[_SideLine]) -> tuple[str, ...]:
    """Return the line of the move that a comment calls best, or else the first side line."""
    moves = legal_moves(named, ENGLISH, board) if named else []
    if len(moves) != 1:
        return lines[0].moves if lines else ()
    best = (moves[0].uci(),)
    return next((line.moves for line in reversed(lines) if line.moves[:1] == best), best)


def _analysis(
    scores: dict[int, Evaluation], best_lines: dict[int, tuple[str, ...]], *, names_best_moves: bool
) -> Analysis | None:
    if not (last := max(scores, default=0)):
        return None
    silent = Evaluation()
    positions = [scores.get(ply, silent) for ply in range(last + 1)]
    for ply, line in best_lines.items():
        if ply <= last:
            positions[ply] = replace(positions[ply], line=line)
    return Analysis(tuple(positions), names_best_moves)


def _unplayable(movetext: Movetext, line: Line) -> Notice:
    shown = quote(movetext.text[line.start : line.end])
    message = f"The side line {shown} cannot be played, and is kept as a comment."
    return Notice("unplayable_side_line", message, movetext.line_at(line.start))
