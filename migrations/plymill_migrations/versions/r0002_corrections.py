"""Keep each game's count of warnings and what scored it, what a batch left unread, and which
events are out of date. Give some columns, and one state, their usual names.
"""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

RENAMED_COLUMNS = (
    ("games", "stamp", "plan_version"),
    ("games", "ripened_by", "ready_for"),
    ("games", "ripened_at", "ready_at"),
    ("units", "round", "pass_number"),
    ("events", "report_stamp", "report_version"),
    ("events", "screening_stamp", "screening_version"),
)


def upgrade() -> None:
    op.add_column("summaries", _counter("warnings"))
    op.add_column("summaries", _counter("scoring"))
    op.add_column("batches", sa.Column("unread", sa.Text()))
    op.add_column("batches", sa.Column("unread_games", sa.BigInteger()))
    # Single games and the batches of events are stored whole, and had no upload to lose.
    op.execute(
        "UPDATE batches SET unread = 'lost' "
        "WHERE (is_cancelled OR error IS NOT NULL) AND kind = 'games' AND queue = 'bulk' "
        "AND NOT EXISTS (SELECT 1 FROM events WHERE batch_ids LIKE '%' || batches.id || '%')"
    )
    for table, old, new in RENAMED_COLUMNS:
        op.alter_column(table, old, new_column_name=new)
    op.execute("UPDATE games SET state = 'ready' WHERE state = 'ripe'")
    op.create_table(
        "outdated_events",
        sa.Column("event_id", sa.Text(), nullable=False),
        sa.Column("fault", sa.Text()),
        sa.PrimaryKeyConstraint("event_id", name="pk_outdated_events"),
        sa.ForeignKeyConstraint(
            ["event_id"], ["events.id"], name="fk_outdated_events_event_id", ondelete="CASCADE"
        ),
    )


def _counter(name: str) -> sa.Column[int]:
    return sa.Column(name, sa.BigInteger(), server_default="0", nullable=False)
