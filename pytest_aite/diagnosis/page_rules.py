"""Where no lower layer is at fault: the likeliest cause among the things that the page showed."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pytest_aite.diagnosis.evidence import Evidence
from pytest_aite.diagnosis.page_facts import Changes, FailureFacts, Miss, PastAction
from pytest_aite.diagnosis.relevance import is_write
from pytest_aite.results import Reason
from pytest_aite.results.diagnosis import Blame
from pytest_aite.results.records import PageNotice, ResourceType
from pytest_aite.support.url_purposes import is_telemetry, named

_MAX_FIELDS = 3
_MAX_NOTICES = 2
_MAX_FIELDS_LISTED, _MAX_OTHERS_LISTED = 12, 5
_MAX_QUOTED, _MAX_LISTED_NAME = 200, 40
_BESIDE_THE_PAGE = ("clipboard", "cookie", "storage")
_PAGE_FURNITURE = (ResourceType.IMAGE, ResourceType.FONT, ResourceType.BEACON, ResourceType.PREFETCH)


@dataclass(frozen=True)
class Clue:
    text: str
    blame: Blame = Blame.UNCLEAR
    is_cause: bool = True
    """Otherwise it is worth knowing, and explains nothing by itself."""
    is_notice: bool = False


def clues_of(evidence: Evidence) -> list[Clue]:
    """The likeliest cause first."""
    facts = evidence.shown
    refusals = list(_refusals(evidence))
    told = {notice.text for notice in facts.invalid_fields} if refusals else set()
    notices = [clue for notice, clue in _notices(facts) if notice.text not in told]
    near = facts.near_miss
    blame = Blame.UNCLEAR if near and (near.kind is Miss.DIALOG or not near.is_telling) else Blame.SCRIPT
    misses = [Clue(near.text, blame, near.is_telling)] if near else []
    idle = [] if refusals else list(_idle_action(evidence))
    # A menu that is closed after a click which did nothing is the effect, and not the cause.
    ranked = [*idle, *misses] if near and near.kind in (Miss.CLOSED, Miss.DIALOG) else [*misses, *idle]
    clues = [*refusals, *notices, *ranked]
    return sorted(clues, key=lambda clue: not clue.is_cause)


def _open_actions(facts: FailureFacts) -> Sequence[PastAction]:
    """The last action, and those before it whose effect no check has confirmed."""
    confirmed = max((at for at, action in enumerate(facts.actions[:-1]) if action.checked), default=-1)
    return facts.actions[confirmed + 1 :]


def _action_before(facts: FailureFacts, at: float) -> PastAction | None:
    return next((action for action in reversed(_open_actions(facts)) if action.at <= at), None)


def _is_expected(notice: PageNotice, facts: FailureFacts) -> bool:
    """The script has checked for it, or the test passed with it."""
    quoted = (
        text for action in facts.actions[-1:] for source in action.checked for text in re.findall(r'"(.{4,}?)"', source)
    )
    is_usual = facts.changes is not None and notice.text in facts.changes.usual_notices
    return is_usual or any(text.casefold() in notice.text.casefold() for text in quoted)


def _refusals(evidence: Evidence) -> Iterator[Clue]:
    facts = evidence.shown
    submit = next((action for action in reversed(_open_actions(facts)) if action.may_submit), None)
    blocked = [one for one in facts.notices if one.kind == "blocked" and submit and one.at >= submit.at]
    if submit and blocked and (not submit.checked or submit is facts.actions[-1]):
        clue = _refusal(f"the browser blocked the submit of `{submit.source}`", blocked, facts)
        yield Clue(clue.text) if submit.checked else clue
    elif fields := [one for one in facts.invalid_fields if not _is_expected(one, facts)]:
        if submit and _has_submitted(submit, evidence):
            yield _refusal(f"the app refused the form after `{submit.source}`", fields, facts)
        elif facts.actions:
            clue = _refusal("the form shows an error", fields, facts)
            yield Clue(clue.text, is_cause=evidence.symptom.reason is Reason.NOT_ENABLED)
    elif evidence.symptom.reason is Reason.NOT_ENABLED and facts.unfit_fields:
        yield _refusal(f"{facts.message}, and its form is not valid", facts.unfit_fields, facts)


def _has_submitted(action: PastAction, evidence: Evidence) -> bool:
    """A link or a `goto` to a form submits nothing."""
    loads = [one for one in evidence.requests if one.began >= action.at and one.kind is ResourceType.DOCUMENT]
    is_link = re.search(r"^\w+ role:link\b", action.source) is not None
    if action is not evidence.shown.actions[-1] and evidence.shown.actions[-1].source.lower().startswith("goto"):
        return False
    return not (is_link and loads) or any(is_write(one) for one in evidence.requests if one.began >= action.at)


def _refusal(opening: str, fields: Sequence[PageNotice], facts: FailureFacts) -> Clue:
    came = " ".join(facts.changes.never_here).casefold() if facts.changes else ""

    def told(one: PageNotice) -> str:
        is_new = f'"{one.field}"'.casefold() in came
        kind = "new " * is_new + "hidden " * one.is_hidden + "empty " * (one.is_empty and not is_new)
        return f'the {kind}field "{one.field}" ' + (f"says {_quoted(one.text)}" if one.text else "is marked as invalid")

    texts = list(dict.fromkeys(map(told, fields)))
    more = f", and {len(texts) - _MAX_FIELDS} more" * (len(texts) > _MAX_FIELDS)
    is_unfilled = all(one.is_empty and not one.is_hidden for one in fields)
    return Clue(f"{opening}: {'; '.join(texts[:_MAX_FIELDS])}{more}", Blame.SCRIPT if is_unfilled else Blame.UNCLEAR)


def _notices(facts: FailureFacts) -> Iterator[tuple[PageNotice, Clue]]:
    found: dict[str, tuple[PageNotice, Clue]] = {}
    for notice in reversed(facts.notices):
        action = _action_before(facts, notice.at)
        is_last = action is not None and action is facts.actions[-1]
        # A banner that each page has is no answer to an action.
        is_standing = notice.came_with_page and any(
            one.text == notice.text and action and one.at < action.at for one in facts.notices
        )
        if not action or notice.kind == "blocked" or is_standing or _is_expected(notice, facts):
            continue
        is_error = notice.kind == "error"
        if is_last or (is_error and action.may_submit):
            has_gone = facts.text is not None and _letters(notice.text) not in _letters(facts.text)
            what = f"{'the error ' * is_error}{_quoted(notice.text)}{', which has gone again' * has_gone}"
            is_wanted = bool(facts.wanted and has_gone and _letters(facts.wanted) in _letters(notice.text))
            is_cause = is_wanted or (is_error and (action.may_submit or not notice.came_with_page))
            clue = Clue(f"after `{action.source}` the page showed {what}", is_cause=is_cause, is_notice=True)
            found.setdefault(notice.text, (notice, clue))
    yield from sorted(found.values(), key=lambda pair: not pair[1].is_cause)[: _MAX_NOTICES + len(facts.invalid_fields)]


def _idle_action(evidence: Evidence) -> Iterator[Clue]:
    facts = evidence.shown
    # A command that fails says so itself, and what `verifyNot` has seen may have been too brief to leave a sign.
    if facts.has_reacted or not facts.actions or facts.actions[-1].has_failed:
        return
    if evidence.symptom.keyword == "verifyNot" or evidence.symptom.form in _BESIDE_THE_PAGE:
        return
    action = facts.actions[-1]
    requests = (one for one in evidence.requests if one.began >= action.at and one.kind not in _PAGE_FURNITURE)
    has_sent = any(not is_telemetry(one.url, is_own=True, is_write=is_write(one)) for one in requests)
    if not has_sent and evidence.times.action_url == evidence.page.url:
        yield Clue(f"`{action.source}` changed nothing: no request, no navigation and no change in the page")


def plain_account(evidence: Evidence) -> str:
    """What was expected and what was there, for a failure with no likelier cause."""
    facts, symptom = evidence.shown, evidence.symptom
    first_line = facts.message.partition("\n")[0].partition("; not repaired: ")[0]
    path = named(evidence.page.url, evidence.page.url)
    page = f"the page {_quoted(facts.heading)} ({path})" if facts.heading else f"the page {path}"
    page += f", with the dialog {_quoted(facts.dialog)} open," * bool(facts.dialog)
    follows_action = len(facts.actions) > 1 and not facts.actions[-1].has_failed and not any(_notices(facts))
    after = f"after `{facts.actions[-1].source}`, " if follows_action else ""
    if symptom.reason is Reason.AMBIGUOUS:
        matches = " and ".join(re.sub(r"^index:\d+ ", "", one)[:_MAX_QUOTED] for one in facts.candidates[:2])
        return f"{first_line.rpartition(': add a scope')[0] or first_line}{f', such as {matches}' * bool(matches)}"
    if facts.is_absent and symptom.form == "shown" and facts.wanted:
        nearest = f", and its nearest text is {_quoted(facts.found)}" if facts.found else ""
        return f"{after}{page} does not show {_quoted(facts.wanted)}{nearest}"
    if facts.is_absent and first_line.startswith("nothing matches"):
        nearest = f", and the nearest is {facts.candidates[0]}" if facts.candidates else ""
        is_of_target = not first_line.startswith("nothing matches the scope")
        return f"{after}on {page} {first_line}{(is_of_target and _alternatives(facts)) or nearest}"
    if facts.wanted is not None and facts.found is not None:
        wanted, found = _quoted(facts.wanted), _quoted(facts.found)
        if wanted == found:
            wanted, found = (json.dumps(one[:_MAX_QUOTED]) for one in (facts.wanted, facts.found))
        return f"{after}{first_line} (wanted {wanted}, found {found})"
    return first_line


def _alternatives(facts: FailureFacts) -> str:
    """A few tell what the page is, and what may have taken the target's place. Many would tell nothing."""
    names, most = facts.alternatives, _MAX_FIELDS_LISTED if facts.kind == "field" else _MAX_OTHERS_LISTED
    if names == () and facts.kind.startswith("menuitem"):
        return "; no menu is open"
    if not names or len(names) > most:
        return ""
    listed = ", ".join(_quoted(name, _MAX_LISTED_NAME) for name in names)
    return (
        f"; the only {facts.kind} there is {listed}" if len(names) == 1 else f"; the {facts.kind}s there are {listed}"
    )


def telling_change(changes: Changes, facts: FailureFacts, *, has_cause: bool) -> str | None:
    """The one difference from the last pass that belongs in the first line."""
    words = re.findall(r'"(.+?)"', facts.target)
    if changes.script:
        return " and ".join(changes.script[-2:])
    if has_cause:
        return None
    if changes.old_url:
        return f"the page at this line is {changes.new_url}, and no longer {changes.old_url}"
    if facts.is_absent and words and (went := [one for one in changes.went if words[0].casefold() in one.casefold()]):
        role = went[0].partition(" ")[0]
        came = [one for one in changes.came if one.startswith(f"{role} ")] or changes.came
        others = [one for one in changes.went if one != went[0]][:2]
        gone = f"{went[0]} has gone" + f", along with {' and '.join(others)}" * bool(others)
        return gone + f", and {' and '.join(came[:2])} came" * bool(came)
    if facts.is_absent and (came := [one for one in changes.came if one.startswith(f"{facts.kind} ")]):
        return f"{' and '.join(came[:2])} came"
    errors = (f"the console has the new error {_quoted(one)}" for one in changes.errors)
    moves = {"came": changes.came, "went": changes.went}
    few = (f"{' and '.join(names)} {word}" for word, names in moves.items() if 0 < len(names) <= 2)
    return next(iter((*changes.requests, *errors, *few)), None)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def _quoted(text: str, most: int = _MAX_QUOTED) -> str:
    text = " ".join(text.split())
    text = text if len(text) <= most else f"{text[:most]}…"
    return text if text.startswith('"') and text.endswith('"') else f'"{text}"'
