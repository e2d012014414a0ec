"""What a supervisor and its job's process say to each other, a line of JSON at a time."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter

from kgmodels_store.tables import Failure


class Order(BaseModel):
    """A line on the job's stdin. When stdin closes, the job saves its state and exits."""

    kind: str
    id: int
    attempt: int


class Ready(BaseModel):
    """The process has imported PyTorch, and found its device and its models."""

    kind: Literal["ready"] = "ready"
    device: str
    device_note: str | None
    gpu_memory_bytes: int | None
    models: list[str]


class Heartbeat(BaseModel):
    """The job is getting on. While it is `saving`, a stop waits for it."""

    kind: Literal["heartbeat"] = "heartbeat"
    saving: bool = False


class Done(BaseModel):
    """A trial has ended in good order, and its process can take another order."""

    kind: Literal["done"] = "done"


class Fault(BaseModel):
    kind: Literal["fault"] = "fault"
    failure: Failure
    reason: str


Report = Ready | Heartbeat | Done | Fault
REPORT: TypeAdapter[Report] = TypeAdapter(Annotated[Report, Field(discriminator="kind")])
