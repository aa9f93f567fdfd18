"""What one pytest process holds for all its browser tests."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

import pytest

from pytest_aite.browser.process import BridgeSettings, LaunchOptions, external_launch
from pytest_aite.config import AiteConfig, ConfigError, checked_base_url, chrome_arguments, load_config
from pytest_aite.config.browser_options import BrowserName, BrowserOptions
from pytest_aite.config.defaults import DEFAULT_TIMEOUT
from pytest_aite.config.scripts import linker_for
from pytest_aite.engine.context.options import RunOptions
from pytest_aite.engine.context.worker import WorkerState
from pytest_aite.plugin.options import results_folder, root_of
from pytest_aite.plugin.redacting import Redactor
from pytest_aite.plugin.remote import files_of
from pytest_aite.plugin.resources import RESOURCES, Resources
from pytest_aite.plugin.result_collector import ResultCollector
from pytest_aite.plugin.rules import rules_from
from pytest_aite.plugin.servers import ServerFailed, are_needed
from pytest_aite.plugin.stash_keys import NAMED_URLS, STREAMS
from pytest_aite.report.folders import LAST_PASSES
from pytest_aite.report.terminal import Paths
from pytest_aite.results import TestResult
from pytest_aite.support.system.host import escape_unprintable, has_display
from pytest_aite.support.system.signals import termination_as_interrupt, uninterrupted

if TYPE_CHECKING:
    from pytest_aite.engine.context.observer import Observer
    from pytest_aite.engine.runner.runner import TestRunner
    from pytest_aite.plugin.video import VideoMode


class Run:
    def __init__(self, config: pytest.Config, run_id: str, video: VideoMode | None) -> None:
        self._config, self._video = config, video
        self.paths = Paths(root_of(config), results_folder(config) / run_id, config.invocation_params.dir)
        worker_input = getattr(config, "workerinput", {})
        self._is_remote = worker_input.get("aite_is_remote", False)
        owner = None if self._is_remote else worker_input.get("aite_controller")
        self._resources = config.stash.get(RESOURCES, None) or Resources(
            self.paths.root, run_id, owner, is_parallel=bool(worker_input)
        )
        self.servers, secrets = self._resources.servers, self._resources.secrets
        self.collector, self.redactor = ResultCollector(config, self.paths, secrets), Redactor(config, secrets)
        self.collected = 0
        self.adjust: Callable[[RunOptions], RunOptions] = lambda options: options
        """For the plugins of `aite schedule` and `aite author`, which no fixture may overrule."""
        self.observers: list[Callable[[RunOptions, TestResult], Observer]] = []
        self.on_failure: Callable[[TestRunner], object] | None = None
        self.on_script_end: Callable[[TestRunner], object] | None = None
        if video:
            self.observers.append(video.observer_for)
        self.unsaved: dict[str, bytes] = {}
        self.before_posting: Callable[[], None] = lambda: None
        """For a `posts` test that a Python test runs. It may skip that."""
        # pytest would escape a whole report, line breaks included, for one character that its output lacks.
        escape_unprintable(*config.stash[STREAMS])
        self._cleanups = contextlib.ExitStack()
        self._cleanups.enter_context(termination_as_interrupt())
        self._cleanups.enter_context(self.redactor.installed())
        self._cleanups.callback(self.collector.close)
        if RESOURCES not in config.stash:
            self._cleanups.callback(self._resources.close)

    @functools.cached_property
    def aite_config(self) -> AiteConfig:
        try:
            return load_config(self.paths.root)
        except ConfigError as error:
            message = str(error)
        pytest.fail(message, pytrace=False)

    @functools.cached_property
    def worker(self) -> WorkerState:
        held, linker = self._resources, linker_for(self.paths.root, self.aite_config, self.unsaved)
        return WorkerState(self.paths.root, linker, held.pool, held.secrets, held.named_hosts)

    @functools.cached_property
    def variants(self) -> list[str]:
        """Those that this run is to run."""
        named = self._config.getoption("aite_variant") or []
        return [name for name in self.aite_config.variants if name in named or not named]

    def start_servers(self, request: pytest.FixtureRequest, config: AiteConfig, base_url: object = None) -> None:
        """If the test needs them. One that fails stops the run."""
        urls = request.node.stash.get(NAMED_URLS, None)
        try:
            if config.server and are_needed(config, str(base_url) if base_url else None, urls):
                self.servers.start(config.server)
            self.servers.begin_test()
        except ServerFailed as error:
            message = str(error)
        else:
            return
        request.session.shouldfail = message.partition("\n")[0]
        pytest.fail(message, pytrace=False)

    def options(
        self,
        request: pytest.FixtureRequest,
        config: AiteConfig,
        base_url: str | None,
        bridge: BridgeSettings,
        profile: str | None,
    ) -> RunOptions:
        option = self._config.getoption
        try:
            # A live server's fixture may be an object that reads as its URL.
            base_url = checked_base_url(str(base_url)) if base_url else None
            if profile is not None:
                config.profile_named(profile)
            arguments = chrome_arguments(config)
            self.collector.hold_folder()
        except (ConfigError, ValueError, OSError) as error:
            cause = {OSError: "the results cannot be written: ", ValueError: "the base URL "}
            message = next((text for kind, text in cause.items() if isinstance(error, kind)), "") + str(error)
        else:
            is_headed = option("aite_headed") or (option("aite_pause") and has_display())
            external = None if option("aite_chrome") else external_launch(config, self.paths.root)
            if named := option("aite_browser"):
                chosen = config.browser_options.overlaid(BrowserOptions(browser=named))
                config = config.model_copy(update={"browser_options": chosen})

            def launch(browser: BrowserName | None) -> LaunchOptions:
                from pytest_aite.drivers.launcher import firefox_launch

                if browser == "firefox":
                    found = firefox_launch(config, option("aite_firefox"), "--aite-firefox", headed=is_headed)
                else:
                    found = external or LaunchOptions(str(request.getfixturevalue("aite_chrome")), arguments, is_headed)
                return replace(found, bridge=bridge)

            return RunOptions(
                self.worker,
                config.model_copy(update={"probes": False}) if option("aite_no_probes") else config,
                launch,
                self.paths.run_folder,
                base_url,
                (config.timeout or DEFAULT_TIMEOUT) if option("aite_timeout") is None else option("aite_timeout"),
                screenshots_all_steps=option("aite_shots") == "all",
                traces=option("aite_trace"),
                last_passes=self.paths.run_folder.with_name(LAST_PASSES),
                profile=profile,
                updates_baselines=option("aite_update_baselines"),
                refreshes_auth=option("aite_refresh_auth"),
                reuses_contexts=not option("aite_fresh_contexts"),
                mutation=tuple(option("aite_mutation") or ()) or None,
                may_write_locks=option("aite_mutation") is None,
                contributed_checks=lambda: _contributed_checks(request),
                contributed_rules=lambda: rules_from(request.node.ihook, request.config),
            )
        pytest.fail(message, pytrace=False)

    def prepare(self, request: pytest.FixtureRequest, options: RunOptions, result: TestResult) -> RunOptions:
        """For a test that is about to run. Gives the options as the modes have adjusted them."""
        options = self.adjust(options)
        if request.path.suffix == ".py":
            self.worker.note_secrets_named_in(request.path)
        self.collector.running, self.collector.keep_runs = result, options.config.keep_runs
        return self._video.adjust(options) if self._video else options

    def pack_for_controller(self, report: pytest.TestReport, result: TestResult) -> None:
        report.aite_keep_runs = self.collector.keep_runs  # type: ignore[attr-defined]
        if self._is_remote:
            report.aite_files = files_of(result, self.paths)  # type: ignore[attr-defined]

    def finish(self, session: pytest.Session) -> None:
        with uninterrupted():
            self.collector.troubles += self.worker.flush_locks() if "worker" in vars(self) else []
            written = self.collector.finish(session)
        if written and (receipt := self._config.getoption("aite_receipt")):
            receipt.write_bytes(bytes(self.paths.run_folder))
        if written and self._video:
            self._video.conclude(session, written, self.paths.run_folder)
        if written:
            self._config.hook.pytest_aite_run_finished(config=self._config, run=written, folder=self.paths.run_folder)

    def close(self) -> None:
        self._cleanups.close()


def _contributed_checks(request: pytest.FixtureRequest) -> dict[str, Callable[..., object]]:
    """The nearest conftest's come first, and win."""
    given = request.node.ihook.pytest_aite_checks(config=request.config)
    return {name: check for checks in reversed(given) for name, check in checks.items()}
