"""Futures for commands that go out at once, whether or not anybody awaits them."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

T = TypeVar("T")


def optional(work: Awaitable[T]) -> asyncio.Future[T]:
    """asyncio does not log its error if nobody awaits it."""
    future = asyncio.ensure_future(work)
    future.add_done_callback(lambda done: done.cancelled() or done.exception())
    return future


def all_done(*work: Awaitable[Any]) -> asyncio.Future[None]:
    """Done when all are, or one has failed."""
    return mapped(asyncio.gather(*work), lambda _: None)


def mapped(future: asyncio.Future[Any], convert: Callable[[Any], T]) -> asyncio.Future[T]:
    """Unlike a coroutine round it, this lets the command go out at once."""
    result: asyncio.Future[T] = optional(future.get_loop().create_future())

    def settle(done: asyncio.Future[Any]) -> None:
        try:
            value = convert(done.result())
        except asyncio.CancelledError:
            result.cancel()
        except Exception as error:
            if not result.done():
                result.set_exception(error)
        else:
            if not result.done():
                result.set_result(value)

    future.add_done_callback(settle)
    return result
