"""Puzzles as a table, a page, JSON, CSV in Lichess's columns, or PGN for a Lichess study."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

import chess

from plymill.model.choices import Format
from plymill.model.evaluation import Mate
from plymill.model.game import Annotations, Game, Note, Ply
from plymill.model.notation import numbered_line
from plymill.model.notices import game_title
from plymill.model.puzzle import Puzzle
from plymill.model.record import Record, Report, to_score
from plymill.model.tags import ROSTER
from plymill.puzzles.solving import mates_in_one
from plymill.render.html.offline import render_puzzle_file
from plymill.render.html.puzzle_view import PuzzleView
from plymill.render.pgn import render_pgn
from plymill.render.puzzle_words import motif_words, numbered, story, task
from plymill.render.table import Column, Row, Table
from plymill.render.text import as_array, as_lines

LICHESS_COLUMNS = (
    *("PuzzleId", "FEN", "Moves", "Rating", "RatingDeviation", "Popularity", "NbPlays"),
    *("Themes", "GameUrl", "OpeningTags"),
)
# Lichess's themes for a solution of one, two, three and more moves.
LENGTHS = ("oneMove", "short", "long", "veryLong")
# From this lead, Lichess calls a win crushing.
CRUSHING_CENTIPAWNS = 600
_GAME_URL = re.compile(r"https://(?:lichess\.org/\w{8}|www\.chess\.com/game/\w+/[0-9]+)")


def puzzle_table(puzzles: Iterable[Puzzle]) -> Table:
    def row(number: int, puzzle: Puzzle) -> Row:
        solution = numbered_line(puzzle.board(), puzzle.san)
        return (
            *(number, game_title(puzzle.index, puzzle.tags), task(puzzle)),
            *(puzzle.fen, story(puzzle)),
            f"Solution: {solution}" + f" ({motif_words(puzzle)})" * bool(puzzle.motifs),
        )

    columns = [Column("#", 4), Column("Game", 44, "name"), Column("Task", 30, "text")]
    return Table(columns, (row(*each) for each in enumerate(puzzles, 1)), indent=5)


def render_puzzles(puzzles: Iterable[Puzzle], format: Format) -> Iterator[str]:
    match format:
        case Format.TABLE:
            return puzzle_table(puzzles).text()
        case Format.JSON:
            return as_array(each.model_dump_json() for each in puzzles)
        case Format.NDJSON:
            return as_lines(each.model_dump_json() for each in puzzles)
        case Format.CSV:
            # The header is a row, as programs that read Lichess's file expect no byte order mark.
            rows = chain([LICHESS_COLUMNS], map(_lichess_row, filter(fits_csv, puzzles)))
            return Table(list(map(Column, LICHESS_COLUMNS)), rows).csv(header=False)
        case Format.PGN:
            return render_pgn(map(_chapter, puzzles))
        case Format.HTML:
            return render_puzzle_file(list(map(PuzzleView, puzzles)))


def fits_csv(puzzle: Puzzle) -> bool:
    """Lichess's columns need a move before the puzzle, and cannot tell of Chess960's castling."""
    if puzzle.setup is None:
        return False
    return not (puzzle.chess960 and chess.Board(puzzle.setup.fen, chess960=True).castling_rights)


def _lichess_row(puzzle: Puzzle) -> Row:
    """Lichess's position is one ply early, and its first move is the opponent's."""
    assert puzzle.setup
    moves = " ".join([puzzle.setup.move, *puzzle.solution])
    length = LENGTHS[min(puzzle.solver_moves, len(LENGTHS)) - 1]
    themes = " ".join(sorted([*puzzle.motifs, _goal_theme(puzzle), length]))
    links = (_GAME_URL.match(puzzle.tags.get(name, "")) for name in ("Site", "Link"))
    url = next((found[0] for found in links if found), None)
    return (puzzle.id, puzzle.setup.fen, moves, None, None, None, None, themes, url, None)


def _goal_theme(puzzle: Puzzle) -> str:
    if puzzle.goal != "win":
        return "mate" if puzzle.goal == "mate" else "defensiveMove"
    score = to_score(puzzle.eval)
    is_crushing = isinstance(score, Mate) or abs(score.cp) > CRUSHING_CENTIPAWNS
    return "crushing" if is_crushing else "advantage"


def _chapter(puzzle: Puzzle) -> Report:
    """A study turns the board to the solver if the game has no result and the solver moves last."""
    board = puzzle.board()
    tags = {name: puzzle.tags.get(name, "?") for name in ROSTER} | {
        "Date": puzzle.tags.get("Date", "????.??.??"),
        "Result": "*",
        "ChapterName": f"{game_title(puzzle.index, puzzle.tags)}, move {board.fullmove_number}",
    }
    for uci in puzzle.solution[:-1]:
        board.push_uci(uci)
    others = (mate.uci() for mate in mates_in_one(board) if mate.uci() != puzzle.solution[-1])
    notes = (
        Note(0, comments=(f"{task(puzzle)} {story(puzzle)}",)),
        Note(
            len(puzzle.solution),
            comments=(f"Motifs: {motif_words(puzzle)}.",) * bool(puzzle.motifs),
            variations=tuple(numbered(board, uci) for uci in others),
        ),
    )
    moves = tuple(map(Ply, puzzle.san, puzzle.solution))
    game = Game(tags, puzzle.fen, puzzle.chess960, moves)
    return Report(Record.unscored(game, puzzle.index, "pending"), Annotations(notes))
