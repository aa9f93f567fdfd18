"""Compares two whole suites."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pytest_aite.config import AiteConfig
from pytest_aite.config.baselines import BASELINES_SUFFIX
from pytest_aite.language.grammar import Trait
from pytest_aite.language.verbs import has_trait
from pytest_aite.support.urls import host_of
from pytest_aite.tools.guard.configs import changed_config
from pytest_aite.tools.guard.findings import ChangeKind, Quote, Weakening
from pytest_aite.tools.guard.matching import Matching
from pytest_aite.tools.guard.meanings import UNKNOWN
from pytest_aite.tools.guard.outlines import Outline, OutlineLine
from pytest_aite.tools.guard.review import changes_to_review
from pytest_aite.tools.guard.rules import additions, leniencies_in
from pytest_aite.tools.guard.selection import Selection
from pytest_aite.tools.guard.settings import changed_settings
from pytest_aite.tools.guard.suites import Suite

_FROM_ENVIRONMENT = re.compile(rf"(?:(?:https?:)?//[^/?#]*?)?{UNKNOWN}((?:env|secret)\.[^⟧]*)⟧", re.IGNORECASE)


def compare(old: Suite, new: Suite) -> list[Weakening]:
    tests = [one for one in old.outlines if not one.is_fragment]
    reached = {move.quote.file for test in tests for move in test.moves()}
    fragments = [one for one in old.outlines if one.is_fragment and any(one.moves())]
    # A Python test may run a fragment that no script does.
    alone = [one for one in fragments if one.head.file not in reached]
    matching = Matching([*tests, *alone], new.outlines, changes_to_review)
    known = {leniency for one in old.outlines for leniency, _ in leniencies_in(one)}
    selection = Selection(old, new)
    findings = [
        *(finding for was, now in [*matching.pairs, *_logins(old, new)] for finding in changes_to_review(was, now)),
        *(finding for was, now in matching.pairs for finding in selection.of_move(was, now)),
        *(_deletion(one, new) for one in matching.deleted),
        *(finding for one in matching.added for finding in additions(one, known)),
        *_not_compared(old, new),
        *_new_hosts(old, new),
        *changed_config(old, new),
        *changed_settings(old.files, new.files),
        *_changed_code(old, new),
        *_baselines_of_python(old, new),
    ]
    # Each variant of a test has the same lines.
    return list(dict.fromkeys(findings)) if old.config.variants or new.config.variants else findings


def _baselines_of_python(old: Suite, new: Suite) -> Iterator[Weakening]:
    """No line tells which images a Python test or a Python check compares with."""
    calling = {one.head.file for one in old.outlines if any(move.keyword == "call" for move in one.moves())}
    for file in sorted({*old.files.baselines, *new.files.baselines}):
        owner = file.rpartition(f"{BASELINES_SUFFIX}/")[0]
        is_of_python = owner in calling or (not owner.lower().endswith(".aite") and old.files.has(owner))
        if is_of_python and new.files.has(file) and old.files.digest(file) != new.files.digest(file):
            yield Weakening(ChangeKind.EXPECTED_CHANGED, "a baseline image is changed or added", after=Quote(file))


def _logins(old: Suite, new: Suite) -> list[tuple[Outline, Outline]]:
    """The config names them by their paths, so a move is not followed."""
    before, after = ({one.head.file: one for one in suite.outlines if one.is_fragment} for suite in (old, new))
    return [(before[file], after[file]) for file in old.logins if file in before and file in after]


def _not_compared(old: Suite, new: Suite) -> Iterator[Weakening]:
    for file in old.unreadable:
        if file not in new.unreadable or old.files.text_of(file) != new.files.text_of(file):
            yield Weakening(
                ChangeKind.OTHER, "a file that had an error is changed, and cannot be compared", Quote(file)
            )
    before, after = old.files.tree.submodules, new.files.tree.submodules
    for name in sorted({*before, *after}):
        if before.get(name) != after.get(name) and not name.startswith("../"):
            yield Weakening(ChangeKind.OTHER, "a submodule is changed, and the guard does not read it", Quote(name))


def _deletion(outline: Outline, new: Suite) -> Weakening:
    what = "fragment" if outline.is_fragment else "test" if outline.name == outline.test_name else "row of examples"
    cause = new.unreadable.get(outline.head.file)
    message = (
        f"the {what} can no longer be read: {cause}" if cause else f"the {what} is deleted, or no longer collected"
    )
    return Weakening(ChangeKind.TEST_DELETED, message, outline.head, test=outline.name)


def _new_hosts(old: Suite, new: Suite) -> Iterator[Weakening]:
    known = {host for host, _ in _hosts_of(old)}
    wildcards = tuple(host[1:] for host in known if host.startswith("*."))
    for host, quote in _hosts_of(new):
        if host not in known and not f".{host}".endswith(wildcards):
            known.add(host)
            yield Weakening(ChangeKind.HOST_ADDED, f"the host {host} is new", after=quote)


def _hosts_of(suite: Suite) -> Iterator[tuple[str, Quote]]:
    yield from ((host, Quote("the config", text="allow")) for host in suite.config.allow or ())
    for key, url in [
        ("base_url", suite.config.base_url),
        *(("server", one.url) for one in suite.config.server),
        *(("apps", app.url) for app in suite.config.apps.values()),
    ]:
        if host := host_of(url or ""):
            yield host, Quote("the config", text=key)
    for move in (move for outline in suite.outlines for move in outline.moves()):
        if host := _host_named_by(move):
            yield host, move.quote


def _host_named_by(move: OutlineLine) -> str | None:
    if not has_trait(move.keyword, Trait.OPENS_URL | Trait.SENDS_REQUEST):
        return None
    # Chrome drops tabs and line breaks from a URL.
    address = re.sub(r"[\t\r\n]", "", move.meaning.rest[move.keyword == "request"][1]).strip().replace("\\", "/")
    if variable := _FROM_ENVIRONMENT.match(address):
        return f"in ${{{variable[1]}}}"
    named = re.match(r"(?:https?:)?//([^/?#]+)", address, re.IGNORECASE)
    return named and (host_of(f"http://{named[1]}") or named[1])


def _changed_code(old: Suite, new: Suite) -> Iterator[Weakening]:
    if old.config.checks != new.config.checks:
        message = f"checks are now read from {new.config.checks}"
        yield Weakening(ChangeKind.CHECK_CODE, message, after=Quote("the config", text="checks"))
    folders = (AiteConfig().checks, old.config.checks, new.config.checks)
    for file in sorted({file for suite in (old, new) for folder in folders for file in suite.files.under(folder)}):
        if old.files.digest(file) != new.files.digest(file):
            how = "new" if not old.files.has(file) else "changed" if new.files.has(file) else "removed"
            yield Weakening(ChangeKind.CHECK_CODE, f"a file of the checks is {how}", after=Quote(file))
