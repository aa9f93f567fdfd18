"""How time and memory grow with the number of tests and the size of a page.

python -m tests.benchmarks.scale [--chrome PROGRAM] [collection] [tests] [elements]
"""

import argparse
import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.environments import our_pytest
from tests.benchmarks.speed import HERE, LOOPBACK_ONLY, served

TEST = """
test "Guest {name}"
  step "Add"
    type label:"Name" "Guest {number}"
    type label:"Email" "g@example.com"
    click role:button name:"Add"
    verify role:status text~:"Added Guest {number}"
"""
# The peak of pytest's own process, which `wait4` would mix up with Chrome's.
PEAK = """
import atexit, pathlib, resource
atexit.register(lambda: pathlib.Path("peak").write_text(str(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)))
"""
# Chrome's memory after each tenth test. Shared pages count once.
CHROME = """
import contextlib, itertools, psutil
numbers = itertools.count(1)
def pytest_runtest_logfinish():
    if next(numbers) % 10 == 0:
        total = 0
        for child in psutil.Process().children(recursive=True):
            with contextlib.suppress(psutil.Error):
                total += child.memory_full_info().pss
        with open({path!r}, "a") as log:
            print(total // 2**20, file=log)
"""
ROW = "<tr><td><span>Item {0}</span></td><td><a href=#{0}>Open {0}</a></td><td><label>Count {0} <input></label></td>"
ROW += "<td><button data-testid=b{0}>Buy</button></td></tr>"
ELEMENTS_IN_ROW = 10
LOOKUPS = ("testid:b{}", "css:\"#top a[href='#{}']\"", 'text:"Item {}"', 'label:"Count {}"', 'role:link name:"Open {}"')
LOOKUPS += ('role:button name:"Buy" in role:row has:"Item {}"',)


def script_of(count, first=0):
    return 'start "/"\n' + "".join(TEST.format(name=number, number=number) for number in range(first, first + count))


def run(pytest, files, *arguments):
    """Seconds, peak megabytes, and run.json if there is one."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for file, text in {"pytest.ini": "", "conftest.py": PEAK, **files}.items():
            (folder / file).write_text(text)
        environment = {**os.environ, "AITE_CHROME_ARGS": shlex.quote(LOOPBACK_ONLY)}
        started = time.perf_counter()
        done = subprocess.run([*pytest, "-q", *arguments], cwd=folder, env=environment, capture_output=True, text=True)
        seconds = time.perf_counter() - started
        if done.returncode:
            sys.exit(done.stdout[-3000:] + done.stderr)
        results = folder / "results" / "latest" / "run.json"
        megabytes = int((folder / "peak").read_text()) / (1024**2 if sys.platform == "darwin" else 1024)
        return seconds, megabytes, results.exists() and json.loads(results.read_bytes())


def collection(pytest):
    rows = "examples\n| n |\n" + "".join(f"| {number} |\n" for number in range(10_000))
    layouts = {
        "in 500 files": {f"s{number}.aite": script_of(20, 20 * number) for number in range(500)},
        "in one file": {"all.aite": script_of(10_000)},
        "as rows of one test": {"rows.aite": rows + TEST.format(name="n", number="${n}")},
    }
    for layout, files in layouts.items():
        seconds = statistics.median(run(pytest, files, "--collect-only")[0] for _ in range(3))
        print(f"collecting 10,000 tests {layout}: {seconds:.1f} s (the whole process, the median of 3)", flush=True)


def tests(pytest):
    with (
        served(sys.executable, "-m", "http.server", "-b", "127.0.0.1", "-d", HERE / "form") as url,
        tempfile.NamedTemporaryFile("r") as log,
    ):
        files = {"all.aite": script_of(1000), "conftest.py": PEAK + CHROME.format(path=log.name)}
        seconds, megabytes, _ = run(pytest, files, f"--aite-base-url={url}")
        samples = list(map(int, log))
    print(f"1,000 tests in one file, with screenshots and a new lock: {seconds:.0f} s, {megabytes:.0f} MB")
    print("Chrome's peak in each hundred of them, in MB:", *(max(samples[at : at + 10]) for at in range(0, 100, 10)))


def elements(pytest):
    for count in (5_000, 50_000):
        rows = count // ELEMENTS_IN_ROW
        page = f"<!doctype html><table id=top>{''.join(map(ROW.format, range(rows)))}</table>"
        checks = "".join(f"verify {lookup.format(rows - at)}\n" for lookup in LOOKUPS for at in range(1, 6))
        script = f'timeout 60s\nstart "file:page.html"\ntest "Look"\nstep "Look"\n{checks}'
        _, megabytes, result = run(pytest, {"page.html": page, "look.aite": script}, "--aite-no-lock")
        times = [command["duration_ms"] for command in result["tests"][0]["steps"][-1]["commands"]]
        print(f"{count:,} elements, {megabytes:.0f} MB; the median and the longest of 5 lookups:")
        for at, lookup in enumerate(LOOKUPS):
            own = times[5 * at : 5 * at + 5]
            print(f"  {statistics.median(own):5} ms {max(own):5} ms  {lookup.format('N')}", flush=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (collection, tests, elements)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--chrome", default="chromium")
    options = parser.parse_args()
    command = [our_pytest(), f"--aite-chrome={options.chrome}"]
    for name in options.parts:
        parts[name](command)
