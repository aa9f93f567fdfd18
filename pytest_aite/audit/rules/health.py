"""Images, media, links and covered controls."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from urllib.parse import urldefrag

from pytest_aite.audit import purposes
from pytest_aite.audit.facts import Control, Resource
from pytest_aite.audit.rule import Fault, Severity, rule
from pytest_aite.audit.rules.controls import fault_at
from pytest_aite.audit.visit import SILENT, Visit
from pytest_aite.support.urls import host_in, is_same_site, parts_of

_DEFUNCT = {
    "plus.google.com": "Google+",
    "picasaweb.google.com": "Picasa",
    "vine.co": "Vine",
    "stumbleupon.com": "StumbleUpon",
    "del.icio.us": "Delicious",
    "delicious.com": "Delicious",
    "orkut.com": "Orkut",
    "friendfeed.com": "FriendFeed",
    "friendster.com": "Friendster",
    "geocities.com": "GeoCities",
    "periscope.tv": "Periscope",
    "gfycat.com": "Gfycat",
    "rawgit.com": "RawGit",
    "klout.com": "Klout",
    "addthis.com": "AddThis",
    "getpocket.com": "Pocket",
}


def _unloaded(visit: Visit, resources: Iterable[Resource]) -> Iterator[Fault]:
    outcomes = {one.first_url: one for one in visit.requests}
    for resource in resources:
        if (resource.is_broken or resource.url in visit.dead_ends) and not visit.is_noise(resource.url):
            request = outcomes.get(resource.url)
            refusal = request and (f"it answered {request.status}" if (request.status or 0) >= 400 else request.error)
            cause = visit.dead_ends.get(resource.url) or refusal or "the browser cannot read it"
            name = (
                "A data: address"
                if resource.url.startswith("data:")
                else visit.named(resource.url) or "An empty address"
            )
            # The fault may lie with this machine's network.
            is_foreign = resource.url.startswith("http") and not is_same_site(resource.url, visit.page.url)
            yield Fault(f"{name} does not load: {cause}", name, resource.id, Severity.LOW if is_foreign else None)


@rule("broken-image", "medium", "An image does not load", needs="links")
def broken_image(visit: Visit) -> Iterator[Fault]:
    return _unloaded(visit, visit.page.images)


@rule("broken-media", "medium", "A video or a sound does not load", needs="links")
def broken_media(visit: Visit) -> Iterator[Fault]:
    return _unloaded(visit, visit.page.media)


@rule("broken-link", "high", "A link leads to an error", needs="links")
def broken_link(visit: Visit) -> Iterator[Fault]:
    for link in visit.page.links:
        url = urldefrag(link.url or "")[0] if link.url and link.url.startswith("http") else ""
        if cause := visit.dead_ends.get(url):
            message = f"{link.label} leads to {visit.named(url)}, and {cause}"
            # It may only be slow.
            severity = Severity.MEDIUM if cause == SILENT else None
            yield Fault(message, purposes.plain(visit.named(url)), link.id, severity)


def _fragment_of(link: Control) -> str:
    """Empty unless it is meant to name a part of a page."""
    fragment = (link.url or "").partition("#")[2]
    is_plain = fragment[:1] not in "/!" and fragment.lower() != "top" and "=" not in fragment
    return fragment if is_plain and link.role == "link" and not link.controls_a_part and not link.has_handler else ""


@rule("broken-anchor", "medium", "A link names a part of a page that is not there")
def broken_anchor(visit: Visit) -> Iterator[Fault]:
    page = visit.page
    here, _, asked = page.url.partition("#")
    within = [link for link in page.links if _fragment_of(link) and (link.url or "").partition("#")[0] == here]
    lost = [link for link in within if _fragment_of(link) not in page.anchors]
    # An app may name its views so, and then none of them is an element.
    is_router = len({_fragment_of(link) for link in lost}) > 1 and len(lost) == len(within)
    for link in () if is_router else lost:
        yield Fault(
            f"{link.label} leads to #{_fragment_of(link)}, which nothing is called", _fragment_of(link), link.id
        )
    for step, link in visit.presses():
        has_led_here = not step.stays and step.after.document == page.document and _fragment_of(link) == asked
        if has_led_here and asked and asked not in page.anchors and not is_router:
            yield Fault(f"{link.label} leads to {visit.named(here)}#{asked}, which nothing is called", asked)


@rule("empty-link", "medium", "A link has no words or leads nowhere")
def empty_link(visit: Visit) -> Iterator[Fault]:
    for link in visit.page.links:
        if link.href == "" and not link.has_handler and not link.is_current and link.role == "link":
            yield Fault(f"{link.label} has an empty address", purposes.plain(link.label), link.id, Severity.LOW)
    for blank in visit.page.blank_links:
        yield Fault(
            f"The link to {visit.named(blank.text)} has nothing in it",
            purposes.plain(visit.named(blank.text)),
            blank.id,
        )
    for step, link in visit.presses():
        is_spared = link.role != "link" or link.is_current or purposes.is_share(link) or "top" in link.name.lower()
        before, after = step.before, step.after
        # Such a link scrolls to the top and adds a # to the URL, and neither is what it promises.
        is_same = step.stays and (before.look, before.texts_added, before.stored) == (
            after.look,
            after.texts_added,
            after.stored,
        )
        if link.leads_nowhere and is_same and not (is_spared or step.requests or step.has_outer_effect or link.group):
            yield fault_at(visit, step, "leads nowhere and does nothing", Severity.LOW)


@rule("covered-control", "medium", "Something covers a control")
def covered_control(visit: Visit) -> Iterator[Fault]:
    """What a click has opened is meant to lie over the page."""
    page = visit.page
    for covered in page.covered if visit.is_as_loaded and not page.dialogs and not page.busy else ():
        control = page.control(covered.id)
        if (
            control
            and not covered.is_meant
            and not any(step.verb == "hover" and step.stays for step in visit.steps[-1:])
        ):
            yield Fault(f"{control.label} is covered by {covered.cover}", purposes.plain(covered.cover), control.id)


@rule("defunct-service", "low", "A link leads to a service that has closed")
def defunct_service(visit: Visit) -> Iterator[Fault]:
    uses = [
        *((link.url or "", link.id) for link in visit.page.links),
        *((one.text, one.id) for one in visit.page.embedded),
    ]
    for url, element in uses:
        for host, name in _DEFUNCT.items():
            if f".{host_in(url)}".endswith(f".{host}"):
                yield Fault(f"{parts_of(url).netloc} was {name}, which has closed", host, element)
