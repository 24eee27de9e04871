"""The screening in an event's formats, for the chief arbiter alone. No public report holds it."""

from collections.abc import Iterator
from typing import get_args

import chess
from markupsafe import Markup

from plymill.events.choices import EventFormat
from plymill.events.screening.report import (
    Comparison,
    Exclusion,
    ScreenedGame,
    Screening,
    ScreeningRow,
    TellingMove,
    Unmeasured,
)
from plymill.model.errors import InputError
from plymill.model.notation import as_drawn
from plymill.render.event import screening_words as words
from plymill.render.event.formats import as_csv, zipped
from plymill.render.html.templating import asset, macros, stylesheet
from plymill.render.html.view import Arrow, Diagram
from plymill.render.table import Column, Row, Table, Value
from plymill.render.text import MISSING, as_lines, figure, paragraph

EXCLUSIONS: tuple[Exclusion, ...] = get_args(Exclusion)
PLAYER_COLUMNS = (
    *("player", "rating", "games", "moves", "z", "z_low", "z_high", "flagged", "remarks"),
    *(f"{measure}_{part}" for measure in ("match", "loss") for part in Comparison.model_fields),
    *(f"excluded_{reason}" for reason in EXCLUSIONS),
    *("threshold", "baseline", "baseline_version", "engine", "preset", "input_checksum"),
    *(f"finds_{part}" for part in Comparison.model_fields),
    *("z_critical", "z_games", "compared_with", "seconds_easy", "seconds_hard"),
)
MOVE_COLUMNS = (
    *("player", "round", "color", "opponent", "index", "ply", "move", "matched", "loss"),
    *("find", "chance", "seconds"),
)
# It leaves room for a checksum on one line.
LABEL_WIDTH = 9
_MEASURES = [Column(title, 5) for title in ("Moves", "Match", "usual", "Loss", "usual")]
_PLAYERS = [
    Column("Player", 23, "name"),
    Column("Rating", 6),
    *_MEASURES,
    Column("Finds", 5),
    Column("usual", 5),
    Column("z", 5),
]
_GAMES = [
    Column("Round", 6, "text"),
    Column("Colour", 6, "text"),
    Column("Opponent", 22, "name"),
    *_MEASURES,
]


def render_screening(screening: Screening, event_name: str, format: EventFormat) -> bytes:
    match format:
        case EventFormat.TABLE:
            return "".join(_text(screening)).encode()
        case EventFormat.JSON:
            return "".join(as_lines([screening.model_dump_json()])).encode()
        case EventFormat.CSV:
            rows = (_player_csv(screening, player) for player in screening.players)
            return as_csv(Table([*map(Column, PLAYER_COLUMNS)], rows))
        case EventFormat.HTML:
            style = Markup(stylesheet() + asset("screening.css"))
            whole_file = macros("screening.html", words=words, diagram_of=diagram_of).whole_file
            return str(whole_file(screening, event_name, style)).encode()
        case EventFormat.ZIP:
            players = render_screening(screening, event_name, EventFormat.CSV)
            moves = as_csv(Table([*map(Column, MOVE_COLUMNS)], _moves_csv(screening)))
            return zipped({"screening.csv": players, "screened-moves.csv": moves})
        case EventFormat.TRF:
            raise InputError("A TRF cannot hold a screening. Choose another format for it.")


def diagram_of(move: TellingMove) -> Diagram:
    board = chess.Board(move.fen, chess960=True)
    return Diagram.of(board, arrows=[Arrow.of("best", as_drawn(board, move.uci))])


def _text(screening: Screening) -> Iterator[str]:
    yield f"{words.TITLE}\n{paragraph(words.CONFIDENTIAL)}\n"
    yield paragraph(f"{words.finding(screening)} {words.explanation(screening)}") + "\n"
    for text in (words.CAUTION, *screening.notes):
        yield paragraph(text) + "\n"
    yield from Table(_PLAYERS, map(_player_row, screening.players), indent=2).text()
    yield "\n" + paragraph(words.LEGEND)
    for row in screening.rows:
        if row.flagged:
            yield "\n" + paragraph(f"The games of {row.name}. {words.particulars(screening, row)}")
            yield from Table(_GAMES, map(_game_row, screening.games[row.key])).text()
    yield "\n"
    yield from (f"{name:<28}{count:>14}\n" for name, count in words.exclusions(screening))
    yield "\n"
    for name, fact in words.provenance(screening):
        yield name + paragraph(fact or MISSING, LABEL_WIDTH)[len(name) :]


def _player_row(player: ScreeningRow | Unmeasured) -> Row:
    if isinstance(player, Unmeasured):
        figures = _measures(player.match, None, player.loss, None, None, None, None)
    else:
        match, loss = player.match, player.loss
        figures = _measures(match.observed, match.expected, loss.observed, loss.expected)
        finds = (player.finds.observed, player.finds.expected) if player.finds else (None, None)
        figures += [*_measures(*finds), f"{player.z:+z.2f}"]
    remarks = ", ".join(words.remarks(player))
    return player.name, figure(player.rating), player.moves, *figures, remarks


def _game_row(game: ScreenedGame) -> Row:
    measures = _measures(game.match, game.expected_match, game.loss, game.expected_loss)
    return game.round or MISSING, game.color, game.opponent, len(game.moves), *measures


def _measures(*values: float | None) -> list[str]:
    return [figure(value, 1) for value in values]


def _player_csv(screening: Screening, player: ScreeningRow | Unmeasured) -> Row:
    cells: dict[str, Value] = {
        "player": player.name,
        "rating": player.rating,
        "games": player.games,
        "moves": player.moves,
        "remarks": ", ".join(words.remarks(player)),
        "threshold": screening.threshold,
        "input_checksum": screening.checksum,
    }
    cells |= {f"excluded_{reason}": player.excluded.get(reason, 0) for reason in EXCLUSIONS}
    if isinstance(player, Unmeasured):
        cells |= {"match_observed": player.match, "loss_observed": player.loss}
    else:
        cells |= {"z": player.z, "z_low": player.z_low, "z_high": player.z_high}
        cells |= {"flagged": int(player.flagged)}
        cells |= {f"match_{part}": value for part, value in player.match}
        cells |= {f"loss_{part}": value for part, value in player.loss}
        cells |= {f"finds_{part}": value for part, value in player.finds or ()}
        cells |= {f"seconds_{part}": value for part, value in player.clock or ()}
        cells |= player.model_dump(include={"z_critical", "z_games", "compared_with"})
    if used := screening.baseline:
        cells |= {"baseline": used.kind, "baseline_version": used.version}
    if conditions := screening.conditions:
        cells |= {"engine": conditions.engine, "preset": conditions.preset}
    return [cells.get(column) for column in PLAYER_COLUMNS]


def _moves_csv(screening: Screening) -> Iterator[Row]:
    for player in screening.players:
        for game in screening.games[player.key]:
            where = (player.name, game.round, game.color, game.opponent, game.index)
            for move in game.moves:
                more = move.find, move.chance, move.seconds
                yield *where, move.ply, move.move, int(move.matched), move.loss, *more
