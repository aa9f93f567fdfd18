"""The kinds of value that an argument can be, and how each is read."""

from __future__ import annotations

import base64
import functools
import json
import re
import unicodedata
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any
from urllib.parse import unquote

from pytest_aite.language import browser_values, escaping
from pytest_aite.language.aria import ROLE_SYNONYMS, ROLES
from pytest_aite.language.devices import device_named
from pytest_aite.language.keys import parse_chord, parse_modifiers
from pytest_aite.support.files import not_a_device
from pytest_aite.support.text import did_you_mean, quote

VARIABLE_NAME = r"[^\W\d][\w-]*"
BUILT_IN_VARIABLES = ("env", "secret", "unique")
_SECONDS = {"ms": 0.001, "s": 1.0, "m": 60.0, "h": 3600.0, "d": 86400.0}
METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "QUERY")
_PYTEST_MARKERS = ("skip", "skipif", "xfail", "parametrize", "usefixtures", "filterwarnings", "timeout")


@dataclass(frozen=True, slots=True)
class Kind:
    """`read` turns the final text into a Python value, or raises ValueError saying what is wanted."""

    placeholder: str
    read: Callable[[str], Any] = field(default=str, repr=False)
    escape: escaping.Escaper = field(default=escaping.plain, repr=False)
    takes_variables: bool = True
    keeps_backslashes: bool = False


def _match(pattern: str, text: str, wanted: str) -> re.Match[str]:
    if found := re.fullmatch(pattern, text.strip(), re.IGNORECASE):
        return found
    raise ValueError(f"{quote(text)} is not {wanted}")


def parse_duration(text: str) -> float:
    """Seconds."""
    found = _match(r"([0-9]{1,9}(?:\.[0-9]{1,9})?)(ms|s|m|h|d)", text, "a duration such as 700ms, 5s, 1.5s or 2m")
    return float(found[1]) * _SECONDS[found[2].casefold()]


def format_duration(seconds: float) -> str:
    return f"{seconds * 1000:g}ms" if seconds < 1 else f"{seconds:g}s"


def _filled(text: str) -> str:
    if not text.strip():
        raise ValueError("it is empty")
    return text


def _needle(text: str) -> str:
    if not text.replace("\u200b", "").replace("\xad", "").strip():
        raise ValueError("it is empty, which would match anything")
    return text


def _regex(text: str) -> re.Pattern[str]:
    if not text:
        raise ValueError("it is empty, which would match anything")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return re.compile(text)
    except (re.error, RecursionError, OverflowError) as error:
        raise ValueError(f"{quote(text)} is not a regular expression: {error}") from None


def _json(text: str) -> str:
    try:
        json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"it is not JSON: {error}") from None
    return text


def _role(text: str) -> str:
    role = ROLE_SYNONYMS.get(text.lower(), text.lower())
    if role not in ROLES:
        raise ValueError(f"{quote(text)} is no ARIA role: {did_you_mean(text, ROLES) or 'try button, link or textbox'}")
    return role


def _method(text: str) -> str:
    return _match("|".join(METHODS), text, f"one of {', '.join(METHODS)}")[0].upper()


def _header(text: str) -> tuple[str, str]:
    found = _match(r"([-!#$%&'*+.^_`|~a-z0-9]+):([^\r\n\0]*)", text, 'a header such as "Accept: text/csv"')
    name, value = found[1], found[2].strip()
    # Base64 has no colon, so this is a user and a password that are not yet encoded.
    if name.lower() == "authorization" and (plain := re.fullmatch(r"basic +(.*:.*)", found[2].lstrip(), re.IGNORECASE)):
        return name, f"Basic {base64.b64encode(plain[1].encode(errors='surrogateescape')).decode()}"
    return name, value


def _form(text: str) -> list[tuple[str, str]]:
    fields = [field.partition("=") for field in text.split("&")]
    if not all(name and sign for name, sign, _ in fields):
        raise ValueError(f'{quote(text)} is not like "name=Mia&city=Oslo": write a value\'s & as %26')
    return [(unquote(name), unquote(value)) for name, _, value in fields]


def _attachment(text: str) -> tuple[str | None, str]:
    name, sign, path = text.partition("=")
    return (unquote(_filled(name)), unquote(_filled(path))) if sign else (None, unquote(_filled(text)))


def _viewport(text: str) -> tuple[int, int]:
    found = _match(r"([1-9][0-9]{0,3})[x×]([1-9][0-9]{0,3})", text, "a size such as 390x844")
    return int(found[1]), int(found[2])


def _pixels(signs: str, wanted: str) -> Callable[[str], tuple[float, float]]:
    number = rf"({signs}[0-9]{{1,6}}(?:\.[0-9]{{1,9}})?)"

    def read(text: str) -> tuple[float, float]:
        found = _match(rf"{number}, *{number}", text, wanted)
        return float(found[1]), float(found[2])

    return read


def _name(text: str) -> str:
    if not re.fullmatch(VARIABLE_NAME, text):
        raise ValueError(f"{quote(text)} is not a name: use letters, digits, _ and -, and no ${{…}}")
    return text


def _variable(text: str) -> str:
    if text in BUILT_IN_VARIABLES:
        raise ValueError(f"{quote(text)} is built in: choose another name")
    return _name(text)


def _tag(text: str) -> str:
    if text in _PYTEST_MARKERS:
        raise ValueError(f"{quote(text)} is a marker with a meaning of its own in pytest: choose another tag")
    return _match(r"[^\W_][\w.-]*", text, "a tag: use letters, digits, _ and -, with spaces between tags")[0]


def _whole(pattern: str, wanted: str) -> Callable[[str], int]:
    return lambda text: int(_match(pattern, text, wanted)[0])


def _decimal(text: str) -> Decimal:
    return Decimal(_match(r"[-+]?[0-9]{1,60}(\.[0-9]{1,60})?", text, "a number such as 12 or -0.5")[0])


def _baseline(text: str) -> str:
    name = unicodedata.normalize("NFC", text.strip()).removesuffix(".png")
    if not re.fullmatch(r"\w([\w .,()+-]{0,78}[\w)])?", name):
        raise ValueError(f"{quote(text)} cannot name a file: use up to 80 letters, digits, spaces, _ and -")
    if not_a_device(name) != name:
        raise ValueError(f"{quote(text)} cannot name a file on Windows, where it is a device: choose another name")
    return name


def _percent(text: str) -> float:
    return float(_match(r"([0-9]{1,2}(?:\.[0-9]{1,9})?)%", text, "a share under 100%, such as 0.5%")[1])


def _one_of(*words: str) -> Callable[[str], str]:
    by_letters = {word.replace("-", ""): word for word in words}

    def read(text: str) -> str:
        if word := by_letters.get(text.lower().replace("-", "")):
            return word
        raise ValueError(f"{quote(text)} is not {' or '.join(words)}")

    return read


TEXT = Kind('"…"')
NEEDLE = Kind('"…"', _needle)
WORD = Kind("X", _filled)
LITERAL = Kind('"…"', takes_variables=False)
IDENTIFIER = Kind("ID", _filled, takes_variables=False)
NAME = Kind("NAME", _name, takes_variables=False)
VARIABLE = Kind("NAME", _variable, takes_variables=False)
RULE = Kind("ID", _filled, takes_variables=False)
PROFILE = Kind("PROFILE", _filled, takes_variables=False)
TAG = Kind("TAG", _tag, takes_variables=False)
SCRIPT = Kind('"file.aite"', _filled, takes_variables=False)
FILE = Kind('"file"', _filled)
URL = Kind("URL", _filled, escaping.url)
URL_PART = Kind('"…"', _needle, escaping.url)
REGEX = Kind('"regex"', _regex, escaping.regex, keeps_backslashes=True)
CSS = Kind('"…"', _filled, escaping.css)
XPATH = Kind('"…"', _filled, escaping.xpath)
JSON = Kind('"…"', _json, escaping.json_text)
FORM = Kind('"K=V"', _form, escaping.fields)
ATTACHMENT = Kind('"[K=]file"', _attachment, escaping.fields)
SCHEMA = Kind('"FILE#/pointer"', _filled)
HEADER = Kind('"K: V"', _header)
ROLE = Kind("R", _role)
METHOD = Kind("METHOD", _method)
KEY = Kind("KEY", parse_chord)
MODIFIERS = Kind("KEY", parse_modifiers)
DURATION = Kind("D", parse_duration)
VIEWPORT = Kind("WxH", _viewport)
COUNT = Kind("N", _whole(r"[0-9]{1,15}", "a whole number"))
TIMES = Kind("N", _whole(r"[1-9][0-9]{0,2}|1000", "a whole number from 1 to 1000"))
POINT = Kind("X,Y", _pixels("", "a point such as 20,30"))
DISTANCE = Kind("X,Y", _pixels("[-+]?", "a distance such as -40,15"))
INDEX = Kind("N", _whole(r"-?[1-9][0-9]{0,8}", "a position: the first is 1 and the last is -1"))
STATUS = Kind("N", _whole(r"[1-5][0-9][0-9]", "an HTTP status"))
NUMBER = Kind("N", _decimal)
COMPARISON = Kind("is|at-least|at-most", _one_of("is", "at-least", "at-most"), takes_variables=False)
CHANGED_BY = Kind("changed-by", _one_of("changed-by"), takes_variables=False)
BASELINE = Kind('"name"', _baseline)
PERCENT = Kind("N%", _percent)
DEVICE = Kind('"name"', lambda text: device_named(text).name)
LOCALE = Kind("LOCALE", browser_values.read_locale)
TIMEZONE = Kind("ZONE", browser_values.read_timezone)
COLOR_SCHEME = Kind("dark|light", _one_of("dark", "light"))
LATITUDE = Kind("LATITUDE", functools.partial(browser_values.read_degrees, most=90))
LONGITUDE = Kind("LONGITUDE", functools.partial(browser_values.read_degrees, most=180))
PERMISSION = Kind("NAME", browser_values.read_permission)
TIME = Kind('"time"', browser_values.read_time)
