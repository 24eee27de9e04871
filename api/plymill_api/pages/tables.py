"""The tables that only the served pages have. Their cells may be markup."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import chess
from markupsafe import Markup

from plymill.cluster.ledger.listing import Listed
from plymill.events.history import EditSummary
from plymill.events.report import Event
from plymill.model.batch import Batch
from plymill.model.notation import numbered_line
from plymill.model.notices import located
from plymill.model.position import PositionReport
from plymill.model.text import counted, printable
from plymill.ratings.elo import EloGame, EloReport
from plymill.render.html.figures import shown
from plymill.render.html.templating import macros, tied
from plymill.render.table import Column, Field, Row, Table, decimal, signed
from plymill_api.pages.rendering import controls, local_time

_SMALL = Markup("<small>{}</small>").format


def _link(address: str, text: str) -> Markup:
    words = text if isinstance(text, Markup) else printable(text)
    return Markup('<a href="{}">{}</a>').format(address, words)


def batches_table(batches: Iterable[Batch]) -> Table:
    def name(batch: Batch) -> Markup:
        return _link(f"/batches/{batch.id}", controls().batch_name(batch))

    def status(batch: Batch) -> Markup:
        done = Markup(' <span class="muted">{}%</span>').format(controls().percent_done(batch))
        return Markup(controls().batch_status(batch)) + done * (batch.status == "running")

    def games(batch: Batch) -> Markup:
        counts = {"rejected": batch.games.rejected, "failed": batch.games.failed}
        left = [f"{count:,} {kind}" for kind, count in counts.items() if count]
        if batch.unread and batch.unread.is_kept:
            left.append(f"{batch.unread.games:,} unread" if batch.unread.games else "more unread")
        return Markup(" ").join([f"{batch.games.total:,}", *map(_SMALL, left)])

    fields: list[Field[Batch]] = [
        Field("name", "Name", name, "name"),
        Field("status", "Status", status, "text"),
        Field("games", "Games", games),
        Field("preset", "Preset", lambda batch: batch.preset),
        Field("sent", "Sent", lambda batch: local_time(batch.created_at)),
    ]
    return replace(Table.of("Batches", batches, fields), name="batches")


def events_table(events: Iterable[Event]) -> Table:
    def status(event: Event) -> Markup:
        errors = _SMALL(f"{counted(event.errors, 'error')} in the data") if event.errors else ""
        return Markup(controls().event_status(event)) + errors

    fields: list[Field[Event]] = [
        Field("name", "Name", lambda event: _link(f"/events/{event.id}", event.name), "name"),
        Field("status", "Status", status, "text"),
        Field("players", "Players", lambda event: f"{event.players:,}"),
        Field("rounds", "Rounds", lambda event: event.rounds),
        Field("games", "Games", lambda event: f"{event.games:,}"),
        Field("changed", "Changed", lambda event: local_time(event.changed_at)),
    ]
    return replace(Table.of("Events", events, fields), name="events")


def causes_table(title: str, games: Iterable[Listed], *, of_warnings: bool) -> Table:
    """Return why each game was rejected, or what it was warned of."""

    def causes(game: Listed) -> Markup:
        notices = game.warnings if of_warnings else filter(None, [game.error])
        return Markup("<br>").join(printable(located(notice)) for notice in notices)

    fields: list[Field[Listed]] = [
        Field("number", "#", lambda game: f"{game.index + 1:,}"),
        Field("game", "Game", lambda g: f"{g.figures.white} \N{EN DASH} {g.figures.black}", "name"),
        Field("cause", "Cause", causes, "prose"),
    ]
    return replace(Table.of(title, games, fields), name="causes")


def history_table(
    edits: Sequence[EditSummary],
    address: Callable[[EditSummary], str],
    undo: Callable[[EditSummary], Markup],
) -> Table:
    fields: list[Field[EditSummary]] = [
        Field("revision", "Edit", lambda edit: edit.revision),
        Field("action", "What", lambda edit: _link(address(edit), edit.action), "name"),
        Field("undo", "Undo", undo, "prose"),
        Field("made_at", "Made", lambda edit: local_time(edit.made_at) if edit.made_at else ""),
    ]
    return replace(Table.of("Edits", edits, fields), name="history")


def lines_table(report: PositionReport, board: chess.Board, played_rank: int | None) -> Table:
    rows: list[Row] = []
    for rank, line in enumerate(report.lines, 1):
        moves = Markup(" ").join(
            [
                *[macros("parts.html").swatch("best")] * (rank == 1),
                tied(numbered_line(board, line.san)),
                *[Markup('<span class="tag">Played</span>')] * (rank == played_rank),
            ]
        )
        rows.append([Markup("<strong>{}</strong>").format(line.text), f"{shown(line.win)}%", moves])
    chances = Column("White\N{RIGHT SINGLE QUOTATION MARK}s chances")
    columns = [Column("Eval"), chances, Column("Line", style="prose")]
    return Table(columns, rows, name="lines", title="Lines")


def elo_table(report: EloReport) -> Table:
    def why_not_counted(game: EloGame) -> str:
        if game.opponent is None:
            return "the opponent has no rating"
        is_left_out = report.rating is not None and game.expected is None
        return "the ratings are too far apart for this time control" * is_left_out

    fields: list[Field[EloGame]] = [
        Field("opponent", "Opponent", lambda game: game.opponent or "Unrated"),
        Field("score", "Score", lambda game: f"{game.score:g}"),
        Field("expected", "Expected", lambda game: decimal(game.expected, 2)),
        Field("curve", "On the curve", lambda game: decimal(game.expected_continuous, 3)),
        Field(
            "change",
            "Change",
            lambda game: "Not counted" if why_not_counted(game) else signed(game.change, 2),
        ),
    ]
    notes = [
        f"Game {number} is not counted: {cause}."
        for number, game in enumerate(report.games, 1)
        if (cause := why_not_counted(game))
    ]
    return replace(Table.of("Games", report.games, fields, notes), name="elo").for_medium("page")
