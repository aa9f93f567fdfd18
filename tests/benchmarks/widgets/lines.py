"""Counts the lines of the scripts beside it that work. A model wrote them from screenshots, and they are unedited.

    tests/benchmarks/widgets/start 8000
    pytest tests/benchmarks/widgets/lines.py -q -s --aite-base-url http://127.0.0.1:8000

A test goes on after a line has failed, so the lines that depend on that one count as failed too.
"""

import re
from pathlib import Path

import pytest

HERE = Path(__file__).parent
TESTS = [
    pytest.param(script, block, id=f"{script.stem} {block.splitlines()[0]}")
    for script in sorted(HERE.glob("*.aite"))
    for block in re.split(r"(?m)^test ", script.read_text(encoding="utf-8"))[1:]
]


@pytest.fixture(scope="module")
def outcomes():
    outcomes = []
    yield outcomes
    print(f"\n{sum(outcomes)} of {len(outcomes)} lines worked: {sum(outcomes) / len(outcomes):.1%}")


@pytest.mark.parametrize(("script", "block"), TESTS)
def test_lines(aite, outcomes, tmp_path, script, block):
    opening = tmp_path / "open.aite"
    opening.write_text(f'test "Open"\nviewport 1280x900\nstart /{script.stem}.html\nstep "S"\nverify css:main')
    aite.run(opening)
    failures = []
    for line in map(str.strip, block.splitlines()[1:]):
        if line and not line.startswith(("#", "step ", "start ", "viewport ")):
            try:
                aite.do(line)
            except Exception as error:
                failures.append(f"{line}\n    {getattr(error, 'headline', error)}")
                outcomes.append(False)
            else:
                outcomes.append(True)
    if failures:
        pytest.fail("\n".join(failures), pytrace=False)
