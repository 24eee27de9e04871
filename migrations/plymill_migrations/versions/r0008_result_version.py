"""Keep how the engine's output was read for each game, so that no other reading reuses it."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column(
        "summaries", sa.Column("result_version", sa.Integer(), server_default="1", nullable=False)
    )
