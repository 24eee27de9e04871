"""The text and the pictures of each answer, in few words. Every figure is a record's."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import chess
from mcp.server.mcpserver import Image

from plymill.model.notation import ERRORS, numbered_line, pawns
from plymill.model.notices import notice_text
from plymill.model.position import PositionReport, Tablebase
from plymill.model.puzzle import Puzzle
from plymill.model.record import Label, Record, Side
from plymill.model.tags import SIDES
from plymill.model.text import counted
from plymill.players.names import color_of
from plymill.players.profile import Profile
from plymill.players.totals import Totals, add_game
from plymill.reading.sites.address import Player
from plymill.render.profile import profile_text
from plymill.render.puzzle_words import motif_words, story, task
from plymill_cli.assistant.wording import (
    Moment,
    estimate_text,
    line_text,
    moments,
    named,
    opening,
    picture,
    searched_by,
    tag,
)

SHOWN_WARNINGS = 3
PRAISED = ("brilliant", "great")

COSTLIEST_MOVES = 3
#: For White, and for Black.
OUTCOMES = {"1-0": ("won", "lost"), "0-1": ("lost", "won"), "1/2-1/2": ("drawn", "drawn")}

SHOWN_TABLEBASE_MOVES = 5


def game_answer(record: Record, *, pictures: bool) -> list[str | Image]:
    every = list(moments(record))
    key = [moment for moment in every if moment.move.ply in (record.key_moments or ())]
    summary = [_heading(record), opening(record), searched_by(record), record.summary]
    summary += [notice_text("Warning", warning) for warning in record.warnings[:SHOWN_WARNINGS]]
    for color, side in ((chess.WHITE, record.white), (chess.BLACK, record.black)):
        own = [moment for moment in every if moment.board.turn == color]
        summary += _side(SIDES[color], side, own) if side else []
    reasons = (side.rating_notice for side in (record.white, record.black) if side)
    summary += dict.fromkeys(reason.message for reason in reasons if reason)
    summary.append("Key moments follow." if key else "No move was a key moment.")
    answer: list[str | Image] = ["\n".join(filter(None, summary))]
    for moment in key:
        answer += [moment.told(), moment.picture()] if pictures else [moment.told()]
    return answer


def _heading(record: Record) -> str:
    players = f"{named(record, 'White')} - {named(record, 'Black')}"
    is_named = tag(record, "White") or tag(record, "Black")
    facts = [is_named and players, *(tag(record, name) for name in ("Result", "Event", "Date"))]
    return ", ".join([*filter(None, facts), f"{len(record.moves)} plies"])


def _side(name: str, side: Side, own: list[Moment]) -> list[str]:
    if side.accuracy is None:
        return []
    phases = ", ".join(f"{phase} {value:.0f}" for phase, value in side.phases if value is not None)
    figures = f"{name}: accuracy {side.accuracy:.1f}" + (f" ({phases})" if phases else "")
    if side.estimated_rating:
        figures += f", played like {estimate_text(side.estimated_rating)}"
    marked = {
        label: [moment.played() for moment in own if moment.move.label == label]
        for label in (*PRAISED, *reversed(ERRORS))
    }
    return [
        figures,
        *(f"  {label}: {', '.join(found)}" for label, found in marked.items() if found),
    ]


@dataclass(frozen=True, slots=True)
class _Played:
    record: Record
    color: chess.Color
    side: Side

    @property
    def outcome(self) -> str:
        outcomes = OUTCOMES.get(self.record.tags.get("Result", ""), ("unfinished",) * 2)
        return outcomes[self.color == chess.BLACK]


def player_answer(
    player: Player, records: Sequence[Record], *, pictures: bool
) -> list[str | Image]:
    games = [_played(record, player.name) for record in records]
    reviewed = [game for game in games if game]
    lines = _totals(player, reviewed) if reviewed else []
    for number, (record, game) in enumerate(zip(records, games, strict=True), 1):
        lines.append(f"{number}. {_line(game) if game else _why_not(record)}")
    lines.append(f'For one in full, call review_game with "{player}" and its number.')
    errors = [
        (number, moment)
        for number, game in enumerate(games, 1)
        if game
        for moment in moments(game.record)
        if moment.board.turn == game.color and moment.move.ply in (game.record.key_moments or ())
    ]
    errors.sort(key=lambda error: error[1].move.loss or 0, reverse=True)
    if errors:
        lines.append(f"The costliest moves of {player.name} follow.")
    answer: list[str | Image] = ["\n".join(lines)]
    for number, moment in errors[:COSTLIEST_MOVES]:
        answer.append(f"Game {number}, {moment.told()}")
        if pictures:
            answer.append(moment.picture())
    return answer


def _played(record: Record, name: str) -> _Played | None:
    for color, side in ((chess.WHITE, record.white), (chess.BLACK, record.black)):
        if color == color_of(name, record.tags) and side and side.accuracy is not None:
            return _Played(record, color, side)
    return None


def _totals(player: Player, games: list[_Played]) -> list[str]:
    outcomes = Counter(game.outcome for game in games)
    results = ", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common())
    totals = Totals()
    for game in games:
        add_game(game.record, {game.color: totals})
    means = ", ".join(f"{phase} {mean:.0f}" for phase, mean in totals.phases if mean is not None)
    phases = f" ({means})" if means else ""
    lines = [
        f"{player.name}, the newest game first: {results}. {searched_by(games[0].record)}",
        f"Mean accuracy {totals.accuracy:.1f}{phases}; {_errors(totals.labels)}.",
    ]
    if estimate := totals.estimated_rating:
        lines.append(f"Played like {estimate_text(estimate)}.")
    return lines


def _line(game: _Played) -> str:
    record = game.record
    facts = [
        tag(record, "Date"),
        f"{game.outcome} as {SIDES[game.color]} against {named(record, SIDES[not game.color])}",
        tag(record, "TimeControl"),
        opening(record),
        f"accuracy {game.side.accuracy:.1f}",
        _errors(game.side.labels),
        *(notice_text("warning", warning) for warning in record.warnings[:1]),
        # Chess.com has the game's address in a tag of its own.
        tag(record, "Link") or tag(record, "Site"),
    ]
    return "; ".join(filter(None, facts))


def _errors(labels: dict[Label, int]) -> str:
    counts = [f"{label} {labels[label]}" for label in reversed(ERRORS) if labels.get(label)]
    return ", ".join(counts) or "no errors"


def _why_not(record: Record) -> str:
    if record.error:
        return notice_text(record.status, record.error)
    return f"{named(record, 'White')} - {named(record, 'Black')}: no moves of this player's."


def profile_answer(profile: Profile, *, pictures: bool) -> list[str | Image]:
    answer: list[str | Image] = ["".join(profile_text(profile))]
    for example in (finding.examples[0] for finding in profile.advice if pictures):
        board = chess.Board(example.fen, chess960=example.chess960)
        answer += [
            f"Game {example.index + 1}, before {example.move}: {example.fen}",
            picture(board, best=example.best, played=example.uci, bottom=board.turn),
        ]
    return answer


def puzzles_answer(puzzles: Sequence[Puzzle], *, pictures: bool) -> list[str | Image]:
    advice = "Set them one at a time, and keep each solution back until the user has tried."
    answer: list[str | Image] = [f"{counted(len(puzzles), 'puzzle')}. {advice * bool(puzzles)}"]
    for puzzle in puzzles:
        board, motifs = puzzle.board(), motif_words(puzzle)
        answer.append(
            f"Game {puzzle.index + 1}. {task(puzzle)} {story(puzzle)}\n  FEN: {puzzle.fen}\n"
            f"  Solution: {numbered_line(board, puzzle.san)}{f' ({motifs})' * bool(motifs)}"
        )
        answer += [picture(board, best=None, bottom=board.turn)] if pictures else []
    return answer


def position_answer(report: PositionReport, *, pictures: bool) -> list[str | Image]:
    board = chess.Board(report.fen, chess960=report.chess960)
    lines = [f"{report.turn.capitalize()} to move in {report.fen}"]
    lines += [f"Warning: {warning.message}" for warning in report.warnings]
    if over := report.game_over:
        lines.append(f"The game is over: {over.reason.replace('_', ' ')}, {over.result}.")
    if report.draw_claim:
        lines.append(f"A draw can be claimed: {report.draw_claim.replace('_', ' ')}.")
    if report.tablebase:
        lines.append(_exact(report.tablebase))
    if report.engine and report.lines:
        lines.append(f"Searched by {report.engine.name} to depth {report.depth}. Best first:")
    lines += [
        f"{pawns(line.eval)} (White's chances {line.win:.0f}%): {line_text(board, line.uci)}"
        for line in report.lines
    ]
    best = next((line.uci[0] for line in report.lines if line.uci), None)
    text = "\n".join(lines)
    return [text, picture(board, best=best, bottom=board.turn)] if pictures else [text]


def _exact(table: Tablebase) -> str:
    keeping = [move.san for move in table.moves if move.result == table.result]
    doubt = "" if table.certain else ", unless the fifty-move rule draws it"
    cause = ", by the fifty-move rule" if table.fifty_move_draw else ""
    shown = ", ".join(keeping[:SHOWN_TABLEBASE_MOVES])
    return (
        f"Endgame tables: {table.result} with perfect play{cause}{doubt}. "
        f"{len(keeping)} of {len(table.moves)} moves keep that result, the best first: {shown}."
    )
