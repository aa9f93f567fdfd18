"""Compares a stable screenshot with its baseline, and writes a baseline where that was asked for."""

from __future__ import annotations

import asyncio
import contextlib

from PIL.Image import DecompressionBombError, Image

from pytest_aite.config.baselines import baseline_path
from pytest_aite.engine.assertions.conditions import MatchResult
from pytest_aite.engine.assertions.polling import own_reason, poll
from pytest_aite.engine.assertions.screenshots.taking import Camera, MaskedShot
from pytest_aite.engine.context.command_context import CommandContext
from pytest_aite.engine.context.failure import Failure, RetryLater
from pytest_aite.engine.values import images
from pytest_aite.language.grammar import Trait
from pytest_aite.results import ComparedImages, Reason
from pytest_aite.support.files import replace_file
from pytest_aite.support.system.host import relative_path

_UPDATE = "--aite-update-baselines"
_LASTING_SECONDS = 0.5
_LAST_SHOTS = 3
"""However little time is left. A screenshot may take longer than a short timeout."""


class ScreenshotCheck:
    def __init__(self, ctx: CommandContext) -> None:
        assert ctx.session.browser
        options, name = ctx.options, ctx.command.option("looks-like")
        self._ctx, self._camera = ctx, Camera(ctx)
        test_file = options.worker.path_of(ctx.test.file)
        self._path = baseline_path(test_file, name, ctx.session.browser.driver.name, options.variant)
        self._name = relative_path(self._path, options.worker.root)
        self._expected: Image | None = None
        self._last: MaskedShot | None = None
        self._unlike: tuple[Image, Image, images.Difference] | None = None
        """The last two images that were found to differ."""
        self._is_stable = False

    async def run(self) -> None:
        ctx = self._ctx
        await ctx.notify(lambda observer: observer.before_page_change(ctx))
        try:
            await self._judge()
        except Failure:
            self._keep_images()
            raise
        finally:
            self._camera.close()

    async def _judge(self) -> None:
        ctx = self._ctx
        self._expected = self._read_baseline()
        if self._expected is None:
            with own_reason(ctx):
                await ctx.retry(self._stable_shot)
            if refusal := self._why_not_written():
                raise Failure(Reason.UNLOCKED, f"there is no baseline {self._name}: {refusal}", is_of_script=True)
            await self._write()
            return
        try:
            await poll(ctx, self._look)
        except Failure as failure:
            if not (self._is_stable and self._unlike and self._last and ctx.options.updates_baselines):
                raise
            if refusal := self._why_not_written():
                failure.message += f"; {refusal}"
                raise
            await self._write()
        else:
            if not self._why_not_written():
                self._claim(is_changed=False)

    def _why_not_written(self) -> str | None:
        ctx, options = self._ctx, self._ctx.options
        if ctx.verb.traits & Trait.NEGATES:
            return "verifyNot never writes one"
        if not options.updates_baselines:
            return f"look at the screenshot, and if it is right, run with {_UPDATE}"
        if options.is_frozen or not options.may_write_locks:
            return "none is written under --aite-freeze, or in a mutated run"
        return None

    def _read_baseline(self) -> Image | None:
        try:
            return images.decode(self._path.read_bytes())
        except FileNotFoundError:
            return None
        except (OSError, SyntaxError, DecompressionBombError) as error:
            if not self._why_not_written():
                return None
            cause = getattr(error, "strerror", None) or "it is no whole PNG. If Git LFS keeps it, fetch it"
            raise Failure(
                Reason.UNLOCKED, f"the baseline {self._name} cannot be read: {cause}", is_of_script=True
            ) from None

    async def _stable_shot(self) -> MaskedShot:
        self._is_stable, self._unlike = False, None
        earlier = self._last = await self._camera.shot()
        for _ in range(_LAST_SHOTS):
            shot = self._last = await self._camera.shot()
            found = images.difference(earlier.image, shot.image, has_masks=shot.has_masks)
            if not found.compared:
                raise Failure(Reason.PRE_STATE, "the masks leave nothing to compare", is_of_script=True)
            if not found.pixels:
                self._is_stable = True
                return shot
            self._unlike, earlier = (earlier.image, shot.image, found), shot
        message = "no two screenshots in a row were the same: mask what keeps changing"
        raise RetryLater(Reason.TIMEOUT, message, retry_in=0)

    async def _look(self) -> MatchResult:
        assert self._expected
        return self._match(self._expected, await self._stable_shot())

    def _match(self, expected: Image, shot: MaskedShot) -> MatchResult:
        tolerance = self._ctx.command.option("tolerance", 0)
        found = images.difference(expected, shot.image, has_masks=shot.has_masks)
        self._unlike = expected, shot.image, found
        if expected.size != shot.image.size:
            wanted, taken = ("{}x{} pixels".format(*image.size) for image in (expected, shot.image))
            return MatchResult(False, f"the screenshot has another size than {self._name}", wanted, taken)
        if not found.compared:
            return MatchResult(False, f"the masks of {self._name} leave nothing to compare", None, None)
        message = f"{found.pixels:,} pixels ({found.percent:.3g}%) differ from {self._name}"
        return MatchResult(
            found.percent <= tolerance, message + f", and {tolerance:g}% may" * bool(tolerance), None, None
        )

    async def _lasting_shot(self) -> MaskedShot:
        """What passes by itself, such as a tap's highlight, would fail every later run."""
        earlier = await self._stable_shot()
        await asyncio.sleep(_LASTING_SECONDS)
        shot = await self._stable_shot()
        if (found := images.difference(earlier.image, shot.image, has_masks=shot.has_masks)).pixels:
            self._is_stable, self._unlike = False, (earlier.image, shot.image, found)
            raise RetryLater(Reason.TIMEOUT, "the page does not stay the same: mask what keeps changing", retry_in=0)
        return shot

    async def _write(self) -> None:
        self._ctx.restart_clock()
        await self._ctx.retry(self._lasting_shot)
        self._claim(is_changed=True)

    def _claim(self, *, is_changed: bool) -> None:
        """Of the checks in a run that share a baseline, on whichever worker, the first decides what it shows."""
        assert self._last
        try:
            with self._ctx.test.artifacts.claiming(self._name) as is_first:
                if is_first and is_changed:
                    self._path.parent.mkdir(parents=True, exist_ok=True)
                    replace_file(self._path, images.encode(self._last.image))
                    self._ctx.warn(f"the baseline {self._name} was written: look at it before you commit it")
                elif (
                    not is_first
                    and not (result := self._match(images.decode(self._path.read_bytes()), self._last)).holds
                ):
                    message = (
                        f"{result.message}, which another check of this run needs as it is: give each its own name"
                    )
                    raise Failure(Reason.MISMATCH, message, is_of_script=True)
        except OSError as error:
            message = f"the baseline {self._name} cannot be written: {error.strerror}"
            raise Failure(Reason.UNLOCKED, message, is_of_script=True) from None

    def _keep_images(self) -> None:
        if not self._last:
            return
        kept = {"actual": self._last.image}
        if self._unlike:
            before, after, found = self._unlike
            first = "expected" if self._is_stable else "previous"
            kept = {first: before, "actual": after, "difference": images.highlighted(after, found)}
        # The failure stands without them.
        with contextlib.suppress(OSError):
            paths = self._ctx.test.artifacts.save_comparison({name: images.encode(one) for name, one in kept.items()})
            self._ctx.result.comparison = ComparedImages(baseline=self._name, **paths)
