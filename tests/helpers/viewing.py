"""Opens a local page in real Chrome, as its reader would."""

import asyncio
import contextlib
import tempfile
import time
from pathlib import Path

from mycdp import emulation, page, runtime

from pytest_aite.browser.downloads import Downloads
from pytest_aite.browser.errors import ProtocolError
from pytest_aite.browser.pool import Pool
from pytest_aite.browser.process import LaunchOptions
from pytest_aite.browser.scope import TestScope
from pytest_aite.config import AiteConfig, chrome_arguments
from pytest_aite.drivers.chromium.finding import find_chrome
from pytest_aite.drivers.launcher import start_browser
from pytest_aite.engine.locators.capture import take_screenshot
from pytest_aite.support.secrets import Secrets


class Viewer:
    def __init__(self, pool, context):
        self._pool, self.context = pool, context

    def send(self, command):
        async def sent():
            return await asyncio.wait_for(self.context.page.driver.session.send(command), 60)

        return self._pool.run(sent())

    def value_of(self, expression):
        return self.send(runtime.evaluate(expression, return_by_value=True, await_promise=True))["result"].get("value")

    def open(self, file):
        # Chrome answers `navigate` while the blank page, which is complete too, may still be the one that is asked.
        self.send(page.navigate(file.resolve().as_uri()))
        deadline = time.monotonic() + 60
        while time.monotonic() < deadline:
            with contextlib.suppress(ProtocolError):
                if self.value_of("location.protocol === 'file:' && document.readyState === 'complete'"):
                    return
            time.sleep(0.02)
        raise TimeoutError(f"{file} did not load")

    def count_pictures(self, selector):
        """Not a number if one of them cannot be shown."""
        load = "(one) => (one.loading = 'eager') && one.decode()"
        pictures = f"[...document.querySelectorAll('{selector}')]"
        return self.value_of(f"Promise.all({pictures}.map({load})).then((all) => all.length)")

    def picture(self):
        # Chrome refuses a bare request until the page has drawn its first frame.
        return self._pool.run(take_screenshot(self.context, Secrets()))


@contextlib.contextmanager
def viewing(file, size=(1366, 768), scheme="light"):
    pool = Pool(start_browser)
    with contextlib.closing(pool), tempfile.TemporaryDirectory() as downloads:
        chrome = pool.browser(LaunchOptions(find_chrome(None, None), chrome_arguments(AiteConfig())))
        viewer = Viewer(pool, pool.run(chrome.new_context(size, TestScope(Downloads(Path(downloads))))))
        viewer.send(emulation.set_emulated_media(features=[emulation.MediaFeature("prefers-color-scheme", scheme)]))
        viewer.open(file)
        yield viewer


def screenshot_of(file, saved_as, **settings):
    with viewing(file, **settings) as viewer:
        saved_as.write_bytes(viewer.picture())
