"""Alembic runs this with the connection that `plymill_migrations.schema` hands it."""

from alembic import context

from plymill.cluster.ledger.events.schema import events

# Importing the events' tables adds them to the ledger's others.
context.configure(
    connection=context.config.attributes["connection"], target_metadata=events.metadata
)
context.run_migrations()
