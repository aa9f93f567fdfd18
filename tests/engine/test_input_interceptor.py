"""The page changes in the last moment before the input, which a script alone could not time."""

import pytest
from mycdp import runtime

from pytest_aite.engine.actions.input import actionability, text_input

COVER = "position: fixed; inset: 0; width: 100%; height: 100%; border: 0"
AMBUSHES = {
    "an element": f"""document.body.insertAdjacentHTML('beforeend', `<div id=late style="{COVER}"
        onpointerdown="log('cover')" onmousedown="log('cover')" onclick="log('cover')"></div>`)""",
    "a frame": f"""new Promise((loaded) => {{
        const frame = Object.assign(document.createElement('iframe'), {{id: 'late', style: '{COVER}', onload: loaded}});
        frame.srcdoc = `<body style="height: 100vh" onpointerdown="top.log('cover')">`;
        document.body.append(frame);
    }}).then(() => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn))))""",
}


@pytest.fixture
def just_before_input(monkeypatch):
    def arrange(script):
        scripts = [script]

        async def ambush(call):
            if scripts:
                reply = await call.page.driver.session.send(runtime.evaluate(scripts.pop(), await_promise=True))
                assert "exceptionDetails" not in reply

        monkeypatch.setattr(actionability, "before_action", ambush)

    return arrange


@pytest.mark.parametrize("cover", AMBUSHES)
def test_a_late_cover_gets_nothing(aite, just_before_input, cover):
    aite.do('goto "/shop.html"')
    just_before_input(AMBUSHES[cover])
    with pytest.raises(AssertionError, match=r'not-visible.*covered by <\w+ id="late">'):
        aite.do('click role:button name:"Save draft" timeout:1s')
    aite.do('verifyNot testid:log matches:"cover|draft" timeout:200ms')


def test_a_press_that_was_held_back_is_made_again_and_reported(aite, just_before_input):
    aite.do('goto "/shop.html"')
    just_before_input(AMBUSHES["an element"] + "; setTimeout(() => late.remove(), 1500)")
    result = aite.do('click role:button name:"Save draft"')
    assert (result.status, result.retries) == ("passed-after-retry", 1)
    aite.do('verify testid:log text:"log: draft"')


def test_a_node_that_now_stands_for_another_row_is_not_pressed(aite, just_before_input):
    aite.do('goto "/shop.html"')
    just_before_input("document.querySelector('td').textContent = 'Cy'")
    with pytest.raises(AssertionError, match="not-found"):
        aite.do('click role:button in role:row has:"Ann" timeout:1s')
    aite.do('verify testid:log text:"log:"')


def test_a_button_that_was_just_disabled_by_aria_is_not_pressed(aite, just_before_input):
    aite.do('goto "/shop.html"')
    just_before_input("document.querySelector('table').ariaDisabled = true")
    with pytest.raises(AssertionError, match="not-enabled"):
        aite.do('click role:button in role:row has:"Ann" timeout:1s')
    aite.do('verify testid:log text:"log:"')


def after_first_keys(monkeypatch, script):
    """Returns the scripts that have yet to run."""
    strokes, scripts = text_input.InputReceipt.handled, [script]

    async def steal(receipt, sent):
        await strokes(receipt, sent)
        if scripts:
            await receipt._page.driver.session.send(runtime.evaluate(scripts.pop()))

    monkeypatch.setattr(text_input.InputReceipt, "handled", steal)
    return scripts


def test_a_frame_that_steals_the_focus_gets_no_key(aite, monkeypatch):
    aite.do('goto "/frames.html"', 'verify label:"Cross note"')
    thefts = after_first_keys(monkeypatch, "cross.contentWindow.focus()")
    assert aite.do('type label:"Sandboxed note" "abcdef"').value == "abcdef"
    assert not thefts


def test_a_field_that_steals_the_focus_gets_no_key(aite, tmp_path):
    (tmp_path / "a.html").write_text(
        "<input aria-label=Name onkeyup='event.key === ` ` && thief.focus()'><input aria-label=Thief id=thief>"
    )
    aite.do('goto "file:${page}"', page=tmp_path / "a.html")
    assert aite.do('type label:"Name" "Mia Ng"').retries == 1
    aite.do('verify label:"Name" value:"Mia Ng"', 'verify label:"Thief" value:""')


def test_typing_ends_with_its_timeout_though_each_select_all_lands(aite, tmp_path):
    # It stops at last, so that a command with no end to its retries passes here instead of hanging.
    (tmp_path / "a.html").write_text(
        """<div id=editor role=textbox contenteditable>Old</div><script>let left = 40;
        const refuseOnce = () => editor.addEventListener("focus", () => editor.blur(), {once: true});
        editor.onkeyup = ({key}) => key === "a" && left-- > 0 && (editor.blur(), refuseOnce())</script>"""
    )
    aite.do('goto "file:${page}"', page=tmp_path / "a.html")
    with pytest.raises(AssertionError, match="does not take the focus"):
        aite.do('type role:textbox "New" timeout:500ms')
