"""Makes a test's video from its footage, and says what went wrong if it cannot."""

from __future__ import annotations

import contextlib
import errno
import itertools
import shutil
from collections.abc import Iterable, Iterator, Sequence

from pytest_aite.browser.errors import BrowserError
from pytest_aite.browser.process import LaunchOptions
from pytest_aite.config import chrome_arguments
from pytest_aite.drivers.launcher import find_chrome
from pytest_aite.engine.context.artifacts import folder_name
from pytest_aite.engine.context.options import RunOptions
from pytest_aite.results import Reason, Status, TestResult, Video
from pytest_aite.support.errors import UserError
from pytest_aite.support.versioned import write_record
from pytest_aite.tools.demo import cards
from pytest_aite.tools.demo.ffmpeg import Clip, FFmpeg, Tile, arguments_for, size_of
from pytest_aite.tools.demo.manifest import (
    MANIFEST_FILE,
    DemoError,
    Encoding,
    Interval,
    Manifest,
    Participant,
    Stage,
    Take,
    VideoError,
)
from pytest_aite.tools.demo.pacer import Footage, Pacer
from pytest_aite.tools.demo.timeline import at_each_tick, ticks_in, timed

MAX_USERS = 4
_PALETTE = ("#0b57d0", "#b3400b", "#146c36", "#6d32c9", "#b81238", "#00697a", "#7a5c00", "#49505e")
_VIDEO = "video.mp4"
_PARTIAL = "video.partial"
_WORK = "work"
_NEUTRAL = f"{_WORK}/neutral.jpg"
_CRASHES = {Reason.CRASHED: "the page crashed", Reason.CONNECTION_LOST: "the browser went away"}


class VideoMaker:
    def __init__(self, options: RunOptions, result: TestResult, ffmpeg: FFmpeg, *, keeps_frames: bool) -> None:
        self._options, self._result, self._ffmpeg, self._keeps_frames = options, result, ffmpeg, keeps_frames
        self._style, self._redact = options.config.demo, options.worker.secrets.redact
        place = f"videos/{folder_name(result.id, result.file, len(result.earlier_attempts) + 1)}"
        self._folder = options.run_folder / place
        self._take = Take(test=result.id, name=result.name, folder=place, ffmpeg_version=ffmpeg.version)
        self._is_disk_full = False

    def pacer(self) -> Pacer:
        return Pacer(self._style, self._options.worker.pool, self._options.worker.secrets, self._folder, self.edit)

    def edit(self, footage: Footage) -> None:
        """Its errors go into the result, so that they hide no failure of the test's."""
        result = self._result
        if footage.began is None or footage.ended is None:
            lack = "no page was shown" + ' by a profile in the config\'s "show"' * bool(self._style.show)
            result.video = Video(note="it failed before filming began" if self._test_trouble() else lack)
            return
        try:
            with self._stage("capture"):
                self._log(footage, footage.began, footage.ended)
                if users := self._users():
                    self._cut_together(users)
        finally:
            self._tidy_up()

    @contextlib.contextmanager
    def _stage(self, stage: Stage) -> Iterator[None]:
        failures = self._take.failures
        try:
            yield
        except (DemoError, BrowserError, OSError) as error:
            self._is_disk_full |= getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
            cause = "the disk is full, so its frames were removed" if self._is_disk_full else str(error)
            failures.append(VideoError(stage=stage, message=self._redact(cause)))
        except BaseException as error:
            if not failures or failures[-1].stage == "test":
                cause = repr(error) if isinstance(error, Exception) else "it was interrupted"
                failures.append(VideoError(stage=stage, message=self._redact(cause)))
            raise

    def _test_trouble(self) -> str | None:
        for step, command in self._result.failures():
            cause = _CRASHES.get(command.reason or Reason.INTERNAL, str(command.reason))
            return f'the test failed in "{self._redact(step.name)}": {cause}'
        if self._result.status is Status.FAILED or self._result.message:
            return "the test failed or was stopped"
        return None

    def _log(self, footage: Footage, began: float, ended: float) -> None:
        take, profiles = self._take, list(self._options.config.profiles)
        take.failures += [VideoError(stage="test", message=trouble) for trouble in filter(None, [self._test_trouble()])]
        # The video opens on its first frame.
        began = min(
            (at for frame_writer in footage.frame_writers.values() for at, _ in frame_writer.stills[:1]), default=began
        )
        take.seconds = seconds = round(max(ended - began, 0), 4)
        starts = [min(max(at - began, 0), seconds) for at, _ in footage.steps]
        for (start, end), (_, step) in zip(itertools.pairwise([*starts, seconds]), footage.steps, strict=True):
            interval = Interval(
                name=self._redact(step.name), start=round(start, 3), end=round(end, 3), status=step.status
            )
            take.steps += [interval] * (end > 0)
        shown: Iterable[str | None] = self._style.show or footage.frame_writers
        for name in (name for name in dict.fromkeys([*shown, None]) if name in footage.frame_writers):
            frame_writer, user = footage.frame_writers[name], self._style.users.get(name or "")
            # One who only sends requests has nothing to show. After a failure, it may be one who never began.
            if not frame_writer.stills and (name is None or not take.failures):
                continue
            colour = (user and user.colour) or _PALETTE[profiles.index(name) % len(_PALETTE) if name else -1]
            label = user.label if user and user.label is not None else name or "Visitor"
            frames = timed(((at - began, file) for at, file in frame_writer.stills), seconds)
            take.participants.append(
                Participant(profile=name, label=label, colour=colour, frames=frames, dropped=frame_writer.dropped)
            )
        if error := next(
            (frame_writer.error for frame_writer in footage.frame_writers.values() if frame_writer.error), None
        ):
            raise error

    def _users(self) -> list[Participant]:
        users = self._take.participants
        if not any(user.frames for user in users):
            if not self._test_trouble():
                raise DemoError("Chrome sent no frame")
            return []
        (self._folder / _WORK).mkdir()
        cards.draw_neutral(self._folder / _NEUTRAL)
        for frame in (frame for user in users for frame in user.frames):
            cards.fit_to_tile(self._folder / frame.file)
        return users

    def _cut_together(self, users: list[Participant]) -> None:
        with self._stage("compose"):
            if len(users) <= MAX_USERS:
                self._compose(users)
                return
            for number, user in enumerate(users, 1):
                self._encode([Tile(self._clip(f"user-{number}", self._ticks(user)), None)], f"user-{number}.mp4")
            hint = 'Each has a video of its own. To join some of them, name them in the config\'s "demo": {"show": […]}'
            raise DemoError(f"a video shows {MAX_USERS} users at most, and this test has {len(users)}. {hint}")

    def _compose(self, users: list[Participant]) -> None:
        style, size = self._style, size_of(len(users))
        title = self._take.name if style.title_card is True else style.title_card
        texts = {"title": title, "end": None if self._test_trouble() else style.end_card}
        titles = {
            name: cards.Card.card(self._redact(text), size) for name, text in texts.items() if text and style.card_ms
        }
        wanted = {f"{_WORK}/{name}.jpg": card for name, card in titles.items()}
        tiles = []
        for number, user in enumerate(users, 1):
            label = f"{_WORK}/label-{number}.png" if len(users) > 1 and user.label else None
            wanted |= {label: cards.Card.label(user.label, user.colour)} if label else {}
            tiles.append(Tile(self._clip(f"user-{number}", self._ticks(user)), label))
        if len(users) == MAX_USERS - 1:
            tiles.append(Tile(self._clip("nobody", [_NEUTRAL] * ticks_in(self._take.seconds)), None))
        if wanted:
            pool = self._options.worker.pool
            launch, config = self._options.launch_with_hosts(), self._options.config
            own = (
                LaunchOptions(find_chrome(None, config.chrome), chrome_arguments(config)) if launch.external else launch
            )
            chrome = pool.browser(own)
            pool.run(cards.draw(chrome, {self._folder / file: sign for file, sign in wanted.items()}))
        clips = {name: self._clip(name, [f"{_WORK}/{name}.jpg"] * ticks_in(style.card_ms / 1000)) for name in titles}
        self._take.title_seconds = style.card_ms / 1000 * ("title" in titles)
        self._encode(tiles, _VIDEO, clips.get("title"), clips.get("end"))

    def _ticks(self, user: Participant) -> list[str]:
        return at_each_tick(user.frames, self._take.seconds, _NEUTRAL)

    def _clip(self, name: str, ticks: Sequence[str]) -> Clip:
        clip = Clip(f"{name}.ffconcat", ticks)
        (self._folder / clip.name).write_text(clip.listing, encoding="ascii")
        return clip

    def _encode(self, tiles: list[Tile], file: str, title: Clip | None = None, end: Clip | None = None) -> None:
        encoding = Encoding(file=file, arguments=arguments_for(tiles, title, end, _PARTIAL))
        self._take.encodings.append(encoding)
        with self._stage("encode"):
            self._ffmpeg.run(encoding.arguments, self._folder)
            (self._folder / _PARTIAL).replace(self._folder / file)
            self._take.videos.append(file)

    def _tidy_up(self) -> None:
        """What is kept is enough to run FFmpeg again with the manifest's arguments."""
        take, folder = self._take, self._folder
        (folder / _PARTIAL).unlink(missing_ok=True)
        keeps = (self._keeps_frames or bool(take.failures)) and not self._is_disk_full
        for path in () if keeps else (folder / "frames", folder / _WORK, *folder.glob("*.ffconcat")):
            shutil.rmtree(path, ignore_errors=True) if path.is_dir() else path.unlink(missing_ok=True)
        errors = [f"{one.stage}: {one.message}" for one in take.failures if one.stage != "test"]
        try:
            write_record(Manifest(takes=[take]), folder / MANIFEST_FILE)
        except UserError as error:
            errors.append(str(error))
        self._result.video = Video(
            files=[f"{take.folder}/{file}" for file in take.videos],
            manifest=f"{take.folder}/{MANIFEST_FILE}" if (folder / MANIFEST_FILE).exists() else None,
            note=next((f"partial, since {one.message}" for one in take.failures if one.stage == "test"), None),
            error="; ".join(dict.fromkeys(errors)) or None,
        )
