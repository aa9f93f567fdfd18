"""Finds and runs FFmpeg. It runs in a take's folder and is given only names that we made, so no text reaches it."""

from __future__ import annotations

import errno
import itertools
import os
import re
import signal
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pytest_aite.support.system.host import find_program
from pytest_aite.tools.demo.manifest import FPS, TILE, DemoError

_HOW_TO_INSTALL = (
    "Install it with: sudo apt-get install ffmpeg (Debian, Ubuntu), brew install ffmpeg (macOS), "
    "or winget install Gyan.FFmpeg (Windows)"
)
_ASKING_SECONDS = 60
_LAYOUTS = {2: "hstack", 4: "xstack=inputs=4:layout=0_0|w0_0|0_h0|w0_h0"}
# A JPEG has the full range and the colours of standard definition, and players expect neither.
_COLOURS = "scale=out_range=tv:out_color_matrix=bt709,format=yuv420p,setsar=1"
# FFmpeg rounds the times in a list of images to 25ths of a second. So each stands for a frame, and is sped up later.
_LIST_RATE = 25
_OUTPUT = """-c:v libx264 -preset veryfast -crf 18 -pix_fmt yuv420p -color_range tv -colorspace bt709
    -color_primaries bt709 -color_trc bt709 -movflags +faststart -f mp4""".split()


def size_of(users: int) -> tuple[int, int]:
    return TILE[0] * min(users, 2), TILE[1] * (1 if users <= 2 else 2)


@dataclass(frozen=True)
class Clip:
    name: str
    """Of the file that holds its `listing`."""
    ticks: Sequence[str]
    """A screenshot's file for each frame of the video."""

    @property
    def listing(self) -> str:
        """A screenshot that stays is listed once, so that it is read and converted once."""
        stays = ((file, len(list(same))) for file, same in itertools.groupby(self.ticks))
        # The last duration counts only if another screenshot follows.
        entries = "".join(f"file {file}\nduration {count / _LIST_RATE:.2f}\n" for file, count in stays)
        return f"{entries}file {self.ticks[-1]}\n"


@dataclass(frozen=True)
class Tile:
    clip: Clip
    label: str | None
    """A screenshot that is laid over them."""


def arguments_for(tiles: Sequence[Tile], title: Clip | None, end: Clip | None, output: str) -> list[str]:
    """There are one, two or four tiles."""
    inputs: list[list[str]] = []
    graph = []

    def add(name: str, clip: Clip, label: str | None = None) -> None:
        chain = f"[{len(inputs)}:v]settb=AVTB,setpts=PTS*{_LIST_RATE}/{FPS},"
        inputs.append(["-f", "concat", "-i", clip.name])
        if label:
            graph.append(f"{chain}format=rgb24[plain_{name}]")
            chain = f"[plain_{name}][{len(inputs)}:v]overlay=format=rgb,"
            inputs.append(["-i", label])
        graph.append(f"{chain}{_COLOURS},fps={FPS},trim=end_frame={len(clip.ticks)}[{name}]")

    for at, tile in enumerate(tiles):
        add(f"tile{at}", tile.clip, tile.label)
    for name, card in (("title", title), ("end", end)):
        if card:
            add(name, card)
    graph.append("".join(f"[tile{at}]" for at in range(len(tiles))) + f"{_LAYOUTS.get(len(tiles), 'null')}[film]")
    parts = ["[title]"] * bool(title) + ["[film]"] + ["[end]"] * bool(end)
    graph.append(f"{''.join(parts)}concat=n={len(parts)},setpts=N/{FPS}/TB[video]")
    given = [argument for one in inputs for argument in one]
    filters = ["-filter_complex", ";".join(graph), "-map", "[video]", "-r", str(FPS)]
    return ["-nostdin", "-y", "-loglevel", "error", "-xerror", *given, *filters, *_OUTPUT, output]


@dataclass(frozen=True)
class FFmpeg:
    program: str
    version: str

    def run(self, arguments: Sequence[str], folder: Path) -> None:
        """Raises DemoError or OSError. Ctrl-C ends it."""
        command = [self.program, *arguments]
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as done:
            try:
                said = done.communicate()[1].decode(errors="replace").strip()
            finally:
                # After Ctrl-C Python does not wait, and FFmpeg could still write while its folder is tidied.
                done.kill()
                done.wait()
        if os.strerror(errno.ENOSPC) in said:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        if done.returncode < 0:
            raise DemoError(f"FFmpeg was killed: {signal.strsignal(-done.returncode)}")
        if done.returncode:
            raise DemoError(f"FFmpeg ended with status {done.returncode}: {' '.join(said.splitlines()[-3:])[-500:]}")


def find_ffmpeg(named: str, root: Path) -> FFmpeg:
    """Raises DemoError."""
    program = find_program(named, root)
    if not program:
        raise DemoError(f"a demo needs FFmpeg, and there is not an executable {named}. {_HOW_TO_INSTALL}")
    try:
        version, encoders = (
            subprocess.run([program, option], capture_output=True, check=True, timeout=_ASKING_SECONDS).stdout
            for option in ("-version", "-encoders")
        )
    except (OSError, subprocess.SubprocessError) as error:
        raise DemoError(f"{program} cannot be run: {error}. {_HOW_TO_INSTALL}") from None
    if not (found := re.match(rb"ffmpeg version (\S+)", version)) or b" libx264 " not in encoders:
        raise DemoError(f"{program} is no FFmpeg with the H.264 encoder libx264. {_HOW_TO_INSTALL}")
    return FFmpeg(str(Path(program).absolute()), found[1].decode(errors="replace"))
