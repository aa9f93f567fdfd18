"""Where one test's screenshots and downloads go."""

from __future__ import annotations

import contextlib
import hashlib
import itertools
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from pytest_aite.browser.downloads import Download
from pytest_aite.support.files import not_a_device, remove_file
from pytest_aite.support.secrets import Secrets
from pytest_aite.support.system import native
from pytest_aite.support.system.file_locks import FileLock
from pytest_aite.support.text import encoding_of

_MAX_NAME_BYTES = 100
_CHUNK_BYTES = 4 * 1024 * 1024


def _file_name(text: str) -> str:
    name = re.sub(r"[^\w.-]+", "-", text).strip("-.").encode()[-_MAX_NAME_BYTES:].decode(errors="ignore")
    return not_a_device(name or "file")


def folder_name(test_id: str, file: str, attempt: int) -> str:
    # The checksum keeps apart two tests whose names differ only in what a file name cannot hold.
    checksum = zlib.crc32(f"{file} {test_id}".encode())
    name = f"{_file_name(test_id.rpartition('/')[2].replace('.aite::', '-'))}-{checksum:08x}"
    return name + f"-attempt-{attempt}" * (attempt > 1)


class Artifacts:
    def __init__(self, run_folder: Path, test_id: str, file: str, attempt: int = 1) -> None:
        self._run_folder, name = run_folder, folder_name(test_id, file, attempt)
        self._shots = run_folder / "shots" / name
        self.downloads = run_folder / "downloads" / name
        self.trace = f"traces/{name}/trace.html"
        """A path from the run's folder."""
        self._comparisons = itertools.count(1)

    def save_screenshot(self, png: bytes, step: int, command: int, suffix: str = "") -> str:
        return self._save(png, f"{step:03}-{command:02}{suffix}")

    def save_comparison(self, images: Mapping[str, bytes]) -> dict[str, str]:
        """Both are by what the image shows."""
        number = next(self._comparisons)
        return {name: self._save(png, f"comparison-{number}-{name}") for name, png in images.items()}

    @contextlib.contextmanager
    def claiming(self, baseline: str) -> Iterator[bool]:
        """Whether no test of this run has claimed it yet. The others wait meanwhile. Raises OSError."""
        claim = self._run_folder / "shots" / "baselines" / hashlib.sha256(baseline.encode()).hexdigest()[:16]
        claim.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(claim, creates=True) as lock:
            lock.acquire()
            yield not claim.stat().st_size
            claim.write_text(baseline, encoding="utf-8")

    def _save(self, png: bytes, name: str) -> str:
        self._shots.mkdir(parents=True, exist_ok=True)
        path = self._shots / f"{name}.png"
        path.write_bytes(png)
        return path.relative_to(self._run_folder).as_posix()

    def keep_downloads(self, downloads: Iterable[Download], secrets: Secrets) -> list[str]:
        """Gives each its name. One that is unfinished or holds a secret is not kept."""
        kept = []
        for download in downloads:
            remove_file(download.path.with_suffix(".crdownload"))
            if download.state != "completed" or not download.path.exists() or _holds_secret(download.path, secrets):
                remove_file(download.path)
                continue
            path = self._rename(download.path, _file_name(secrets.redact(download.name)))
            kept.append(path.relative_to(self._run_folder).as_posix())
        return kept

    def _rename(self, download: Path, name: str) -> Path:
        names = (self.downloads / (f"{number}-{name}" if number > 1 else name) for number in itertools.count(1))
        wanted = next(path for path in names if not path.exists())
        try:
            return native.retry_while_open(lambda: download.rename(wanted))
        except OSError:
            # On Windows the path may be too long, or a virus scanner may still have the file open.
            return download


def _holds_secret(path: Path, secrets: Secrets) -> bool:
    if not secrets.values:
        return False
    with path.open("rb") as head:
        encoding = encoding_of(head.read(4))
    with path.open(encoding=encoding, errors="replace") as file:
        tail = ""
        while chunk := file.read(_CHUNK_BYTES):
            if secrets.are_in(tail + chunk):
                return True
            tail = chunk[-65536:]
    return False
