"""Find games by member, erase them, give keys scopes, and tell endpoints of each game.

The summaries get their ids and members when an aggregator scores their games again.
"""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

KEY = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    _lookup()
    _access()
    _notifications()
    op.add_column("batches", sa.Column("again_after", sa.Integer()))
    _index_where_given("ix_batches_again", "batches", ["serial"], "again_after")


def _index_where_given(name: str, table: str, columns: list[str], given: str) -> None:
    where = sa.text(f"{given} IS NOT NULL")
    op.create_index(name, table, columns, sqlite_where=where, postgresql_where=where)


def _lookup() -> None:
    op.add_column("summaries", sa.Column("owner", sa.Text(), server_default="", nullable=False))
    for name in ("own_id", "identity", "white_member", "black_member"):
        op.add_column("summaries", sa.Column(name, sa.Text()))
    op.add_column(
        "summaries",
        sa.Column("has_metadata", sa.Boolean(), server_default=sa.false(), nullable=False),
    )
    _fill_owners()
    op.create_index("ix_summaries_owner", "summaries", ["owner", "game_id"])
    op.create_index("ix_summaries_identity", "summaries", ["owner", "identity", "game_id"])
    for side in ("white_member", "black_member"):
        _index_where_given(f"ix_summaries_{side}", "summaries", ["owner", side, "game_id"], side)
    op.create_index("ix_games_status", "games", ["state", "id"])
    op.create_index("ix_batches_created", "batches", ["owner", "created_at"])
    op.create_table(
        "erasures",
        sa.Column("id", KEY, nullable=False),
        sa.Column("owner", sa.Text(), nullable=False),
        sa.Column("member", sa.Text()),
        sa.Column("salt", sa.Text(), nullable=False),
        sa.Column("first_batch", sa.BigInteger(), nullable=False),
        sa.Column("last_batch", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_erasures"),
        sqlite_autoincrement=True,
    )


def _fill_owners() -> None:
    if op.get_bind().dialect.name == "sqlite":
        op.execute("UPDATE summaries SET owner = (SELECT owner FROM batches WHERE id = batch_id)")
        return
    # An UPDATE would keep every old row, and add to the indexes one row at a time. A change of
    # type writes the table afresh. It takes a function, but no subquery.
    op.execute(
        "CREATE FUNCTION owner_of(batch text) RETURNS text LANGUAGE sql STABLE "
        "AS 'SELECT owner FROM batches WHERE id = batch'"
    )
    op.execute("ALTER TABLE summaries ALTER owner TYPE text USING owner_of(batch_id)")
    op.execute("DROP FUNCTION owner_of(text)")
    op.execute("ANALYZE summaries")


def _access() -> None:
    op.add_column(
        "api_keys",
        sa.Column("scopes", sa.Text(), server_default="read submit manage", nullable=False),
    )
    op.add_column("api_keys", sa.Column("expires_at", sa.Double()))
    op.create_table(
        "links",
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("owner", sa.Text(), nullable=False),
        *(sa.Column(name, sa.Text()) for name in ("key_id", "game", "member")),
        sa.Column("expires_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("digest", name="pk_links"),
        sa.ForeignKeyConstraint(["key_id"], ["api_keys.id"], name="fk_links_key_id"),
    )
    op.create_index("ix_links_expiry", "links", ["expires_at"])
    op.create_index("ix_links_member", "links", ["owner", "member"])


def _notifications() -> None:
    op.create_table(
        "notifications",
        sa.Column("serial", KEY, nullable=False),
        sa.Column("owner", sa.Text(), nullable=False),
        sa.Column("position", sa.BigInteger()),
        sa.Column("type", sa.Text(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("game_id", KEY),
        sa.Column("batch_id", sa.Text()),
        sa.Column("batch", sa.Text()),
        sa.PrimaryKeyConstraint("serial", name="pk_notifications"),
        sa.ForeignKeyConstraint(
            ["game_id"], ["games.id"], name="fk_notifications_game_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["batch_id"], ["batches.id"], name="fk_notifications_batch_id", ondelete="CASCADE"
        ),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_notifications_feed", "notifications", ["owner", "position", "serial"])
    for name in ("game", "batch"):
        column = f"{name}_id"
        _index_where_given(f"ix_notifications_{name}", "notifications", [column], column)
    op.create_table(
        "endpoints",
        *(
            sa.Column(name, sa.Text(), nullable=False)
            for name in ("id", "owner", "url", "topic", "secret")
        ),
        sa.Column("old_secret", sa.Text()),
        sa.Column("old_secret_until", sa.Double()),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_endpoints"),
    )
    op.create_index("ix_endpoints_owner", "endpoints", ["owner"])
    with op.batch_alter_table("deliveries") as deliveries:
        for name in ("batch_id", "body", "due_at"):
            deliveries.alter_column(name, nullable=True)
        deliveries.add_column(sa.Column("endpoint_id", sa.Text()))
        deliveries.add_column(sa.Column("notification", KEY))
        deliveries.add_column(sa.Column("tried_at", sa.Double()))
        deliveries.add_column(sa.Column("fault", sa.Text()))
        deliveries.create_foreign_key(
            "fk_deliveries_endpoint_id", "endpoints", ["endpoint_id"], ["id"]
        )
        deliveries.create_foreign_key(
            "fk_deliveries_notification",
            "notifications",
            ["notification"],
            ["serial"],
            ondelete="CASCADE",
        )
    op.create_index("ix_deliveries_log", "deliveries", ["endpoint_id", "notification"])
    op.create_index("ix_deliveries_notification", "deliveries", ["notification"])
    _index_where_given("ix_deliveries_waiting", "deliveries", ["due_at"], "due_at")
