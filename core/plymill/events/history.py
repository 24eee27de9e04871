"""What an edit of an event did, or would do, as the organiser is told it."""

from collections.abc import Sequence
from datetime import datetime

from pydantic import Field, computed_field

from plymill.events.report import Change, EventReport, Fault
from plymill.model.record import Part


class HeldBack(Part):
    """A game that was sent, and not taken."""

    round: int | None
    players: tuple[str, ...]
    game: str
    would_replace: tuple[str, ...]
    is_conflict: bool = Field(
        description="It contradicts the event's games. Otherwise it is an earlier or broken copy."
    )

    @computed_field  # type: ignore[prop-decorator]
    @property
    def message(self) -> str:
        kept = " and ".join(self.would_replace)
        if not self.is_conflict:
            return f"Held back {self.game}, as an earlier or broken copy of {kept}."
        if not kept:
            return f"Held back {self.game} with the rest of its round."
        return f"Held back {self.game}, as it would replace {kept}."


class EditSummary(Part):
    revision: int | None = Field(
        None, description="Its number in the history. Null for a preview, or if nothing changed."
    )
    made_at: datetime | None = None
    action: str = Field("", description="What was asked for, in a few words.")
    is_undone: bool = False


class Edit(EditSummary):
    """What a change to an event has brought about."""

    queued_games: int = Field(0, description="Those that are new or changed. No other is searched.")
    changes: tuple[Change, ...] = ()
    held_back: tuple[HeldBack, ...] = ()


class History(Part):
    edits: tuple[EditSummary, ...] = Field(description="The newest first.")
    undoes: int | None = Field(description="The edit that an undo would take back.")
    next_cursor: int | None


ADVICE = "If the Round tag is wrong, correct it. If these games are right, replace their rounds."


def with_conflicts(report: EventReport, conflicts: Sequence[HeldBack]) -> EventReport:
    """Return *report* with an error for each game that waits for the organiser's word."""
    faults = (
        Fault(
            code="held_back",
            severity="error",
            round=each.round,
            players=each.players,
            message=f"{each.message} {ADVICE}",
        )
        for each in conflicts
    )
    return report.model_copy(update={"faults": (*faults, *report.faults)})
