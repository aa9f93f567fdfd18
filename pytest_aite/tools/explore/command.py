"""One run of `aite explore`: its set-up, its progress on the terminal, and what it leaves."""

from __future__ import annotations

import contextlib
import importlib.metadata
import os
import re
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import urljoin, urlsplit

from pytest_aite.audit import Severity
from pytest_aite.audit.catalogue import Catalogue, RuleError
from pytest_aite.browser.errors import LaunchError
from pytest_aite.browser.process import LaunchOptions
from pytest_aite.config import ConfigError, checked_base_url, chrome_arguments, find_root, load_config
from pytest_aite.drivers.launcher import find_chrome
from pytest_aite.engine.standalone import standalone_browser
from pytest_aite.language.errors import ScriptError
from pytest_aite.report.latest import point_latest_at
from pytest_aite.support.errors import UserError
from pytest_aite.support.redaction import fit_to_show
from pytest_aite.support.run_ids import new_run_id
from pytest_aite.support.secrets import Secrets
from pytest_aite.support.system.file_locks import holding
from pytest_aite.support.system.host import relative_path
from pytest_aite.support.system.signals import termination_as_interrupt, uninterrupted
from pytest_aite.support.terminal import say
from pytest_aite.support.url_purposes import named
from pytest_aite.tools.explore import store
from pytest_aite.tools.explore.actor import ActionFailed, closing_pages
from pytest_aite.tools.explore.baseline import mark_new
from pytest_aite.tools.explore.explorer import Explorer
from pytest_aite.tools.explore.finding_log import FindingLog
from pytest_aite.tools.explore.html import ending_of, write_report
from pytest_aite.tools.explore.models import Ending, Exploration, ExploreError, Finding
from pytest_aite.tools.explore.progress import PROGRESS_FILE, Progress
from pytest_aite.tools.explore.scope import ExploreScope, as_chrome_spells, usual_prefix

ERRORS = (ConfigError, ExploreError, LaunchError, RuleError, ScriptError, UserError, OSError)
_SAVE_SECONDS = 10.0
_EXIT_CODES = {Ending.INTERRUPTED: 2, Ending.ERROR: 3}
_CLEAR_LINE = "\r\x1b[K"
_NO_REPORTS = "--disable-features=Reporting,NetworkErrorLogging"
"""Chrome itself posts these to an app that asks for them, and they cannot be intercepted."""


@dataclass(frozen=True)
class ExploreOptions:
    url: str | None
    prefix: str | None
    profile: str | None
    user_env: str | None
    password_env: str | None
    submits: bool
    baseline: Path | None
    resumes: bool
    results: Path | None
    is_headed: bool
    chrome: str | None
    load_rules: RuleLoader


RuleLoader = Callable[[Path], list[object] | None]
"""Gives the rules that a project's conftests and plugins add, or None if pytest cannot start."""


def catalogue_of(load_rules: RuleLoader, root: Path, off: Iterable[str]) -> Catalogue:
    if (added := load_rules(root)) is None:
        raise UserError("pytest cannot load this project's conftest or plugins, which may add audit rules")
    return Catalogue.of(added, off)


class ExploreCommand:
    def __init__(self, options: ExploreOptions, budgets: Mapping[str, float]) -> None:
        """All that can be refused is, before a browser starts or a folder is made."""
        self._options, self._root = options, find_root(Path.cwd())
        self._config = config = load_config(self._root)
        self._budgets = config.explore.model_copy(update=budgets)
        self._results = options.results or self._root / "results"
        self._baseline = store.read_findings(options.baseline) if options.baseline else None
        self._progress, self._folder = self._resumed() if options.resumes else self._fresh()
        self._found = self._progress.found
        self._scope = ExploreScope(self._progress.start, self._progress.prefix, config, options.submits)
        if self._found.profile:
            config.profile_named(self._found.profile)
        arguments = (*chrome_arguments(config), *([] if options.submits else [_NO_REPORTS]))
        self._launch = LaunchOptions(find_chrome(options.chrome, config.chrome), arguments, options.is_headed)
        self._catalogue = catalogue_of(options.load_rules, self._root, config.audit.off)
        self._saved_at = self._began = time.monotonic()
        self._seconds_before = self._found.seconds

    def _address(self) -> str:
        url, base = self._options.url or "", self._config.base_url
        if not re.match(r"https?://", url, re.IGNORECASE) and (not base or re.match(r"[\w.-]+:", url)):
            raise UserError("give a URL that begins with http:// or https://, or set base_url in the config")
        try:
            address = checked_base_url(urljoin(base or "", url))
            if urlsplit(address).username is not None:
                raise ValueError("the URL holds a name or a password: use --user-env and --password-env")
            return as_chrome_spells(address)
        except ValueError as error:
            raise UserError(error) from None

    def _fresh(self) -> tuple[Progress, Path]:
        options, given, url = self._options, self._config.explore, self._address()
        user, password = options.user_env or given.user_env, options.password_env or given.password_env
        if user and not password:
            raise UserError("--user-env needs --password-env")
        # A value that was given in place of a name must not be printed.
        for option, name in (("--user-env", user), ("--password-env", password)):
            if name and not (re.fullmatch(r"[A-Za-z_]\w*", name) and os.environ.get(name, "").strip()):
                told = f" {name}" if re.fullmatch(r"[A-Z_]+", name) else ""
                raise UserError(f"{option}{told} does not name an environment variable that is set")
        prefix, started = f"/{options.prefix.lstrip('/')}" if options.prefix else usual_prefix(url), datetime.now(UTC)
        secrets = Secrets()
        secrets.add(os.environ.get(password or "", ""))
        found = Exploration(
            id=new_run_id(started),
            url=fit_to_show(url, secrets),
            prefix=secrets.redact(prefix),
            profile=options.profile,
            started=started,
            aite_version=importlib.metadata.version("pytest-aite"),
        )
        progress = Progress(found=found, start=url, prefix=prefix, user_env=user, password_env=password)
        progress.is_prefix_given = bool(options.prefix)
        return progress, self._results / found.id

    def _resumed(self) -> tuple[Progress, Path]:
        options = self._options
        progress, folder = store.unfinished(self._results, self._address() if options.url else None)
        kept = {
            "--prefix": (options.prefix and f"/{options.prefix.lstrip('/')}", progress.prefix),
            "--profile": (options.profile, progress.found.profile),
            "--user-env": (options.user_env, progress.user_env),
            "--password-env": (options.password_env, progress.password_env),
        }
        if changed := [option for option, (given, stored) in kept.items() if given not in (None, stored)]:
            raise UserError(f"{changed[0]} differs from that of the exploration in {relative_path(folder)}")
        return progress, folder

    def run(self, fails_from: Severity) -> int:
        found = self._found
        found.error, found.ended, found.rules_off = None, Ending.INTERRUPTED, list(self._config.audit.off)
        refusal = f"another process is exploring into {relative_path(self._folder)}"
        with holding(self._folder / ".lock", refusal), termination_as_interrupt():
            if self._config.browser_options.browser == "firefox":
                say("Firefox cannot explore, so this is done in Chromium.")
            say(f"{'Going on with' if self._options.resumes else 'Exploring'} {found.url}")
            self._explore()
        (self._folder / ".lock").unlink(missing_ok=True)
        if found.error and not found.states:
            with contextlib.suppress(OSError):
                self._folder.rmdir()
            raise UserError(found.error)
        self._sum_up()
        counted = (one for one in found.findings if one.is_new is not False and one.severity.rank <= fails_from.rank)
        return _EXIT_CODES.get(found.ended, int(any(counted)))

    def _explore(self) -> None:
        found, progress = self._found, self._progress
        browser = standalone_browser(
            self._root,
            self._config,
            self._launch,
            progress.start,
            found.profile,
            hosts_from_config=True,
            audits=True,
        )
        with contextlib.suppress(KeyboardInterrupt), browser as runner, closing_pages(runner):
            secrets = runner.commands.options.worker.secrets
            secrets.add(os.environ.get(progress.password_env or "", ""))
            finding_log = FindingLog(found, self._folder, secrets, progress.password_env)
            finding_log.on_finding = self._announce
            try:
                explorer = Explorer(runner, self._scope, self._catalogue, self._budgets, progress, finding_log)
                found.ended = explorer.explore(self._after_move)
            except (*ERRORS, ActionFailed) as error:
                found.ended, found.error = Ending.ERROR, finding_log.shown(str(error))
            finally:
                with uninterrupted():
                    self._status("")
                    if found.states or not found.error:
                        self._save()
                        write_report(found, self._folder)
                        point_latest_at(self._folder)

    def _save(self) -> None:
        found, self._saved_at = self._found, time.monotonic()
        found.seconds = round(self._seconds_before + self._saved_at - self._began, 1)
        found.moves_left = len(self._progress.moves)
        mark_new(found, self._baseline)
        store.write_findings(found, self._folder, self._config)
        if found.ended is Ending.COMPLETE:
            (self._folder / PROGRESS_FILE).unlink(missing_ok=True)
        else:
            store.write_progress(self._progress, self._folder)

    def _after_move(self) -> None:
        found, now = self._found, time.monotonic()
        counts = f"{len(found.states)} states, {len(found.findings)} findings, {len(self._progress.moves)} moves to go"
        self._status(f"{now - self._began:.0f} s: {counts}")
        # So that even a run that is killed can go on.
        if now - self._saved_at > _SAVE_SECONDS:
            self._save()
            if not sys.stderr.isatty():
                print(f"{now - self._began:.0f} s: {counts}", file=sys.stderr, flush=True)

    def _status(self, text: str) -> None:
        if sys.stderr.isatty():
            print(_CLEAR_LINE + text, end="", file=sys.stderr, flush=True)

    def _announce(self, finding: Finding) -> None:
        self._status("")
        place = finding.places[0]
        say(f"{finding.severity:<6}  {finding.rule}  {named(place.url, self._found.url)}  {place.message}")

    def _sum_up(self) -> None:
        found = self._found
        counts = ", ".join(
            f"{sum(one.severity is severity for one in found.findings)} {severity}" for severity in Severity
        )
        say(
            "",
            f"Findings: {counts}. States: {len(found.states)}.",
            f"Kinds of page whose controls were used: {len(found.controls_used)}. Journeys: {len(found.journeys)}.",
            f"Not clicked: {len(found.withheld)}. Time: {found.seconds:.0f} s.",
        )
        if self._baseline:
            fresh = [one for one in found.findings if one.is_new]
            say(
                f"New since the baseline: {len(fresh) or 'none'}",
                *(f"  {one.id}  {one.places[0].message}" for one in fresh),
            )
        if found.skipped:
            say(f"Commands that could not be done: {len(found.skipped)}. The report lists them.")
        say(*filter(None, [*found.notices, ending_of(found)]))
        say(f"Report: {relative_path(self._folder / 'report.html')}")
        if any(one.script for one in found.findings):
            say(f"To run the findings' scripts: pytest {relative_path(self._folder / 'findings')}")
