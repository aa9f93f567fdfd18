"""Fuzzes the script parser or the lock reader with atheris, which must be installed.

python -m tests.benchmarks.fuzz script|lock FOLDER [libFuzzer's options, such as -max_total_time=600]

FOLDER keeps the corpus, which begins with the project's own files, and any input that breaks a promise below.
"""

import sys
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["pytest_aite", "json"]):
    from pytest_aite.language.cases import cases_of
    from pytest_aite.language.errors import ScriptError
    from pytest_aite.language.linker import Linker
    from pytest_aite.language.plan import plan
    from pytest_aite.repair import choice, locks
    from pytest_aite.tools.lint.formatting import formatted

ROOT = Path(__file__).parents[2]
FRAGMENT = b'step "F"\nset a "${b}"\n'


def must_be_printable(error):
    assert str(error).encode()


def script(data):
    """A script is refused with a message that can be printed, or it can be planned and formatted."""
    linker = Linker(lambda name: data if name == "a.aite" else FRAGMENT, ("sender", "claimant"))
    try:
        for case in cases_of(linker.load("a.aite")):
            plan(linker, "a.aite", case.test.steps, case.headers.get("start"))
    except ScriptError as error:
        must_be_printable(error)
        return
    tidy = formatted(data, "a.aite")
    assert formatted(tidy, "a.aite") == tidy


def lock(data):
    """A lock is refused with a message that can be printed, or it can be written again and used for a repair."""
    try:
        entries = locks.entries_in(data, "a.aite.lock.json")
    except locks.LockError as error:
        must_be_printable(error)
        return
    assert locks.entries_in(locks._serialise(entries), "a.aite.lock.json") == entries
    page = [choice.Candidate(entry.element, key) for key, entry in entries.items() if entry.element]
    for one in page[:3]:
        choice.decide(one.element, page)


def seeds(kind):
    for path in (*ROOT.glob("scripts/**/*.aite*"), *ROOT.glob("tests/cases/*.aite")):
        if kind == "script" and path.suffix == ".aite":
            yield from (b"test " + test for test in path.read_bytes().split(b"\ntest ")[1:])
        elif kind == "lock" and path.suffix == ".json":
            yield from (locks._serialise(dict([one])) for one in locks.entries_in(path.read_bytes(), "").items())


if __name__ == "__main__":
    kind, folder, *options = sys.argv[1:]
    Path(folder).mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds(kind)):
        Path(folder, f"seed-{number}").write_bytes(seed)
    arguments = [sys.argv[0], folder, "-timeout=10", f"-artifact_prefix={folder}/", *options]
    atheris.Setup(arguments, {"script": script, "lock": lock}[kind])
    atheris.Fuzz()
