"""Add single positions and stored openings."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("batches", sa.Column("kind", sa.Text(), server_default="games", nullable=False))
    op.add_column("batches", sa.Column("openings", sa.Text(), nullable=True))
    op.create_index("ix_batches_openings", "batches", ["openings"], unique=False)
    op.create_table(
        "opening_sets",
        sa.Column("owner", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=True),
        sa.Column("build_id", sa.Text(), nullable=True),
        sa.Column("error", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("owner", "name", name=op.f("pk_opening_sets")),
    )
    op.create_table(
        "opening_contents",
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("summary", sa.Text(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("digest", name=op.f("pk_opening_contents")),
    )
