"""The bridge over a real socket, with this test in the extension's place."""

import asyncio
import json
import socket

import pytest
import pytest_asyncio
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed, InvalidStatus

from pytest_aite.drivers.chromium.bridge import MAX_MESSAGE_BYTES, PROTOCOL, Bridge

pytestmark = pytest.mark.asyncio
ORIGIN = "chrome-extension://abc"


@pytest_asyncio.fixture
async def bridge():
    bridge = Bridge()
    bridge.url = f"ws://127.0.0.1:{await bridge.start()}/"
    yield bridge
    await bridge.close()


def hello(bridge, **changes):
    return json.dumps({"type": "hello", "protocol": PROTOCOL, "token": bridge.token, **changes})


async def join(bridge, extension):
    await extension.send(hello(bridge))
    assert json.loads(await extension.recv()) == {"type": "welcome", "protocol": PROTOCOL}
    await extension.send('{"type": "ping"}')


async def next_heard(bridge, extension):
    bridge.send({"type": "request", "id": 7})
    return json.loads(await extension.recv())["id"]


async def test_it_listens_on_loopback_alone_with_a_token_of_its_own(bridge):
    assert [(one.family, one.getsockname()[0]) for one in bridge._server.sockets] == [(socket.AF_INET, "127.0.0.1")]
    assert bridge.token != Bridge().token


@pytest.mark.parametrize("origin", ["http://127.0.0.1:8000", "https://chrome-extension.test", "null", None])
async def test_a_web_page_is_refused_at_the_handshake(bridge, origin):
    with pytest.raises(InvalidStatus, match="403"):
        await connect(bridge.url, origin=origin, proxy=None)


@pytest.mark.parametrize(
    "changes", [{"token": "guess"}, {"token": "é"}, {"token": 1}, {"protocol": 99}, {"type": "ping"}]
)
async def test_a_bad_hello_is_refused_and_leaves_the_extension_connected(bridge, changes):
    async with connect(bridge.url, origin=ORIGIN, proxy=None) as extension:
        await join(bridge, extension)
        async with connect(bridge.url, origin=ORIGIN, proxy=None) as stranger:
            await stranger.send(hello(bridge, **changes))
            with pytest.raises(ConnectionClosed, match="1008"):
                await stranger.recv()
        assert await next_heard(bridge, extension) == 7


BAD_MESSAGES = {
    "malformed": "{",
    "binary": b"\xff",
    "no object": "[]",
    "unknown": '{"type": "eval"}',
    "an answer": '{"type": "answer", "agent": "a", "id": 1}',
    "wrong field": '{"type": "ping", "id": 1}',
    "deep": '{"type": "ping", "id": ' + "[" * 900,
    "oversized": '{"type": "ping"}' + " " * MAX_MESSAGE_BYTES,
}


@pytest.mark.parametrize("kind", BAD_MESSAGES)
async def test_a_bad_message_ends_that_connection_and_no_more(bridge, kind):
    extension = await connect(bridge.url, origin=ORIGIN, proxy=None)
    await join(bridge, extension)
    await asyncio.gather(extension.send(BAD_MESSAGES[kind]), return_exceptions=True)
    await extension.wait_closed()
    bridge.send({"type": "request", "id": 6})
    async with connect(bridge.url, origin=ORIGIN, proxy=None) as extension:
        await join(bridge, extension)
        # The first thing that it hears is the new request, so the lost one was not kept.
        assert await next_heard(bridge, extension) == 7
