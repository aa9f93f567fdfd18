"""What the config may hold."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StrictBool,
    StrictInt,
    TypeAdapter,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from pytest_aite.config.apps import App, Model
from pytest_aite.config.browser_options import BrowserOptions
from pytest_aite.config.demo import Demo
from pytest_aite.config.exploring import Audit, Explore
from pytest_aite.config.servers import Seconds, WebServer
from pytest_aite.config.validators import checked_base_url, dns_server, without_password
from pytest_aite.language.statements import parse_target
from pytest_aite.support.child_pytest import GITLAB_TOKEN
from pytest_aite.support.system.host import split_command
from pytest_aite.support.text import did_you_mean, quote
from pytest_aite.support.urls import host_pattern

FirefoxPreferences = dict[str, StrictBool | StrictInt | str]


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
        default=False, description="Whether a public or internal project may get screenshots and what the page showed."
    )
    attach_in_schedule: bool = Field(
        default=False, description="Whether `aite schedule` attaches screenshots and the report."
    )
    timeout: float = Field(default=15, gt=0, le=600, description="Seconds to wait for the server.")

    @field_validator("url")
    @classmethod
    def _check_url(cls, url: str) -> str:
        parts = urlsplit(url.strip())
        if parts.username is not None or parts.query:
            raise ValueError(f"it must be the server's URL alone. The token goes in {GITLAB_TOKEN}")
        return checked_base_url(url).rstrip("/").removesuffix("/api/v4")

    def project_for(self, covers: list[str]) -> str:
        """That of the first id that has one. An id as it stands comes before a pattern."""
        for one in covers:
            for pattern in sorted(self.projects, key=lambda pattern: "*" in pattern):
                if re.fullmatch(".*".join(map(re.escape, pattern.split("*"))), one):
                    return str(self.projects[pattern])
        return str(self.project)


def _as_command(given: object) -> object:
    return {"command": given} if isinstance(given, str) else given


def _as_list(given: object) -> object:
    return [given] if isinstance(given, dict) else given


def _as_words(given: object) -> object:
    return split_command(given) if isinstance(given, str) else given


class AiteConfig(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, title="pytest-aite config")

    json_schema: str | None = Field(default=None, alias="$schema", description="For editors. It is not read.")
    base_url: str | None = Field(default=None, description="What a relative URL joins.")
    server: Annotated[
        list[WebServer], BeforeValidator(_as_list, json_schema_input_type=WebServer | list[WebServer])
    ] = Field(default=[], description="The apps that a run starts. The first one's URL is the default base URL.")
    timeout: Seconds | None = Field(default=None, description="How long commands wait. The default is 5s.")
    browser_options: BrowserOptions = Field(default=BrowserOptions(), description="For every test.")
    variants: dict[str, BrowserOptions] = Field(
        default={}, description="Each test runs once for each, with its options on top of `browser_options`."
    )
    allow: list[str] | None = Field(
        default=None,
        description="The hosts that tests may read, beside loopback and the base URL's. `*.` covers subdomains.",
    )
    chrome: str | None = Field(default=None, description="Chrome's executable: a path, or a name on PATH.")
    chrome_args: list[str] = Field(default=[], description="More arguments for Chrome.")
    firefox: str | None = Field(default=None, description="Firefox's executable: a path, or a name on PATH.")
    firefox_prefs: FirefoxPreferences = Field(
        default={}, description="More preferences for Firefox, as in about:config."
    )
    launch: Annotated[list[str] | None, BeforeValidator(_as_words, json_schema_input_type=list[str] | str | None)] = (
        Field(
            default=None,
            min_length=1,
            description="The command of an app, such as an Electron one, to test in place of Chrome.",
        )
    )
    connect: str | None = Field(
        default=None, description="The debugging address of a browser or an app that is running."
    )
    testid_attribute: str = Field(
        default="data-testid", pattern=r"^[^\s\"'<>/=]+$", description="What `testid:` reads."
    )
    profiles: dict[str, Profile] = Field(default={}, description="The names that `needs session` and `on:` may use.")
    checks: str = Field(
        default="scripts/checks", min_length=1, description="The folder of the checks that `call` runs."
    )
    keep_runs: Annotated[int, Field(ge=1)] | Literal["all"] | None = Field(
        default=None, description="How many runs' folders are kept in the results folder. Default: 50."
    )
    download_limit_mb: int = Field(default=500, ge=1, description="How much one test's pages may download in all.")
    probes: bool = Field(default=True, description="Whether the network and this machine are probed after a failure.")
    reference_dns: str | None = Field(
        default=None,
        description="A DNS server whose answers are taken to be right, as an IP address with an optional port.",
    )
    noise: list[Annotated[str, Field(min_length=1)]] = Field(
        default=[], description="Parts of URLs whose requests and scripts are never the cause of a failure."
    )
    gitlab: GitLab | None = Field(default=None, description="Where `aite verdict` and `aite schedule` open issues.")
    apps: dict[str, App] = Field(default={}, description="The apps that `aite plan` and `aite author` know, by name.")
    include: list[Annotated[str, Field(min_length=1)]] = Field(
        default=[], description="Files with further `apps`, or a `model`. One that is missing is skipped."
    )
    model: Annotated[Model, BeforeValidator(_as_command, json_schema_input_type=Model | str)] = Field(
        default=Model(), description="The model's command, alone or with a budget."
    )
    audit: Audit = Field(default=Audit(), description="The rules of `verify healthy` and `aite explore`.")
    demo: Demo = Field(default=Demo(), description="The pace and the look of demo videos.")
    explore: Explore = Field(default=Explore(), description="What `aite explore` may do, and its budgets.")

    def app_named(self, name: str) -> App:
        """Raises ConfigError."""
        if name not in self.apps:
            hint = did_you_mean(name, self.apps) or 'add it under "apps" in the config, or run aite init'
            raise ConfigError(f"unknown app {quote(name)}: {hint}")
        return self.apps[name]

    def app_of(self, file: Path, root: Path) -> str | None:
        """The one in whose folder a test lies."""
        folders = {name: Path(os.path.normpath(root / app.folder(name))) for name, app in self.apps.items()}
        holders = (name for name, folder in folders.items() if file.is_relative_to(folder))
        return max(holders, key=lambda name: len(folders[name].parts), default=None)

    @property
    def with_account(self) -> list[str]:
        return [name for name, profile in self.profiles.items() if profile.account]

    def profile_named(self, name: str) -> Profile:
        """Raises ConfigError."""
        if name not in self.profiles:
            hint = did_you_mean(name, self.profiles) or 'add it under "profiles" in the config'
            raise ConfigError(f"unknown profile {quote(name)}: {hint}")
        return self.profiles[name]

    def variant_named(self, name: str) -> BrowserOptions:
        """Raises ConfigError."""
        if name not in self.variants:
            hint = did_you_mean(name, self.variants) or 'add it under "variants" in the config'
            raise ConfigError(f"unknown variant {quote(name)}: {hint}")
        return self.variants[name]

    @model_validator(mode="after")
    def _check_demo_users(self) -> AiteConfig:
        for name in (name for name in (*self.demo.users, *(self.demo.show or ())) if name not in self.profiles):
            hint = did_you_mean(name, self.profiles) or 'add it under "profiles"'
            raise ValueError(f"demo: unknown profile {quote(name)}: {hint}")
        return self

    @field_validator("connect")
    @classmethod
    def _check_connect(cls, given: str | None, info: ValidationInfo) -> str | None:
        if given is None:
            return None
        if info.data.get("launch"):
            raise ValueError('give either it or "launch"')
        parts = urlsplit(given.strip() if "://" in given else f"http://{given.strip()}")
        is_socket = parts.scheme in ("ws", "wss")
        if not parts.hostname or not (is_socket or parts.scheme == "https" or (parts.scheme == "http" and parts.port)):
            raise ValueError("it must be an address such as 127.0.0.1:9222, or begin with ws://")
        if "/devtools/page/" in parts.path:
            raise ValueError("this is one page's URL: give the browser's, such as 127.0.0.1:9222")
        return parts.geturl()

    @field_validator("profiles", "apps", "variants")
    @classmethod
    def _check_names(cls, named: dict[str, object], info: ValidationInfo) -> dict[str, object]:
        what = {"apps": "an app", "variants": "a variant"}.get(info.field_name or "", "a profile")
        if bad := [name for name in named if not re.fullmatch(r"\w[\w.@-]*", name)]:
            raise ValueError(f"{quote(bad[0])} is no name for {what}: use letters, digits, _, -, . and @")
        return named

    @field_validator("reference_dns")
    @classmethod
    def _check_reference_dns(cls, server: str | None) -> str | None:
        if server is not None:
            dns_server(server)
        return server

    @field_validator("base_url")
    @classmethod
    def _check_base_url(cls, url: str | None) -> str | None:
        return url and without_password(url)

    @field_validator("allow")
    @classmethod
    def _check_hosts(cls, hosts: list[str] | None) -> list[str] | None:
        return hosts and [host_pattern(host) for host in hosts]


def firefox_preferences(config: AiteConfig) -> FirefoxPreferences:
    """Raises ConfigError."""
    try:
        return config.firefox_prefs | TypeAdapter(FirefoxPreferences).validate_json(
            os.environ.get("AITE_FIREFOX_PREFS") or "{}"
        )
    except ValidationError:
        raise ConfigError("AITE_FIREFOX_PREFS must be a JSON object of texts, whole numbers and booleans") from None


def chrome_arguments(config: AiteConfig) -> tuple[str, ...]:
    """Raises ConfigError."""
    try:
        return (*config.chrome_args, *split_command(os.environ.get("AITE_CHROME_ARGS", "")))
    except ValueError as error:
        raise ConfigError(f"AITE_CHROME_ARGS cannot be split as a shell would: {error}") from None
