"""The five promises of pytest_aite.browser.driver, through its interfaces alone. Add each new driver to `launch`."""

import asyncio
import contextlib
import threading

import pytest

from fixtures.server import Handler, serving
from pytest_aite.browser import events
from pytest_aite.browser.context import Context
from pytest_aite.browser.downloads import Downloads
from pytest_aite.browser.driver import PageOpened
from pytest_aite.browser.input import Stroke, strokes_for
from pytest_aite.browser.pool import Pool
from pytest_aite.browser.process import LaunchOptions
from pytest_aite.browser.scope import TestScope
from pytest_aite.config import AiteConfig, chrome_arguments
from pytest_aite.drivers.chromium.finding import find_chrome
from pytest_aite.drivers.launcher import firefox_launch, start_browser

pytestmark = pytest.mark.browser
FILL = "position: fixed; inset: 0; width: 100%; height: 100%; border: 0"
EAGER = """<script>clicks = 0; addEventListener("pointerdown", () => (document.title = ++clicks), true)</script>"""
PAGES = {
    "/busy": f"""<button style="{FILL}" onclick="console.error(++clicks); fetch('/n/' + clicks)"></button>
        <script>clicks = 0</script>""",
    "/opener": f'<a style="{FILL}" href="/pop-up" target="_blank" rel="noopener"></a>',
    "/pop-up": "<script>console.error('first'); fetch('/first')</script>",
    "/leaves": f'<a style="{FILL}" href="/never"></a>',
    "/field": f'<textarea style="{FILL}"></textarea>',
    "/eager": EAGER,
    "/same-site": f'<iframe style="{FILL}" src="/eager"></iframe>',
    "/cross-site": f"""<iframe id=it style="{FILL}"></iframe>
        <script>it.src = location.origin.replace("127.0.0.1", "other.localhost") + "/eager"</script>""",
    "/srcdoc": f"<iframe style='{FILL}' srcdoc='{EAGER}'></iframe>",
}


class Site(Handler):
    def do_GET(self):
        self.asked.append(self.path)
        if self.path == "/never":
            self.over.wait()
        self.reply(200, PAGES.get(self.path, ""), {})


@pytest.fixture(
    scope="module",
    params=["chromium-headless-shell", pytest.param(None, marks=pytest.mark.slow, id="chromium"), "firefox"],
)
def launch(request):
    if request.param == "firefox":
        return firefox_launch(AiteConfig())
    return LaunchOptions(find_chrome(request.param, None), chrome_arguments(AiteConfig()))


@pytest.fixture(scope="module")
def pool():
    with contextlib.closing(Pool(start_browser)) as pool:
        yield pool


class Driven:
    def __init__(self, context, url, asked):
        self.context, self.url, self.asked, self.events = context, url, asked, []
        context.test.page_listeners.append(lambda page, event: self.events.append(event))

    async def until(self, condition):
        while not (found := condition()):
            await asyncio.sleep(0.01)
        return found

    async def open(self, path, frames=1):
        page = self.context.page
        await page.driver.navigate(self.url + path)
        await self.until(
            lambda: page.url.endswith(path) and page.frames.main.is_loaded and len(page.frames.agents()) == frames
        )
        # A browser routes input to a frame by where it was last drawn.
        for agent in page.frames.agents() * 3:
            await agent.next_frame()
        await page.mouse.move((50, 50))
        return page

    def heard(self, kind):
        return [event for event in self.events if isinstance(event, kind)]


@pytest.fixture
def drive(pool, launch, tmp_path):
    site = type("OwnSite", (Site,), {"asked": [], "over": threading.Event()})
    browser = pool.browser(launch)
    context = pool.run(browser.new_context((400, 300), TestScope(Downloads(tmp_path))))
    pool.run(context.set_intercepts_input(False))
    with serving(handler=site) as url:
        yield lambda test: pool.run(asyncio.wait_for(test(Driven(context, url, site.asked)), 30))
        site.over.set()
        pool.run(browser.close_context(context))


def test_earlier_events_come_before_a_later_answer(drive):
    async def test(driven):
        page = await driven.open("/busy")
        for count in range(1, 21):
            await page.mouse.click("left", 1)
            await (page.driver.flush_events() if count % 2 else page.frames.main.agent.disarm())
            assert driven.heard(events.MessageLogged)[-1].message.text == str(count)
            assert f"{driven.url}/n/{count}" in [event.url for event in driven.heard(events.RequestStarted)]

    drive(test)


@pytest.fixture
def held_pages(monkeypatch):
    """Each page but the first is kept from its context, which would start it."""
    held, receive = [], Context._receive

    def hold(context, event):
        if isinstance(event, PageOpened) and context.pages:
            held.append(lambda: receive(context, event))
        else:
            receive(context, event)

    monkeypatch.setattr(Context, "_receive", hold)
    return held


def test_a_new_page_does_nothing_until_it_is_started(held_pages, drive):
    async def test(driven):
        (await driven.open("/opener")).mouse.click("left", 1)
        (start,) = await driven.until(lambda: held_pages)
        await asyncio.sleep(0.5)
        assert "/first" not in driven.asked
        start()
        await driven.until(lambda: "/first" in driven.asked)
        await driven.context.pages[1].driver.flush_events()
        assert "first" in [event.message.text for event in driven.heard(events.MessageLogged)]
        assert f"{driven.url}/first" in [event.url for event in driven.heard(events.RequestStarted)]

    drive(test)


def test_a_navigation_is_known_when_it_is_asked_for(drive):
    async def test(driven):
        page = await driven.open("/leaves")
        driven.events.clear()
        await page.mouse.click("left", 1)
        flushed = page.driver.flush_events()
        await driven.until(lambda: flushed.done() or page.frames.main.pending_url)
        assert page.frames.main.pending_url == f"{driven.url}/never"
        await driven.until(lambda: driven.heard(events.NavigationStarted))
        first, *_ = driven.heard(events.NavigationRequested | events.NavigationStarted)
        assert first == events.NavigationRequested(page.id, f"{driven.url}/never")

    drive(test)


def test_commands_keep_their_order_without_being_awaited(drive):
    async def test(driven):
        page, text = await driven.open("/field"), "the quick brown fox" * 3
        page.mouse.click("left", 1)
        for stroke in strokes_for(text):
            page.driver.send_input([stroke])
        await page.driver.send_input([Stroke("Backspace")])
        assert await page.frames.main.agent.driver.evaluate("document.querySelector('textarea').value") == text[:-1]

    drive(test)


@pytest.mark.parametrize("path", ["/eager", "/same-site", "/cross-site", "/srcdoc"])
def test_the_agent_hears_input_before_the_page_does(drive, path):
    async def test(driven):
        page = await driven.open(path, frames=1 if path == "/eager" else 2)
        inner, titles = page.frames.agents()[-1], []
        for intercepts in (True, False):
            await driven.context.set_intercepts_input(intercepts)
            await inner.next_turn()
            await page.mouse.click("left", 1)
            titles.append(await inner.driver.evaluate("document.title"))
        assert titles == ["", "1"]

    drive(test)
