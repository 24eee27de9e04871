"""Count White's errors apart, so that a batch can be sorted by one player's own."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    for name in ("white_mistakes", "white_blunders"):
        op.add_column("summaries", sa.Column(name, sa.Integer()))
