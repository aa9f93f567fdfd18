"""The rule that the last action asked for one page and got a sign-in page, by a redirect or by script."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pytest_aite.diagnosis.evidence import Evidence, Symptom
from pytest_aite.diagnosis.findings import LayerFinding
from pytest_aite.diagnosis.relevance import is_write
from pytest_aite.language.grammar import Trait
from pytest_aite.language.verbs import has_trait
from pytest_aite.results.diagnosis import Blame, Layer, LayerState
from pytest_aite.results.records import RequestRecord
from pytest_aite.support.url_purposes import is_sign_in, is_sign_out, named, names_a_way_back
from pytest_aite.support.urls import parts_of

_OF_SIGNING_IN = re.compile(r"\b(user ?name|password|(log|sign).?(in|on|up)|remember|forgot|sso)\b", re.IGNORECASE)
_OF_ITS_FIELDS = re.compile(r"\b(user|e-?mail|handle|account)\b", re.IGNORECASE)


def sign_in_fault(evidence: Evidence) -> Iterator[LayerFinding]:
    page, times = evidence.page, evidence.times
    is_called_so = is_sign_in(page.url)
    if not (page.asks_for_password or is_called_so) or _means_to_be_there(evidence.symptom):
        return
    asked = _document_asked_for(evidence)
    # An app may show its sign-in page without loading a document.
    origin = asked.first_url if asked else times.action_url
    first, last = parts_of(origin), parts_of(page.url)
    if not origin or is_sign_out(f"{first.path} {times.action_words}"):
        return
    is_elsewhere = (first.netloc, first.path.rstrip("/")) != (last.netloc, last.path.rstrip("/"))
    is_sent_on = (is_elsewhere or is_sign_in(last.fragment)) and not is_sign_in(f"/{first.path}#{first.fragment}")
    if asked and is_write(asked) and asked.redirects and is_sign_in(first.path) and is_called_so:
        text = f"signing in led back to the sign-in page {named(page.url, page.url)}"
    elif is_sent_on and not is_sign_in(times.action_words) and (asked or is_called_so):
        text = f"{named(origin, page.url)} sent the visitor to the sign-in page {named(page.url, origin)}"
    else:
        return
    # A section's first page may have a password field for another purpose.
    is_sure = is_called_so or names_a_way_back(page.url) or first.path == "/" or not last.path.startswith(first.path)
    yield LayerFinding(Layer.HTTP, LayerState.FAILED if is_sure else LayerState.SUSPECT, text, Blame.DATA, asked)


def shows_sign_in_again(evidence: Evidence) -> bool:
    """Whether the response to a sign-in form was that form. It is no fault, since a test may expect the refusal."""
    asked, page = _document_asked_for(evidence), evidence.page
    is_sent = asked is not None and is_write(asked) and is_sign_in(asked.first_url)
    return is_sent and page.asks_for_password and is_sign_in(page.url) and not _means_to_be_there(evidence.symptom)


def _document_asked_for(evidence: Evidence) -> RequestRecord | None:
    documents = (one for one in evidence.requests if one.is_top_document and one.tab == evidence.page.tab)
    return next((one for one in documents if one.began >= evidence.times.last_action), None)


def _means_to_be_there(symptom: Symptom) -> bool:
    is_at_field = has_trait(symptom.keyword, Trait.TYPES) and _OF_ITS_FIELDS.search(symptom.target)
    return has_trait(symptom.keyword, Trait.SENDS_REQUEST) or bool(is_at_field or _OF_SIGNING_IN.search(symptom.target))
