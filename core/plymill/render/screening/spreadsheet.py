"""The screening as CSV: a row a player, or a row a counted move."""

from collections.abc import Iterator
from typing import get_args

from plymill.events.screening.report import (
    Comparison,
    Exclusion,
    Screening,
    ScreeningRow,
    Unmeasured,
)
from plymill.render.screening import words
from plymill.render.spreadsheet import Cell, csv_header, csv_rows

EXCLUSIONS: tuple[Exclusion, ...] = get_args(Exclusion)
PLAYER_COLUMNS = (
    *("player", "rating", "games", "moves", "z", "z_low", "z_high", "flagged", "remarks"),
    *(f"{measure}_{part}" for measure in ("match", "loss") for part in Comparison.model_fields),
    *(f"excluded_{reason}" for reason in EXCLUSIONS),
    *("threshold", "baseline", "baseline_version", "engine", "preset", "input_checksum"),
)
MOVE_COLUMNS = ("player", "round", "color", "opponent", "index", "ply", "move", "matched", "loss")


def screening_csv(screening: Screening, *, per_move: bool = False) -> Iterator[str]:
    yield csv_header(MOVE_COLUMNS if per_move else PLAYER_COLUMNS)
    for player in screening.players:
        yield csv_rows(_moves(screening, player) if per_move else [_player(screening, player)])


def _player(screening: Screening, player: ScreeningRow | Unmeasured) -> list[Cell]:
    cells: dict[str, Cell] = {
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
    if used := screening.baseline:
        cells |= {"baseline": used.kind, "baseline_version": used.version}
    if conditions := screening.conditions:
        cells |= {"engine": conditions.engine, "preset": conditions.preset}
    return [cells.get(column) for column in PLAYER_COLUMNS]


def _moves(screening: Screening, player: ScreeningRow | Unmeasured) -> Iterator[list[Cell]]:
    for game in screening.games[player.key]:
        for move in game.moves:
            where = (player.name, game.round, game.color, game.opponent, game.index)
            yield [*where, move.ply, move.move, int(move.matched), move.loss]
