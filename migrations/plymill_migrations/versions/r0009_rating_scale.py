"""Let a batch name the scale of its estimated ratings."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("batches", sa.Column("rating_scale", sa.Text()))
