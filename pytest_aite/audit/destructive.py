"""Which destructive actions a text names. It goes by English words."""

from __future__ import annotations

import re
from collections.abc import Collection

_VERBS = {
    "delete": r"delet(e[sd]?|ing|ion)|remov(e[sd]?|ing|al)|eras(e[sd]?|ing)|destroy(s|ed|ing)?"
    r"|wip(e[sd]?|ing)|purg(e[sd]?|ing)|trash|discard(s|ed|ing)?|deactivat(e[sd]?|ing)"
    r"|terminat(e[sd]?|ing)|revok(e[sd]?|ing)|close (\w+ )?account",
    "pay": r"pay(s|ing)?|buy(s|ing)?|purchas(e|es|ing)|(place|confirm|submit|complete)s? (\w+ )?(order|payment)"
    r"|order now|subscrib(e|es|ing)|donat(e|es|ing)|withdraw(s|ing)?",
    "send": r"send(s|ing)?|resend|transfer(s|ring)?|publish(es|ing)?|invit(e|es|ing)|broadcast",
}
_OTHER_WORDS = {"pay": r"\bcheck(s|ing)? ?out\b", "send": r"\b(submit|post|share)s?\b"}
"""A journey may name a destructive action so. On a button they tell too little."""
_FORBIDDING = re.compile(r"(\b(not|never|without|avoid)|n['’]t)( [\w\"'“”]+){1,3}( or \w+)*", re.IGNORECASE)


def destructive_actions_in(text: str) -> set[str]:
    """Also in an identifier such as `deleteAll` or `btn_pay`."""
    words = re.sub(r"[\W_]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text))
    return {action for action, verbs in _VERBS.items() if re.search(rf"\b({verbs})\b", words, re.IGNORECASE)}


def deeds_asked_for(journey: str) -> set[str]:
    """A journey that says "do not delete it" does not name that action."""
    asked = _FORBIDDING.sub("", journey)
    return destructive_actions_in(asked) | {
        action for action, words in _OTHER_WORDS.items() if re.search(words, asked, re.IGNORECASE)
    }


def objection_to(words: str, allowed: Collection[str]) -> str | None:
    action = min(destructive_actions_in(words) - set(allowed), default=None)
    return action and f'this would {action} something ("{words[:80]}"), and the journey does not name that'
