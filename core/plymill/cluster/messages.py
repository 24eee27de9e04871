"""What the roles tell each other.

Workers and aggregators exchange units only if they have the same `PROTOCOL`. So in a rolling
upgrade each game is searched by one release alone, that of the aggregator which holds it.
"""

import base64
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal, Self

from pydantic import Field, TypeAdapter

from plymill.planning.unit import RESULT_VERSION, EngineId, Findings

#: Goes up whenever a task or a message changes, even by a field that has a default.
MESSAGE_VERSION = 1
PROTOCOL = f"{MESSAGE_VERSION}.{RESULT_VERSION}"
SEARCH_TASK = "plymill.search"

UnitKey = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]


@dataclass(frozen=True, slots=True)
class TaskId:
    """The id of a Celery task, which is one sending of one unit."""

    #: Who sent it, and gets the reports on it.
    aggregator: str
    number: int
    #: In milliseconds, by Redis's clock.
    sent_at: int

    def __str__(self) -> str:
        return f"{self.aggregator}-{self.number}-{self.sent_at}"

    @classmethod
    def parse(cls, text: str) -> Self:
        aggregator, number, sent_at = text.split("-")
        return cls(aggregator, int(number), int(sent_at))


@dataclass(frozen=True, slots=True)
class Task:
    """A unit on its way to a worker."""

    task_id: TaskId
    key: str
    unit_json: str

    def envelope(self, queue_name: str) -> str:
        """Return the task in version 2 of Celery's protocol, as kombu keeps it in a Redis list.

        Celery's own producer takes longer for a game's units than all of its planning does.
        """
        task_id = str(self.task_id)
        body = json.dumps([[self.key, self.unit_json], {}, {}]).encode()
        # Flower shows `argsrepr`, and keeps it for each task.
        shown = f"({queue_name!r},)"
        headers = {"id": task_id, "task": SEARCH_TASK, "argsrepr": shown, "protocol": PROTOCOL}
        properties = {
            "body_encoding": "base64",
            "delivery_tag": task_id,
            "delivery_info": {"exchange": "", "routing_key": queue_name},
        }
        return json.dumps(
            {
                "body": base64.b64encode(body).decode(),
                "content-encoding": "utf-8",
                "content-type": "application/json",
                "headers": headers,
                "properties": properties,
            }
        )

    @classmethod
    def from_envelope(cls, envelope: bytes) -> Self:
        message = json.loads(envelope)
        _require_protocol(message["headers"]["protocol"])
        (key, unit_json), *_ = json.loads(base64.b64decode(message["body"]))
        return cls(TaskId.parse(message["headers"]["id"]), key, unit_json)


@dataclass(frozen=True, slots=True)
class Result:
    key: UnitKey
    findings: Findings
    seconds: float
    kind: Literal["result"] = "result"


@dataclass(frozen=True, slots=True)
class Heartbeat:
    """A worker holds these units, or is searching them."""

    keys: tuple[UnitKey, ...]
    kind: Literal["heartbeat"] = "heartbeat"


@dataclass(frozen=True, slots=True)
class Failure:
    task_id: TaskId
    cause: Annotated[str, Field(pattern=r"^[^\x00]*$")]
    #: False where the worker never began, so that the unit cannot be at fault.
    is_try: bool
    kind: Literal["failure"] = "failure"


Message = Result | Heartbeat | Failure
_MESSAGES_JSON: TypeAdapter[list[Message]] = TypeAdapter(
    list[Annotated[Message, Field(discriminator="kind")]]
)


def encode_post(messages: Sequence[Message]) -> bytes:
    return b"%s %s" % (PROTOCOL.encode(), _MESSAGES_JSON.dump_json(list(messages)))


def decode_post(post: bytes) -> list[Message]:
    protocol, _, messages = post.partition(b" ")
    _require_protocol(protocol.decode())
    return _MESSAGES_JSON.validate_json(messages)


def _require_protocol(protocol: str) -> None:
    if protocol != PROTOCOL:
        raise ValueError("It has another protocol.")


@dataclass(frozen=True, slots=True)
class Presence:
    """A worker that is alive. Every release reads this, so it only gains fields with defaults."""

    name: str
    engine: EngineId
    slots: int
    started_at: float
    protocol: str = PROTOCOL
