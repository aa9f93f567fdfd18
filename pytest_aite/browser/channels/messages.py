"""What the extension's worker and the page agents may send. Anything else is refused."""

from __future__ import annotations

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

PROTOCOL = 2


class _Message(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class Hello(_Message):
    type: Literal["hello"]
    protocol: int
    token: str


class Ping(_Message):
    type: Literal["ping"]


class Joined(_Message):
    type: Literal["joined"]
    agent: str


class AgentAnswer(_Message):
    type: Literal["answer"]
    agent: str
    id: int
    result: Any = None
    error: Literal["too-large", "bad-selector", "failed"] | None = None
    detail: str = ""


class AgentEvent(_Message):
    type: Literal["event"]
    agent: str
    name: Literal["seen", "landed", "refused", "recorded"]
    data: dict[str, Any]


FromAgent = Joined | AgentAnswer | AgentEvent
FROM_AGENT: TypeAdapter[FromAgent] = TypeAdapter(Annotated[FromAgent, Field(discriminator="type")])
