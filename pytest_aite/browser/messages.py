"""What the extension may send over the bridge. Anything else is refused."""

from __future__ import annotations

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

PROTOCOL = 1


class _Message(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class Hello(_Message):
    type: Literal["hello"]
    protocol: int
    token: str


class Ping(_Message):
    type: Literal["ping"]


class Presence(_Message):
    type: Literal["joined", "left"]
    agent: str


class Answer(_Message):
    type: Literal["answer"]
    id: int
    result: Any = None
    error: Literal["gone", "too-large", "bad-selector", "failed"] | None = None
    detail: str = ""


class Event(_Message):
    type: Literal["event"]
    agent: str
    name: Literal["seen", "landed", "refused"]
    data: dict[str, Any]


Message = Ping | Presence | Answer | Event
MESSAGE: TypeAdapter[Message] = TypeAdapter(Annotated[Message, Field(discriminator="type")])
