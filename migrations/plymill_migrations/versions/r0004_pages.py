"""Add the summaries of games, and logins."""

import sqlalchemy as sa
from alembic import op

from plymill.ledger.browsing import summary_as_read, summary_as_scored
from plymill.ledger.packing import unpack_game, unpack_record

revision = "0004"
down_revision = "0003"

GAMES_AT_A_TIME = 200


def upgrade() -> None:
    summaries = op.create_table(
        "summaries",
        sa.Column(
            "game_id",
            sa.BigInteger().with_variant(sa.Integer(), "sqlite"),
            autoincrement=False,
            nullable=False,
        ),
        *(
            sa.Column(name, sa.Text(), nullable=False)
            for name in ("batch_id", "white", "black", "result", "white_key", "black_key")
        ),
        sa.Column("plies", sa.Integer(), nullable=False),
        sa.Column("opening", sa.Text()),
        sa.Column("opening_key", sa.Text()),
        sa.Column("white_accuracy", sa.Double()),
        sa.Column("black_accuracy", sa.Double()),
        sa.Column("mistakes", sa.Integer()),
        sa.Column("blunders", sa.Integer()),
        sa.ForeignKeyConstraint(
            ["game_id"], ["games.id"], name=op.f("fk_summaries_game_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("game_id", name=op.f("pk_summaries")),
    )
    op.create_index("ix_summaries_batch", "summaries", ["batch_id", "game_id"])
    op.create_table(
        "logins",
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("key_id", sa.Text(), nullable=False),
        sa.Column("expires_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(["key_id"], ["api_keys.id"], name=op.f("fk_logins_key_id")),
        sa.PrimaryKeyConstraint("digest", name=op.f("pk_logins")),
    )
    _summarise_stored_games(summaries)


def _summarise_stored_games(summaries: sa.Table) -> None:
    connection = op.get_bind()
    games = sa.table("games", *map(sa.column, ("id", "batch_id", "game", "record")))
    some = sa.select(games).order_by(games.c.id).limit(GAMES_AT_A_TIME)
    after = 0
    while stored := connection.execute(some.where(games.c.id > after)).all():
        rows = []
        for key, batch_id, game, record in stored:
            known = {"game_id": key, "batch_id": batch_id, **summary_as_read(unpack_game(game))}
            known |= summary_as_scored(unpack_record(record)) if record else {}
            rows.append({name: known.get(name) for name in summaries.c.keys()})  # noqa: SIM118
        connection.execute(sa.insert(summaries), rows)
        after = stored[-1].id
