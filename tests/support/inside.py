"""Reaches behind the `aite` fixture, to inject faults and to read what no script can."""

import asyncio


def context_of(aite):
    return aite._player.performer.stage.context


def chrome_of(aite):
    return aite._player.performer.seat.chrome


def on_loop(aite, work):
    return aite._setting.shared.pool.run(asyncio.wait_for(work, 60))
