"""All that a ledger holds, as somebody with a copy of it could read it."""

import zlib
from contextlib import suppress

from sqlalchemy import MetaData, select


def _readable(value):
    if not isinstance(value, bytes):
        return str(value)
    with suppress(zlib.error):
        value = zlib.decompress(value)
    return value.decode(errors="replace")


def dump(database):
    """Return each row as text that begins with its table's name."""
    with database.reading() as connection:
        (tables := MetaData()).reflect(connection)
        return {
            " | ".join([table.name, *map(_readable, row)])
            for table in tables.sorted_tables
            for row in connection.execute(select(table))
        }
