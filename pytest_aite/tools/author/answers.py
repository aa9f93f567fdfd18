"""Finds the script, or the JSON, in what a model printed."""

from __future__ import annotations

import contextlib
import json
import re
import textwrap
from typing import Any

from pytest_aite.language.errors import LineError
from pytest_aite.language.statements import parse_statement
from pytest_aite.tools.author.errors import AuthoringError
from pytest_aite.tools.author.ollama import rejoined

_NOISE = re.compile(
    r"\x1b\[[0-9;?]*[A-Za-z]|<think>.*?</think>|\AThinking\.{3}$.*?^\.{3}done thinking\.$"
    r"|\[end of text\]|^> EOF by user$",
    re.DOTALL | re.MULTILINE,
)
_FENCED = re.compile(r"^[ \t]*(`{3,}|~{3,})[^\n`]*\n(.*?)(?:^[ \t]*\1[`~]*[ \t]*$|\Z)", re.DOTALL | re.MULTILINE)
_COST = re.compile(r"^AITE_COST_USD=(\d+(?:\.\d+)?)\s*$", re.MULTILINE)
DONE, LOOK = "done", "look"
"""The two lines of an answer that are no commands."""
_FINDING = re.compile(r"^\W*FINDING\W*:\**\s*(.+)", re.MULTILINE)


def unwrapped(output: str, errors: str, prompt: str) -> tuple[str, float | None]:
    """The answer, and the dollars that the command says it cost. Raises AuthoringError."""
    text = _NOISE.sub("", rejoined(re.sub(r"\r\n?", "\n", output)).removeprefix("\ufeff"))
    # llama.cpp prints the prompt before it goes on.
    text = text.replace(prompt.strip(), "")
    costs = [float(found) for found in _COST.findall(f"{text}\n{errors}")]
    text = _COST.sub("", text).strip()
    for candidate in (text, text.rpartition("\n")[2]):
        with contextlib.suppress(ValueError, RecursionError):
            match json.loads(candidate):
                case {"result": str(answer), **rest} | [*_, {"result": str(answer), **rest}]:
                    if rest.get("is_error"):
                        raise AuthoringError(f"the model's command reports an error: {answer[:500]}")
                    cost = rest.get("total_cost_usd", rest.get("cost_usd"))
                    return answer, max(float(cost), 0) if isinstance(cost, int | float) else None
    return text, sum(costs) if costs else None


def script_in(answer: str, opening: str = "test") -> str | None:
    """`opening` is the keyword of its first block."""
    head = re.compile(rf"^[ \t]*{opening}[ \t]+[\"“]", re.IGNORECASE | re.MULTILINE)
    if blocks := [found[2] for found in _FENCED.finditer(answer) if head.search(found[2])]:
        return textwrap.dedent(blocks[-1]).strip() + "\n"
    lines = answer.split("\n")
    first = next((at for at, line in enumerate(lines) if head.match(line)), None)
    if first is None:
        return None
    begin = first
    while begin and (not lines[begin - 1].strip() or _is_statement(lines[begin - 1])):
        begin -= 1
    # A bad line inside the script must get its error. Only what stands apart at the end is talk.
    last = max(at for at, line in enumerate(lines) if at == first or _is_statement(line))
    end = next((at for at in range(last + 1, len(lines)) if not re.match(r"[ \ta-z]", lines[at])), len(lines))
    return textwrap.dedent("\n".join(lines[begin:end])).strip() + "\n"


def commands_in(answer: str) -> list[str]:
    """The lines to try. With no code fence, only those that can be read count, since the rest is talk."""
    blocks = [found[2] for found in _FENCED.finditer(answer)]
    lines = [line.strip() for line in (blocks[-1] if blocks else answer).split("\n")]
    lines = [line.lower().rstrip(".") if line.lower().rstrip(".") in (DONE, LOOK) else line for line in lines]
    readable = [line for line in lines if line in (DONE, LOOK) or _is_statement(line)]
    return [line for line in lines if line and not line.startswith("#")] if blocks and readable else readable


def _is_statement(line: str) -> bool:
    try:
        statement = parse_statement(line, 1)
    except LineError:
        return False
    # "Covers the happy path" would parse.
    return statement is not None and not line.lstrip()[0].isupper()


def finding_in(answer: str) -> str | None:
    found = _FINDING.search(answer)
    return found[1].strip() if found else None


def object_in(answer: str, key: str) -> Any:
    """The last JSON object that has this key, or None."""
    decoder, found, at = json.JSONDecoder(strict=False), None, answer.find("{")
    for _ in range(1000):
        if at < 0:
            break
        try:
            value, end = decoder.raw_decode(answer, at)
        except (ValueError, RecursionError):
            value, end = {}, at + 1
        found, at = value if key in value else found, answer.find("{", end)
    return found
