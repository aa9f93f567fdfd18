"""What the page agents may send. Anything else is refused."""

from __future__ import annotations

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter


class StrictMessage(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class Joined(StrictMessage):
    type: Literal["joined"]
    agent: str


class AgentAnswer(StrictMessage):
    type: Literal["answer"]
    agent: str
    id: int
    result: Any = None
    error: Literal["too-large", "bad-selector", "failed"] | None = None
    detail: str = ""


class AgentEvent(StrictMessage):
    type: Literal["event"]
    agent: str
    name: Literal["seen", "landed", "refused", "recorded", "lasting", "notice"]
    data: dict[str, Any]


FromAgent = Joined | AgentAnswer | AgentEvent
FROM_AGENT: TypeAdapter[FromAgent] = TypeAdapter(Annotated[FromAgent, Field(discriminator="type")])
