"""Browser options hold in every page, frame and worker, from its first script."""

import json
from urllib.parse import quote

import pytest

from pytest_aite.language.browser_values import PERMISSIONS
from tests.engine.trust.conftest import url_of

pytestmark = pytest.mark.usefixtures("each_browser")

FACTS = """JSON.stringify([navigator.language, (1234.5).toLocaleString(), new Date(0).getHours(),
  new Date().getFullYear(), /Android/.test(navigator.userAgent)])"""
EXPECTED = ["de-DE", "1.234,5", 9, 2031, True]


def script_url(source):
    return f"/answer?h=Content-Type: text/javascript&body={quote(source)}"


def page_url(markup, site=""):
    return f"{site}/answer?body={quote(markup)}"


def places(site):
    """By name, a promise of what the first script there has found."""
    other = site.replace("127.0.0.1", "localhost")
    telling = f"<script>(opener ?? parent).postMessage({FACTS}, '*')</script>"
    heard = "new Promise((done) => {{ onmessage = (event) => done(event.data); {} }})"
    frame = "document.body.append(Object.assign(document.createElement('iframe'), {{src: {!r}}}))"
    worker = "new Promise((done) => {{ {}.onmessage = (event) => done(event.data) }})"
    shared = script_url(f"const facts = {FACTS}; onconnect = (event) => event.ports[0].postMessage(facts)")
    service = script_url(f"const facts = {FACTS}; onmessage = (event) => event.source.postMessage(facts)")
    return {
        "the page": FACTS,
        "a cross-site frame": heard.format(frame.format(page_url(telling, other))),
        "a pop-up": heard.format(f"open({page_url(telling)!r})"),
        "a cross-site pop-up": heard.format(f"open({page_url(telling, other)!r})"),
        "a worker": worker.format(f"new Worker({script_url(f'postMessage({FACTS})')!r})"),
        "a shared worker": worker.format(f"new SharedWorker({shared!r}).port"),
        "a service worker": f"""navigator.serviceWorker.register({service!r}).then(() => navigator.serviceWorker.ready)
            .then(({{active}}) => (active.postMessage(0), {worker.format("navigator.serviceWorker")}))""",
    }


def test_options_hold_everywhere(aite, site):
    aite.use(device="Pixel 7", locale="de-DE", timezone="Asia/Tokyo", clock="2031-03-04T10:00")
    found = {}
    for place, promise in places(site).items():
        aite.do('goto "${page}"', page=url_of("<button>Go</button>"))
        aite.evaluate(f"() => {{ onclick = () => (window.found = {promise}) }}")
        aite.do("click text:Go")
        found[place] = json.loads(aite.evaluate("() => window.found"))
    assert found == dict.fromkeys(found, EXPECTED)


def test_a_pop_up_keeps_the_locale_when_its_opener_has_closed(aite):
    aite.use(locale="de-DE", timezone="Asia/Tokyo")
    inner = page_url(
        "<button onclick='this.textContent = (0.5).toLocaleString() + new Date(0).getHours()'>Ask</button>"
    )
    aite.do('goto "${page}"', page=url_of(f'<button onclick="window.open(`{inner}`)">Open</button>'))
    aite.do("click text:Open", "switchTab new", "switchTab main", "closeTab", "click text:Ask", 'verify text:"0,59"')


def test_media_and_the_language_header(aite, site, each_browser):
    aite.use(color_scheme="dark", reduced_motion=True, locale="fr-CA")
    asking = (
        "<script>document.write(['color-scheme: dark', 'reduced-motion'].map((one) => "
        "matchMedia(`(prefers-${one})`).matches))</script>"
    )
    frame = page_url(asking, site.replace("127.0.0.1", "localhost"))
    aite.do('goto "${page}"', page=url_of(f'<p>{asking}</p><iframe src="{frame}"></iframe>'))
    aite.do('verify text:"true,true" count:2', "goto /echo")
    aite.do("verify text~:${sent}", sent='"fr-CA"' if each_browser == "firefox" else "fr-CA,fr")
    aite.do("request GET /echo as:sent", 'verify "${sent.headers.accept-language}" equals:fr-CA')


def test_each_permission_is_granted(aite, each_browser):
    names = ["camera", "geolocation", "microphone", "notifications"] if each_browser == "firefox" else PERMISSIONS
    aite.use(permissions=names, geolocation=(52.52, 13.4))
    aite.do('goto "${page}"', page=url_of("Here"))
    ask = "(names) => Promise.all(names.map(async (name) => [name, (await navigator.permissions.query({name})).state]))"
    assert dict(aite.evaluate(ask, names)) == dict.fromkeys(names, "granted")
    assert aite.evaluate("Notification.permission") == "granted"
    place = "() => new Promise((done) => navigator.geolocation.getCurrentPosition((at) => done(at.coords.longitude)))"
    assert aite.evaluate(place) == 13.4


def test_an_option_cannot_change_under_an_open_page(aite):
    aite.do('goto "${page}"', page=url_of("Here"))
    with pytest.raises(ValueError, match="locale cannot change once the browser is open"):
        aite.use(locale="de")
    with pytest.raises(ValueError, match='did you mean "Pixel 7"'):
        aite.use(device="Pixel7")


FITTED = '<meta name=viewport content="width=device-width, initial-scale=1">'
COUNTER = "<button onclick='this.nextSibling.append(event.pointerType[0])'>Add</button><output>Got </output>"
TAPS = {
    "a page that fits": FITTED + COUNTER,
    "a page that is scaled down": COUNTER,
    "far down a scaled page": f"<div style='height: 5000px'></div><div style='margin-left: 800px'>{COUNTER}</div>",
    "beyond the screen's edge": f"{FITTED}<div style='margin: 2000px 0 0 900px; width: 200px'>{COUNTER}</div>",
    "in a frame": f'{FITTED}<iframe srcdoc="{COUNTER}"></iframe>',
}


@pytest.mark.parametrize("markup", TAPS.values(), ids=TAPS)
def test_a_click_taps(aite, judge, markup):
    aite.use(device="Pixel 7")
    judge(markup, "click text:Add", "click text:Add", "click text:Add", 'verify text:"Got ttt" timeout:1ms')


def test_a_finger_opens_no_menu_by_hovering(aite, judge):
    aite.use(device="iPhone 15")
    style = "<style>div { position: absolute; inset: 0; background: white } body:hover div { display: none }</style>"
    judge(f"{FITTED}{style}<button>Add</button><div></div>", "click text:Add  # not-visible: cannot be reached")


def test_forms_work_by_touch(aite, judge):
    aite.use(device="Galaxy S24")
    form = """<form action=/echo><label>Name <input name=n></label><label><input type=checkbox name=c> News</label>
        <label>Size <select name=s><option>S<option>L</select></label><button onclick="return confirm('Sure?')">Send"""
    lines = "type label:Name Mia", "check label:News", "select label:Size L", "click text:Send", "dialog accept"
    judge(FITTED + form, *lines, 'verify url~:"n=Mia&c=on&s=L"')
