"""Shows that the tests can fail: puts each fault of seeded_faults.toml into a copy of the project, and runs its tests.

python -m tests.benchmarks.seeded_faults [PART_OF_A_NAME…]

It exits with 1 if a fault survives. Run it on a checkout whose tests pass, since any failure counts.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[2]
FAULTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
CASE = "tests/test_cases.py::test_script_gives_its_expected_output[chromium-{}]"


def catcher_of(fault, copy):
    """The first test that fails, or None."""
    file = copy / fault["file"]
    sound = file.read_text(encoding="utf-8")
    assert sound.count(fault["old"]) == 1, f"{fault['file']} has changed: mend this fault's `old`"
    file.write_text(sound.replace(fault["old"], fault["new"]), encoding="utf-8")
    try:
        tests = [*fault.get("tests", ()), *map(CASE.format, fault.get("cases", ()))]
        command = [sys.executable, "-m", "pytest", "-xq", "--tb=no", "--aite-shots=failures", *tests]
        # Bytecode is told from its source by size and whole seconds, which a fault may leave as they were.
        env = os.environ | {"PYTHONPATH": str(copy), "PYTHONDONTWRITEBYTECODE": "1"}
        done = subprocess.run(command, cwd=copy, env=env, capture_output=True, text=True)
    finally:
        file.write_text(sound, encoding="utf-8")
    assert done.returncode in (0, 1), done.stdout
    return re.search(r"(?m)^(?:FAILED|ERROR) (\S+)", done.stdout)[1] if done.returncode else None


def _left_out(folder, names):
    at_the_top = ("node_modules", "results") if Path(folder) == ROOT else ()
    return [name for name in names if name.startswith(".") or name in at_the_top]


def main(parts):
    has_survivor = False
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "project")
        shutil.copytree(ROOT, copy, ignore=_left_out)
        for name, fault in FAULTS.items():
            if not parts or any(part in name for part in parts):
                catcher = catcher_of(fault, copy)
                print(f"{name}: {f'caught by {catcher}' if catcher else 'SURVIVED'}", flush=True)
                has_survivor |= not catcher
    return int(has_survivor)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
