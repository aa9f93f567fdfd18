"""Runs the conformance cases again and again, and lists each case whose outcome varies.

python -m tests.benchmarks.steadiness CONFORMANCE/run [--next GROUP...] [--runs N] [--at-once N] [--busy-runs N]

Each run has an order of its own. The runs take turns with both browsers, with and without reuse of tabs.
"""

import argparse
import contextlib
import functools
import json
import os
import random
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

BROWSERS = ("chromium", "chromium-headless-shell")


def pytest_collection_modifyitems(items):
    """This module is also a plugin of the runs that it starts."""
    random.Random(os.environ["ORDER"]).shuffle(items)


def pytest_aite_test_finished(result):
    failures = [(one.line, one.reason, one.diagnosis and one.diagnosis.likely) for _, one in result.failures()]
    with Path(os.environ["OUTCOMES"]).open("a") as log:
        log.write(json.dumps([result.id, f"{result.status} {json.dumps(failures)}"]) + "\n")


def one_run(options, number):
    """Each case's outcomes. A case about repair has two, from before and after the page's change."""
    arguments = [f"--aite-chrome={BROWSERS[number % 2]}", *["--aite-fresh-contexts"] * (number // 2 % 2)]
    later = [["--cases", Path(options.runner).with_name("next"), *options.next]] if options.next else []
    outcomes = defaultdict(str)
    with tempfile.NamedTemporaryFile("r") as log:
        own = {"AITE_PYTEST": f"{sys.executable} -m pytest", "PYTHONPATH": str(Path.cwd()), "OUTCOMES": log.name}
        for cases in ([], *later):
            command = [options.runner, *cases, "--", *arguments, "-p", "tests.benchmarks.steadiness"]
            done = subprocess.run(
                command, env=os.environ | own | {"ORDER": str(number)}, capture_output=True, text=True
            )
            print(f"run {number + 1}, {' '.join(arguments)}: {done.stdout.strip()}", flush=True)
        for case, outcome in map(json.loads, log):
            outcomes[case] += f"{outcome} "
    return outcomes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runner")
    parser.add_argument("--next", nargs="*", default=[], help="Groups of the folder `next`, to run as well.")
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--at-once", type=int, default=1)
    parser.add_argument("--busy-runs", type=int, default=10, help="During the last N runs, every core is kept busy.")
    options = parser.parse_args()
    calm, run = options.runs - options.busy_runs, functools.partial(one_run, options)
    with contextlib.ExitStack() as stack, ThreadPoolExecutor(options.at_once) as pool:
        runs = list(pool.map(run, range(calm)))
        for _ in range(os.cpu_count()):
            stack.callback(stack.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"])).kill)
        runs += pool.map(run, range(calm, options.runs))
    seen = {case: Counter(run[case] for run in runs) for case in sorted({case for run in runs for case in run})}
    varying = [f"{case}: {dict(counts)}" for case, counts in seen.items() if len(counts) > 1]
    print(*varying, f"{len(varying)} of {len(seen)} cases varied in {options.runs} runs", sep="\n")
    return bool(varying)


if __name__ == "__main__":
    sys.exit(main())
