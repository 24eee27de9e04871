"""What the roles tell each other."""

from dataclasses import dataclass
from typing import Annotated, Literal, Self

from pydantic import Field, TypeAdapter

from plymill.planning.unit import EngineId, Findings

UnitKey = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
_Serial = Annotated[int, Field(ge=0, lt=1 << 62)]


@dataclass(frozen=True, slots=True)
class TaskId:
    """The id of a Celery task, which is one sending of one unit."""

    unit_id: _Serial
    send: _Serial

    def __str__(self) -> str:
        return f"unit-{self.unit_id}-{self.send}"

    @classmethod
    def parse(cls, text: str) -> Self:
        _, unit_id, send = text.split("-")
        return cls(int(unit_id), int(send))


@dataclass(frozen=True, slots=True)
class Result:
    key: UnitKey
    findings: Findings
    seconds: float
    kind: Literal["result"] = "result"


@dataclass(frozen=True, slots=True)
class Heartbeat:
    """An engine is at work on this unit."""

    key: UnitKey
    kind: Literal["heartbeat"] = "heartbeat"


@dataclass(frozen=True, slots=True)
class Failure:
    task_id: TaskId
    cause: Annotated[str, Field(pattern=r"^[^\x00]*$")]
    #: False where the worker never began, so that the unit cannot be at fault.
    is_try: bool
    kind: Literal["failure"] = "failure"


@dataclass(frozen=True, slots=True)
class Arrival:
    """The ledger has new work."""

    batch_id: str
    kind: Literal["arrival"] = "arrival"


Message = Result | Heartbeat | Failure | Arrival
MESSAGE_JSON: TypeAdapter[Message] = TypeAdapter(Annotated[Message, Field(discriminator="kind")])


@dataclass(frozen=True, slots=True)
class Presence:
    """A worker that is alive."""

    name: str
    engine: EngineId
    slots: int
    started_at: float
