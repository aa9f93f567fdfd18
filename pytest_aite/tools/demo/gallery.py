"""What a run of demos leaves beside its videos: one manifest, a gallery, and the files that --output names."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from pathlib import Path

from pytest_aite.report.gallery import Gallery
from pytest_aite.report.html import render_beside_report
from pytest_aite.results import RunResult, Status
from pytest_aite.support.files import replace_file
from pytest_aite.support.versioned import read_record, write_record
from pytest_aite.tools.demo.manifest import MANIFEST_FILE, DemoError, Manifest

GALLERY_FILE = "index.html"
_STYLE = (
    ".aite video { width: 100%; max-height: 80vh; background: #000; border-radius: 6px } .aite ol { padding-left: 2em }"
)


def require_writable(folder: Path) -> None:
    """Raises DemoError."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=folder) as probe:
            probe.write(b"\0")
    except OSError as error:
        raise DemoError(f"videos cannot be written to {folder}: {error.strerror}") from None


def require_output(output: Path) -> None:
    """Raises DemoError."""
    if output.suffix.lower() != ".mp4" or output.is_dir():
        raise DemoError(f"the output must be a file that ends in .mp4, and not {output}")
    require_writable(output.parent)


def write_gallery(run: RunResult, folder: Path) -> Path:
    """Raises OSError or UserError."""
    filmed = [test for test in run.tests if test.video]
    read = (
        test.video and test.video.manifest and read_record(Manifest, folder / test.video.manifest) for test in filmed
    )
    takes = [one.takes[0] if one else None for one in read]
    write_record(Manifest(takes=list(filter(None, takes))), folder / MANIFEST_FILE)
    shown = {"run": run, "title": "Demos", "filmed": zip(filmed, takes, strict=True), "gallery": Gallery(folder)}
    page = render_beside_report(str(__package__), GALLERY_FILE, _STYLE, **shown)
    replace_file(folder / GALLERY_FILE, page.encode())
    return folder / GALLERY_FILE


def copy_out(run: RunResult, folder: Path, output: Path) -> Iterator[Path]:
    """Several are numbered. A failed test's video never takes the place of a good one. Raises OSError."""
    filmed = [test for test in run.tests if test.video and test.video.manifest]
    for number, test in enumerate(filmed, 1):
        if test.video and not test.video.error and test.status is not Status.FAILED:
            path = output if len(filmed) == 1 else output.with_stem(f"{output.stem}-{number}")
            replace_file(path, (folder / test.video.files[0]).read_bytes())
            yield path
