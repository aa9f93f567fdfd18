"""Builds the kit for a cold-reader test: nine reports from real runs, with a sheet and an answer key.

python -m tests.benchmarks.cold_reader FOLDER [--screenshots]
"""

import argparse
import random
import shutil
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from fixtures.parcels import parcel_service
from tests.helpers.project import Project

APP, SCRIPT, UNCLEAR, UNKNOWN = "the app", "the script", "the app or the script", "cannot tell"
LIST = 'step "Find the parcel for Mia"\nverify role:row has:"Mia" text~:"On its way"'
CREDIT = 'step "Read the credit"\nverify testid:credit text:"$42.00"'
QUOTE = """step "Ask for a price"
type label:"Weight in kg" "2"
click role:button name:"Get a quote"
verify testid:price text:"$7.80"
"""
PRINT = f'{QUOTE}step "Print the label"\nclick role:button name:"Print label"'
TRACK = f'{CREDIT}\nstep "Track the parcel"\nclick role:link name:"Track"'


@dataclass
class Case:
    answer: str
    truth: str
    test: str
    steps: str
    edits: dict = field(default_factory=dict)
    service: dict = field(default_factory=dict)
    options: tuple = ("--aite-no-lock",)
    """Without --aite-no-lock, the script first passes on the unedited app."""


CASES = [
    Case(APP, "The list's API answers 500.", "See my parcels", LIST, service={"failing": "/api/parcels"}),
    Case(APP, "The button's handler throws.", "Get a quote", QUOTE, {"{ domestic:": "{ inland:"}),
    Case(APP, "The billing site sends no CORS header.", "See my credit", CREDIT, service={"allows_origin": False}),
    Case(SCRIPT, "The button was renamed.", "Get a quote", QUOTE, {"Get a quote": "Get quote"}),
    Case(SCRIPT, "The button has a new word.", "Print a label", PRINT, {"Print label": "Print address label"}, {}, ()),
    Case(SCRIPT, "Every row now has a link.", "Track a parcel", TRACK, {'row[2] === "On its way"': "row"}),
    Case(UNCLEAR, "The price changed, on purpose or not.", "Get a quote", QUOTE, {"3.9": "4.2"}),
    Case(
        UNCLEAR,
        "A new banner covers the button: the app should move it, or the script close it.",
        "Print a label",
        f'{CREDIT}\nstep "Print the label"\nclick role:button name:"Print label"',
        {"</main>": '</main><aside class="offer"><h2>Half price until Friday</h2></aside>'},
    ),
    Case(
        UNKNOWN,
        "The credit differs, and the probes were switched off.",
        "See my credit",
        CREDIT,
        {"$42.00": "$24.00"},
        options=("--aite-no-lock", "--aite-no-probes"),
    ),
]
SHEET = """# Who is at fault?

Each report shows one failed browser test. Open them in turn, and have someone time you.
For each, tick one answer.

| Report | The app is broken | The script is out of date | One cannot tell | Seconds |
|---|---|---|---|---|
"""
KEY = """# Answer key

Give the reader sheet.md and the reports, and explain nothing. Use someone who has never seen pytest-aite.
An answer counts if it is right and took under a minute. The pass mark is 80%, which is 8 of the 9.
Where the answer is "the app or the script", the right tick is "One cannot tell".

| Report | At fault | What was done |
|---|---|---|
"""


def run_case(case, folder):
    """The outcome of the failing run."""
    edits = {}
    with parcel_service(edits, **case.service) as site:
        project = Project(folder, site)
        project.write("parcels.aite", f'test "{case.test}"\nstart "/parcels"\n{case.steps}\n')
        if "--aite-no-lock" not in case.options:
            first = project.pytest()
            assert first.code == 0, first.output
        edits.update(case.edits)
        return project.pytest("--aite-timeout=2s", *case.options)


def build(folder):
    """Gives each report's case and diagnosis, by its name."""
    folder.mkdir(parents=True, exist_ok=True)
    built, sheet, key = {}, SHEET, KEY
    for number, case in enumerate(random.Random(9).sample(CASES, len(CASES)), 1):
        with tempfile.TemporaryDirectory() as scratch:
            outcome = run_case(case, Path(scratch))
            assert outcome.code == 1, outcome.output
            shutil.copytree(outcome.results / "latest", folder / f"report-{number}", dirs_exist_ok=True)
            built[f"report-{number}"] = case, outcome.diagnoses[case.test]
        sheet += f"| [{number}](report-{number}/report.html) | | | | |\n"
        key += f"| {number} | {case.answer} | {case.truth} |\n"
    (folder / "sheet.md").write_text(sheet)
    (folder / "answers.md").write_text(key)
    return built


if __name__ == "__main__":
    from conftest import keep_chrome_on_loopback
    from tests.helpers.viewing import screenshot_of

    keep_chrome_on_loopback()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--screenshots", action="store_true", help="Also save each report's first screen.")
    arguments = parser.parse_args()
    for name, (case, diagnosis) in build(arguments.folder).items():
        print(f"{name}: {case.answer:<11} | {diagnosis['blame']:<7} {diagnosis['likely']:<7} {diagnosis['summary']}")
        if arguments.screenshots:
            screenshot_of(arguments.folder / name / "report.html", arguments.folder / f"{name}.png")
