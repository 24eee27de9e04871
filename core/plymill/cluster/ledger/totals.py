"""The cluster's counters, for its metrics. Each is changed in the transaction that it counts."""

import secrets
import threading
from collections import Counter
from collections.abc import Iterable, Mapping

from sqlalchemy import Connection, func, select

from plymill.cluster.ledger.counters import Change, adding
from plymill.cluster.ledger.database import AnyRow
from plymill.cluster.ledger.schema import FINAL_STATUSES, totals
from plymill.model.batch import Kind

#: The rows of `totals`, which its migration made.
STRIPES = 64
_SALT = secrets.token_bytes()
_SUMS = select(*(func.sum(each).label(each.name) for each in totals.c if not each.primary_key))


def add(connection: Connection, change: Mapping[str, int]) -> None:
    if amounts := {f"more_{name}": amount for name, amount in change.items() if amount}:
        # One stripe for a thread, since a transaction that took two could deadlock.
        stripe = hash((_SALT, threading.get_ident())) % STRIPES
        connection.execute(adding(totals.c.stripe, frozenset(amounts)), amounts | {"row": stripe})


def follow(connection: Connection, changed: Iterable[tuple[AnyRow, Change]]) -> None:
    """Count what has changed in these batches."""
    sums: Counter[str] = Counter()
    for batch, change in changed:
        sums[f"{batch.queue}_positions"] += change["positions_pending"]
        if batch.kind == Kind.GAMES:
            # Prometheus takes a counter that falls, as by a retry, for one that was reset.
            sums.update({status: max(0, change[status]) for status in FINAL_STATUSES})
    add(connection, sums)


def read(connection: Connection) -> dict[str, int]:
    return {name: int(total) for name, total in connection.execute(_SUMS).one()._asdict().items()}
