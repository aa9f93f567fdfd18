"""Our whole-process time over pytest-playwright's, on the same browser.

python -m tests.benchmarks.speed [--apps FOLDER] [--pairs N] [--only WORD] [BROWSER...]
"""

import argparse
import contextlib
import os
import shlex
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from tests.benchmarks.environments import our_pytest, peer_pytest

HERE = Path(__file__).parent
BESIDE = HERE.parents[2] / "shared" / "apps"
APPS = ("django32", "django52", "mui")
LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1"
METHOD = """\
Each figure is our time over pytest-playwright's, from the start of pytest to its end. The two run in turns on the
same browser, each from an environment of its own. Our first run writes the locks, and the figure is the median of the
{pairs} pairs after it. We take screenshots only in the second suite, one after each of a test's 8 steps, where it runs
with --tracing on. The signed-in suite has 20 tests of Wagtail behind WhiteNoise. Both tools sign in during each run,
and it uses storage_state. "First run" is a run of that suite with no lock, over the one with its lock just before.
The apps' time is the sum of three runs, one for each app. For firefox, the figure is our time in Firefox over our own
in Chromium."""
SIGNED_IN = "signed-in suite"


@dataclass
class Twins:
    url: str
    ours: list
    theirs: list


@contextlib.contextmanager
def served(*command):
    """The command gets a free port as its last argument."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with subprocess.Popen([*command, str(port)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            while not _is_listening(port):
                if server.poll() is not None:
                    sys.exit(f"{command[0]} ended before it served anything")
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def seconds(command, url, folder):
    environment = {
        **{name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"},
        # Both tools find the browser as `chromium`.
        "PATH": f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}",
        "AITE_CHROME": "chromium",
        "AITE_CHROME_ARGS": shlex.quote(LOOPBACK_ONLY),
        "AITE_FIREFOX_PREFS": '{"network.dns.disabled": true, "network.proxy.type": 0}',
        "BASE_URL": url,
    }
    shutil.rmtree(folder / "benchmarks" / "wagtail" / ".aite", ignore_errors=True)
    started = time.perf_counter()
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{shlex.join(command)} failed:\n{done.stdout}{done.stderr}")
    return time.perf_counter() - started


def time_of(suite, side, folder):
    return sum(seconds(getattr(twins, side), twins.url, folder) for twins in suite)


def summary(times):
    ratios = [first / second for first, second in times]
    first, second = map(statistics.median, zip(*times, strict=True))
    return f"{statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f}; {first:.1f} s, {second:.1f} s)"


def compare(suite, folder, pairs):
    time_of(suite, "ours", folder)
    return summary([[time_of(suite, side, folder) for side in ("ours", "theirs")] for _ in range(pairs)])


def compare_first_run(suite, folder, pairs):
    def pair():
        with_lock = time_of(suite, "ours", folder)
        for lock in folder.glob("benchmarks/wagtail/*.lock.json"):
            lock.unlink()
        return time_of(suite, "ours", folder), with_lock

    return summary([pair() for _ in range(pairs)])


def in_firefox(twins):
    return Twins(twins.url, [*twins.ours, "--aite-browser=firefox"], twins.ours)


def suites_in(folder, apps, servers):
    # xdist is loaded only where it is used.
    ours, theirs = ([pytest, "-q", "-p", "no:xdist"] for pytest in (our_pytest(), peer_pytest()))
    shutil.copytree(HERE, folder / "benchmarks")
    (folder / "pytest.ini").touch()

    def twins(url, scripts, shots, *peer_arguments):
        return Twins(
            url, [*ours, scripts, f"--aite-base-url={url}", f"--aite-shots={shots}"], [*theirs, *peer_arguments]
        )

    url = servers.enter_context(served(sys.executable, "-m", "http.server", "-b", "127.0.0.1", "-d", HERE / "form"))
    yield (
        "form suite, no screenshots",
        [twins(url, "benchmarks/form/form.aite", "failures", "benchmarks/form/test_form.py")],
    )
    yield (
        "form suite, screenshots",
        [twins(url, "benchmarks/form/form.aite", "all", "benchmarks/form/test_form.py", "--tracing=on")],
    )
    url = servers.enter_context(served(HERE / "wagtail" / "start"))
    signed_in = twins(url, "benchmarks/wagtail/admin.aite", "failures", "benchmarks/wagtail/test_admin.py")
    yield SIGNED_IN, [signed_in]
    parallel = "-p", "xdist", "-n2"
    yield f"{SIGNED_IN}, -n 2", [Twins(url, [*signed_in.ours, *parallel], [*signed_in.theirs, *parallel])]
    if not apps.is_dir():
        print(f"The real apps are left out, since there is no {apps}.")
    else:
        shutil.copytree(apps, folder / "apps")
        urls = {app: servers.enter_context(served(apps / app / "start")) for app in APPS}
        journeys = {app: ("-p", "no:playwright", f"apps/{app}/test_journey.py") for app in APPS}
        yield "real apps", [twins(urls[app], f"benchmarks/{app}", "failures", *journeys[app]) for app in APPS]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("browsers", nargs="*", default=["chromium", "chromium-headless-shell", "firefox"])
    parser.add_argument("--apps", type=Path, default=BESIDE, help="Holds each app's `start` and Playwright journey.")
    parser.add_argument("--pairs", type=int, default=3)
    parser.add_argument("--only", default="", help="A part of a suite's name.")
    options = parser.parse_args()
    print(METHOD.format(pairs=options.pairs), flush=True)
    with tempfile.TemporaryDirectory() as name, contextlib.ExitStack() as servers:
        folder = Path(name)
        (folder / "bin").mkdir()
        suites = dict(suites_in(folder, options.apps.resolve(), servers))
        for browser in options.browsers:
            (folder / "bin" / "chromium").unlink(missing_ok=True)
            program = "chromium" if browser == "firefox" else browser
            (folder / "bin" / "chromium").symlink_to(shutil.which(program) or sys.exit(f"there is no {program}"))
            for title in (title for title in suites if options.only in title):
                suite = list(map(in_firefox, suites[title])) if browser == "firefox" else suites[title]
                print(f"{browser:<26}{title:<28}{compare(suite, folder, options.pairs)}", flush=True)
                if title == SIGNED_IN and browser == options.browsers[0] != "firefox":
                    ratio = compare_first_run(suites[title], folder, options.pairs)
                    print(f"{browser:<26}{'first run':<28}{ratio}", flush=True)


if __name__ == "__main__":
    main()
