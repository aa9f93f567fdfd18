"""The language in brief. Its lists come from the verb table."""

from __future__ import annotations

from collections.abc import Iterable
from importlib import resources

from pytest_aite.language.conditions import CONDITIONS, WAIT_CONDITIONS
from pytest_aite.language.grammar import Family, Verb
from pytest_aite.language.verbs import VERBS


def guide() -> str:
    verbs = VERBS.values()
    lists = {
        "<headers>": _usages(verb for verb in verbs if verb.family is Family.HEADER),
        "<commands>": [
            *_usages(verb for verb in verbs if verb.is_command and verb.family is not Family.CHECK),
            *((f"{verb.name} CONDITION", verb.summary) for verb in verbs if verb.family is Family.CHECK),
        ],
        "<conditions>": [
            *((form.usage(), form.summary) for form in CONDITIONS),
            *((form.usage(), f"Only after `wait`. {form.summary}") for form in WAIT_CONDITIONS),
        ],
    }
    text = (resources.files(__package__) / "guide.md").read_text(encoding="utf-8")
    for mark, rows in lists.items():
        text = text.replace(mark, "\n".join(f"- `{usage}`: {summary}" for usage, summary in rows))
    return text


def _usages(verbs: Iterable[Verb]) -> list[tuple[str, str]]:
    return [(f"{verb.name} {form.usage()}".strip(), form.summary) for verb in verbs for form in verb.forms]
