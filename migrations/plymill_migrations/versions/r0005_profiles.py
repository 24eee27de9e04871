"""Keep what a profile needs of each game. Aggregators fill it in for the games that are stored."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

KEY = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "game_facts",
        sa.Column("game_id", KEY, autoincrement=False, nullable=False),
        sa.Column("white", sa.LargeBinary()),
        sa.Column("black", sa.LargeBinary()),
        sa.PrimaryKeyConstraint("game_id", name="pk_game_facts"),
        sa.ForeignKeyConstraint(
            ["game_id"], ["games.id"], name="fk_game_facts_game_id", ondelete="CASCADE"
        ),
    )
