"""Records a journey on each real app and explores it, and runs what the tools hand over on fresh data.

python -m tests.benchmarks.handing_over [--apps FOLDER] [--keep FOLDER] [--only record|explore] [APP...]

A recording must also fail once its feature is broken. The explorer has two minutes, with --submit.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

from conftest import keep_chrome_on_loopback
from pytest_aite.browser.input import Stroke
from tests.benchmarks.authoring import AITE, JOURNEYS, passes, set_up
from tests.benchmarks.explanations import app_with
from tests.benchmarks.speed import BESIDE
from tests.tools.record.person import recorded

PASSWORDS = {"django52": "bed-password", "wagtail": "correct-horse-7"}


def on_mui(person):
    person.click("role:button name:Invite")
    person.click("label:Name")
    person.paste("Mia")
    person.click("label:Role")
    person.click("role:option name:Admin")
    person.fill("label:Skills", "Py")
    person.click("role:option name:Python")
    person.keys("JavaS")
    person.strike("ArrowDown", "Enter")
    person.drag("role:slider", by=(135, 0))
    person.click("label:Remote")
    person.click("role:button name:Invite")


def on_django(person):
    person.click("role:link name:Add in role:row has:Products")
    person.fill("label:Name", "Saw")
    person.fill("label:Price", "12")
    person.strike("Tab", "ArrowDown", "Tab", "Space", "Tab", "ArrowDown")
    person.click("role:combobox in css:.field-brand")
    person.fill("role:searchbox in css:.select2-dropdown", "Mak")
    person.click("role:option name:Makita")
    person.click("role:heading name:Advanced")
    person.click("label:Notes")
    person.paste("Sharp")
    person.click("role:button name:Save")


def on_wagtail(person):
    person.click('role:link name:"Add child page"')
    person.click("role:link name:Article")
    person.fill("label:Title", "Recipe")
    person.fill("label:Body", "Stir well")
    person.strike("Enter", Stroke("b", ("Control",)))
    person.keys("Serve hot")
    for kind, text in (("Heading", "First"), ("Quote", "Second")):
        person.click('role:button name:"Insert a block" index:-1')
        person.click(f"role:option name:{kind}")
        person.fill(f"label:{kind}", text)
    person.drag("role:button name:Drag index:2", to="role:button name:Drag index:1")
    person.click('role:button name:"More actions"')
    person.click("role:button name:Publish")
    person.click('role:link name:"View live"')


RECORDINGS = {
    "mui": ("/", on_mui, "invite-member"),
    "django52": ("/admin/", on_django, "add-product"),
    "wagtail": ("/admin/pages/3/", on_wagtail, "write-body"),
}


def record(source, project):
    start, journey, breakage = RECORDINGS[source.name]
    profile = "admin" if set_up(project, source.name) else None
    with app_with(source, {}) as url, recorded(SimpleNamespace(folder=project, site=url), start, profile) as person:
        journey(person)
    print(person.store.script.read_text(encoding="utf-8"))
    outcomes = []
    for changes in ({}, JOURNEYS[breakage]):
        with app_with(source, changes) as url:
            outcomes.append("passes" if passes(project, url, person.store.script) else "fails")
    print(f"{source.name}: the recording {outcomes[0]} on fresh data, and {outcomes[1]} once broken", flush=True)


def explore(source, project):
    set_up(project, source.name)
    os.environ.update(EXPLORER="admin", EXPLORERS_PASSWORD=PASSWORDS.get(source.name, ""))
    signed_in = ["/admin/login/", "--user-env=EXPLORER", "--password-env=EXPLORERS_PASSWORD"]
    with app_with(source, {}) as url:
        (project / "aite.config.json").write_text(json.dumps({"base_url": url}))
        where = signed_in if source.name in PASSWORDS else ["/"]
        subprocess.run([*AITE, "explore", *where, "--submit", "--max-seconds=120"], cwd=project)
    folder = (project / "results" / "latest").resolve()
    for scripts in (sorted(folder.glob("journeys/*.aite")), sorted(folder.glob("findings/*.aite"))):
        with app_with(source, {}) as url:
            options = [f"--aite-base-url={url}", "--aite-no-lock", "--aite-shots=failures", "--tb=no", "-q"]
            if scripts:
                subprocess.run([sys.executable, "-m", "pytest", *options, *scripts], cwd=project)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--apps", type=Path, default=BESIDE)
    parser.add_argument("--keep", type=Path)
    parser.add_argument("--only", choices=["record", "explore"])
    given = parser.parse_args()
    keep_chrome_on_loopback()
    with tempfile.TemporaryDirectory() as scratch:
        for app in given.names or RECORDINGS:
            for tool in (tool for tool in (record, explore) if given.only in (None, tool.__name__)):
                tool(given.apps / app, (given.keep or Path(scratch)).absolute() / f"{app}-{tool.__name__}")


if __name__ == "__main__":
    main()
