"""How authoring stops."""

from __future__ import annotations


class AuthoringError(Exception):
    """The message names the cause."""


class PolicyViolation(AuthoringError):
    """The model has broken a rule. It is not asked again, and a person is."""

    def __init__(self, fact: str, question: str) -> None:
        super().__init__(f"refused: {fact}\nA question for you: {question}")
