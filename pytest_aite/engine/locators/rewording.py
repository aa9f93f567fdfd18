"""Notices when an absence check may pass only because its element has been given a longer name."""

from __future__ import annotations

import dataclasses
import re

from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import Failure
from pytest_aite.engine.context.locator import PINNED, Locator
from pytest_aite.engine.locators.fingerprinting import Fingerprinter
from pytest_aite.engine.locators.readiness import Readiness
from pytest_aite.engine.locators.search import Query, search
from pytest_aite.engine.values.texts import tidy
from pytest_aite.repair.eligibility import WHOLE_NAME_KEYS
from pytest_aite.results import Reason, Repair

_MAX_READ = 500


async def require_no_rewording(ctx: CommandContext, query: Query) -> None:
    """Call this once the target is known to be absent."""
    slot, locator = ctx.absence_slot, query.locator
    level = tuple(pair for pair in locator.levels[-1] if pair[0] != PINNED)
    named = next((pair for pair in level if pair[0] in WHOLE_NAME_KEYS), None)
    if slot is None or named is None or not (slot.entry or slot.may_write):
        return
    key, words = named
    part, fact = ("name~", "name") if key == "name" else ("text~i", "text")
    wider = Locator((*locator.levels[:-1], tuple((part, words) if pair == named else pair for pair in level)))
    reading = dataclasses.replace(query, locator=wider, read=(fact,), limit=_MAX_READ, searches_all_hosts=False)
    whole_words = re.compile(rf"(?<!\w){re.escape(tidy(words).rstrip(':* '))}(?!\w)", re.IGNORECASE)
    names = [match[fact] for match in (await search(ctx, reading, Readiness.OK_STATUS, None)).matches]
    fingerprinter = Fingerprinter(ctx, slot, locator)
    # "Delete 3 items" is the "Delete 2 items" of the last run.
    longer = {
        re.sub(r"\d+", "#", fingerprinter.normalizer.words(name)): name for name in names if whole_words.search(name)
    }
    known = slot.entry.longer_names if slot.entry else None
    entry = fingerprinter.entry_of(None).model_copy(update={"longer_names": tuple(sorted({*longer, *(known or ())}))})
    if known is None:
        slot.fresh = entry if slot.may_write else None
    elif new := [name for stored, name in longer.items() if stored.casefold() not in map(str.casefold, known)]:
        redact, role = ctx.secrets.redact, dict(level).get("role", "element")
        change = redact(f'the {role} "{new[0]}" is new')
        target = redact(str(locator))
        ctx.result.add_repair(
            Repair(
                outcome="drifted",
                target=target,
                proposal=target,
                score=0,
                change=change,
                script=slot.script,
                key=slot.key,
                new_target=entry.target,
                longer_names=list(entry.longer_names or ()),
            )
        )
        raise Failure(Reason.DRIFTED, f"nothing matches {locator}, but {change}, and may be the same one reworded")
