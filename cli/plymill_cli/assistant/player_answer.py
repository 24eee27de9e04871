"""A player's latest games in few words: the totals, a line a game, and the costliest moves."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import chess
from mcp.server.mcpserver import Image

from plymill.model.notation import ERRORS
from plymill.model.notices import notice_text
from plymill.model.record import Label, Record, Side
from plymill.model.tags import SIDES
from plymill.players.estimates import Totals, add_game
from plymill.reading.sites.address import Player
from plymill_cli.assistant.wording import estimate_text, moments, named, opening, searched_by, tag

COSTLIEST_MOVES = 3
#: For White, and for Black.
OUTCOMES = {"1-0": ("won", "lost"), "0-1": ("lost", "won"), "1/2-1/2": ("drawn", "drawn")}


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
        is_theirs = record.tags.get(SIDES[color], "").lower() == name.lower()
        if is_theirs and side and side.accuracy is not None:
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
