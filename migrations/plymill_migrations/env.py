"""Alembic runs this with the connection that `plymill_migrations.schema` hands it."""

from alembic import context

from plymill.cluster.ledger.schema import metadata

context.configure(connection=context.config.attributes["connection"], target_metadata=metadata)
context.run_migrations()
