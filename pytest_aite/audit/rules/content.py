"""What a page says, and how it is built."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator

from pytest_aite.audit import purposes
from pytest_aite.audit.facts import Mention
from pytest_aite.audit.languages import other_language
from pytest_aite.audit.rule import Fault, Severity, rule
from pytest_aite.audit.rules.listings import has_broken_price
from pytest_aite.audit.visit import Visit
from pytest_aite.support.url_purposes import words_in
from pytest_aite.support.urls import host_in, is_loopback, origin_of, parts_of

_PLACEHOLDER = re.compile(
    r"(?i:lorem ipsum|\b(?:text|title|content|description|copy) goes here|\[insert [\w ]+\]|^placeholder( text)?$)"
    r"|^(?:TODO|FIXME):|^(?:FIXME|TBD)$|\{\{ ?[\w.]+ ?\}\}|\[object Object\]"
    r"|(?:^|[,:] )(?:undefined|NaN)[.!]?$|^Invalid Date$"
)
_CRASH = re.compile(
    r"^(oops|sorry)?[,.! ]*(something went wrong|an? (\w+ )?error (has )?occurred|(\d+ )?internal server error"
    r"|traceback \(most recent|fatal error:|uncaught \w*error|failed to (load|fetch))",
    re.IGNORECASE,
)
_TROUBLE = re.compile(r"\b(error|failed|could ?n[o'’]t|unable|wrong|required|invalid)\b", re.IGNORECASE)
_STAGING = re.compile(r"(^|[.-])(staging|stage|stg|uat|qa|preprod)\d*[.-].*\.|^(dev|test)\.\w.*\.|\.(local|internal)$")
_COPYRIGHT = re.compile(
    r"(?:©|\(c\)|copyright)\D{0,40}((?:19|20)\d\d(?: ?[-–—,] ?(?:(?:19|20)?\d\d|present))*)", re.IGNORECASE
)
_LEAST_TEXT = 15
_STEM = 4


@rule("placeholder-text", "medium", "Placeholder text is shown")
def placeholder_text(visit: Visit) -> Iterator[Fault]:
    for line in visit.page.lines:
        if not line.is_code and (found := _PLACEHOLDER.search(line.text)) and not has_broken_price(line.text):
            yield Fault(f'The page shows "{line.text[:80]}"', found[0].lower().strip(",: .!"), line.id)


@rule("near-empty", "low", "A page is nearly empty")
def near_empty(visit: Visit) -> Iterator[Fault]:
    page = visit.page
    headings = {one.id for one in page.headings}
    letters = sum(len(line.text) for line in page.lines if not line.is_in_chrome and line.id not in headings)
    has_use = page.has_pictures or page.busy or any(not one.is_in_chrome for one in page.controls)
    if letters < _LEAST_TEXT and not has_use and visit.is_as_loaded:
        yield Fault("It has next to nothing but its heading and its frame")


@rule("duplicate-id", "medium", "Two elements have one id")
def duplicate_id(visit: Visit) -> Iterator[Fault]:
    for double in visit.page.duplicate_ids:
        yield Fault(f'The id "{double.text}" is used more than once', purposes.plain(double.text), double.id)


@rule("orphaned-label", "medium", "A label belongs to no field")
def orphaned_label(visit: Visit) -> Iterator[Fault]:
    for label in visit.page.orphaned_labels:
        if label.wanted_id:
            message = f'"{label.text}" is for "{label.wanted_id}", and no field has that id'
            yield Fault(message, "for", label.id)
        else:
            yield Fault(f'"{label.text}" names no field and holds none', element=label.id, severity=Severity.LOW)


@rule("heading-gap", "low", "A level of headings is skipped")
def heading_gap(visit: Visit) -> Iterator[Fault]:
    for above, below in itertools.pairwise(one for one in visit.page.headings if not one.is_in_dialog):
        if below.level > above.level + 1:
            yield Fault(f'"{below.text}" is of level {below.level}, after one of level {above.level}', element=below.id)


@rule("h1-count", "low", "A page has no main heading, or several")
def h1_count(visit: Visit) -> Iterator[Fault]:
    main = [one for one in visit.page.headings if one.level == 1 and not one.is_in_dialog]
    if len(main) > 1:
        yield Fault(f'"{main[1].text}" is a second heading of level 1', "several", main[1].id)
    elif not main and not visit.page.has_unseen_h1:
        yield Fault("It has no heading of level 1", "none")


@rule("wrong-language", "low", "The text is not in the declared language")
def wrong_language(visit: Visit) -> Iterator[Fault]:
    page = visit.page
    text = " ".join(line.text for line in page.lines if not line.is_code and not line.is_in_chrome)
    if not page.has_other_languages and (found := other_language(text, page.language)):
        yield Fault(f'It is declared as "{page.language}", and is {found}', f"{page.language} {found}")


@rule("staging-link", "medium", "A link leads to localhost or to a staging site")
def staging_link(visit: Visit) -> Iterator[Fault]:
    page, own = visit.page, host_in(visit.page.url)
    uses = [*((link.url or "", link.id) for link in page.links), *((one.text, one.id) for one in page.form_actions)]
    for url, element in uses:
        host = host_in(url)
        is_inner = is_loopback(host) or (_STAGING.search(host) and not _STAGING.search(own))
        if is_inner and origin_of(url) != origin_of(page.url):
            # An app on a developer's machine has its neighbours there.
            is_doubtful = is_loopback(host) and is_loopback(own)
            yield Fault(f"It leads to {origin_of(url)}", host, element, Severity.LOW if is_doubtful else None)


@rule("old-copyright", "low", "The copyright year is old")
def old_copyright(visit: Visit) -> Iterator[Fault]:
    notices = [(line, found[1]) for line in visit.page.lines if (found := _COPYRIGHT.search(line.text))]
    # Those of a photo or a quotation may be as old as they like. In January, last year will do.
    notices = [one for one in notices if not re.search(r"\b(photo|image|picture|illustration)\b", one[0].text.lower())]
    own = [one for one in notices if one[0].is_in_chrome or one[0] in visit.page.lines[-3:]]
    for line, years in own[-1:]:
        last = re.findall(r"\d+|present", years.lower())[-1]
        if last != "present" and int(last if len(last) > 2 else f"20{last}") < visit.today.year - (
            visit.today.month == 1
        ):
            yield Fault(f'It says "{line.text[:80]}"', element=line.id)


@rule("doubled-header", "medium", "A page has its header or its footer twice")
def doubled_header(visit: Visit) -> Iterator[Fault]:
    for name, parts in (("header", visit.page.banners), ("footer", visit.page.footers)):
        if len(parts) > 1:
            is_copy = len({part.text for part in parts}) < len(parts)
            yield Fault(f"It has {len(parts)} {name}s", name, parts[1].id, None if is_copy else Severity.LOW)


@rule("breadcrumb-mismatch", "low", "The breadcrumbs disagree with the page")
def breadcrumb_mismatch(visit: Visit) -> Iterator[Fault]:
    page, crumb = visit.page, visit.page.breadcrumb
    # A trail may end at the page above.
    if not crumb or not page.heading or (crumb.url and not crumb.says_current):
        return
    # The rest of a title is the site's name.
    own_title = re.split(r" [|·–—-] ", page.title)[0]
    said, shown = ({word[:_STEM] for word in words_in(text)} for text in (crumb.text, f"{page.heading} {own_title}"))
    is_elsewhere = crumb.url and parts_of(crumb.url).path.rstrip("/") != parts_of(page.url).path.rstrip("/")
    if is_elsewhere or (said and not said & shown):
        message = f'They end in "{crumb.text}", on the page "{page.heading}"'
        yield Fault(message, purposes.plain(parts_of(page.url).path), crumb.id)


@rule("error-on-load", "medium", "A page shows an error as it opens")
def error_on_load(visit: Visit) -> Iterator[Fault]:
    page = visit.page
    was_sent = any(
        not step.control or not step.control.url for step in visit.steps if step.verb not in ("hover", "reload")
    )
    if was_sent or not visit.is_as_loaded:
        return
    marked: list[Mention] = [
        one
        for one in page.messages
        if (one.is_error or one.is_alert) and not one.is_in_item and _TROUBLE.search(one.text)
    ]
    for shown in marked or [
        line for line in page.lines if not line.is_code and _CRASH.search(line.text) and len(line.text) < 160
    ]:
        yield Fault(f'It shows "{shown.text[:120]}"', purposes.plain(shown.text), shown.id)
