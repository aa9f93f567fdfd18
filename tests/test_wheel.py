import shutil
import sys
import zipfile

import pytest

from tests.helpers.project import COLD, ROOT

pytestmark = pytest.mark.slow


def test_the_wheel_holds_all_that_a_run_needs(project, tmp_path):
    built = project.execute(
        [sys.executable, "-m", "build", "--no-isolation", "--outdir", str(tmp_path / "dist"), str(ROOT)]
    )
    assert built.code == 0, built.output
    (wheel,) = (tmp_path / "dist").glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "installed")
    shipped = {path.name for path in (tmp_path / "installed" / "pytest_aite" / "audit" / "axe-core").iterdir()}
    assert shipped == {"axe.min.js", "LICENSE", "LICENSE-3RD-PARTY.txt"}
    shutil.copytree(ROOT / "scripts" / "demo", project.folder / "demo")
    project.write("conftest.py", "from pytest_aite.drivers.chromium.extension import SOURCE\nprint(SOURCE)")
    outcome = project.pytest("-s", env=COLD | {"PYTHONPATH": str(tmp_path / "installed")})
    assert outcome.code == 0, outcome.output
    assert str(tmp_path / "installed" / "pytest_aite" / "extension") in outcome.output
