"""What installing pytest-aite adds to pytest's start, in a project with no scripts.

python tests/benchmarks/startup.py VENV_WITH_IT/bin/pytest VENV_WITH_PYTEST_ALONE/bin/pytest
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PAIRS = 30


def seconds(program, folder):
    started = time.perf_counter()
    subprocess.run([Path(program).absolute(), "-q"], cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - started


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as project:
        Path(project, "test_one.py").write_text("def test_one():\n    assert 1 + 1 == 2\n")
        pairs = [[seconds(program, project) for program in sys.argv[1:3]] for _ in range(PAIRS + 1)][1:]
    added = statistics.median(ours - plain for ours, plain in pairs)
    print(f"{added * 1000:.0f} ms added to {statistics.median(plain for _, plain in pairs) * 1000:.0f} ms")
