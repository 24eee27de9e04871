"""A game's review in few words. Every figure is the record's."""

import chess
from mcp.server.mcpserver import Image

from plymill.model.notation import ERRORS
from plymill.model.notices import notice_text
from plymill.model.record import Record, Side
from plymill.model.tags import SIDES
from plymill_cli.assistant.wording import (
    Moment,
    estimate_text,
    moments,
    named,
    opening,
    searched_by,
    tag,
)

SHOWN_WARNINGS = 3
PRAISED = ("brilliant", "great")


def game_answer(record: Record, *, pictures: bool) -> list[str | Image]:
    every = list(moments(record))
    key = [moment for moment in every if moment.move.ply in (record.key_moments or ())]
    summary = [_heading(record), opening(record), searched_by(record)]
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
