"""Compares a run that has failed with the test's last pass."""

from __future__ import annotations

import difflib
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from pytest_aite.diagnosis.page_facts import Changes
from pytest_aite.results.last_pass import PassedLine

_MAX_LISTED = 5
_ID_OF_LETTERS = re.compile(r"\b([A-Z]{4,}|[a-f]{6,})\b")
_CHECKS = ("verify", "wait", "require", "capture")
_READS = ("GET ", "HEAD ", "OPTIONS ")


def compare_runs(then: Sequence[PassedLine], now: Sequence[PassedLine], planned: Sequence[str]) -> Changes:
    """`now` ends with the failed line. `planned` has their sources, and then those of the lines that did not run."""
    opcodes = difflib.SequenceMatcher(None, [line.source for line in then], planned, autojunk=False).get_opcodes()
    failed = len(now) - 1
    kind, start, end, first, _ = next(one for one in opcodes if one[3] <= failed < one[4])
    place = start + failed - first if kind == "equal" else _closest(then, start, end, planned[failed])
    before, pages_then, pages_now = then[: place + 1], list(_pages(then)), list(_pages(now))
    (old_url, old), (new_url, new) = pages_then[min(place, len(then) - 1)], pages_now[-1]
    # The page had less time then, and what came a moment later is no difference.
    later = set().union(*(names for url, names in pages_then[place : place + 2] if url == old_url))
    is_compared = bool(old_url and now[-1].url)
    has_moved = is_compared and old_url != new_url
    ever_here = {name for url, names in pages_then if url == new_url for name in names}
    known_errors = {error for line in then for error in line.errors}
    return Changes(
        script=tuple(_script_changes(then, planned, opcodes, failed, place)),
        old_url=old_url if has_moved else None,
        new_url=new_url if has_moved else None,
        came=tuple(_only_in(new, later)) if is_compared else (),
        went=tuple(_only_in(old, new)) if is_compared else (),
        on_earlier_pages=tuple(_on_earlier_pages(pages_then[:place], pages_now[:-1], None if has_moved else new_url)),
        never_here=tuple(name for name in new if ever_here and name not in ever_here),
        requests=tuple(_requests(then, before, now)),
        errors=tuple(dict.fromkeys(error for line in now for error in line.errors if error not in known_errors)),
        usual_notices=tuple(notice for line in then[: place + 2] for notice in line.notices),
    )


def _only_in(these: Iterable[str], those: Collection[str]) -> list[str]:
    """A random id may happen to have no digit, and is then taken for one only where the other run had an id."""
    as_ids = {_ID_OF_LETTERS.sub("#", name) for name in those}
    return [one for one in these if not (one in those or one in as_ids or _ID_OF_LETTERS.sub("#", one) in those)]


def _closest(then: Sequence[PassedLine], start: int, end: int, source: str) -> int:
    return max(range(start, end), key=lambda at: _likeness(then[at].source, source), default=start)


def _likeness(one: str, other: str) -> float:
    return difflib.SequenceMatcher(None, one, other).ratio()


def _pages(lines: Sequence[PassedLine]) -> Iterator[tuple[str | None, dict[str, None]]]:
    """For each line, the last page that was seen, and its names in order."""
    url, names = None, dict[str, None]()
    for line in lines:
        if line.url is not None:
            went = set(line.went)
            url, names = line.url, dict.fromkeys([*(name for name in names if name not in went), *line.came])
        yield url, names


def _script_changes(
    then: Sequence[PassedLine],
    planned: Sequence[str],
    opcodes: Sequence[tuple[str, int, int, int, int]],
    failed: int,
    place: int,
) -> Iterator[str]:
    for kind, start, end, first, last in opcodes:
        old, new = [line.source for line in then[start : min(end, place + 1)]], planned[first : min(last, failed + 1)]
        if kind == "equal" or first > failed:
            continue
        if len(old) == len(new):
            yield from (f"the line `{other}` has become `{one}`" for one, other in zip(new, old, strict=True))
            continue
        yield from (f"the script no longer has `{one}`" for one in old)
        yield from (f"the line `{one}` is new" for one in new)


def _on_earlier_pages(
    then: Sequence[tuple[str | None, dict[str, None]]],
    now: Sequence[tuple[str | None, dict[str, None]]],
    here: str | None,
) -> Iterator[str]:
    """A page is compared by all that it has shown, since two runs look at it at different moments."""
    seen: list[defaultdict[str | None, dict[str, None]]] = [defaultdict(dict), defaultdict(dict)]
    for pages, by_url in zip((then, now), seen, strict=True):
        for url, names in pages:
            by_url[url].update(names)
    old, new = seen
    for url in (url for url in reversed(new) if url in old and url != here):
        for word, these, those in (("came", new[url], old[url]), ("went", old[url], new[url])):
            if only := _only_in(these, those):
                yield f"{word} on {url}: {listed(only)}"


def _requests(then: Sequence[PassedLine], before: Sequence[PassedLine], now: Sequence[PassedLine]) -> Iterator[str]:
    old, new = _statuses(then), _statuses(now)
    for request, statuses in new.items():
        if request in old and (added := statuses - old[request]):
            yield f"{request} now answers {max(added)}, not {' or '.join(map(str, sorted(old[request])))}"
        elif request not in old and max(statuses) >= 400:
            yield f"{request} is new, and answered {max(statuses)}"
    # What the failed line itself would have sent is missing as a matter of course.
    sent = _statuses(before[:-1] if before and not before[-1].source.lower().startswith(_CHECKS) else before)
    yield from (f"{one} was not sent this time" for one in sent if one not in new and not one.startswith(_READS))


def _statuses(lines: Sequence[PassedLine]) -> dict[str, set[int]]:
    statuses: defaultdict[str, set[int]] = defaultdict(set)
    for request, status in (pair for line in lines for pair in line.requests):
        statuses[request].add(status)
    return dict(statuses)


def listed(names: Sequence[str]) -> str:
    """Headings and dialogs tell most, and links least."""
    ranked = sorted(names, key=lambda name: (not name.startswith(("heading", "dialog")), name.startswith("link")))
    more = f", and {len(ranked) - _MAX_LISTED} more" * (len(ranked) > _MAX_LISTED)
    return ", ".join(ranked[:_MAX_LISTED]) + more


def in_lines(changes: Changes) -> list[str]:
    return [
        *changes.script[-_MAX_LISTED:],
        *([f"the page is {changes.new_url}, and was {changes.old_url}"] if changes.old_url else []),
        *([f"came: {listed(changes.came)}"] if changes.came else []),
        *([f"went: {listed(changes.went)}"] if changes.went else []),
        *changes.on_earlier_pages[:2],
        *changes.requests[:_MAX_LISTED],
        *(f"new console error: {error}" for error in changes.errors[:_MAX_LISTED]),
    ]
