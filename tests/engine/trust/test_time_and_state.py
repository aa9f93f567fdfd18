"""`clock`, `advance`, `offline`, `cookie`, `storage` and the clipboard."""

import pytest

from tests.engine.trust.conftest import url_of

pytestmark = pytest.mark.usefixtures("each_browser")

LOG = "<output>Log</output><script>const log = (text) => document.querySelector('output').append(' ' + text);"
CLOCKS = {
    "timers fire in order, each at its own time": (
        """const began = Date.now(), at = (name) => () => log(name + Math.round((Date.now() - began) / 60000));
        setTimeout(at('c'), 500000); setInterval(at('i'), 240000); setTimeout(at('never'), 900000);
        setTimeout(async () => { await null; at('a')(); setTimeout(at('b'), 60000) }, 60000);
        clearTimeout(setTimeout(at('cleared'), 70000))""",
        "Log a1 b2 i4 i8 c8",
    ),
    "an interval that ends itself": (
        "let left = 300; const id = setInterval(() => --left || (clearInterval(id), log('over')), 1000)",
        "Log over",
    ),
    "a worker's timer": (
        """const worker = new Worker(code('setTimeout(() => postMessage("due"), 300000); postMessage("set")'));
        worker.onmessage = (event) => log(event.data)""",
        "Log set due",
    ),
    "a stopwatch and a signal": (
        "AbortSignal.timeout(300000).onabort = () => log(Math.round(performance.now() / 60000))",
        "Log 5",
    ),
    "a timer that throws": ("setTimeout(() => null.x, 60000); setTimeout(log, 120000, 'on')", "Log on"),
}


@pytest.mark.parametrize(("source", "expected"), CLOCKS.values(), ids=CLOCKS)
def test_advance_fires_the_timers_that_fall_due(judge, source, expected):
    ready = "Log set" if "Worker" in source else "Log"
    judge(f"{LOG}{source}</script>", f'verify text:"{ready}"', "advance 10m", f'verify text:"{expected}"')


def test_the_clock_runs_on_across_pages_and_keeps_every_way_of_reading_it(aite):
    aite.use(clock="2031-03-04T10:00", timezone="America/New_York")
    aite.do('goto "${page}"', "advance 2d", "reload", page=url_of("Here"))
    readings = """async () => { const began = Date.now(); await new Promise((done) => setTimeout(done, 20));
        class Day extends Date {}
        return [new Date().toISOString().slice(0, 15), Date().slice(4, 20), new Intl.DateTimeFormat('sv').format(),
            Temporal.Now.plainDateISO().toString(), new Day().getDate(), new Date(0).getTime(), Date.now() > began,
            new Date() instanceof Date, Math.abs(performance.timeOrigin + performance.now() - Date.now()) < 1000] }"""
    expected = ["2031-03-06T15:0", "Mar 06 2031 10:0", "2031-03-06", "2031-03-06", 6, 0, True, True, True]
    assert aite.evaluate(readings) == expected


def test_a_timer_that_is_left_runs_for_only_the_rest_of_its_time(judge):
    judge(f"{LOG}setTimeout(log, 3602000, 'due')</script>", "advance 1h", 'verify text:"Log due"')


def test_absence_waits_for_what_a_timer_has_fetched(judge):
    source = "setTimeout(() => api('wait=300&body=Expired').then(log), 60000)"
    judge(f"{LOG}{source}</script>", "advance 1m", "verify text~:Expired gone timeout:1s  # mismatch: ")


def test_our_waits_do_not_run_on_the_page_s_clock(judge):
    judge("<p>Here", "advance 7d", "verify text:Never  # mismatch: no text")


def test_a_page_that_was_opened_with_no_clock_cannot_advance(aite, judge):
    aite.do('goto "${page}"', page=url_of("Here"))
    judge("<p>Here", "advance 1m  # pre-state: without a clock")


def test_offline_holds_in_workers_and_until_online(judge):
    ask = "fetch('/answer').then(() => 'up', () => 'down')"
    worker = f"new Worker(code(`onmessage = () => {ask}.then(postMessage)`))"
    source = f"""const worker = {worker}; worker.onmessage = (event) => log(event.data);
        onclick = () => {ask}.then(log).then(() => worker.postMessage(0));
        onoffline = ononline = (event) => log(event.type)"""
    lines = ["click text~:Log", 'verify text:"Log up up"', "offline", "click text~:Log"]
    lines += ['verify text~:"offline down down"', "online", "click text~:Log", 'verify text~:"down online up up"']
    judge(f"{LOG}{source}</script>", *lines)


def test_a_cookie_and_an_entry_are_set_before_the_first_page(aite):
    aite.do("cookie plan pro", 'storage tour "done ✓"', 'verify storage:tour equals:"done ✓"')
    aite.do('goto "${page}"', page=url_of("<script>document.write(document.cookie, localStorage.tour)</script>"))
    aite.do('verify text:"plan=prodone ✓"')


def test_a_cookie_that_is_there_is_replaced(judge):
    lines = 'goto "/answer?body=In&h=Set-Cookie: a=1; HttpOnly"', "cookie a 2", "goto /echo"
    judge("", *lines, 'verify text~:"\\"cookie\\": \\"a=2\\""')


def test_a_session_cookie_s_value_is_not_shown(judge):
    judge(
        "<p>In<script>document.cookie = 'sessionid=k3y'</script>",
        "verify cookie:sessionid equals:x  # mismatch: [hidden]",
    )


COPY = """<input autofocus onkeydown="this.value = 'heard'" onpaste="this.value = 'heard'">
    <button onclick="navigator.clipboard.writeText('A1\\nB2')">Copy</button><button>Broken</button>"""


@pytest.mark.parametrize("turn", [1, 2])
def test_the_clipboard_is_empty_until_this_test_copies(judge, turn):
    lines = ['verify clipboard equals:""', "click text:Copy", 'verify clipboard equals:"A1\\nB2"', "click css:input"]
    judge(COPY, *lines, "verify clipboard contains:B2", 'verify css:input value:""')


FORM = """<input aria-label=Name value=Old><input type=checkbox aria-label=Mail><div style="height: 3000px"></div>
    <button onclick="location.reload()">Save</button><script>onload = () => document.body.append(
    performance.getEntriesByType('navigation')[0].type, ' at ', scrollY ? 'the end' : 'the top')</script>"""


@pytest.mark.parametrize("again", ["reload", "click text:Save"])
def test_a_reload_keeps_the_scrolling_and_nothing_that_was_entered(judge, again):
    entering = 'type label:Name "Mia"', "check label:Mail", "hover text:Save"
    checks = 'verify text~:"reload at the end"', "verify label:Name value:Old", "verifyNot label:Mail checked"
    judge(FORM, *entering, again, *checks)


def test_a_refresh_keeps_nothing_that_was_entered(judge):
    page = """<input aria-label=Name value=Old><p id=out></p><script>out.append(name ? 'Again' : 'First')</script>
        <button onclick="window.name = 1; out.innerHTML = '<meta http-equiv=refresh content=0>'">Save</button>"""
    judge(page, 'type label:Name "Mia"', "click text:Save", "wait text:Again", "verify label:Name value:Old")
