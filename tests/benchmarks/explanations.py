"""Breaks real apps and their scripts, and prints the first five lines of each failure for a cold read.

python -m tests.benchmarks.explanations [--apps FOLDER] [--keep FOLDER] [NAME...]

Each test passes first, which leaves its lock and the record of its last pass. It then fails twice: with those, and
with neither, as a script does that has never passed. The reader gets only those lines, and no name or cause.
"""

import argparse
import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path
from unittest import mock
from xml.etree import ElementTree

from conftest import keep_chrome_on_loopback
from tests.benchmarks.speed import BESIDE, served

HERE = Path(__file__).with_name("breakages")
BREAKAGES = tomllib.loads((HERE / "breakages.toml").read_text(encoding="utf-8"))
WAGTAIL_SETTINGS = 'from mysite.settings.dev import *\nMIDDLEWARE = [*MIDDLEWARE, "breakage.unchanged"]\n'


def edit(folder, edits):
    for file, old, new in edits:
        text = (folder / file).read_text(encoding="utf-8")
        assert text.count(old) == 1, f"{file} has {old!r} {text.count(old)} times"
        (folder / file).write_text(text.replace(old, new), encoding="utf-8")


@contextlib.contextmanager
def app_with(source, breakage):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(shutil.copytree(source, Path(name, "app"), copy_function=shutil.copyfile))
        for path in (folder, *folder.rglob("*")):
            path.chmod(0o755)
        edit(folder, breakage.get("app", ()))
        env = {}
        if code := breakage.get("code"):
            (folder / "broken_settings.py").write_text(WAGTAIL_SETTINGS, encoding="utf-8")
            (folder / "breakage.py").write_text(f"{code}\nunchanged = lambda view: view\n", encoding="utf-8")
            env = {"PYTHONPATH": str(folder), "DJANGO_SETTINGS_MODULE": "broken_settings"}
        with contextlib.ExitStack() as stack:
            with mock.patch.dict(os.environ, env):
                url = stack.enter_context(served(folder / "start"))
            yield url


def run(project, app, tests, url):
    """The text of the first failure, or None."""
    nodes = [f"{app.rstrip('0123456789')}.aite::{test}" for test in tests]
    options = [f"--aite-base-url={url}", "--aite-shots=failures", "--junitxml=junit.xml", "-p", "no:xdist"]
    done = subprocess.run([sys.executable, "-m", "pytest", *nodes, *options], cwd=project, capture_output=True)
    assert done.returncode in (0, 1), done.stdout.decode()
    failure = next(ElementTree.parse(project / "junit.xml").iter("failure"), None)
    return None if failure is None else failure.text


def copy_of(source, project, breakage):
    shutil.rmtree(project, ignore_errors=True)
    shutil.copytree(source, project, symlinks=True)
    (project / "pytest.ini").touch()
    edit(project, breakage.get("script", ()))
    return project


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(BREAKAGES))
    parser.add_argument("--apps", type=Path, default=BESIDE)
    parser.add_argument("--keep", type=Path, help="Keeps each run's folder there, with its whole failure.")
    options = parser.parse_args()
    keep_chrome_on_loopback()
    chosen = {name: (*BREAKAGES[name]["test"].split(), BREAKAGES[name]) for name in options.names}
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        for app in dict.fromkeys(app for app, _, _ in chosen.values()):
            own = {name: (test, breakage) for name, (its, test, breakage) in chosen.items() if its == app}
            passed = copy_of(HERE, folder / app, {})
            with app_with(options.apps / app, {}) as url:
                failure = run(passed, app, dict.fromkeys(test for test, _ in own.values()), url)
                assert not failure, failure
            for name, (test, breakage) in own.items():
                for kind, source in (("after a pass", passed), ("never passed", HERE)):
                    project = copy_of(source, folder / f"{name} {kind}", breakage)
                    with app_with(options.apps / app, breakage) as url:
                        failure = run(project, app, [test], url) or "IT PASSED"
                    (project / "failure.txt").write_text(failure, encoding="utf-8")
                    print(
                        f"## {name}, {kind}: {breakage['cause']}", *failure.splitlines()[:5], "", sep="\n", flush=True
                    )


if __name__ == "__main__":
    main()
