"""Has a model write a script for each plain-word journey of the real apps, and then breaks each journey's feature.

python -m tests.benchmarks.authoring --model COMMAND [--apps FOLDER] [--keep FOLDER] [NAME...]

A name is an app's or a journey's. An accepted script must pass on fresh data, and fail on the broken app.
"""

import argparse
import itertools
import json
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from conftest import keep_chrome_on_loopback
from tests.benchmarks.explanations import HERE, app_with
from tests.benchmarks.speed import BESIDE

JOURNEYS = tomllib.loads((HERE / "journeys.toml").read_text(encoding="utf-8"))
LOGINS = {"django52": "sign-in.aite", "wagtail": "wagtail-sign-in.aite"}
LOGIN = 'step "Sign in"\ngoto "/admin/login/?next=/admin/"\nrun "form.aite" user:admin\nwait label:Password gone\n'
AITE = [sys.executable, "-c", "from pytest_aite.cli import app; app()"]


def set_up(project, app):
    """Gives the options with which a command is signed in."""
    project.mkdir(parents=True, exist_ok=True)
    (project / "pytest.ini").touch()
    if app not in LOGINS:
        return []
    (project / "form.aite").write_bytes((HERE / LOGINS[app]).read_bytes())
    (project / "sign-in.aite").write_text(LOGIN)
    (project / "aite.config.json").write_text(json.dumps({"profiles": {"admin": {"login": "sign-in.aite"}}}))
    return ["--profile=admin"]


def passes(project, url, script):
    options = [
        f"--aite-base-url={url}",
        "--aite-no-lock",
        "--aite-trace=off",
        "--aite-shots=failures",
        "--aite-no-probes",
    ]
    done = subprocess.run([sys.executable, "-m", "pytest", *options, script], cwd=project, capture_output=True)
    assert done.returncode in (0, 1), done.stdout.decode()
    (project / f"{script.stem}.{done.returncode}.log").write_bytes(done.stdout)
    return done.returncode == 0


def measure(source, project, journeys, model):
    options = set_up(project, source.name)
    with app_with(source, {}) as url:
        for name, journey in journeys.items() if model else ():
            (project / f"{name}.md").write_text(journey["text"], encoding="utf-8")
            command = [*AITE, "author", f"{name}.md", "--yes", f"--base-url={url}", f"--model={model}", *options]
            with (project / f"{name}.log").open("wb") as log:
                code = subprocess.run(command, cwd=project, stdout=log, stderr=log).returncode
            print(f"{name}: {'not ' * bool(code)}accepted", flush=True)
    scripts = {name: project / "scripts" / f"{name}.aite" for name in journeys}
    accepted = [name for name, path in scripts.items() if path.exists() and "aite_quarantine" not in path.read_text()]
    with app_with(source, {}) as url:
        green = [name for name in accepted if passes(project, url, scripts[name])]
    red = []
    for name in green:
        with app_with(source, journeys[name]) as url:
            red += [name] * (not passes(project, url, scripts[name]))
    print(
        f"{source.name}: of {len(journeys)}, {len(accepted)} accepted, {len(green)} green, {len(red)} red once broken"
    )
    print(*(f"  {name}" for name in journeys if name not in red), sep="\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--model", help="Without it, only the scripts in the kept folder are checked.")
    parser.add_argument("--apps", type=Path, default=BESIDE)
    parser.add_argument("--keep", type=Path)
    given = parser.parse_args()
    keep_chrome_on_loopback()
    chosen = [(name, one) for name, one in JOURNEYS.items() if not given.names or {name, one["on"]} & set(given.names)]
    with tempfile.TemporaryDirectory() as scratch:
        for app, journeys in itertools.groupby(chosen, lambda pair: pair[1]["on"]):
            measure(given.apps / app, (given.keep or Path(scratch)).absolute() / app, dict(journeys), given.model)


if __name__ == "__main__":
    main()
