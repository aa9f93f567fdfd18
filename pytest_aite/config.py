"""The optional config: `aite.config.json`, or `[tool.aite]` in pyproject.toml."""

from __future__ import annotations

import ipaddress
import json
import os
import re
import shlex
import tomllib
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, field_validator

from pytest_aite.language.errors import did_you_mean, quote
from pytest_aite.language.source import encoding_of
from pytest_aite.language.statements import parse_target

CONFIG_FILE = "aite.config.json"
GITLAB_TOKEN = "AITE_GITLAB_TOKEN"
"""The environment variable that holds it."""
_ROOT_MARKS = (CONFIG_FILE, "pytest.toml", "pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg", "setup.py")
MAX_CONFIG_BYTES = 1024 * 1024


class ConfigError(Exception):
    """A config or an option that cannot be used. The message names the cause."""


class Profile(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    dir: str | None = Field(
        default=None, description="Its folder, from the config's. The default is `.aite/profiles/NAME`."
    )
    account: str | None = Field(default=None, pattern=r"[^\s@]", description="Who is signed in there.")
    account_target: str | None = Field(default=None, description="The target at which the app shows who is signed in.")
    login: str | None = Field(
        default=None, min_length=1, description="A fragment that signs it in, from the config's folder."
    )

    @field_validator("account_target")
    @classmethod
    def _check_target(cls, target: str | None) -> str | None:
        if target is not None:
            parse_target(target)
        return target

    def folder(self, name: str, root: Path) -> Path:
        return (root / Path(self.dir or f".aite/profiles/{name}").expanduser()).resolve()


def _project_name(name: str | int) -> str:
    if not re.fullmatch(r"[\w.-]+(/[\w.-]+)+|\d+", str(name)):
        raise ValueError(f"{quote(str(name))} is not a project's path, such as group/app, or its id")
    return str(name)


ProjectName = Annotated[str | int, AfterValidator(_project_name)]


class GitLab(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    url: str = Field(description="The server, such as https://gitlab.example.")
    project: ProjectName = Field(description="Where issues go: a path such as group/app, or an id.")
    projects: dict[str, ProjectName] = Field(
        default={}, description="Other projects, by `covers` id. `*` stands for any text."
    )
    labels: list[Annotated[str, Field(pattern=r"^[^,]+$")]] = Field(default=[], description="For each new issue.")
    page_content_if_not_private: bool = Field(
        default=False, description="Whether a public or internal project may get pictures and what the page showed."
    )
    attach_in_schedule: bool = Field(
        default=False, description="Whether `aite schedule` attaches pictures and the report."
    )
    timeout: float = Field(default=15, gt=0, le=600, description="Seconds to wait for the server.")

    @field_validator("url")
    @classmethod
    def _check_url(cls, url: str) -> str:
        parts = urlsplit(url.strip())
        if parts.username is not None or parts.query:
            raise ValueError(f"it must be the server's address alone. The token goes in {GITLAB_TOKEN}")
        return checked_base_url(url).rstrip("/").removesuffix("/api/v4")

    def project_for(self, covers: list[str]) -> str:
        """That of the first id that has one. An id as it stands comes before a pattern."""
        for one in covers:
            for pattern in sorted(self.projects, key=lambda pattern: "*" in pattern):
                if re.fullmatch(".*".join(map(re.escape, pattern.split("*"))), one):
                    return str(self.projects[pattern])
        return str(self.project)


class AiteConfig(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, title="pytest-aite config")

    json_schema: str | None = Field(default=None, alias="$schema", description="For editors. It is not read.")
    base_url: str | None = Field(default=None, description="What a relative URL joins.")
    allow: list[str] | None = Field(
        default=None,
        description="The hosts that tests may read, beside loopback and the base URL's. `*.` covers subdomains.",
    )
    chrome: str | None = Field(default=None, description="Chrome's program: a path, or a name on PATH.")
    chrome_args: list[str] = Field(default=[], description="More arguments for Chrome.")
    testid_attribute: str = Field(
        default="data-testid", pattern=r"^[^\s\"'<>/=]+$", description="What `testid:` reads."
    )
    profiles: dict[str, Profile] = Field(default={}, description="The names that `needs session` and `on:` may use.")
    checks: str = Field(
        default="scripts/checks", min_length=1, description="The folder of the checks that `call` runs."
    )
    keep_runs: int | None = Field(
        default=None, ge=1, description="How many runs' folders are kept in the results folder. Default: all."
    )
    probes: bool = Field(default=True, description="Whether the network and this machine are probed after a failure.")
    reference_dns: str | None = Field(
        default=None,
        description="A DNS server whose answers are taken to be right, as an IP address with an optional port.",
    )
    noise: list[Annotated[str, Field(min_length=1)]] = Field(
        default=[], description="Parts of addresses whose requests and scripts are never the cause of a failure."
    )
    gitlab: GitLab | None = Field(default=None, description="Where `aite verdict` and `aite schedule` open issues.")

    @property
    def with_account(self) -> list[str]:
        return [name for name, profile in self.profiles.items() if profile.account]

    def profile_named(self, name: str) -> Profile:
        """Raises ConfigError."""
        if name not in self.profiles:
            hint = did_you_mean(name, self.profiles) or 'add it under "profiles" in the config'
            raise ConfigError(f"unknown profile {quote(name)}: {hint}")
        return self.profiles[name]

    @field_validator("profiles")
    @classmethod
    def _check_profiles(cls, profiles: dict[str, Profile]) -> dict[str, Profile]:
        if bad := [name for name in profiles if not re.fullmatch(r"\w[\w.@-]*", name)]:
            raise ValueError(f"{quote(bad[0])} is no name for a profile: use letters, digits, _, -, . and @")
        return profiles

    @field_validator("reference_dns")
    @classmethod
    def _check_reference_dns(cls, server: str | None) -> str | None:
        if server is not None:
            dns_server(server)
        return server

    @field_validator("base_url")
    @classmethod
    def _check_base_url(cls, url: str | None) -> str | None:
        if url and urlsplit(url.strip()).password:
            raise ValueError("it holds a password, and the config must hold no credential: use --aite-base-url")
        return url and checked_base_url(url)

    @field_validator("allow")
    @classmethod
    def _check_hosts(cls, hosts: list[str] | None) -> list[str] | None:
        return hosts and [host_pattern(host) for host in hosts]


_SECTIONS: dict[str, type[BaseModel]] = {"profiles": Profile, "gitlab": GitLab}


def checked_base_url(url: str) -> str:
    parts = urlsplit(url.strip())
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError(f"{quote(url)} is not an address such as http://127.0.0.1:8000")
    return url.strip()


def host_pattern(text: str) -> str:
    """The host in a name or an address, as Chrome spells it. A port plays no part."""
    try:
        host = urlsplit(text.strip() if "://" in text else f"//{text.strip()}").hostname or ""
        wildcard, name = ("*.", host[2:]) if host.startswith("*.") else ("", host)
        name = name.encode("idna").decode()
    except ValueError:
        name = ""
    if not re.fullmatch(r"[\w-]+(\.[\w-]+)*\.?|[0-9a-f:.]+", name):
        raise ValueError(f"{quote(text)} is not a host such as shop.example or *.shop.example")
    return wildcard + name


def dns_server(text: str) -> tuple[str, int]:
    """The address and the port in `10.0.0.53`, `10.0.0.53:5353`, `::1` or `[::1]:5353`."""
    try:
        parts = urlsplit(f"//[{text}]" if text.count(":") > 1 and "[" not in text else f"//{text}")
        return str(ipaddress.ip_address(parts.hostname or "")), parts.port or 53
    except ValueError:
        raise ValueError(f"{quote(text)} is not an IP address such as 10.0.0.53 or 10.0.0.53:5353") from None


def chrome_arguments(config: AiteConfig) -> tuple[str, ...]:
    """Raises ConfigError."""
    try:
        return (*config.chrome_args, *shlex.split(os.environ.get("AITE_CHROME_ARGS", "")))
    except ValueError as error:
        raise ConfigError(f"AITE_CHROME_ARGS cannot be split as a shell would: {error}") from None


def find_root(here: Path) -> Path:
    """The nearest folder with our config, or one that pytest would take for its rootdir."""
    return next(
        (folder for folder in (here, *here.parents) if any((folder / mark).exists() for mark in _ROOT_MARKS)), here
    )


def load_config(folder: Path) -> AiteConfig:
    """Raises ConfigError."""
    own, shared = folder / CONFIG_FILE, folder / "pyproject.toml"
    in_toml = _parse(shared).get("tool", {}).get("aite") if shared.is_file() else None
    if own.exists() and in_toml is not None:
        raise ConfigError(f"{own} and [tool.aite] in {shared} both hold a config: keep one")
    place = str(own) if own.exists() else f"{shared} [tool.aite]"
    try:
        config = AiteConfig.model_validate(_parse(own) if own.exists() else in_toml or {})
    except ValidationError as error:
        raise ConfigError("\n".join(f"{place}: {_explain(dict(fault))}" for fault in error.errors())) from None
    owners: dict[Path, str] = {}
    for name, profile in config.profiles.items():
        if (other := owners.setdefault(profile.folder(name, folder), name)) != name:
            raise ConfigError(f"{place}: the profiles {quote(other)} and {quote(name)} have the same folder")
    if config.chrome and "/" in config.chrome:
        return config.model_copy(update={"chrome": str(folder / Path(config.chrome).expanduser())})
    return config


def _parse(path: Path) -> Any:
    try:
        if path.stat().st_size > MAX_CONFIG_BYTES:
            raise ConfigError(f"{path} is over the limit of 1 MB")
        data = path.read_bytes()
        text = re.sub(r"\r\n?", "\n", data.decode(encoding_of(data))).removesuffix("\x1a")
        if path.suffix == ".toml":
            return tomllib.loads(text)
        return json.loads(text.strip() or "{}", object_pairs_hook=_without_repeats)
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
        model = _SECTIONS.get(fault["loc"][0], AiteConfig)
        if re.search("pass|secret|token|cookie|credential", str(fault["loc"][-1]), re.IGNORECASE):
            cure = f"Put it in {GITLAB_TOKEN}" if model is GitLab else "Read it as ${secret.NAME} in a login fragment"
            return f"{key}: the config must hold no credential. {cure}"
        known = [name for name in model.model_fields if name != "json_schema"]
        hint = did_you_mean(str(fault["loc"][-1]), known) or f"the keys are {', '.join(known)}"
        return f"unknown key {quote(key)}: {hint}"
    if not key:
        return 'it must be one object, such as {"base_url": "http://127.0.0.1:8000"}'
    return f"{key}: {fault['msg'].removeprefix('Value error, ')}"
