"""Roles of different releases never take each other's messages for their own."""

import dataclasses
import typing
import zlib

import pytest
from sqlalchemy import delete, select, update

from plymill.cluster import messages
from plymill.cluster.ledger import cluster
from plymill.cluster.ledger.aggregators import Status
from plymill.cluster.ledger.schema import summaries, unit_cache
from plymill.cluster.messages import (
    PROTOCOL,
    Heartbeat,
    Message,
    Task,
    TaskId,
    decode_post,
    encode_post,
)
from plymill.planning.unit import RESULT_VERSION, Unit

#: A checksum of the fields in the units and reports of each protocol. Add a line, and change none.
FIELDS = {"1.2": 2504654331}


def fields_of(kind):
    if not dataclasses.is_dataclass(kind):
        return {field for part in typing.get_args(kind) for field in fields_of(part)}
    hints = typing.get_type_hints(kind)
    own = {f"{kind.__name__}.{name}" for name in hints}
    return own.union(*map(fields_of, hints.values()))


def test_messages_change_only_with_the_protocol():
    digest = zlib.crc32(" ".join(sorted(fields_of(Unit | Message))).encode())

    assert FIELDS.get(PROTOCOL) == digest, "Raise MESSAGE_VERSION or RESULT_VERSION, and list it."


def test_a_task_or_a_post_of_another_protocol_is_not_read(monkeypatch):
    task, heartbeat = Task(TaskId("a", 1, 0), "0" * 64, "{}"), Heartbeat(("0" * 64,))
    envelope, post = task.envelope("bulk").encode(), encode_post([heartbeat])
    assert (Task.from_envelope(envelope), decode_post(post)) == (task, [heartbeat])

    monkeypatch.setattr(messages, "PROTOCOL", "0.0")

    with pytest.raises(ValueError, match="another protocol"):
        Task.from_envelope(envelope)
    with pytest.raises(ValueError, match="another protocol"):
        decode_post(post)


@pytest.mark.parametrize("age", [0, 1])
def test_a_game_is_searched_anew_if_its_copys_search_was_read_otherwise(ledger, age):
    ledger.submit()
    units = ledger.work_off()
    with ledger.database.writing() as connection:
        connection.execute(delete(unit_cache))
        assert connection.scalar(select(summaries.c.result_version)) == RESULT_VERSION
        connection.execute(update(summaries).values(result_version=RESULT_VERSION - age))

    ledger.submit()

    assert ledger.work_off() == age * units


def test_a_clusters_slots_are_those_of_each_protocol_counted_once():
    old, new = Status({"e": 4}, protocol="1.1"), Status({"e": 2}, protocol="1.2")

    assert cluster.ClusterState(None, [old, old, new]).slots == {"e": 6}
