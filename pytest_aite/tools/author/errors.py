"""How authoring stops."""

from __future__ import annotations


class AuthoringError(Exception):
    """The message names the cause."""


class NeedsPerson(AuthoringError):
    """No other answer of the model's would help."""

    def __init__(self, fact: str, question: str) -> None:
        super().__init__(f"refused: {fact}\nA question for you: {question}")


class PolicyViolation(AuthoringError):
    """A script or a command has broken a rule. The model is told, and a person is asked once it is out of attempts."""

    def __init__(self, fact: str, question: str, advice: str = "") -> None:
        """`advice` is for the model."""
        super().__init__(str(NeedsPerson(fact, question)))
        self.fact, self.advice = fact, advice
