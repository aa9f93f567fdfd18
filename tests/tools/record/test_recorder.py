import json
import re
import signal
import subprocess
import sys
from urllib.parse import quote

import jsonschema
import pytest
from mycdp import page, runtime, target
from PIL import Image

from pytest_aite.browser.input import Stroke
from pytest_aite.tools.record.replaying import replay as replay_draft
from tests.helpers.display import display
from tests.helpers.project import AITE, ROOT
from tests.helpers.wallet import PASSWORD
from tests.tools.record.person import recorded

pytestmark = [pytest.mark.slow, pytest.mark.serial]

DRAFT = "scripts/mine.draft.aite"


def replay(project, *checks, env=None):
    text = (project.folder / DRAFT).read_text()
    project.write(DRAFT, text + "".join(f"{check}\n" for check in checks))
    outcome = project.pytest(DRAFT, "--aite-strict", env=env)
    assert outcome.code == 0, outcome.output + text


def test_the_send_journey_is_recorded_and_replays(wallet):
    with recorded(wallet, "/wallet") as person:
        person.fill("label:Handle", "@sender.test")
        person.fill("label:Password", PASSWORD)
        person.click('role:button name:"Sign in"')
        person.point_at("label:Recipient")
        person.name("Checkpoint", "Sign in as the sender")
        person.name("Start use case", "Send one")
        person.fill("label:Recipient", "@recipient.test")
        person.fill("label:Amount", "1")
        person.click("role:button name:Review")
        person.point_at("testid:review-amount")
        person.pick("testid:review-amount")
        person.click("role:button name:Send in role:dialog")
        person.point_at('text:"Payment sent"')
        person.pick("role:status")
        person.use_toolbar("End use case")
        person.until(lambda: "Start use case" in person.toolbar_text())
        person.use_toolbar("API calls")
        person.until(lambda: "POST /api/payments 200" in person.toolbar_text())
        person.until(lambda: any("Payment sent" in "".join(view.outline) for view in person.store.recording.views))
    assert (wallet.folder / DRAFT).read_text() == (
        "# Set PASSWORD in the environment.\n"
        'test "Send one"\n'
        '  start "/wallet"\n\n'
        '  step "Sign in as the sender"\n'
        '    run "sign-in-as-the-sender.aite"\n\n'
        '  step "Your wallet"\n'
        '    type label:"Recipient" "@recipient.test"\n'
        '    type label:"Amount" "1"\n'
        '    click role:button name:"Review"\n'
        '    verify testid:review-amount text:"1 MALLBUCKS"\n\n'
        '  step "Review the payment"\n'
        '    click role:button name:"Send"\n'
        '    verify role:status text:"Payment sent"\n'
    )
    assert '"${secret.PASSWORD}"' in (wallet.folder / "scripts/sign-in-as-the-sender.aite").read_text()
    replay(wallet, env={"PASSWORD": PASSWORD})

    folder = person.store.folder
    saved = json.loads((folder / "recording.json").read_text())
    jsonschema.validate(saved, json.loads((ROOT / "reference/recording.schema.json").read_text()))
    (case,) = saved["use_cases"]
    assert {view["cause"] for view in saved["views"]} == {"click", "quiet"}
    for view in (view for view in saved["views"] if "picture" in view):
        picture = Image.open(folder / view["picture"]).convert("L")
        assert picture.getpixel((picture.width - 30, picture.height - 16)) > 200, "the toolbar is in a screenshot"
    assert not re.search("Checkpoint|API calls", json.dumps(saved["views"]))
    manual = (folder / case["manual_test"]).read_text()
    assert "3. Click the button named `Review`." in manual
    assert "6. Check that the text of the status is `Payment sent`." in manual
    log = json.loads((folder / case["har"]).read_text())["log"]
    calls = {entry["request"]["url"].removeprefix(wallet.site): entry for entry in log["entries"]}
    assert (log["version"], "/api/session" in calls, calls["/api/payments"]["response"]["status"]) == (
        "1.2",
        False,
        200,
    )
    assert json.loads(calls["/api/reviews"]["request"]["postData"]["text"])["to"] == "@recipient.test"
    files = [file for file in wallet.folder.rglob("*") if file.is_file()]
    assert [file for file in files if PASSWORD.encode() in file.read_bytes()] == []


def test_a_dialog_that_opens_while_the_page_is_being_read_does_not_end_the_recording(project):
    # The request keeps the snapshot that follows the click waiting until the alert has opened.
    ask = "fetch('/answer?wait=1800'); setTimeout(() => alert('Sent'), 900)"
    markup = f'<!doctype html><button onclick="{ask}">Ask</button><button>Next</button>'
    with recorded(project, f"/answer?body={quote(markup)}") as person:
        person.click("role:button name:Ask")
        person.answer(accepts=True)
        person.click("role:button name:Next")
        person.until(lambda: 'click role:button name:"Next"' in person.store.draft.script())
    lines = [line.strip() for line in (project.folder / DRAFT).read_text().splitlines()]
    assert [line.split()[0] for line in lines if line.startswith(("click", "dialog"))] == ["click", "dialog", "click"]


def test_each_kind_of_input_is_recorded_once_as_what_it_did(project):
    photo, letter = (project.write(f"files/{name}", "x") for name in ("photo.png", "letter.txt"))
    with recorded(project, "/recording.html") as person:
        person.click("label:Name")
        person.fill("label:Name", "Mix")
        person.strike("Backspace")
        person.keys('a "${x}"')
        person.strike("Tab")
        person.keys("Oslo")
        person.fill("label:Password", "hunter22")
        person.fill("label:Note", "a")
        person.strike("Enter")
        person.keys("is hunter22")
        person.click('text:"Gift wrap"')
        person.strike("Tab", "ArrowDown", "Tab", "ArrowDown")
        person.drop("label:Photo", photo)
        person.wrote("photo.png")
        person.click("label:Day")
        person.click("text:Monday")
        person.click("label:Name")
        person.strike("Enter")
        person.click("role:button in role:row has:Bob")
        person.click("css:rect")
        person.click('text:"Plain words"', times=2)
        person.click("text:Twin index:2", "right")
        person.click("role:button name:Finish")
        person.fill('label:"Hidden away"', "in")
        person.strike("Tab", "Enter")
        person.click("text:Ask")
        person.answer(accepts=True, reply="Eve")
        person.send(runtime.evaluate("document.querySelector('tr button').click()"))

        person.send(page.set_intercept_file_chooser_dialog(True))
        person.click("text:Attach")
        chooser = person.until(lambda: person.page.file_chooser)
        person.point_at("text:Attach")
        person.run(lambda: chooser.file_input.set_files([str(letter)]))
        person.wrote("letter.txt")
    assert person.commands == [
        'type label:"Name" "Mia \\"\\${x}\\""',
        'type role:textbox name:"Town" "Oslo"',
        'type label:"Password" "${secret.PASSWORD}"',
        'type label:"Note" "a\\nis ${secret.PASSWORD}"',
        'uncheck label:"Gift wrap"',
        'check label:"Courier"',
        'select label:"Size" "Large"',
        'upload label:"Photo" "../files/photo.png"',
        'click label:"Day"',
        'click role:button name:"Monday"',
        'press Enter label:"Name"',
        'click role:button name:"Edit" in role:row has:"Bob"',
        "click testid:icon",
        'doubleClick text:"Plain words"',
        'rightClick role:button name:"Twin" index:2',
        'click role:button name:"Finish"',
        'type label:"Hidden away" "in"',
        'click role:button name:"In the shadow"',
        'click role:button name:"Ask"',
        'dialog accept reply:"Eve"',
        'upload role:button name:"Attach" "../files/letter.txt"',
    ]
    said = 'verify role:status text:"Ready saved Mia \\"\\${x}\\" Bob shadow Eve letter.txt"'
    replay(project, said, env={"PASSWORD": "hunter22"})


def test_input_that_a_page_takes_away_or_that_is_a_secret_in_disguise(project):
    with recorded(project, "/recording-traps.html?token=abc123xyz") as person:
        person.pick("role:cell index:2 in role:row has:2")
        person.pick("text~:alone")
        person.fill("label:Tags", "red,blue,")
        person.click("label:Chat")
        for message in ("hi", "second-try"):
            person.keys(message)
            person.strike("Enter")
        person.name("Checkpoint", "Begin")
        person.fill("label:Town", "Os")
        person.strike("Tab")
        person.keys("3")
        person.strike("Tab")
        person.pick("role:status")
        person.click("label:Day")
        person.pick("text:October")
        person.fill('label:"Your password"', "first-try")
        person.strike(*["Backspace"] * 9)
        person.keys("second-try")
        person.click("text:Plus")
        person.click("text:Plus")
        person.click("label:Title", times=2)
        person.click("role:option name:Garden", times=2)
        person.click("testid:map")
        person.wrote("testid:map")
    assert [re.sub(r"(?<=at:)\S+", "X", line) for line in person.commands] == [
        'verify role:cell index:2 in role:row has:"Order 2" text:"Paid"',
        'verify text:"Words that stand alone"',
        'type label:"Tags" "red"',
        'press "," label:"Tags"',
        'type label:"Tags" "blue"',
        'press "," label:"Tags"',
        'type label:"Chat" "hi"',
        'press Enter label:"Chat"',
        'type label:"Chat" "${secret.YOUR_PASSWORD}"',
        'press Enter label:"Chat"',
        'type label:"Town" "Os"',
        'press Tab label:"Town"',
        'type label:"Cups" "3"',
        'press Tab label:"Cups"',
        'verify role:status text:"Ready red blue hi ${secret.YOUR_PASSWORD} Oslo 3"',
        'click label:"Day"',
        'verify css:"#calendar" text:"October"',
        'type label:"Your password" "${secret.YOUR_PASSWORD}"',
        'click role:button name:"Plus"',
        'click role:button name:"Plus"',
        'doubleClick label:"Title"',
        'select label:"Free" "Garden"',
        'doubleClick role:option name:"Garden"',
        "click testid:map at:X",
    ]
    files = [file for file in project.folder.rglob("*") if file.is_file()]
    assert [file for file in files if re.search(rb"first-|second-|abc123", file.read_bytes())] == []
    replay(project, 'verify role:status text~:"editing Garden"', env={"YOUR_PASSWORD": "second-try", "TOKEN": "abc"})


def test_drags_sliders_selects_rich_text_and_paste_replay_and_the_outcome_is_checked(project, monkeypatch):
    letter = project.write("files/letter.txt", "x")
    with recorded(project, "/recording-widgets.html") as person:
        person.drag('text:"Write the notes"', to="role:region")
        person.drag("role:button in role:listitem has:Milk", to="role:button in role:listitem has:Tea")
        person.drag("css:canvas", by=(60, 0), start=(-50, 0))
        person.drag("role:slider", by=(72, 0))
        person.strike("ArrowRight")
        person.click("role:combobox")
        person.click("role:option name:Large")
        person.fill("label:Story", "Plainn")
        person.strike("Backspace", "Enter", Stroke("b", ("Control",)))
        person.keys("Strong")
        person.click("label:Code")
        person.paste("A-1")
        person.drop('text:"Drop files here"', letter)
        person.click("role:button name:Save")
    assert [re.sub(r"(?<=at:)\S+", "X,Y", line) for line in person.commands] == [
        'drag text:"Write the notes" to role:region name:"Done"',
        'drag role:button name:"Move" in role:listitem has:"Milk" '
        'to role:button name:"Move" in role:listitem has:"Tea"',
        'drag role:image name:"Signature" at:X,Y by:60,0',
        'type label:"Heat" "5"',
        'select label:"Size" "Large"',
        'type label:"Story" "Plain"',
        "press Enter",
        "press ControlOrMeta+b",
        'type "Strong"',
        'paste label:"Code" "A-1"',
        'upload text:"Drop files here" "../files/letter.txt"',
        'click role:button name:"Save"',
    ]
    assert person.store.script.read_text().splitlines()[-1].startswith("    verify text")
    said = "Saved: Write the notes; Milk Tea; 5; Large; Plain Strong; Strong; A-1; line to 11; pasted; letter.txt"
    for name, value in project.env.items():
        monkeypatch.setenv(name, value)
    arguments = ["-p", "pytest_aite.plugin", f"--aite-base-url={project.site}"]
    assert replay_draft(person.store, project.folder, arguments).has_passed
    replay(project, f'verify role:status text:"{said}"')
    project.write(DRAFT, (project.folder / DRAFT).read_text().replace('click role:button name:"Save"', ""))
    failed = replay_draft(person.store, project.folder, arguments)
    assert (failed.has_passed, "Saved" in failed.account) == (False, True)


def test_a_message_that_names_the_new_row_does_not_stand_in_for_it(project):
    add = "note.innerHTML = 'Added <a href=#>Tea</a> now'; rows.innerHTML = '<tr><td>Tea'"
    markup = f'<!doctype html><p id=note role=status></p><button onclick="{add}">Add</button><table id=rows></table>'
    with recorded(project, f"/answer?body={quote(markup)}") as person:
        person.click("role:button")
    assert [line.strip() for line in person.store.script.read_text().splitlines()[-2:]] == [
        'verify text:"Added Tea now"',
        'verify text:"Tea" in role:row',
    ]


def test_a_check_holds_no_generated_word_and_tells_success_from_failure(project):
    say = "`Ticket ${Date.now() % 999} (new) created. Key: sk_live_${'abcdefgh'.repeat(2 + Date.now() % 3)}`"
    markup = f'<!doctype html><p id=note role=status></p><button onclick="note.textContent = {say}">Add</button>'
    with recorded(project, f"/answer?body={quote(markup)}") as person:
        person.click("role:button")
    text = person.store.script.read_text()
    assert text.endswith(r'verify text~:"(new) created. Key:" matches:"^Ticket .+ \(new\) created\. Key: .+$"' + "\n")
    replay(project)
    project.write(DRAFT, text.replace("%60Ticket", "%60No%20ticket"))
    assert project.pytest(DRAFT, "--aite-timeout=1s").code == 1


def test_frames_tabs_and_the_browsers_own_buttons(project, site):
    with recorded(project, "/recording.html?framed") as person:
        main = person.page
        person.click('text:"Only here"')
        person.click("text:Save in css:iframe")
        person.click("text:Save in css:form")
        for closes_itself in (True, False):
            person.click('text:"Second tab"')
            person.page = person.until(lambda: person.context.open_pages[1:])[0]
            person.until(lambda: "Finish" in person.toolbar_text())
            person.click('text:"Close this"' if closes_itself else "role:button in role:row has:Ann")
            if not closes_itself:
                person.send(page.close())
            person.until(lambda: person.page.is_closed)
            person.page = main
            person.click('text:"Plain words"')
        person.click("text:About")
        person.until(lambda: main.url.endswith("about.html"))
        person.point_at("css:body")
        person.send(page.navigate(f"{site}/recording.html?again"))
        person.wrote("again")
        person.point_at("text:About")
        person.send(page.reload())
        person.wrote("reload")
        person.point_at("text:About")
        history = person.send(page.get_navigation_history())
        person.send(page.navigate_to_history_entry(history["entries"][history["currentIndex"] - 1]["id"]))
        person.wrote("back")
        person.run(
            lambda: person.page.driver.session.connection.send(
                target.create_target("", browser_context_id=person.context.driver.id)
            )
        )
        person.page = person.until(lambda: person.context.open_pages[1:])[0]
        person.run(lambda: person.page.ready)
        person.send(page.navigate(f"{site}/about.html?by-hand"))
        person.wrote("by-hand")
    assert person.commands == [
        'click role:button name:"Only here"',
        'click role:button name:"Save" in css:"iframe[title=\\"Inner\\"]"',
        'click role:button name:"Save" in role:form',
        'click role:link name:"Second tab"',
        "switchTab new",
        'click role:button name:"Close this"',
        'click text:"Plain words"',
        'click role:link name:"Second tab"',
        "switchTab new",
        'click role:button name:"Edit" in role:row has:"Ann"',
        "closeTab",
        'click text:"Plain words"',
        'click role:link name:"About"',
        'goto "/recording.html?again"',
        "reload",
        "back",
        "# This was in a tab that was opened by hand, which a script cannot do.",
        'goto "/about.html?by-hand"',
    ]
    replay(project, "verify url~:about.html")


def test_the_toolbar_works_over_a_modal_dialog_and_its_review_names_the_steps(project):
    project.write(DRAFT, "Mine")
    with recorded(project, "/recording.html") as person:
        person.use_toolbar("Verify")
        person.until(lambda: "Escape cancels" in person.toolbar_text())
        person.strike("Escape")
        person.until(lambda: "Escape cancels" not in person.toolbar_text())
        person.click('text:"Plain words"')
        person.wrote("Plain words")
        person.use_toolbar("Undo")
        person.until(lambda: not person.commands and "Plain words" not in person.toolbar_text())
        person.pick('label:"Gift wrap"')
        person.pick("text:Open", "Hover")
        person.click("text:Open")
        person.pick("testid:cost")
        person.click("text:Yes")
        person.pick("role:status")
        person.use_toolbar("Finish")
        person.until(lambda: 'click role:button name:"Yes"' in person.toolbar_text())
        assert sum(node["nodeName"] == "CANVAS" for node in person.toolbar_nodes()) == 2
        person.keys("Save it")
        person.use_toolbar("The name of step 1")
        person.keys("Ask to save")
        person.use_toolbar("Save")
        person.wrote("Ask to save")
    assert (project.folder / DRAFT).read_text() == "Mine"
    assert person.store.script.read_text() == (
        'test "Save it"\n  start "/recording.html"\n\n'
        '  step "Ask to save"\n'
        '    verify label:"Gift wrap" checked\n'
        '    hover role:button name:"Open"\n'
        '    click role:button name:"Open"\n'
        '    verify testid:cost text:"3 coins"\n\n'
        '  step "Really save?"\n'
        '    click role:button name:"Yes"\n'
        '    verify role:status text:"Ready yes"\n'
    )


def test_a_profile_is_signed_in_first_and_the_har_holds_no_credential(wallet):
    wallet.sign_in(me="@sender.test")
    call = """fetch('/api/me?access_token=SECRET1', {method: 'POST',
              body: '{"pin": 1234567, "a": [{"token": "SECRET2"}]}',
              headers: {'Authorization': 'Bearer SECRET3', 'X-Own': 'SECRET4', 'Content-Type': 'application/json'}})"""
    with recorded(wallet, "/wallet", "me", arguments=["--window-size=800,700"]) as person:
        person.send(runtime.evaluate(call, await_promise=True))
        person.pick("testid:account")
    replay(wallet)
    assert 'needs session me\n  start "/wallet"\n  viewport 800x' in person.store.script.read_text()
    (har,) = (file.read_text() for file in person.store.folder.glob("use-cases/*.har"))
    assert ("/api/me?access_token=" in har, re.findall("SECRET|1234567|mallbucks=", har)) == (True, [])


@pytest.mark.skipif(sys.platform != "linux", reason="it takes Xvfb")
def test_the_command_opens_a_window_and_ctrl_c_keeps_all(project, site):
    command = [*AITE, "record", f"{site}/recording.html", "--name", "My walk"]
    assert "there is no display" in project.execute(command, {"DISPLAY": "", "WAYLAND_DISPLAY": ""}).output
    with display() as screen:
        dead = project.execute([*AITE, "record", "http://127.0.0.1:1023/"], {"DISPLAY": screen})
        assert (dead.code, "the page cannot be opened" in dead.output, list(project.folder.glob("scripts/*"))) == (
            1,
            True,
            [],
        )
        env = project.env | {"DISPLAY": screen}
        with subprocess.Popen(command, cwd=project.folder, env=env, stdout=subprocess.PIPE, text=True) as process:
            try:
                assert process.stdout.readline().startswith("Recording.")
            finally:
                process.send_signal(signal.SIGTERM)
            assert ("Wrote scripts/my-walk.draft.aite" in process.stdout.read(), process.wait()) == (True, 0)
    assert f'start "{site}/recording.html"' in (project.folder / "scripts/my-walk.draft.aite").read_text()
    assert len(list(project.folder.glob(".aite/recordings/*/recording.json"))) == 1
