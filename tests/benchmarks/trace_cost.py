"""The time of passing tests with the default `--aite-trace failures`, over their time with `off`.

python -m tests.benchmarks.trace_cost

Each test runs four times in a row with the two settings in turns, so that a machine's changing load falls on both.
"""

import json
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

import pytest

from tests.benchmarks.speed import HERE, seconds, served

SUITES = {
    "form/form.aite": (sys.executable, "-m", "http.server", "-b", "127.0.0.1", "-d", HERE / "form"),
    "wagtail/admin.aite": (HERE / "wagtail" / "start",),
}
TURNS = ("off", "failures", "off", "off", "failures")
"""The first fills the caches, and does not count."""


def pytest_generate_tests(metafunc):
    metafunc.parametrize("trace_setting", TURNS, indirect=True)


@pytest.fixture(autouse=True)
def trace_setting(request):
    request.config.option.aite_trace = request.param


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copytree(HERE, folder / "benchmarks")
        (folder / "pytest.ini").write_text(f"[pytest]\npythonpath = {HERE.parents[1]}\n", encoding="utf-8")
        command = [sys.executable, "-m", "pytest", "-c", "pytest.ini", "-p", "tests.benchmarks.trace_cost"]
        for script, server in SUITES.items():
            with served(*server) as url:
                options = [f"--aite-base-url={url}", "--aite-shots=failures", f"--aite-results={folder / 'results'}"]
                root = f"--rootdir={(folder / 'benchmarks' / script).parent}"
                seconds([*command, f"benchmarks/{script}", root, *options], url, folder)
            times = [
                one["duration_ms"] for one in json.loads((folder / "results/latest/run.json").read_bytes())["tests"]
            ]
            pairs = [(one[1] + one[4], one[2] + one[3]) for one in zip(*[iter(times)] * len(TURNS), strict=True)]
            low, median, high = statistics.quantiles(traced / plain for traced, plain in pairs)
            traced, plain = map(sum, zip(*pairs, strict=True))
            print(f"{script:<20}{traced / plain:.2f} in all; median {median:.2f}, quartiles {low:.2f} and {high:.2f}")


if __name__ == "__main__":
    main()
