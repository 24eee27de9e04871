"""Let aggregators hold games by a lease, with their units in memory, and let writers share no row.

Games in flight wait again. What was searched of them is in the unit cache.
"""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

STRIPES = 64
KEPT_TOTALS = (
    *("engine_positions", "cache_positions", "nodes", "retries"),
    *("done", "no_moves", "rejected", "failed", "cancelled"),
)
NEW_TOTALS = ("live_positions", "bulk_positions", "cached_units", "reused_units")
# Only shares and estimates of time rest on a cost, so the default preset's does for old batches.
POSITION_COST = 170_000


def upgrade() -> None:
    op.drop_table("units")
    _change_games()
    _change_batches()
    _change_cache()
    _add_totals()
    _add_shares()
    op.create_table(
        "aggregators",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("lease_until", sa.Double(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("name", name="pk_aggregators"),
    )
    op.add_column("deliveries", sa.Column("owner", sa.Text(), server_default="", nullable=False))
    op.execute("UPDATE deliveries SET owner = (SELECT owner FROM batches WHERE id = batch_id)")
    op.drop_index("ix_deliveries_due", "deliveries")
    op.create_index("ix_deliveries_due", "deliveries", ["owner", "due_at"])


def _change_games() -> None:
    op.execute("UPDATE games SET state = 'waiting' WHERE state IN ('ready', 'searching')")
    op.drop_index("ix_games_state", "games")
    for column in ("owner", "queue", "step", "plan_version", "ready_for", "ready_at"):
        op.drop_column("games", column)
    op.add_column("games", sa.Column("aggregator", sa.Text()))
    op.create_index("ix_games_state", "games", ["batch_id", "state", "number"])
    _partial_index("ix_games_aggregator", "games", ["aggregator"], "aggregator IS NOT NULL")


def _change_batches() -> None:
    op.add_column("batches", sa.Column("engine", sa.Text(), server_default="", nullable=False))
    op.add_column(
        "batches", sa.Column("position_cost", sa.Double(), server_default="0", nullable=False)
    )
    op.add_column("batches", _counter("waiting"))
    op.add_column("batches", sa.Column("first_waiting", sa.Integer()))
    # The engine stays empty. An aggregator fills in the pinned one for a batch that has work.
    op.execute(
        f"UPDATE batches SET position_cost = {POSITION_COST}, waiting = pending, "
        "first_waiting = CASE WHEN pending > 0 THEN 0 END"
    )
    waiting = ["owner", "engine", "queue", "serial"]
    _partial_index("ix_batches_waiting", "batches", waiting, "first_waiting IS NOT NULL")
    _partial_index("ix_batches_unread", "batches", ["owner", "serial"], "NOT is_read")
    cancelling = "finished_at IS NULL AND (is_cancelled OR error IS NOT NULL)"
    _partial_index("ix_batches_cancelling", "batches", ["serial"], cancelling)


def _change_cache() -> None:
    op.alter_column("unit_cache", "created_at", new_column_name="used_at")
    op.add_column(
        "unit_cache",
        sa.Column("is_reused", sa.Boolean(), server_default=sa.false(), nullable=False),
    )
    op.create_index("ix_unit_cache_use", "unit_cache", ["is_reused", "used_at"])


def _add_totals() -> None:
    totals = op.create_table(
        "totals",
        sa.Column("stripe", sa.Integer(), autoincrement=False, nullable=False),
        *map(_counter, KEPT_TOTALS + NEW_TOTALS),
        sa.PrimaryKeyConstraint("stripe", name="pk_totals"),
    )
    kept = ", ".join(KEPT_TOTALS)
    pending = "(SELECT coalesce(sum(positions_pending), 0) FROM batches WHERE queue = '{}')"
    op.execute(
        f"INSERT INTO totals (stripe, {kept}, live_positions, bulk_positions, cached_units) "
        f"SELECT 0, {kept}, {pending.format('live')}, {pending.format('bulk')}, "
        "(SELECT count(*) FROM unit_cache) FROM cluster"
    )
    op.bulk_insert(totals, [{"stripe": stripe} for stripe in range(1, STRIPES)])
    for column in (*KEPT_TOTALS, "dispatcher", "dispatcher_until", "slots", "positions_per_second"):
        op.drop_column("cluster", column)


def _add_shares() -> None:
    op.create_table(
        "shares",
        *(sa.Column(name, sa.Text(), nullable=False) for name in ("owner", "engine", "queue")),
        *map(_counter, ("pending", "waiting")),
        *(sa.Column(name, sa.Double(), nullable=False) for name in ("cost", "virtual_time")),
        sa.PrimaryKeyConstraint("owner", "engine", "queue", name="pk_shares"),
    )
    op.create_index("ix_shares_next", "shares", ["engine", "queue", "virtual_time"])
    op.execute(
        "INSERT INTO shares (owner, engine, queue, pending, waiting, cost, virtual_time) "
        "SELECT owner, engine, queue, sum(pending), sum(pending), "
        "sum(positions_pending * position_cost), 0 "
        "FROM batches WHERE pending > 0 GROUP BY owner, engine, queue"
    )


def _partial_index(name: str, table: str, columns: list[str], where: str) -> None:
    condition = sa.text(where)
    op.create_index(name, table, columns, sqlite_where=condition, postgresql_where=condition)


def _counter(name: str) -> sa.Column[int]:
    return sa.Column(name, sa.BigInteger(), server_default="0", nullable=False)
