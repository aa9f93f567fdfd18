"""What differs between Linux, macOS and Windows, short of system calls."""

from __future__ import annotations

import errno
import io
import os
import re
import shlex
import shutil
import sys
from pathlib import Path
from urllib.parse import unquote

IS_MAC = sys.platform == "darwin"
IS_WINDOWS = sys.platform == "win32"
SYSTEM_NAME = {"darwin": "macos", "win32": "windows"}.get(sys.platform, sys.platform)
USUAL_EDITOR = "notepad" if IS_WINDOWS else "vi"


def has_display() -> bool:
    return IS_MAC or IS_WINDOWS or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def split_command(text: str) -> list[str]:
    """As a POSIX shell would, except that on Windows a backslash is an ordinary character. Raises ValueError."""
    words = shlex.shlex(text, posix=True)
    words.whitespace_split, words.commenters, words.escape = True, "", "" if IS_WINDOWS else "\\"
    return list(words)


def quote_argument(text: str) -> str:
    """For this system's shell. Windows' cmd knows no single quotes."""
    if not IS_WINDOWS:
        return shlex.quote(text)
    if re.fullmatch(r"[\w+:./\\-]+", text):
        return text
    # Backslashes are special only before a quote. A doubled quote keeps cmd from taking what follows for its own.
    return '"' + re.sub(r'(\\+)(?="|\Z)', r"\1\1", text).replace('"', '""') + '"'


def has_folder(program: str) -> bool:
    return "/" in program or os.sep in program


def find_program(name: str, folder: Path = Path(), search_path: str | None = None) -> str | None:
    """A name with a folder in it is taken from `folder`. On Windows it may leave out an ending such as .cmd."""
    if has_folder(name):
        name = str((folder / Path(name).expanduser()).absolute())
    # npm comes with both npm.cmd and a shell script `npm`, which `which` may give and Windows cannot run.
    endings = os.environ.get("PATHEXT", ".EXE").lower().split(";") if IS_WINDOWS else []
    names = (name + ending for ending in (*filter(None, endings), ""))
    return next(filter(None, (shutil.which(one, path=search_path) for one in names)), None)


def relative_path(path: Path | str, start: Path | str = os.curdir) -> str:
    """With `/` on every system, since ids and stored files hold it. One on another drive stays absolute."""
    path, start = Path(path).absolute(), Path(start).absolute()
    return normal_path(os.path.relpath(path, start) if path.drive.lower() == start.drive.lower() else path)


def normal_path(path: Path | str) -> str:
    """With `/` on every system, and without `.` and needless `..`."""
    return os.path.normpath(path).replace(os.sep, "/")


def path_in_url(url_path: str) -> str:
    """The file that the path of a `file:` URL names. There a drive follows a slash."""
    path = unquote(url_path)
    return path[1:] if IS_WINDOWS and re.match(r"/[A-Za-z]:", path) else path


def content_type(name: str) -> str | None:
    """Python's own table comes first on Windows, whose registry may call a script plain text, or CSV an Excel file."""
    import mimetypes

    own = mimetypes.MimeTypes().guess_type(name)[0] if IS_WINDOWS else None
    return own or mimetypes.guess_type(name)[0]


def is_broken_pipe(error: BaseException) -> bool:
    """Windows says only "Invalid argument" of a write to a pipe whose reader has gone."""
    if IS_WINDOWS and isinstance(error, OSError) and error.errno == errno.EINVAL:
        return error.filename is None and getattr(error, "winerror", None) is None
    return isinstance(error, BrokenPipeError)


def escape_unprintable(*streams: object, as_utf8_on_windows: bool = False) -> None:
    """A character that a stream's encoding lacks is then written as an escape, and raises nothing."""
    for stream in streams:
        if isinstance(stream, io.TextIOWrapper) and not stream.closed and stream.encoding.lower() != "utf-8":
            stream.reconfigure(
                encoding="utf-8" if as_utf8_on_windows and IS_WINDOWS else None, errors="backslashreplace"
            )
