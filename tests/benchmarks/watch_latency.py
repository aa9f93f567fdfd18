"""Times `aite watch` from a save to the first command's request, in a project of 200 scripts.

python -m tests.benchmarks.watch_latency
"""

import statistics
import tempfile
import time
from pathlib import Path

from conftest import keep_chrome_on_loopback
from fixtures.server import Handler, serving
from tests.helpers.project import Project
from tests.tools.watch.test_watching import script, watching

SAVES = 10


class Timed(Handler):
    asked_at = 0.0

    def do_GET(self):
        if self.path.startswith("/answer"):
            Timed.asked_at = time.monotonic()
        super().do_GET()


def main():
    keep_chrome_on_loopback()
    with tempfile.TemporaryDirectory() as folder, serving(handler=Timed) as url:
        project, seconds = Project(Path(folder), url), []
        project.use_chromium()
        for number in range(200):
            project.write(f"scripts/{number}.aite", script("other" if number else "chosen", 'verify text:"Hi"'))
        with watching(project, "-k", "chosen") as watch:
            watch.next_run()
            for number in range(SAVES):
                time.sleep(0.5)
                saved_at = time.monotonic()
                watch.after_saving("scripts/0.aite", script("chosen", f'verify text:"Hi"  # {number}'))
                seconds.append(Timed.asked_at - saved_at)
    print(f"Of {SAVES} saves, the median is {statistics.median(seconds):.2f} s and the longest {max(seconds):.2f} s.")


if __name__ == "__main__":
    main()
