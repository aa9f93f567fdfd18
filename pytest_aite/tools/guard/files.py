"""The files of a tree, and digests by which their contents are compared."""

from __future__ import annotations

import hashlib
import posixpath
import re
from collections import defaultdict
from pathlib import PurePosixPath
from urllib.parse import unquote

from pytest_aite.config.baselines import BASELINES_SUFFIX
from pytest_aite.support.text import encoding_of
from pytest_aite.tools.guard.trees import Tree

_LFS_POINTER = re.compile(r"version https://\S+\noid sha256:([0-9a-f]{64})\nsize \d+\n")
_PATH = re.compile(r"[\w./%@~+-]+")
_QUOTED = re.compile(r"""(?<=["'])[^"'\n?#]{1,200}(?=["'?#])""")
_LOADS_FILES = (".html", ".htm", ".xhtml", ".svg", ".css", ".js", ".mjs")


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()


class Files:
    def __init__(self, tree: Tree) -> None:
        self.tree, self.all = tree, tree.files()
        self.own = [file for file in self.all if not file.startswith("../")]
        """Those in the project's folder."""
        self.words_in_checks: set[str] = set()
        self.digests: dict[tuple[str, ...], str] = {}
        """Those that were worked out, since many lines name the same file."""
        self._listed = set(self.all)
        self._baselines: defaultdict[str, list[str]] = defaultdict(list)
        self.baselines = [file for file in self.all if f"{BASELINES_SUFFIX}/" in file]
        for file in self.baselines:
            self._baselines[str(PurePosixPath(file).parent.parent)].append(file)

    def has(self, file: str) -> bool:
        """Git lists a link to a folder, and not the files in it."""
        path = PurePosixPath(posixpath.normpath(file))
        return any(str(one) in self._listed for one in (path, *path.parents))

    def under(self, folder: str) -> list[str]:
        """Also under a folder of that path in a project further down."""
        prefix = f"{posixpath.normpath(folder)}/".removeprefix("./")
        files = self.all if prefix.startswith("../") else self.own
        return [file for file in files if f"/{prefix}" in f"/{file}" and "__pycache__/" not in file]

    def note_checks(self, folder: str) -> None:
        texts = (self.text_of(file) or "" for file in self.under(folder))
        self.words_in_checks = {word.lower() for text in texts for word in re.findall(r"""["']([\w-]+)""", text)}

    def text_of(self, file: str) -> str | None:
        """None if it is missing. What an editor or git does to line ends and encodings is no change."""
        data = self._data_of(file)
        if data is None:
            return None
        return _decoded(data) or data.decode("latin-1")

    def digest(self, file: str) -> str:
        """Empty if it is missing."""
        if (file,) not in self.digests:
            data = self._data_of(file)
            text = _decoded(data or b"")
            if data is None:
                self.digests[file,] = ""
            elif pointer := _LFS_POINTER.fullmatch(text):
                self.digests[file,] = pointer[1]
            else:
                self.digests[file,] = digest_of(text) if text else hashlib.sha256(data).hexdigest()
        return self.digests[file,]

    def digest_of_page(self, page: str) -> str:
        """With the files that it names, and those that they name."""
        if ("page", page) not in self.digests:
            first = page if self.digest(page) else posixpath.join(page, "index.html")
            found, waiting = {first: self.digest(first)}, [first]
            while waiting:
                for file in self._named_in(waiting.pop(), posixpath.dirname(first)):
                    if file not in found:
                        found[file] = self.digest(file)
                        waiting.append(file)
            self.digests["page", page] = digest_of(" ".join(found.values()))
        return self.digests["page", page]

    def digests_of_baselines(self, script: str, name: re.Pattern[str]) -> list[str]:
        """Each with its browser, system and variant, and so the same wherever the script is."""
        paths = (PurePosixPath(file) for file in self._baselines.get(f"{script}{BASELINES_SUFFIX}", ()))
        return [
            f"{path.parent.name}/{path.name} {self.digest(str(path))}" for path in paths if name.fullmatch(path.stem)
        ]

    def _named_in(self, file: str, page_folder: str) -> list[str]:
        text = self.text_of(file) or "" if file.lower().endswith(_LOADS_FILES) else ""
        names = dict.fromkeys(unquote(name) for name in (*_PATH.findall(text), *_QUOTED.findall(text)))
        # A URL that begins with / is from the script's folder, which is the page's or one above it.
        above = [str(folder) for folder in PurePosixPath(page_folder, "page").parents]
        paths = (
            posixpath.normpath(posixpath.join(folder, name.lstrip("/")))
            for name in names
            if "." in name
            for folder in (above if name.startswith("/") else (posixpath.dirname(file), page_folder))
        )
        return [path for path in paths if self.has(path) and self.digest(path)]

    def _data_of(self, file: str) -> bytes | None:
        try:
            return self.tree.read(file, is_whole=True) if self.has(file) else None
        except (OSError, ValueError):
            return None


def _decoded(data: bytes) -> str:
    """Empty if it is no text."""
    try:
        return re.sub(r"\r\n?", "\n", data.decode(encoding_of(data)))
    except UnicodeError:
        return ""
