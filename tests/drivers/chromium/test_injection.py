"""In the headless shell the agent is injected, and must do what it does as an extension."""

import shutil

import pytest

from pytest_aite.drivers.chromium.agent_loaders import Injection
from tests.helpers.inside import chrome_of, context_of
from tests.helpers.project import SHELL

CLOSED = '<template shadowrootmode="closed"><b>Secret</b></template>'
MAKERS = {
    "script": "host.attachShadow({mode: 'closed'}).innerHTML = '<b>Secret</b>'",
    "markup": f"host.setHTMLUnsafe('<div>{CLOSED}</div>')",
    "nested markup": f"host.setHTMLUnsafe('<p>{CLOSED.replace('<b>Secret</b>', f'<span>{CLOSED}</span>')}</p>')",
    "clone": "const one = document.createElement('div'); one.attachShadow({mode: 'closed', clonable: true})"
    ".innerHTML = '<b>Secret</b>'; host.append(one.cloneNode())",
    "another document": "const one = host; document.implementation.createHTMLDocument().body.append(one);"
    "one.attachShadow({mode: 'closed'}).innerHTML = '<b>Secret</b>'; document.body.append(one)",
    "another frame's function": "const frame = host.appendChild(document.createElement('iframe'));"
    "const attach = frame.contentWindow.Element.prototype.attachShadow;"
    "attach.call(host, {mode: 'closed'}).innerHTML = '<b>Secret</b>'",
}


@pytest.fixture
def aite_chrome():
    return shutil.which(SHELL)


@pytest.fixture
def show(aite, tmp_path):
    def show(markup):
        (tmp_path / "page.html").write_text(f"<!doctype html>{markup}")
        aite.do('goto "file:${page}"', page=tmp_path / "page.html")
        assert isinstance(chrome_of(aite).loader, Injection)

    return show


@pytest.mark.parametrize("maker", MAKERS)
def test_a_closed_root_that_comes_later_is_searched(aite, show, maker):
    show(f"<div id=host></div><button id=go>Go</button><script>go.onclick = () => {{ {MAKERS[maker]} }}</script>")
    aite.do('verify text:"Secret" gone', 'click text:"Go"')
    assert aite.do('capture text:"Secret" count as:count').value == "1"


@pytest.mark.parametrize("depth", [0, 29, 30, 31, 400])
def test_a_closed_root_in_the_pages_markup_is_searched_at_any_depth(aite, show, depth):
    show(f"{'<div>' * depth}<div>{CLOSED}</div><iframe srcdoc='<p>{CLOSED}</p>'></iframe>")
    aite.do('verify text:"Secret" count:2')


@pytest.mark.parametrize("check", ['verify text:"Secret" gone', 'verifyNot text:"Secret"'])
def test_nothing_is_absent_from_a_closed_root_that_is_made_again_and_again(aite, show, check):
    again = "const line = new MessageChannel(); line.port1.onmessage = draw; draw()"
    show(f"<p id=host></p><script>draw = () => {{ {MAKERS['markup']}; line.port2.postMessage(0) }}; {again}</script>")
    with pytest.raises(AssertionError, match=r"keeps making closed shadow roots|mismatch"):
        aite.do(f"{check} timeout:500ms")


def test_a_flash_in_a_new_closed_root_is_seen(aite, show):
    flash = f"{MAKERS['script']}; requestAnimationFrame(() => setTimeout(() => host.remove()))"
    show(f'<div id=host></div><button onclick="setTimeout(() => {{ {flash} }}, 1500)">Go</button>')
    with pytest.raises(AssertionError, match="the condition held"):
        aite.do('click text:"Go"', 'verifyNot text:"Secret" timeout:30s')


def test_the_page_finds_its_roots_as_it_made_them(aite, show):
    facts = "[root.childNodes.length, host.shadowRoot, typeof aite, typeof tellRunner].map(String).join()"
    show(f"<p id=host></p><script>root = host.attachShadow({{mode: 'closed'}}); document.title = {facts}</script>")
    aite.do('verify title:"0,null,undefined,undefined"')


def test_a_window_needs_a_gesture_unless_it_is_there_already(aite, show):
    opened = "[open('about:blank'), open('about:blank', 'inner'), open('#x', '_self')].map(Boolean).join()"
    show(f"<iframe name=inner src=data:,x></iframe><script>onload = () => (document.title = {opened})</script>")
    aite.do('verify title:"false,true,true"')
    assert len(context_of(aite).pages) == 1


def test_a_click_that_closes_its_window_is_known_to_have_landed(aite):
    aite.do('goto "/windows.html"')
    for _ in range(15):
        aite.do('click role:button name:"Pop-up"', "switchTab new", 'click role:button name:"Approve"')
        aite.do('verify title:"Windows"')
    aite.do('verify testid:log text~:"approved"')


def test_a_frame_on_a_host_that_is_not_allowed_is_counted_in_and_not_read(aite):
    aite.do('goto "/outside-frame.html"', 'verify text:"About us" gone')
    assert aite.result.warnings == []
    with pytest.raises(AssertionError, match="is still there"):
        aite.do('verify text:"Part" gone timeout:300ms')
    with pytest.raises(AssertionError, match="is not allowed"):
        aite.do('verify text:"Part" timeout:300ms')


def test_a_page_that_is_being_left_is_not_read(aite):
    aite.do('goto "/travel.html"', 'click role:link name:"Slow"')
    with pytest.raises(AssertionError, match=r"navigation: .*has not answered yet"):
        aite.do('verify text:"Order form" timeout:200ms')
    aite.do('verify title:"About us"')


def test_the_shell_has_no_window(project):
    project.write("a.aite", 'test "T"\nstart "/about.html"\nstep "S"\nverify title:"About us"')
    outcome = project.pytest(f"--aite-chrome={SHELL}", "--aite-headed")
    assert outcome.code == 1
    assert "is the headless shell, which has no window to show" in outcome.output


@pytest.mark.slow
def test_the_shell_leaves_a_profiles_own_files_alone(project):
    project.write("aite.config.json", '{"profiles": {"me": {"dir": "me"}}}')
    cookie = 'request GET "/echo" as:reply\nverify "${reply.headers}" contains:"who=ann"'
    project.write("set.aite", f'test "T"\nneeds session me\nstep "S"\ngoto "/answer?h=Set-Cookie: who=ann"\n{cookie}')
    project.write("use.aite", f'test "T"\nneeds session me\nstep "S"\ngoto "/about.html"\n{cookie}')
    runs = [["set.aite"], ["set.aite", f"--aite-chrome={SHELL}"], ["use.aite"]]
    assert [project.pytest(*arguments).code for arguments in runs] == [0, 0, 0]
