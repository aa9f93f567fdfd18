"""A stand-in for a person: trusted mouse and key events at a recorder's Chrome, with no guard and no engine."""

import asyncio
import contextlib
import time

from mycdp import dom, input_, page

from pytest_aite.browser.errors import BrowserError, ProtocolError
from pytest_aite.browser.input import MouseDown, MouseUp, Stroke, strokes_for
from pytest_aite.browser.process import LaunchOptions, external_launch
from pytest_aite.config import chrome_arguments, load_config
from pytest_aite.drivers.chromium.finding import find_chrome
from pytest_aite.drivers.chromium.keyboard import key_events
from pytest_aite.engine.actions.input.actionability import Actionability, find_element
from pytest_aite.engine.context.command import NO_COMMAND
from pytest_aite.engine.context.locator import Locator
from pytest_aite.language.statements import parse_target
from pytest_aite.tools.record.session import RecordOptions, recording


class Person:
    def __init__(self, runner, recorder, store):
        self.runner, self.recorder, self.store = runner, recorder, store
        self.context = runner.session.context
        self.page = self.context.page

    def run(self, work):
        async def bounded():
            return await asyncio.wait_for(work() if callable(work) else work, 60)

        return self.runner.options.worker.pool.run(bounded())

    def until(self, condition):
        deadline = time.monotonic() + 30
        while True:
            # Chrome refuses questions about a page that is just arriving.
            with contextlib.suppress(ProtocolError):
                if found := condition():
                    return found
            assert time.monotonic() < deadline, self.store.draft.script()
            time.sleep(0.02)

    def point_at(self, target):
        call = self.runner.blank_context().for_another(NO_COMMAND, 30)
        locator = Locator.of(parse_target(target), self.runner.variables.read)

        async def find():
            self.context.visit(self.page)
            chosen = await find_element(call, locator)
            _, point = await Actionability(call).find_point(chosen)
            await self.page.mouse.move(point)
            await call.answer(chosen.view.agent.next_frame())
            return point

        return self.run(call.retry(find))

    def click(self, target, button="left", times=1):
        self._press(self.point_at(target), button, times)

    def _press(self, point, button="left", times=1):
        async def press():
            self.page.mouse.move(point)
            for count in range(1, times + 1):
                await self._handled(self.page.driver.send_input([MouseDown(button, count)]))
                await asyncio.sleep(0.08)
                await self._handled(self.page.driver.send_input([MouseUp(count)]))

        self.run(press)

    async def _handled(self, event):
        with contextlib.suppress(BrowserError):
            await self.page.unless_blocked(event, 30)

    def keys(self, text):
        self.strike(*strokes_for(text))

    def strike(self, *strokes):
        async def strike():
            for stroke in (Stroke(one) if isinstance(one, str) else one for one in strokes):
                for event in key_events(stroke):
                    await self._handled(self.page.driver.session.send(event))

        self.run(strike)

    def fill(self, target, text):
        self.click(target)
        self.keys(text)

    def send(self, command):
        return self.run(lambda: self.page.driver.session.send(command))

    def answer(self, *, accepts, reply=None):
        self.until(lambda: self.context.dialogs)
        self.send(page.handle_java_script_dialog(accepts, reply))
        self.until(lambda: not self.context.dialogs)

    def toolbar_nodes(self):
        def walk(node, is_inside):
            is_inside |= node["nodeName"] == "AITE-TOOLBAR"
            yield from [node] * is_inside
            for child in (*node.get("children", []), *node.get("shadowRoots", [])):
                yield from walk(child, is_inside)

        return list(walk(self.send(dom.get_document(-1, True))["root"], False))

    def toolbar_text(self):
        return "\n".join(node["nodeValue"] for node in self.toolbar_nodes() if node["nodeType"] == 3)

    def use_toolbar(self, label):
        """Presses the button with this text, or the field with this label."""

        def place():
            for node in self.toolbar_nodes():
                words = [*node.get("attributes", []), *(child["nodeValue"] for child in node.get("children", []))]
                if node["nodeName"] in ("BUTTON", "INPUT") and label in words:
                    with contextlib.suppress(BrowserError):
                        element = dom.BackendNodeId(node["backendNodeId"])
                        self.send(dom.scroll_into_view_if_needed(backend_node_id=element))
                        quad = self.send(dom.get_box_model(backend_node_id=element))["model"]["content"]
                        return (quad[0] + quad[4]) / 2, (quad[1] + quad[5]) / 2
            return None

        # The toolbar follows a modal dialog a moment after it opens.
        def is_reachable():
            point = place()
            scrolled = self.send(page.get_layout_metrics())["cssLayoutViewport"]
            in_page = point and (round(point[0] + scrolled["pageX"]), round(point[1] + scrolled["pageY"]))
            hit = point and self.send(dom.get_node_for_location(*in_page))["backendNodeId"]
            return point if hit in [node["backendNodeId"] for node in self.toolbar_nodes()] else None

        self._press(self.until(is_reachable))

    def pick(self, target, mode="Verify"):
        count = len(self.store.draft.lines)
        self.use_toolbar(mode)
        self.until(lambda: "Escape cancels" in self.toolbar_text())
        self.click(target)
        self.until(lambda: len(self.store.draft.lines) > count and "Escape cancels" not in self.toolbar_text())

    def name(self, button, name):
        self.use_toolbar(button)
        self.until(lambda: "Back" in self.toolbar_text())
        self.keys(name)
        self.strike("Enter")
        self.until(lambda: "Back" not in self.toolbar_text())

    def drag(self, target, to=None, by=None, start=(0, 0)):
        """`start` is how far from the element's middle the press is."""
        end = to and self.point_at(to)
        x, y = (one + other for one, other in zip(self.point_at(target), start, strict=True))
        across, down = by or (end[0] - x, end[1] - y)

        async def drag():
            mouse = self.page.mouse
            await mouse.move((x, y))
            await mouse.down()
            for step in (*range(1, 11), 10, 10):
                await mouse.move((x + across * step / 10, y + down * step / 10))
                await asyncio.sleep(0.03)
            await mouse.up()

        self.run(drag)

    def paste(self, text):
        agent = self.page.frames.main.agent
        assert self.run(lambda: agent.write_clipboard(text))
        self.strike(Stroke("v", ("Control",)))

    def drop(self, target, *files):
        x, y = self.point_at(target)
        data = input_.DragData([], 1, list(map(str, files)))
        for kind in ("dragEnter", "dragOver", "drop"):
            self.send(input_.dispatch_drag_event(kind, x, y, data))

    def wrote(self, text):
        self.until(lambda: text in self.store.draft.script())

    @property
    def commands(self):
        return self.store.draft.texts(self.store.draft.lines)


@contextlib.contextmanager
def recorded(project, url, profile=None, app=None, arguments=()):
    config = load_config(project.folder)
    launch = external_launch(config, project.folder) or LaunchOptions(
        find_chrome(None, None), (*chrome_arguments(config), *arguments)
    )
    order = RecordOptions(
        project.folder, config, launch, url, project.site, profile, app, project.folder / "scripts", "mine"
    )
    with recording(order) as parts:
        person = Person(*parts)

        async def begin():
            return asyncio.create_task(person.recorder.run())

        running = person.run(begin)
        person.until(lambda: "Finish" in person.toolbar_text())
        try:
            yield person
        finally:
            person.run(person.recorder.stop)
            person.run(running)
