"""Puts foreign text into GitLab's Markdown so that it stays text."""

from __future__ import annotations

import os
import re

from pytest_aite.support.child_pytest import GITLAB_TOKEN
from pytest_aite.support.credentials import HIDDEN, redact_urls

MAX_TEXT = 500
MAX_TITLE = 255
_SIGN_IN_ADDRESS = re.compile(
    r"((?:oauth|openid|oidc|authori[sz]e|callback|saml|sso\b)[^\s?#]{0,200})[?#]\S+"
    r"|([^\s?#])[?#](?=\S{0,2000}?(?<![\w-])(?:client_id|redirect_uri|code_challenge|id_token|access_token)=)\S+",
    re.IGNORECASE,
)
_GITLAB_TOKEN = re.compile(r"\bgl[a-z]{2,5}-[\w.-]{20,}")
_SIGILS = re.compile(r"([@#!~%&$:*^<\[/])(?=\S)")
_WORD_JOINER = "\u2060"


def without_token(text: str) -> str:
    token = os.environ.get(GITLAB_TOKEN, "").strip()
    return _GITLAB_TOKEN.sub(HIDDEN, text.replace(token, HIDDEN) if token else text)


def _one_line(text: str, limit: int) -> str:
    """A quick action must begin a line. The text is redacted before it is cut, which would disguise a secret."""
    text = _SIGN_IN_ADDRESS.sub(rf"\1\2?{HIDDEN}", redact_urls(without_token(text)))
    text = "".join(char if char.isprintable() else char.encode("unicode_escape").decode() for char in text)
    return text if len(text) <= limit else f"{text[: limit - 1]}…"


def literal(text: str, limit: int = MAX_TEXT) -> str:
    """A code span, in which GitLab sees no markup, mention or link. It must not begin a line."""
    text = _one_line(text, limit)
    if not text.strip():
        return "an empty text"
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    padding = " " * (text[0] in "` " or text[-1] in "` ")
    return f"{fence}{padding}{text}{padding}{fence}"


def title(text: str) -> str:
    """GitLab finds mentions and references in a title too, where nothing can be escaped."""
    return _SIGILS.sub(rf"\1{_WORD_JOINER}", _one_line(text, MAX_TITLE).replace("`", "'"))[:MAX_TITLE]
