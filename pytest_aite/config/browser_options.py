"""What the config, a variant, a test's headers and `aite.use` may say about the browser."""

from __future__ import annotations

import re
from collections.abc import Callable
from datetime import datetime
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from pytest_aite.config.apps import Section
from pytest_aite.config.exploring import VariableName
from pytest_aite.language import browser_values, kinds
from pytest_aite.language.devices import device_named
from pytest_aite.support.text import quote

BrowserName = Literal["chromium", "firefox"]
EMULATED = {"device", "locale", "timezone", "color_scheme", "reduced_motion", "geolocation", "permissions", "clock"}
_OF_CONNECTIONS = {"http_auth", "headers", "proxy", "ca_file", "ignore_https_errors"}
_SET_BY_BROWSER = ("host", "content-length", "connection", "transfer-encoding", "upgrade", "cookie", "te", "trailer")


def _if_text(read: Callable[[str], object]) -> Callable[[object], object]:
    return lambda given: read(given) if isinstance(given, str) else given


def _pair(*names: str) -> Callable[[object], object]:
    """As Playwright's config writes it."""
    return lambda given: [given.get(name) for name in names] if isinstance(given, dict) else given


Pixels = Annotated[int, Field(ge=1, le=9999)]
Viewport = Annotated[
    tuple[Pixels, Pixels],
    BeforeValidator(_pair("width", "height")),
    BeforeValidator(_if_text(kinds.VIEWPORT.read), json_schema_input_type=str | tuple[int, int] | dict[str, int]),
]
Place = Annotated[
    tuple[Annotated[float, Field(ge=-90, le=90)], Annotated[float, Field(ge=-180, le=180)]],
    BeforeValidator(_pair("latitude", "longitude")),
    BeforeValidator(
        _if_text(lambda text: text.replace(",", " ").split()),
        json_schema_input_type=str | tuple[float, float] | dict[str, float],
    ),
]


class HttpAuth(Section):
    user: str = Field(pattern=r"^[^:]*$")
    password_env: VariableName
    """The environment variable that holds the password."""


class Proxy(Section):
    server: str
    """Such as http://proxy.example:3128 or socks5://127.0.0.1:1080."""
    bypass: list[Annotated[str, Field(pattern=r"^[\w.*:-]+$")]] = []
    """Hosts that are reached without it. `*.` covers subdomains."""
    user: str | None = None
    password_env: VariableName | None = None

    @field_validator("server")
    @classmethod
    def _check_server(cls, given: str) -> str:
        parts = urlsplit(given if "://" in given else f"http://{given}")
        if parts.username is not None:
            raise ValueError('the config must hold no credential: give "server", "user" and "password_env"')
        if parts.scheme not in ("http", "https", "socks5") or not parts.hostname or parts.port == 0:
            raise ValueError(f"{quote(given)} is not a URL such as http://proxy.example:3128")
        return f"{parts.scheme}://{parts.netloc}"

    @model_validator(mode="after")
    def _check_user(self) -> Proxy:
        if (self.user is None) != (self.password_env is None):
            raise ValueError('give both "user" and "password_env", or neither')
        return self


class BrowserOptions(Section):
    browser: BrowserName | None = None
    viewport: Viewport | None = None
    device: Annotated[str, AfterValidator(lambda name: device_named(name).name)] | None = None
    locale: Annotated[str, AfterValidator(browser_values.read_locale)] | None = None
    timezone: Annotated[str, AfterValidator(browser_values.read_timezone)] | None = None
    color_scheme: Literal["light", "dark"] | None = None
    reduced_motion: Annotated[
        bool | None,
        BeforeValidator(
            _if_text(lambda text: {"reduce": True, "no-preference": False}.get(text, text)),
            json_schema_input_type=bool | Literal["reduce", "no-preference"] | None,
        ),
    ] = None
    geolocation: Place | None = None
    """Latitude and longitude. It brings its permission."""
    permissions: list[Annotated[str, AfterValidator(browser_values.read_permission)]] = []
    clock: Annotated[datetime, BeforeValidator(_if_text(browser_values.read_time))] | None = None
    """Where the page's time starts."""
    http_auth: HttpAuth | None = None
    headers: dict[str, str] = {}
    """Added to requests to the app's own origins. A value may hold ${env.NAME} or ${secret.NAME}."""
    proxy: Annotated[
        Proxy | None,
        BeforeValidator(_if_text(lambda text: {"server": text}), json_schema_input_type=Proxy | str | None),
    ] = None
    ca_file: str | None = Field(default=None, min_length=1)
    """A PEM file of further certificate authorities, from the config's folder."""
    ignore_https_errors: bool = False

    @field_validator("headers")
    @classmethod
    def _check_headers(cls, headers: dict[str, str]) -> dict[str, str]:
        for name, value in headers.items():
            if not re.fullmatch(r"[-!#$%&'*+.^_`|~A-Za-z0-9]+", name) or re.search(r"[\r\n\0]", value):
                raise ValueError(f"{quote(name)} is not a header's name, or its value has a line break")
            if name.lower() in _SET_BY_BROWSER or name.lower().startswith("proxy-"):
                raise ValueError(f"only the browser can set {quote(name)}")
        return headers

    def overlaid(self, other: BrowserOptions) -> BrowserOptions:
        """What the other one names wins, and a device takes the place of a viewport. Headers are added."""
        changes: dict[str, Any] = {"viewport": None} if other.device else {}
        changes |= {name: getattr(other, name) for name in other.model_fields_set}
        return self.model_copy(update=changes | {"headers": self.headers | other.headers}) if changes else self

    def of_connections(self) -> BrowserOptions:
        """Only those that say how the app is reached."""
        return BrowserOptions.model_construct(**{name: getattr(self, name) for name in _OF_CONNECTIONS})


def option_of_header(keyword: str, values: list[Any]) -> BrowserOptions:
    value = values if keyword in ("geolocation", "permissions") else values[0] if values else True
    return BrowserOptions.model_validate({keyword.replace("-", "_"): value})
