"""Runs the conformance cases again and again, on both browsers in turn, and lists each case whose outcome varies.

python -m tests.benchmarks.steadiness CONFORMANCE/run [--runs N] [--at-once N] [--busy]
"""

import argparse
import contextlib
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

BROWSERS = ("chromium", "chromium-headless-shell")


def pytest_aite_test_finished(result):
    """This module is also a plugin of the runs that it starts."""
    failures = [(one.line, one.reason, one.diagnosis and one.diagnosis.likely) for _, one in result.failures()]
    with Path(os.environ["OUTCOMES"]).open("a") as log:
        log.write(json.dumps([result.id, f"{result.status} {json.dumps(failures)}"]) + "\n")


def one_run(runner, number):
    """Each case's outcomes. A case about repair has two, from before and after the page's change."""
    browser, outcomes = BROWSERS[number % 2], defaultdict(str)
    with tempfile.NamedTemporaryFile("r") as log:
        own = {"AITE_PYTEST": f"{sys.executable} -m pytest", "PYTHONPATH": str(Path.cwd()), "OUTCOMES": log.name}
        command = [runner, "--", f"--aite-chrome={browser}", "-p", "tests.benchmarks.steadiness"]
        done = subprocess.run(command, env=os.environ | own, capture_output=True, text=True)
        print(f"run {number + 1}, {browser}: {done.stdout.strip()}", flush=True)
        for case, outcome in map(json.loads, log):
            outcomes[case] += f"{outcome} "
    return outcomes


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runner")
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--at-once", type=int, default=1)
    parser.add_argument("--busy", action="store_true", help="Keep every core busy meanwhile.")
    options = parser.parse_args()
    with contextlib.ExitStack() as stack:
        for _ in range(os.cpu_count() if options.busy else 0):
            stack.callback(stack.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"])).kill)
        pool = stack.enter_context(ThreadPoolExecutor(options.at_once))
        runs = list(pool.map(one_run, [options.runner] * options.runs, range(options.runs)))
    seen = {case: Counter(run[case] for run in runs) for case in sorted({case for run in runs for case in run})}
    varying = [f"{case}: {dict(counts)}" for case, counts in seen.items() if len(counts) > 1]
    print(*varying, f"{len(varying)} of {len(seen)} cases varied in {options.runs} runs", sep="\n")
    return bool(varying)


if __name__ == "__main__":
    sys.exit(main())
