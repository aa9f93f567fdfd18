"""Compares two whole suites."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pytest_aite.browser.hosts import host_of
from pytest_aite.config import CONFIG_FILE, AiteConfig
from pytest_aite.guard.findings import Change, Finding, Quote
from pytest_aite.guard.matching import Matching
from pytest_aite.guard.meanings import UNKNOWN
from pytest_aite.guard.outlines import Move, Outline, Role
from pytest_aite.guard.rules import additions, is_lenient, weakenings
from pytest_aite.guard.suites import Suite

_FROM_ENVIRONMENT = re.compile(rf"(?:(?:https?:)?//[^/?#]*?)?{UNKNOWN}((?:env|secret)\.[^⟧]*)⟧", re.IGNORECASE)


def compare(old: Suite, new: Suite) -> list[Finding]:
    tests = [one for one in old.outlines if not one.is_fragment]
    reached = {move.quote.file for test in tests for move in test.moves()}
    # A profile's login, or a Python test, may run a fragment that no script does.
    alone = [one for one in old.outlines if one.is_fragment and one.head.file not in reached and _checks(one)]
    matching = Matching([*tests, *alone], new.outlines)
    known = {move.as_written for one in old.outlines for move in one.moves() if is_lenient(move)}
    return [
        *(finding for was, now in matching.pairs for finding in weakenings(was, now)),
        *(_deletion(one, new) for one in matching.deleted),
        *(finding for one in matching.added for finding in additions(one, known)),
        *_new_hosts(old, new),
        *_changed_config(old, new),
        *_changed_code(old, new),
    ]


def _checks(outline: Outline) -> bool:
    return any(move.role is Role.CHECK for move in outline.moves())


def _deletion(outline: Outline, new: Suite) -> Finding:
    what = "fragment" if outline.is_fragment else "test" if outline.name == outline.test_name else "row of examples"
    cause = new.unreadable.get(outline.head.file)
    message = (
        f"the {what} can no longer be read: {cause}" if cause else f"the {what} is deleted, or no longer collected"
    )
    return Finding(Change.TEST_DELETED, message, outline.head, test=outline.name)


def _new_hosts(old: Suite, new: Suite) -> Iterator[Finding]:
    known = {host for host, _ in _hosts_of(old)}
    wildcards = tuple(host[1:] for host in known if host.startswith("*."))
    for host, quote in _hosts_of(new):
        if host not in known and not f".{host}".endswith(wildcards):
            known.add(host)
            yield Finding(Change.HOST_ADDED, f"the host {host} is new", after=quote)


def _hosts_of(suite: Suite) -> Iterator[tuple[str, Quote]]:
    yield from ((host, Quote("the config", text="allow")) for host in suite.config.allow or ())
    for key, url in [("base_url", suite.config.base_url), *(("apps", app.url) for app in suite.config.apps.values())]:
        if host := host_of(url or ""):
            yield host, Quote("the config", text=key)
    for move in (move for outline in suite.outlines for move in outline.moves()):
        if host := _host_named_by(move):
            yield host, move.quote


def _host_named_by(move: Move) -> str | None:
    if move.keyword not in ("start", "goto", "request"):
        return None
    # Chrome drops tabs and line breaks from an address.
    address = re.sub(r"[\t\r\n]", "", move.meaning.rest[move.keyword == "request"][1]).strip().replace("\\", "/")
    if variable := _FROM_ENVIRONMENT.match(address):
        return f"in ${{{variable[1]}}}"
    named = re.match(r"(?:https?:)?//([^/?#]+)", address, re.IGNORECASE)
    return named and (host_of(f"http://{named[1]}") or named[1])


def _changed_config(old: Suite, new: Suite) -> Iterator[Finding]:
    was, now = old.config, new.config
    if was.testid_attribute != now.testid_attribute:
        quote = Quote("the config", text="testid_attribute")
        yield Finding(Change.TARGET_CHANGED, f"each testid: now reads {now.testid_attribute}", after=quote)
    urls = [
        (was.base_url, now.base_url),
        *((app.url, now.apps[name].url) for name, app in was.apps.items() if name in now.apps),
    ]
    for before, after in urls:
        if before and before != after:
            yield Finding(Change.START_CHANGED, "the base URL is changed", Quote("the config", text=before))
    for file in new.files:
        if file.endswith(f"/{CONFIG_FILE}") and old.text_of(file) != new.text_of(file):
            message = "the config of another project is changed: run the guard in its folder"
            yield Finding(Change.CHECK_CODE, message, after=Quote(file))


def _changed_code(old: Suite, new: Suite) -> Iterator[Finding]:
    if old.config.checks != new.config.checks:
        message = f"checks are now read from {new.config.checks}"
        yield Finding(Change.CHECK_CODE, message, after=Quote("the config", text="checks"))
    folders = (AiteConfig().checks, old.config.checks, new.config.checks)
    had = set(old.files)
    for file in sorted({file for folder in folders for file in new.files_under(folder)}):
        if file not in had or old.text_of(file) != new.text_of(file):
            message = f"a file of the checks is {'changed' if file in had else 'new'}"
            yield Finding(Change.CHECK_CODE, message, after=Quote(file))
