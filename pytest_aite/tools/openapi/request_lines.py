"""One operation of an OpenAPI document as a `request` line."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from pytest_aite.language.printer import string_literal
from pytest_aite.support.schema.documents import Part
from pytest_aite.tools.openapi.examples import NoExample, Variable, example_of
from pytest_aite.tools.openapi.operations import Operation
from pytest_aite.tools.openapi.styles import styled

JSON_TYPE = re.compile(r"(application/([\w.-]+\+)?json|\*/\*)\s*(;.*)?", re.IGNORECASE)
_FORM = "application/x-www-form-urlencoded"
_MARK = re.compile("\uf8f0([\\w.-]+)\uf8f1")
"""Stands round a variable's name, so that the document's own text can never become one."""


def _marked(variable: Variable) -> str:
    return f"\uf8f0{variable.name}\uf8f1"


def _literal(text: str) -> str:
    return _MARK.sub(lambda found: f"${{{found[1]}}}", string_literal(text))


def _unmarked(value: Any) -> Any:
    if isinstance(value, dict):
        return {_unmarked(key): _unmarked(one) for key, one in value.items()}
    if isinstance(value, str):
        return value.replace("\uf8f0", "\ufffd").encode(errors="replace").decode()
    return list(map(_unmarked, value)) if isinstance(value, list) else value


def _text(value: Any) -> str:
    if isinstance(value, Variable):
        return _marked(value)
    return value if isinstance(value, str) else _json(value)


def _json(value: Any) -> str:
    return json.dumps(
        value, ensure_ascii=False, default=lambda one: _marked(one) if isinstance(one, Variable) else str(one)
    )


def _encoded(value: Any, safe: str) -> str:
    """A variable is encoded when the script runs."""
    pieces = _MARK.split(_text(value))
    return "".join(_marked(Variable(one)) if at % 2 else quote(one, safe=safe) for at, one in enumerate(pieces))


def _form(value: dict[str, Any], media: Part) -> str:
    fields = (styled("query", name, one, media["encoding"][name], _encoded) for name, one in value.items())
    return "&".join(filter(None, fields))


def media_of(operation: Operation) -> Part | None:
    """That in which its body is sent: JSON, or else a form."""
    offered = list(operation.part["requestBody"].followed()["content"].children())
    as_json = next((one for one in offered if JSON_TYPE.fullmatch(one.keys[-1])), None)
    return as_json or next((one for one in offered if one.keys[-1].startswith(_FORM)), None)


def _has_example(holder: Part) -> bool:
    return holder["example"].value is not None or bool(holder["examples"].value)


@dataclass(frozen=True)
class RequestWriter:
    document: Part
    sends_credentials: bool

    def secret(self, name: str) -> Variable:
        words = re.findall(
            r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+", f"{self.document['info']['title'].value or 'api'} {name}"
        )
        return Variable("secret." + "_".join(words).upper())

    def request(self, operation: Operation, example: str | None, linked: dict[str, Variable]) -> str:
        """Without its status. Raises NoExample or DocumentError."""
        path = quote(_unmarked(operation.path), safe="/{}@:%$,;=()'")
        query, headers, cookies = list[str](), list[str](), list[str]()
        for place, name, value, style in [*self._parameters(operation, example, linked), *self._credentials(operation)]:
            if place == "path":
                path = path.replace(f"{{{quote(name)}}}", styled(place, name, value, style, _encoded))
            elif place == "query":
                query += filter(None, [styled(place, name, value, style, _encoded)])
            elif place == "querystring":
                query.append(value)
            elif place == "cookie" and style["style"].value == "cookie":
                cookies.append(styled(place, name, value, style, lambda one, _: _text(one)))
            elif place == "cookie":
                cookies.append(styled(place, name, value, style, _encoded))
            else:
                headers.append(f"{name}: {styled(place, name, value, style, lambda one, _: _text(one))}")
        headers += [f"Cookie: {'; '.join(cookies)}"] * bool(cookies)
        url = "/" + path.lstrip("/") + f"?{'&'.join(query)}" * bool(query)
        options = [*self._body(operation, example), *(f"header:{_literal(header)}" for header in headers)]
        return " ".join(["request", operation.method.upper(), _literal(url), *options])

    def _parameters(
        self, operation: Operation, example: str | None, linked: dict[str, Variable]
    ) -> Iterator[tuple[str, str, Any, Part]]:
        for parameter in operation.parameters:
            place, name = parameter["in"].value, _unmarked(str(parameter["name"].value))
            is_required = parameter["required"].value or place == "path"
            offered = next(parameter["content"].children(), None)
            media = offered.followed() if offered else None
            holder = parameter if not media or _has_example(parameter) else media
            value = linked.get(name) or _unmarked(example_of(holder, example, self.secret("password")))
            is_shown = _has_example(holder) or name in linked
            if value is None and is_required:
                raise NoExample(f'the parameter "{name}"')
            if value is None or not (is_required or is_shown):
                continue
            if place == "querystring":
                is_form = offered and offered.keys[-1].startswith(_FORM)
                value = _form(value, media) if media and is_form and isinstance(value, dict) else _encoded(value, "")
            yield place, name, _text(value) if media else value, parameter

    def _credentials(self, operation: Operation) -> Iterator[tuple[str, str, Any, Part]]:
        is_needed = self.sends_credentials and operation.security and all(one.value for one in operation.security)
        for named in operation.security[0].children() if is_needed else ():
            scheme = self.document["components"]["securitySchemes"][named.keys[-1]].followed()
            if scheme.value is None:
                raise named.fault("there is no such security scheme")
            secret = self.secret(named.keys[-1])
            if scheme["type"].value == "apiKey":
                yield str(scheme["in"].value), _unmarked(str(scheme["name"].value)), secret, scheme
            elif str(scheme["scheme"].value).lower() == "basic":
                user, password = (_marked(self.secret(f"{named.keys[-1]} {part}")) for part in ("user", "password"))
                yield "header", "Authorization", f"Basic {user}:{password}", scheme
            elif scheme["type"].value != "mutualTLS":
                kind = _unmarked(str(scheme["scheme"].value or "bearer")).capitalize()
                yield "header", "Authorization", f"{kind} {_marked(secret)}", scheme

    def _body(self, operation: Operation, example: str | None) -> Iterator[str]:
        media = media_of(operation)
        value = _unmarked(example_of(media.followed(), example, self.secret("password"))) if media else None
        if media and value is not None and JSON_TYPE.fullmatch(kind := media.keys[-1]):
            yield f"json:{_literal(_json(value))}"
            if "+" in kind:
                yield f"header:{_literal(f'Content-Type: {_unmarked(kind)}')}"
        elif media and isinstance(value, dict) and value:
            yield f"form:{_literal(_form(value, media.followed()))}"
        elif operation.part["requestBody"].followed()["required"].value:
            raise NoExample("its body, as JSON or a form")
