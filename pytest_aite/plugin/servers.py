"""The config's servers, for one process of a run. The first process that needs one starts its keeper for all."""

from __future__ import annotations

import contextlib
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from pytest_aite.config import AiteConfig, ConfigError
from pytest_aite.config.environment import expanded
from pytest_aite.config.servers import WebServer
from pytest_aite.support.child_pytest import GITLAB_TOKEN
from pytest_aite.support.credentials import redact_text, redact_urls
from pytest_aite.support.secrets import Secrets
from pytest_aite.support.system import native
from pytest_aite.support.text import printable
from pytest_aite.support.urls import host_in, is_loopback, normal_origin, parts_of, request_target

_KEEPER = (sys.executable, "-P", "-m", "pytest_aite.support.system.server_keeper")
_POLL_SECONDS = 0.02
_KEEPER_SECONDS = 15.0
_MAX_BYTES = 100_000
_MAX_LINES = 60
_MAX_LINE = 400
_COLOURS = re.compile(r"\x1b\[[\d;?]*[A-Za-z]")
_OF_PYTEST = ("PYTEST_CURRENT_TEST", "PYTEST_XDIST_")
"""They would depend on which test came first."""


class ServerFailed(Exception):
    pass


@dataclass
class _Running:
    server: WebServer
    folder: Path
    read_until: int = 0

    @property
    def title(self) -> str:
        return f"the server at {redact_urls(self.server.url)}"

    def share(self, secret: str) -> None:
        """All workers read the log, and only one may have seen this typed. The folder is as private as the log."""
        with contextlib.suppress(OSError), (self.folder / "secrets").open("a", encoding="utf-8") as shared:
            shared.write(f"{json.dumps(secret)}\n")

    def secrets(self) -> Secrets:
        secrets = Secrets()
        with contextlib.suppress(FileNotFoundError):
            for line in (self.folder / "secrets").read_text(encoding="utf-8").split("\n")[:-1]:
                secrets.add(json.loads(line))
        return secrets

    def trouble(self) -> str | None:
        """None while it is starting, and empty while it runs."""
        try:
            return native.retry_while_open(lambda: (self.folder / "state").read_text(encoding="utf-8"))
        except FileNotFoundError:
            return None if self.folder.exists() else "has been ended from outside"


class Servers:
    def __init__(self, root: Path, run_id: str, owner: int, secrets: Secrets) -> None:
        """They last as long as the process `owner`, at most."""
        self._root, self._owner, self._secrets = root, owner, secrets
        self._prefix = f"aite-server-{run_id}-"
        self._running: dict[int, _Running] = {}
        self._keepers: list[subprocess.Popen[bytes]] = []

    def start(self, servers: Iterable[WebServer]) -> None:
        """In their order, each once the one before it answers. Raises ServerFailed, also if one has exited since."""
        for number, server in enumerate(servers):
            if not (running := self._running.get(number)):
                running = self._running[number] = self._start(number, server)
                self._secrets.listeners.append(running.share)
                for secret in self._secrets.values:
                    running.share(secret)
            deadline = time.monotonic() + server.timeout + _KEEPER_SECONDS
            while (trouble := running.trouble()) is None and time.monotonic() < deadline:
                time.sleep(_POLL_SECONDS)
            if trouble != "":
                log = self._log(running, 0)
                raise ServerFailed(
                    f"{running.title} {trouble or 'did not start'}" + f"\nThe end of its log:\n{log}" * bool(log)
                )

    def are_up(self) -> bool:
        return all(running.trouble() == "" for running in self._running.values())

    def begin_test(self) -> None:
        for running in self._running.values():
            with contextlib.suppress(OSError):
                running.read_until = (running.folder / "log").stat().st_size

    def output_in_test(self) -> str:
        """What they have printed since the test began."""
        parts: list[str] = []
        for running in self._running.values():
            log, trouble = self._log(running, running.read_until), running.trouble()
            if log or trouble:
                parts += filter(None, [f"{running.title} {trouble or 'printed'}{':' * bool(log)}", log])
        return "\n".join(parts)

    def stop(self) -> None:
        """Returns once all of the run's have ended, whichever process started them."""
        if self._owner != os.getpid():
            return
        folders = list(Path(tempfile.gettempdir()).glob(f"{self._prefix}*"))
        for folder in folders:
            with contextlib.suppress(OSError):
                (folder / "stop").touch()
        deadline = time.monotonic() + _KEEPER_SECONDS
        while any(map(Path.exists, folders)) and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
        for keeper in self._keepers:
            with contextlib.suppress(subprocess.TimeoutExpired):
                keeper.wait(_KEEPER_SECONDS)

    def _start(self, number: int, server: WebServer) -> _Running:
        running = _Running(server, Path(tempfile.gettempdir(), f"{self._prefix}{self._owner}-{number}"))
        try:
            orders = self._orders(server)
            running.folder.mkdir(mode=0o700)
            native.make_private(running.folder)
            keeper = native.start_apart(
                [*_KEEPER, str(running.folder)],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
        except FileExistsError:
            return running
        except (ConfigError, OSError) as error:
            raise ServerFailed(f"{running.title} cannot be started: {error}") from None
        assert keeper.stdin
        with keeper.stdin:
            keeper.stdin.write(json.dumps(orders).encode())
        if self._owner == os.getpid():
            self._keepers.append(keeper)
        else:
            # It outlives this worker, which Python would warn of.
            keeper.returncode = 0
        return running

    def _orders(self, server: WebServer) -> dict[str, object]:
        inherited = {
            name: value
            for name, value in os.environ.items()
            if name != GITLAB_TOKEN and not name.startswith(_OF_PYTEST)
        }
        usual = {
            "PATH": search_path(self._root),
            "PYTHONUNBUFFERED": "1",  # Python would hold back what it prints to a file.
            "PYTHONIOENCODING": "utf-8",  # As the log is read, so that each secret in it is found.
        }
        own = expanded({name: str(value) for name, value in server.env.items()}, "server", self._secrets)
        return server.model_dump() | {
            "env": inherited | usual | own,
            "cwd": str(self._root / Path(server.cwd).expanduser()),
            "owner": self._owner,
            "target": request_target(parts_of(server.url)),
        }

    def _log(self, running: _Running, start: int) -> str:
        try:
            with (running.folder / "log").open("rb") as log:
                skipped = log.seek(max(start, log.seek(0, os.SEEK_END) - _MAX_BYTES)) > start
                text = running.secrets().redact(_COLOURS.sub("", log.read(_MAX_BYTES).decode(errors="replace")))
        except OSError:
            return ""
        # A line that is cut may begin with the end of a secret.
        lines = self._secrets.redact(text).splitlines()[skipped:][-_MAX_LINES:]
        return "\n".join(f"| {printable(_without_credentials(line)[:_MAX_LINE])}" for line in lines)


def _without_credentials(line: str) -> str:
    """The name of an exception, such as KeyError, would be taken for that of a credential."""
    name = re.match(r"[\w.]+(Error|Exception|Warning): |", line)
    assert name
    return name[0] + redact_text(line[name.end() :])


def are_needed(config: AiteConfig, base_url: str | None, urls: Collection[str] | None) -> bool:
    """`urls` are those that a script names, as far as they are known. None stands for any."""
    own = {_place(server.url) for server in config.server}
    of_config = own | {_place(url) for url in (config.base_url, *(app.url for app in config.apps.values())) if url}
    is_local = base_url is None or _place(base_url) in of_config
    if urls is None:
        return is_local
    outside = [url for url in urls if not url.startswith(("file:", "about:"))]
    return any(_place(url) in own for url in outside) or (is_local and bool(outside))


def _place(url: str) -> str:
    """localhost and 127.0.0.1 are one."""
    return normal_origin(url).replace(host_in(url), "localhost") if is_loopback(host_in(url)) else normal_origin(url)


def search_path(project: Path) -> str:
    """pytest's own environment need not be activated. If it is the project's, it comes before the system's."""
    own, given = Path(sys.executable).parent, os.environ.get("PATH", "")
    is_first = own.is_relative_to(project) and "VIRTUAL_ENV" not in os.environ
    return f"{own}{os.pathsep}{given}" if is_first else f"{given}{os.pathsep}{own}"
