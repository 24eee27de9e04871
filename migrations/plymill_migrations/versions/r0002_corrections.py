"""Keep each game's count of warnings and what scored it, and what a batch left unread."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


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


def _counter(name: str) -> sa.Column[int]:
    return sa.Column(name, sa.BigInteger(), server_default="0", nullable=False)
