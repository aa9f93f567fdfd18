"""`aite guard`."""

from __future__ import annotations

import contextlib
import dataclasses
import os
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from pytest_aite.config import find_root
from pytest_aite.support.errors import UserError
from pytest_aite.support.terminal import say
from pytest_aite.tools.guard.comparison import compare
from pytest_aite.tools.guard.findings import Weakening
from pytest_aite.tools.guard.labels import labels_in
from pytest_aite.tools.guard.suites import Suite
from pytest_aite.tools.guard.trees import GitError, Revision, WorkingTree, top_of


def guard(base: str) -> bool:
    """Whether the change may pass. Raises UserError."""
    try:
        root = find_root(Path.cwd(), top_of(Path.cwd()))
        labels = labels_in(os.environ)
        with contextlib.closing(Revision(root, base)) as revision:
            old, new = Suite.of(revision), Suite.of(WorkingTree(root))
            if new.config_error:
                raise UserError(new.config_error)
            if not (old.outlines or new.outlines or old.unreadable or new.unreadable):
                raise UserError(f"there is no script to compare in {root}")
            findings = compare(old, new)
            has_moved_on = bool(findings) and not revision.is_ancestor_of_head()
    except (GitError, ValueError) as error:
        raise UserError(error) from None
    tests_by_finding: defaultdict[Weakening, dict[str | None, None]] = defaultdict(dict)
    for finding in findings:
        tests_by_finding[dataclasses.replace(finding, test=None)][finding.test] = None
    for finding, tests in tests_by_finding.items():
        say(*_lines(finding, list(filter(None, tests)), labels), "")
    say(*(f"Not compared, since at {base} it had an error: {cause}" for cause in old.unreadable.values()))
    say(*(f"Cannot be read: {cause}" for file, cause in new.unreadable.items() if file not in old.unreadable))
    if has_moved_on:
        say(f"{base} has commits that this branch lacks. To leave them out: aite guard $(git merge-base {base} HEAD)")
    open_ones = [finding for finding in tests_by_finding if finding.change.label not in labels]
    count = sum(not outline.is_fragment for outline in old.outlines)
    compared = f"{count} {'test' if count == 1 else 'tests'} compared with {base}"
    if open_ones:
        needed = " and ".join(sorted({finding.change.label for finding in open_ones}, reverse=True))
        changes = "1 change needs" if len(open_ones) == 1 else f"{len(open_ones)} changes need"
        say(f"{compared}: {changes} a review. A reviewer who agrees labels the merge request {needed}.")
    else:
        say(f"{compared}: {'a label lets each change through' if findings else 'none is weakened'}.")
    return not open_ones


def _lines(finding: Weakening, tests: list[str], labels: set[str]) -> Iterator[str]:
    place = finding.after or finding.before
    assert place
    reviewed = f", let through by {finding.change.label}" * (finding.change.label in labels)
    yield f"{place.place}: {finding.message} [{finding.change}{reviewed}]"
    for sign, quote in (("was", finding.before), ("now", finding.after)):
        if quote and quote.text:
            yield f"  {sign}: {quote.text}" + f"  ({quote.place})" * (quote.place != place.place)
    if tests:
        yield f'  in "{tests[0]}"' + f" and {len(tests) - 1} more" * (len(tests) > 1)
