"""Reaches behind the `aite` fixture, to inject faults and to read what no script can."""

import asyncio

from mycdp import target


def context_of(aite):
    return aite._runner.commands.session.context


def chrome_of(aite):
    return aite._runner.commands.session.browser.driver


def on_loop(aite, work):
    return aite._options.worker.pool.run(asyncio.wait_for(work, 60))


async def stop_worker(chrome):
    targets = (await chrome.connection.send(target.get_targets(target.TargetFilter([{}]))))["targetInfos"]
    (worker,) = [one for one in targets if one["url"].startswith(f"{chrome.loader.origin}/worker")]
    await chrome.connection.send(target.close_target(target.TargetID(worker["targetId"])))
