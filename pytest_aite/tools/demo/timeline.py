"""From the moments at which frames came to how long each is shown."""

from __future__ import annotations

import bisect
from collections.abc import Iterable, Sequence

from pytest_aite.tools.demo.manifest import FPS, VideoFrame


def timed(stills: Iterable[tuple[float, str]], end: float) -> list[VideoFrame]:
    """Each lasts until the next, and the last until the end. Of those with one time, the last to come is shown."""
    by_time = {min(max(at, 0.0), end): file for at, file in sorted(stills, key=lambda still: still[0]) if at <= end}
    ends = [*list(by_time)[1:], end]
    return [
        VideoFrame(file=file, at=round(at, 4), seconds=round(until - at, 4))
        for (at, file), until in zip(by_time.items(), ends, strict=False)
    ]


def ticks_in(seconds: float) -> int:
    return max(1, round(seconds * FPS))


def at_each_tick(frames: Sequence[VideoFrame], seconds: float, before_first: str) -> list[str]:
    """The file for each frame of the video. All users' ticks fall on the same moments, so they cannot drift apart."""
    times, count = [frame.at for frame in frames], ticks_in(seconds)
    # The video ends on the last frame, however late that came.
    places = [*(bisect.bisect_right(times, (tick + 0.5) / FPS) for tick in range(count - 1)), len(times)]
    return [frames[place - 1].file if place else before_first for place in places]
