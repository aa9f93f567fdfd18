"""Finds and reads the config."""

from __future__ import annotations

import json
import re
import tomllib
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from pytest_aite.config.apps import App, Documents, Model, Scope
from pytest_aite.config.browser_options import BrowserOptions, HttpAuth, Proxy
from pytest_aite.config.demo import Demo, DemoUser
from pytest_aite.config.exploring import Audit, Explore
from pytest_aite.config.models import AiteConfig, ConfigError, GitLab, Profile
from pytest_aite.config.servers import WebServer
from pytest_aite.support.child_pytest import GITLAB_TOKEN
from pytest_aite.support.credentials import is_credential_name
from pytest_aite.support.system.host import has_folder
from pytest_aite.support.text import did_you_mean, encoding_of, quote, refuse_half_characters

CONFIG_FILE = "aite.config.json"
_ROOT_MARKS = (CONFIG_FILE, "pytest.toml", "pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg", "setup.py")
MAX_CONFIG_BYTES = 1024 * 1024


def find_root(here: Path, otherwise: Path | None = None) -> Path:
    """The nearest folder with our config, or one that pytest would take for its rootdir."""
    marked = (folder for folder in (here, *here.parents) if any((folder / mark).exists() for mark in _ROOT_MARKS))
    return next(marked, otherwise or here)


def has_config(folder: Path) -> bool:
    """One that cannot be read counts, so that its error is heard."""
    try:
        return (folder / CONFIG_FILE).exists() or _section_in(folder / "pyproject.toml") is not None
    except ConfigError:
        return True


def _section_in(pyproject: Path) -> Any:
    return _parse(pyproject).get("tool", {}).get("aite") if pyproject.is_file() else None


def load_config(folder: Path) -> AiteConfig:
    """Raises ConfigError."""
    own, shared = folder / CONFIG_FILE, folder / "pyproject.toml"
    in_toml = _section_in(shared)
    if own.exists() and in_toml is not None:
        raise ConfigError(f"{own} and [tool.aite] in {shared} both hold a config: keep one")
    place = str(own) if own.exists() else f"{shared} [tool.aite]"
    config = _validated(_parse(own) if own.exists() else in_toml or {}, place)
    for path in (folder / Path(name).expanduser() for name in config.include):
        config = _with_included(config, path) if path.exists() else config
    if config.server and not config.base_url:
        config = config.model_copy(update={"base_url": config.server[0].url})
    apps = {name: app.model_copy(update={"url": app.url or config.base_url}) for name, app in config.apps.items()}
    config = config.model_copy(update={"apps": apps}) if apps else config
    for name, app in apps.items():
        try:
            if not app.url:
                raise ConfigError('it needs a "url", since the config has no "base_url"')
            if app.profile is not None:
                config.profile_named(app.profile)
        except ConfigError as error:
            raise ConfigError(f"{place}: apps.{name}: {error}") from None
    owners: dict[Path, str] = {}
    for name, profile in config.profiles.items():
        if (other := owners.setdefault(profile.folder(name, folder), name)) != name:
            raise ConfigError(f"{place}: the profiles {quote(other)} and {quote(name)} have the same folder")
    programs = {"chrome": config.chrome, "firefox": config.firefox}
    paths = {key: str(folder / Path(name).expanduser()) for key, name in programs.items() if name and has_folder(name)}
    return config.model_copy(update=paths) if paths else config


def _validated(content: object, place: str) -> AiteConfig:
    try:
        return AiteConfig.model_validate(content)
    except ValidationError as error:
        raise ConfigError("\n".join(f"{place}: {_explain(dict(fault))}" for fault in error.errors())) from None


def browser_options_from(given: dict[str, object]) -> BrowserOptions:
    """Raises ConfigError."""
    return _validated({"browser_options": given}, "aite.use").browser_options


def _with_included(config: AiteConfig, path: Path) -> AiteConfig:
    """Git may not have such a file, so it must not be able to change what a run does."""
    more = _validated(_parse(path), str(path))
    if others := sorted(more.model_fields_set - {"apps", "model", "json_schema"}):
        raise ConfigError(f'{path}: an included file may hold "apps" and "model", and not {quote(others[0])}')
    if twice := sorted(more.apps.keys() & config.apps.keys()):
        raise ConfigError(f"{path}: there is already an app {quote(twice[0])}")
    model = config.model.model_copy(update=more.model.model_dump(exclude_unset=True))
    return config.model_copy(update={"apps": config.apps | more.apps, "model": model})


def _section_at(place: tuple[str | int, ...]) -> type[BaseModel]:
    match place:
        case ("apps", _, "documents"):
            return Documents
        case ("apps", _, "scopes", _):
            return Scope
        case ("demo", "users", _):
            return DemoUser
        case ("browser_options", "http_auth") | ("variants", _, "http_auth"):
            return HttpAuth
        case ("browser_options", "proxy") | ("variants", _, "proxy"):
            return Proxy
    sections: dict[str | int, type[BaseModel]] = {"profiles": Profile, "gitlab": GitLab, "apps": App, "model": Model}
    sections |= {"audit": Audit, "explore": Explore, "demo": Demo, "server": WebServer}
    sections |= {"browser_options": BrowserOptions, "variants": BrowserOptions}
    return sections[place[0]] if place else AiteConfig


def _parse(path: Path) -> Any:
    try:
        if path.stat().st_size > MAX_CONFIG_BYTES:
            raise ConfigError(f"{path} is over the limit of 1 MB")
        data = path.read_bytes()
        text = re.sub(r"\r\n?", "\n", data.decode(encoding_of(data))).removesuffix("\x1a")
        if path.suffix == ".toml":
            return tomllib.loads(text)
        refuse_half_characters(content := json.loads(text.strip() or "{}", object_pairs_hook=_without_repeats))
        return content
    except UnicodeDecodeError as error:
        raise ConfigError(f"{path}: byte {error.start} is not {error.encoding}: save the file as UTF-8") from None
    except (OSError, ValueError, RecursionError) as error:
        raise ConfigError(f"{path} cannot be read: {error}") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"the key {quote(key)} stands twice")
        found[key] = value
    return found


def _explain(fault: dict[str, Any]) -> str:
    key = ".".join(map(str, fault["loc"]))
    if fault["type"] == "extra_forbidden":
        model = _section_at(fault["loc"][:-1])
        known = [name for name in model.model_fields if name != "json_schema"]
        is_spelt_otherwise = re.sub("[-_]", "", str(fault["loc"][-1]).lower()) in (
            name.replace("_", "") for name in known
        )
        if is_credential_name(str(fault["loc"][-1])) and not is_spelt_otherwise:
            cure = f"Put it in {GITLAB_TOKEN}" if model is GitLab else "Read it as ${secret.NAME} in a login fragment"
            cure = "Name the variable that holds it in password_env" if model in (Explore, HttpAuth, Proxy) else cure
            return f"{key}: the config must hold no credential. {cure}"
        hint = did_you_mean(str(fault["loc"][-1]), known) or f"the keys are {', '.join(known)}"
        return f"unknown key {quote(key)}: {hint}"
    if not key and fault["type"] == "value_error":
        return str(fault["msg"].removeprefix("Value error, "))
    if not key:
        return 'it must be one object, such as {"base_url": "http://127.0.0.1:8000"}'
    return f"{key}: {fault['msg'].removeprefix('Value error, ')}"
