"""Which requests only read. A request that cannot be shown to read is a write."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from urllib.parse import parse_qsl

from pytest_aite.support.urls import parts_of

_READS = ("GET", "HEAD", "OPTIONS")
_OVERRIDE = re.compile("x-(http-)?method(-override)?|_method", re.IGNORECASE)
_GRAPHQL_KEYS = {"query", "variables", "operationName", "extensions"}
_GRAPHQL_QUERY = re.compile(r"\s*(query\b\s*\w*\s*[({@]|fragment\s+\w+\s+on\b|\{\s*[A-Za-z_.])")
_MUTATION = re.compile(r"\bmutation\b\s*\w*\s*[({@]")


def method_meant(method: str, url: str, headers: Mapping[str, str]) -> str:
    """Many servers let a header or the query name another method. That never makes a write a read."""
    named = (*headers.items(), *parse_qsl(parts_of(url).query))
    overrides = (value.upper() for name, value in named if _OVERRIDE.fullmatch(name))
    return next((one for one in overrides if one not in _READS), method.upper())


def is_reading(method: str, url: str, body: str) -> bool:
    """GraphQL reads by POST, and some servers let it write by GET."""
    if method in _READS:
        return not any(name == "query" and _MUTATION.match(value) for name, value in parse_qsl(parts_of(url).query))
    try:
        sent = json.loads(body)
    except (ValueError, RecursionError):
        return False
    return method == "POST" and all(map(_is_graphql_query, sent if isinstance(sent, list) and sent else [sent]))


def _is_graphql_query(operation: object) -> bool:
    if not isinstance(operation, dict) or not operation.keys() <= _GRAPHQL_KEYS:
        return False
    query = operation.get("query")
    return isinstance(query, str) and bool(_GRAPHQL_QUERY.match(query)) and not re.search(r"\bmutation\b", query)
