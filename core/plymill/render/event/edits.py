"""An event's history, as a table."""

from plymill.events.history import EditSummary, History
from plymill.render.table import Field, Table


def history_table(history: History) -> Table:
    fields: list[Field[EditSummary]] = [
        Field("revision", "Edit", lambda edit: edit.revision),
        Field("made_at", "Made (UTC)", lambda edit: f"{edit.made_at:%Y-%m-%d %H:%M}", "text"),
        Field("action", "What", lambda edit: edit.action + " (undone)" * edit.is_undone, "name"),
    ]
    return Table.of("Edits", history.edits, fields)
