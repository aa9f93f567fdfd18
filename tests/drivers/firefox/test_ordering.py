"""A request that Firefox reports late still comes before what the page has said after sending it."""

import asyncio

from pytest_aite.browser.events import AgentMessage, SocketOpened
from pytest_aite.drivers.firefox.ordering import OrderedEvents

REQUEST, ANSWER = SocketOpened("1", "ws://127.0.0.1/"), AgentMessage("done")


def test_events_and_answers_wait_for_a_reserved_place():
    async def test():
        heard, ordered, command = [], OrderedEvents(), asyncio.Future()
        ordered.start(heard.append)
        place = ordered.reserve()
        ordered.emit(ANSWER)
        result = ordered.after(command)
        command.set_result(7)
        await asyncio.sleep(0)
        assert (heard, result.done()) == ([], False)
        ordered.fill(place, REQUEST)
        assert (heard, result.result()) == ([REQUEST, ANSWER], 7)

    asyncio.run(test())


def test_a_request_that_comes_after_the_wait_is_not_lost():
    async def test():
        heard, ordered = [], OrderedEvents()
        place = ordered.reserve()
        ordered.emit(ANSWER)
        ordered.stop_waiting()
        assert heard == []
        ordered.start(heard.append)
        ordered.fill(place, REQUEST)
        assert heard == [ANSWER, REQUEST]

    asyncio.run(test())
