"""Give each game of an event a row, keep each event's history, and let an event own its batches.

What was packed is read here as plain JSON, so that no later change of the code bears on it.
"""

import json
import zlib
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    games, edits = _create_tables()
    connection = op.get_bind()
    for event_id in connection.scalars(sa.text("SELECT id FROM events")).all():
        _move_event(connection, games, edits, event_id)
    op.drop_column("events", "edit")
    op.drop_column("events", "content")


def _create_tables() -> tuple[sa.Table, sa.Table]:
    op.add_column("batches", sa.Column("event_id", sa.Text()))
    op.create_index("ix_batches_event", "batches", ["event_id"])
    op.add_column(
        "outdated_events",
        sa.Column("claimed_until", sa.Double(), nullable=False, server_default="0"),
    )
    op.add_column(
        "outdated_events",
        sa.Column("wants_screening", sa.Boolean(), nullable=False, server_default=sa.false()),
    )
    games = _create_table(
        "event_games",
        sa.Column("key", sa.Integer(), nullable=False),
        sa.Column("entry", sa.Text(), nullable=False),
        sa.Column("game", sa.LargeBinary()),
    )
    edits = _create_table(
        "event_edits",
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("made_at", sa.Double(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("undoes", sa.Integer()),
        sa.Column("is_undone", sa.Boolean(), nullable=False),
        sa.Column("openings", sa.Text()),
        sa.Column("setup_revision", sa.Integer(), nullable=False),
        sa.Column("edit", sa.LargeBinary(), nullable=False),
        sa.Column("listing", sa.LargeBinary(), nullable=False),
        sa.Column("setup", sa.LargeBinary()),
    )
    op.create_index("ix_event_edits_openings", "event_edits", ["openings"])
    return games, edits


def _create_table(name: str, number: sa.Column[int], *columns: sa.Column[Any]) -> sa.Table:
    return op.create_table(
        name,
        sa.Column("event_id", sa.Text(), nullable=False),
        number,
        *columns,
        sa.PrimaryKeyConstraint("event_id", number.name, name=f"pk_{name}"),
        sa.ForeignKeyConstraint(
            ["event_id"], ["events.id"], name=f"fk_{name}_event_id", ondelete="CASCADE"
        ),
    )


def _move_event(connection: sa.Connection, games: sa.Table, edits: sa.Table, event_id: str) -> None:
    def run(statement: str, **values: object) -> sa.CursorResult[Any]:
        return connection.execute(sa.text(statement), values)

    event = run("SELECT * FROM events WHERE id = :id", id=event_id).one()
    setup, gathered = _unpack(event.content), _unpack(event.gathered)
    held = setup.pop("held_games")
    moves: dict[str, bytes] = {}
    digests: list[str | None] = []
    for batch_id in event.batch_ids.split():
        live = "WHERE id = :id AND NOT is_deleted"
        if run(
            f"UPDATE batches SET event_id = :event {live}", id=batch_id, event=event_id
        ).rowcount:
            digests += run(f"SELECT openings FROM batches {live}", id=batch_id).scalars()
            found = run("SELECT number, game FROM games WHERE batch_id = :id", id=batch_id)
            moves |= {f"{batch_id}-{row.number}": row.game for row in found}
    openings = None
    if name := (setup["searching"] or {}).get("openings"):
        named = "SELECT digest FROM opening_sets WHERE owner = :owner AND name = :name"
        digests += run(named, owner=event.owner, name=name).scalars()
        setup["searching"]["openings"] = openings = next(filter(None, digests), None)
    ids = [each["batch_id"] and f"{each['batch_id']}-{each['number']}" for each in held]
    rows = [
        {
            "event_id": event_id,
            "key": key,
            "entry": json.dumps(each["entry"]),
            "game": moves.get(id),
        }
        for key, (each, id) in enumerate(zip(held, ids, strict=True), 1)
    ]
    if rows:
        connection.execute(games.insert(), rows)
    connection.execute(
        edits.insert().values(
            event_id=event_id,
            revision=event.revision,
            made_at=event.changed_at,
            action="The event as it was before edits were kept",
            is_undone=False,
            openings=openings,
            setup_revision=event.revision,
            edit=event.edit,
            listing=_pack({"keys": [row["key"] for row in rows], "game_ids": ids}),
            setup=_pack(setup),
        )
    )
    gathered.pop("cursors", None)
    # The report has new fields, and is made again from the games.
    run(
        "UPDATE events SET report = :none, report_version = '', screening_version = NULL, "
        "gathered = :gathered WHERE id = :id",
        none=b"",
        gathered=_pack(gathered),
        id=event_id,
    )


def _unpack(packed: bytes) -> Any:
    return json.loads(zlib.decompress(packed))


def _pack(value: object) -> bytes:
    return zlib.compress(json.dumps(value).encode())
