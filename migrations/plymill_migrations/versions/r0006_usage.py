"""Give batches a priority and a pause, and keep each owner's usage and allowance."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

DAY_OF_BATCH = {
    "sqlite": "date(created_at, 'unixepoch')",
    "postgresql": "(to_timestamp(created_at) AT TIME ZONE 'UTC')::date",
}


def upgrade() -> None:
    op.add_column(
        "batches", sa.Column("priority", sa.Integer(), server_default="1", nullable=False)
    )
    op.add_column(
        "batches", sa.Column("is_paused", sa.Boolean(), server_default=sa.false(), nullable=False)
    )
    op.drop_index("ix_batches_waiting", "batches")
    has_waiting = sa.text("first_waiting IS NOT NULL")
    op.create_index(
        "ix_batches_waiting",
        "batches",
        ["owner", "engine", "queue", "is_paused", "priority", "serial"],
        sqlite_where=has_waiting,
        postgresql_where=has_waiting,
    )
    op.create_table(
        "allowances",
        sa.Column("owner", sa.Text(), nullable=False),
        sa.Column("share", sa.Double(), nullable=False),
        sa.Column("games_per_day", sa.Integer()),
        sa.Column("requests_per_minute", sa.Integer()),
        sa.PrimaryKeyConstraint("owner", name="pk_allowances"),
    )
    op.create_table(
        "usage",
        sa.Column("owner", sa.Text(), nullable=False),
        sa.Column("day", sa.Date(), nullable=False),
        *(
            sa.Column(name, sa.BigInteger(), server_default="0", nullable=False)
            for name in ("games_sent", "games", "positions", "nodes")
        ),
        sa.PrimaryKeyConstraint("owner", "day", name="pk_usage"),
    )
    # Earlier batches count on the day that they were sent. Their nodes are not known.
    # Few games are not done, so taking their positions away reads few rows.
    op.execute(
        "INSERT INTO usage (owner, day, games_sent, games, positions) "
        f"SELECT owner, {DAY_OF_BATCH[op.get_bind().dialect.name]}, "
        "sum(total - rejected - no_moves), sum(done), "
        "sum(positions - (SELECT coalesce(sum(positions), 0) FROM games "
        "WHERE batch_id = batches.id "
        "AND state IN ('waiting', 'searching', 'no_moves', 'rejected', 'failed', 'cancelled'))) "
        "FROM batches WHERE kind = 'games' GROUP BY 1, 2"
    )
