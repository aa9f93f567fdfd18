"""Answers the requests that Firefox holds."""

from __future__ import annotations

import asyncio
import base64
from collections.abc import Sequence

from pytest_aite.browser.errors import Unsupported
from pytest_aite.browser.network.routes import HeldRequest, HeldResponse
from pytest_aite.drivers.firefox.connection import BidiConnection, Json, text_value
from pytest_aite.drivers.firefox.privileged import Privileged
from pytest_aite.results.records import ResourceType
from pytest_aite.support.access import Access


class BidiRoute:
    response: HeldResponse | None = None

    def __init__(self, connection: BidiConnection, privileged: Privileged, key: str, request: HeldRequest) -> None:
        self._connection, self._privileged, self._key, self.request = connection, privileged, key, request

    def resume(self) -> None:
        self._connection.send("network.continueRequest", request=self._key)

    def abort(self) -> None:
        self._connection.send("network.failRequest", request=self._key)

    def fail(self) -> None:
        if self.request.type is ResourceType.DOCUMENT:
            self._privileged.call("breakNavigation", self.request.frame).add_done_callback(lambda _: self.resume())
        else:
            self.abort()

    def fulfill(self, status: int, status_text: str, headers: Sequence[tuple[str, str]], body: bytes) -> None:
        encoded = {"type": "base64", "value": base64.b64encode(body).decode()}
        response = {"statusCode": status, "reasonPhrase": status_text, "headers": _headers(headers), "body": encoded}
        self._connection.send("network.provideResponse", request=self._key, **response)

    def read_body(self) -> asyncio.Future[bytes]:
        raise Unsupported("Firefox cannot hold a response")


def answer_challenge(connection: BidiConnection, params: Json, access: Access, tried: set[tuple[str, int]]) -> None:
    """Credentials that were refused are not tried again, so the page gets the refusal."""
    key, status = params["request"]["request"], params["response"]["status"]
    credentials = access.credentials_for(params["request"]["url"], is_of_proxy=status == 407)
    if credentials and (key, status) not in tried:
        tried.add((key, status))
        given = {"type": "password", "username": credentials[0], "password": credentials[1]}
        connection.send("network.continueWithAuth", request=key, action="provideCredentials", credentials=given)
    else:
        connection.send("network.continueWithAuth", request=key, action="cancel")


def _headers(pairs: Sequence[tuple[str, str]]) -> list[Json]:
    return [{"name": name, "value": text_value(value)} for name, value in pairs]
