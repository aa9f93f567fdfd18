import pytest

from tests.engine.trust.conftest import url_of

OUT = "<p id=out>-</p>"
BOX = "style='border:1px solid; width:300px; padding:4px'"
KEYS = "role=combobox style='border:0; background:none; width:4px'"


def typed_into(markup, caption):
    """Only the field whose id is f may be found."""
    return markup, f'type label:"{caption}" "x"', "verify css:#f value:x"


def names_nothing(markup, caption):
    return markup, f'type label:"{caption}" "x"  # not-found: nothing matches'


CAPTIONS = {
    "in a table": typed_into("<table><tr><td>Name<td><input><tr><td>Town<td><input id=f></table>", "Town"),
    "bare text": typed_into("<p>From: <input> to <input id=f></p>", "to"),
    "a hint between": typed_into("<b>Town *</b><br><small>As on your card</small><br><input id=f>", "Town"),
    "a floating label": typed_into(
        "<style>label { position: absolute; margin-left: -140px }</style><input id=f><label>Town</label><br>"
        "<input><label>Street</label>",
        "Town",
    ),
    "its own field is hidden": typed_into("<label for=a>Town</label><input id=a hidden><input id=f>", "Town"),
    "a real label wins": typed_into("<p>Town <input></p><label>Town <input id=f></label>", "Town"),
    "a real label in a frame wins": (
        "<p>Town <input></p><iframe srcdoc='<label>Town <input id=f></label>'></iframe>",
        'verify css:#f value:""',
        'type label:"Town" "x"',
        "verify css:#f value:x",
    ),
    "a drawn caption": typed_into("<style>p::before { content: 'Link:' }</style><p><input id=f></p>", "Link"),
    "a caption with a value": names_nothing("<label>Status</label> Active <label>Notes</label><input>", "Status"),
    "a heading over a caption": names_nothing("<h2>Account</h2><div>Name</div><input>", "Account"),
    "the next row": names_nothing("<table><tr><td>Total<td>5<tr><td><td><input></table>", "Total"),
    "the next section": names_nothing("<section><h2>Body</h2></section><section><input></section>", "Body"),
    "a field with another label": names_nothing("<label>Email</label><input aria-label=Phone>", "Email"),
    "far above": names_nothing("<p style='margin-bottom:400px'>Town</p><input>", "Town"),
    "a button's words": names_nothing("<button>Town</button><input>", "Town"),
    "two fields": ("<label>Born</label><input> / <input>", "type label:Born 3  # ambiguous: matches 2"),
    "boxes before their texts": (
        "<input type=checkbox id=a> Tea <input type=checkbox id=b> Milk",
        "check label:Tea",
        "verify css:#a checked",
        "verify css:#b unchecked",
    ),
    "boxes after their texts": (
        "Tea <input type=checkbox id=a> Milk <input type=checkbox id=b>",
        "check label:Milk",
        "verify css:#a unchecked",
        "verify css:#b checked",
    ),
    "a question before boxes": (
        "<p>Subscribe? <input type=radio id=a> Yes <input type=radio id=b> No</p>",
        "check label:Yes",
        "verify css:#a checked",
        "verify label:No unchecked",
    ),
    "a box between a caption and its state": (
        "<p>Alerts <input type=checkbox id=a> Off",
        "check label:Alerts",
        "verify css:#a checked",
    ),
    "a prefix": typed_into("<p>Site</p><b style='border:1px solid'>https://</b><input id=f>", "Site"),
    "an error": typed_into("<p>Town</p><p style='color:red'>Too short.</p><input id=f>", "Town"),
    "a value in small letters": names_nothing(
        "<div><label>User</label><br><small>ann</small></div><div><input></div>", "User"
    ),
    "its own group's field is hidden": names_nothing(
        "<div><label>User</label><input hidden></div><div><input></div>", "User"
    ),
    "captions after their fields": names_nothing(
        "<input> <label>Width</label><br><input> <label>Height</label>", "Width"
    ),
    "another column": names_nothing(
        "<div style='display:grid; grid:auto / 200px 200px'><b>Amount</b><b>Price</b><input><b>$5</b></div>", "Price"
    ),
    "a caption over boxes": (
        "<p>Extras</p><input type=checkbox> Tea",
        "check label:Extras  # not-found: nothing matches",
    ),
    "its own field comes late": typed_into(
        "<form><div id=g><div>Email</div></div><div><input placeholder=Coupon></div></form>"
        "<script>setTimeout(() => (g.innerHTML += '<input id=f>'), 400)</script>",
        "Email",
    ),
    "the next group's field": names_nothing(
        "<div><p>Name <input></p><div><label>Email</label></div><div><input placeholder=Coupon></div></div>", "Email"
    ),
    "the next cell's field": names_nothing(
        "<form style='display:grid; grid:auto / 300px 300px'><div><div>Nickname</div></div>"
        "<div><input placeholder=City></div></form>",
        "Nickname",
    ),
    "a sidebar's field": names_nothing(
        "<div style='display:flex; gap:300px'><div><div>Nickname</div></div><div><input placeholder=Search></div>",
        "Nickname",
    ),
    "a field lower in a far column": names_nothing(
        "<div style='display:flex; gap:200px'><div>Nickname</div><div style='margin-top:30px'><input></div>", "Nickname"
    ),
    "a caption with a button": names_nothing(
        "<div><span>Country</span> <button>France</button></div><div><input></div>", "Country"
    ),
    "a button on the field's line": names_nothing("<p>Country <button>France</button> <input></p>", "Country"),
    "a button for help": typed_into("<div><label>Town</label> <button>Help</button></div><input id=f>", "Town"),
    "a row of two columns": typed_into(
        "<form><div style='display:flex'><div style='width:300px'><span>Name</span></div>"
        "<div><input id=f placeholder='Jane Doe'></div></div><input></form>",
        "Name",
    ),
    "a placeholder that agrees": typed_into(
        "<form><div><b>Town</b></div><div><input id=f placeholder='Your town'></div></form>", "Town"
    ),
    "a placeholder that is an example": typed_into(
        "<form><div><b>Email</b></div><div><input id=f placeholder=ann@example.test></div></form>", "Email"
    ),
    "a box at the far end of its row": (
        "<div style='display:flex; justify-content:space-between'><div><b>Alerts</b></div><input type=checkbox></div>",
        "verify label:Alerts unchecked",
    ),
    "a text between two boxes": (
        "<div><input type=checkbox></div><div>News</div><div><input type=checkbox checked></div><div>Terms</div>",
        "verify label:News checked  # ambiguous: matches 2",
    ),
    "texts above their boxes": (
        "<div>News</div><div><input type=checkbox></div><div>Terms</div><div><input type=checkbox checked></div>",
        "verify label:News unchecked",
        "verify label:Terms checked",
    ),
    "absence": ("<p>Town <input></p>", "verify label:Town gone  # mismatch: still there"),
}


def drop_down(*, takes, erases="tags.lastChild?.remove()"):
    """Its options have no role, and it shows its choices as tags."""
    return (
        f"<label>Fruit</label><div id=box {BOX}><span id=tags><b style='background:#ddd'>Fig</b></span>"
        f"<input id=f {KEYS}></div><div id=menu hidden><div>Pear</div><div><b>Pl</b>um</div>"
        "<div style='cursor:not-allowed'>Kiwi</div></div><p>Lime</p><script>"
        "box.onclick = () => { menu.hidden = false; f.focus() };"
        "const tag = (text) => `<b style='background:#ddd'>${text}</b>`;"
        f"menu.onclick = ({{target}}) => {{ const text = target.closest('div').textContent; {takes}; menu.hidden "
        f"= true }};"
        f"f.onkeydown = ({{key}}) => {{ if (key == 'Backspace') {erases} }}</script>"
    )


ADDS = "tags.innerHTML += tag(text)"
SLIDER = (
    "<p>Volume</p><b id=f role=slider tabindex=0 aria-valuenow=20 aria-valuemax=500>O</b><script>f.onkeydown "
    "= ({key}) =>"
    "{ f.ariaValueNow = +f.ariaValueNow + ({ArrowRight: %s, ArrowLeft: -(%s), PageUp: 50, PageDown: -50}[key] ?? 0) }"
    "</script>"
)
CHOICES = {
    "tags are replaced": (
        drop_down(takes=ADDS),
        'select label:Fruit "Pear" "Plum"',
        'verify label:Fruit value:"Pear, Plum"',
    ),
    "a tag that stays": (
        drop_down(takes=ADDS, erases=";"),
        'select label:Fruit "Pear" timeout:1s  # mismatch: it shows "Fig Pear"',
    ),
    "two for one that takes one": (
        drop_down(takes="tags.textContent = text"),
        'select label:Fruit "Pear" "Plum" timeout:1s  # mismatch: it shows "Plum"',
    ),
    "a text beside the list is no option": (drop_down(takes=ADDS), "select label:Fruit Lime  # not-found: no option"),
    "an earlier choice that stays": (
        drop_down(takes="tags.textContent += `, ${text}`").replace("<b style='background:#ddd'>Fig</b>", "Fig"),
        'select label:Fruit Pear timeout:1s  # mismatch: it shows "Fig, Pear"',
    ),
    "a wrong count": (
        drop_down(takes="tags.textContent = '1 selected'"),
        'select label:Fruit Pear Plum timeout:1s  # mismatch: it shows "1 selected"',
    ),
    "a right count": (
        drop_down(takes="tags.textContent = '2 selected'"),
        "select label:Fruit Pear Plum",
        "verify css:#tags",
    ),
    "a prompt that shares a word": (
        drop_down(takes="tags.textContent = 'Select a plan'").replace("Pear", "Pro plan"),
        'select label:Fruit "Pro plan" timeout:1s  # mismatch: it shows "Select a plan"',
    ),
    "only the filter's text": (
        "<input role=combobox aria-label=Town aria-controls=l oninput='l.hidden = false'>"
        "<div role=listbox id=l hidden onclick='l.hidden = true'><div role=option>Paris<br><small>France</small>"
        "</div></div>",
        'select label:Town Paris timeout:1s  # mismatch: it shows "Pari"',
    ),
    "a disabled line": (drop_down(takes=ADDS), "select label:Fruit Kiwi  # not-enabled: is disabled"),
    "a drawn placeholder is no value": (
        f"<div {BOX}><span style='color:#999'>Choose</span><input {KEYS}></div>",
        'verify placeholder:Choose value:""',
    ),
    "options that come on opening": (
        "<select aria-label=Town onmousedown='setTimeout(() => this.add(new Option(`Ghent`)), 50)'><option>-</select>",
        "select label:Town Ghent",
        "verify label:Town value:Ghent",
    ),
    "a choice gives user activation": (
        f"<select aria-label=T onchange='out.textContent = navigator.userActivation.isActive'><option>a<option>"
        f"b</select>{OUT}",
        "select label:T b",
        "verify css:#out text:true",
    ),
    "a slider": (SLIDER % (5, 5), "type label:Volume 335", "verify label:Volume value:335", "type label:Volume 10"),
    "a slider from right to left": (SLIDER % (-5, -5), "type label:Volume 35", "verify label:Volume value:35"),
    "between a slider's steps": (SLIDER % (5, 5), "type label:Volume 32  # mismatch: stops at 30"),
    "past a slider's end": (SLIDER % (5, 5), "type label:Volume 501  # mismatch: from 0 to 500"),
    "the calendar of the last field": (
        "<input aria-label=Day onfocus='c.hidden = false' onblur='c.hidden = true'><br><input aria-label=Seats>"
        "<div id=c hidden style='position:absolute; top:29px; width:400px; height:200px; background:#eee'></div>",
        "type label:Day 1",
        "type label:Seats 2",
        "verify label:Day value:1",
    ),
    "keys that mean something to the browser": (
        f"<button onclick='out.append(1)'>Add</button>{OUT}",
        *(line for key in ("/", "Tab times:4", "Control+f") for line in (f"press {key}", "press Enter text:Add")),
        "verify css:#out text:-111",
    ),
    "a page that prints": (
        f"<button onclick='print(); out.append(1)'>Print</button>{OUT}",
        "click text:Print",
        "verify text:-1",
    ),
    "an editor that saves late": (
        "<div contenteditable id=f aria-label=Body oninput='clearTimeout(window.t); t = setTimeout(() => "
        f"window.kept = f.textContent, 250)'>a</div><button onclick='out.textContent = window.kept'>Save</button>{OUT}",
        "type label:Body New",
        "click text:Save",
        "verify css:#out text:New",
    ),
    "an editor that is read-only while its dialog changes it": (
        "<div contenteditable=false id=f>a</div><button onclick='f.append(`b`); setTimeout(() => {"
        " f.contentEditable = true; setTimeout(() => window.kept = f.textContent, 250) })'>Insert</button>"
        f"<button onclick='out.textContent = window.kept'>Save</button>{OUT}",
        "click text:Insert",
        "verify css:#f attr:contenteditable equals:true",
        "click text:Save",
        "verify css:#out text:ab",
    ),
}

ZONE = f"<div id=zone style='padding:40px'>Drop here</div>{OUT}<script>%s</script>"
TAKES = "%s.ondragover = (e) => e.preventDefault(); %s.ondrop = (e) => { e.preventDefault(); %s }"
NAMES_IT = "out.textContent = e.dataTransfer.files[0].name"
CARD = (
    "<div style='position:relative; width:300px'><a href=#a onclick='out.textContent = 1'>Cabin</a><p>By the lake</p>"
    f"<button>Like</button></div>{OUT}<style>a::after {{ content: ''; position: absolute; inset: 0 }}</style>"
)
BUTTON = f"<button id=b style='position:relative; padding:20px' onclick='out.textContent = 1'>Go</button>{OUT}"
ROWS = (
    "<div id=box role=list style='height:100px; overflow:auto'></div><script>const more = () => "
    "box.append(...Array.from("
    "{length: 10}, (_, n) => Object.assign(document.createElement('p'), {textContent: `Row "
    "${box.children.length + n}`})));"
    "more(); box.onscroll = () => box.children.length < 50 && box.scrollTop + 101 > box.scrollHeight && more()</script>"
)
POINTER = {
    "a drop zone": (
        ZONE % (TAKES % ("zone", "zone", NAMES_IT)),
        'upload text:"Drop here" case.aite',
        "verify text:case.aite",
    ),
    "a page that takes a drop": (
        ZONE % (TAKES % ("document", "document", NAMES_IT)),
        'upload text:"Drop here" case.aite',
        "verify text:case.aite",
    ),
    "a page that only stops a drop": (
        ZONE % (TAKES % ("document", "document", "")),
        'upload text:"Drop here" case.aite timeout:1s  # mismatch: takes no dropped file',
    ),
    "a body that only stops a drop": (
        ZONE % (TAKES % ("document.body", "document.body", "zone.className = 'left'")),
        'upload text:"Drop here" case.aite timeout:1s  # mismatch: takes no dropped file',
    ),
    "a button under a zone's input": (
        "<div style='position:relative; height:200px'><button>Remove</button>"
        "<input type=file style='position:absolute; inset:0; width:100%; opacity:0'></div>",
        "click text:Remove  # not-visible: covered by <input>",
    ),
    "a label under a stretched link": (
        CARD.replace("<button>Like</button>", "<label><input type=checkbox> <span>Compare</span></label>"),
        "click text:Compare  # not-visible: covered by <a>",
    ),
    "another card's link": (
        CARD.replace("<button>Like</button>", "<a href=#b>Tent</a>"),
        'click text:"By the lake"  # not-visible: covered by <a>',
    ),
    "no zone": (ZONE % "", 'upload text:"Drop here" case.aite  # mismatch: takes no dropped file'),
    "a stretched link": (CARD, 'click text:"By the lake"', "verify css:#out text:1"),
    "a button under a stretched link": (CARD, "click text:Like  # not-visible: covered by <a>"),
    "a link that is a backdrop": (
        "<p>Words</p><a href=#close style='position:fixed; inset:0'></a>",
        "click text:Words  # not-visible: covered by <a>",
    ),
    "a ring": (
        f"<svg width=400 height=400><circle id=c cx=200 cy=200 r=150 fill=none stroke=red "
        f"onclick='out.textContent = 1' stroke-width=2 /></svg>{OUT}",
        "click css:#c",
        "verify css:#out text:1",
    ),
    "bobbing by a script": (
        f"{BUTTON}<script>(function bob(t) {{ b.style.top = 8 + 8 * Math.sin(t / 60) + 'px'; "
        f"requestAnimationFrame(bob) }})(0)</script>",
        "click text:Go",
        "verify css:#out text:1",
    ),
    "roaming": (
        f"{BUTTON}<style>@keyframes roam {{ to {{ translate: 500px }} }} #b {{ animation: roam 1s linear infinite "
        f"}}</style>",
        "click text:Go timeout:600ms  # timeout: is not stable",
    ),
    "a point far down": (
        f"<div id=f style='height:5000px' onclick='out.textContent = [event.offsetX, event.offsetY]'></div>{OUT}",
        "click css:#f at:7,4321",
        "verify css:#out text:7,4321",
    ),
    "a point outside": (
        "<div id=f style='height:50px; width:50px'></div>",
        "click css:#f at:60,1  # not-visible: 50x50 pixels, so that point is outside it",
    ),
    "a long press": (
        f"<p id=f onpointerdown='t = event' onpointerup='out.textContent = [event.timeStamp - t.timeStamp > 200, "
        f"event.x - t.x]'>A</p>{OUT}",
        "drag css:#f by:2,0 hold:250ms",
        "verify css:#out text:true,2",
    ),
    "a list that grows": (ROWS, 'scroll text:"Row 45" in role:list', 'verify text:"Row 45"'),
    "a row that never comes": (ROWS, 'scroll text:"Row 99" in role:list timeout:1s  # not-found: nothing matches'),
    "what never fades in": (
        "<p style='margin-top:2000px; opacity:0'>Late</p>",
        "scroll text:Late  # not-visible: transparent",
    ),
    "words that a style draws": (
        f"<style>b::before {{ content: 'Normal' }}</style><b onclick='out.textContent = 1'></b>{OUT}",
        "click text:Normal",
        "verify css:#out text:1",
    ),
}

LIST = (
    "<ul><li>Tea<li>Milk<li hidden>Rum<li style='position:relative'>Gin<i style='position:absolute; inset:0; "
    "background:#000'></i></ul>"
)
LATE_ROWS = "<h1>Rows</h1><ul id=f></ul><script>api('wait=200').then(() => (f.innerHTML = '<li>a<li>b<li>c'))</script>"
CHECKS = {
    "one of a role": (LIST, "verify role:listitem text:Milk", 'verify role:listitem in role:list matches:"^T"'),
    "none of a role": (LIST, "verify role:listitem text:Mil  # mismatch: Milk"),
    "a hidden one of a role": (LIST, "verify role:listitem text:Rum  # mismatch: none of the 3"),
    "a covered one of a role": (LIST, "verify role:listitem text:Gin  # mismatch: does not equal"),
    "never one of a role": (
        LIST,
        "verifyNot role:listitem text:Rum timeout:100ms",
        "verifyNot role:listitem text:Milk  # mismatch: held",
    ),
    "hidden things": (
        f"{LIST}<meta name=robots content=none><button>X<span hidden> Close</span></button>",
        "verify role:listitem include-hidden count:4",
        'verify css:"meta[name]" include-hidden attr:content equals:none',
        'verify role:button include-hidden text:"X Close"',
        "capture css:li index:3 include-hidden as:drink",
        'verify "${drink}" equals:Rum',
        "verify text:Rum include-hidden gone  # mismatch: still there",
    ),
    "a hidden thing is not visible": (
        LIST,
        "verify css:li index:3 include-hidden",
        "verify css:li include-hidden visible",
        "verifyNot css:li index:3 include-hidden visible timeout:50ms",
        "verify css:li index:3 include-hidden visible  # mismatch: is not visible",
    ),
    "a hidden frame's content is not visible": (
        "<h1>Hi</h1><iframe hidden srcdoc='<p>Rum'></iframe>",
        "verify text:Rum include-hidden",
        "verify text:Rum include-hidden visible  # mismatch: is not visible",
    ),
    "a script is no hidden text": (
        "<h1>Hi</h1><script>/* Saved */</script>",
        "verify text~:Saved include-hidden  # mismatch: no text",
    ),
    "a hidden text that does not change": (
        "<p hidden id=f>a</p><button>Go</button>",
        "click text:Go",
        "wait css:#f include-hidden text-changes  # timeout: has not changed",
    ),
    "bounds": (LIST, "verify css:li count-min:3 count-max:3", "verify css:li count-min:4  # mismatch: 3"),
    "a ceiling waits for the data": (LATE_ROWS, "verify css:li count-max:2  # mismatch: 3"),
    "a bound that says nothing": (LIST, "verify css:li count-min:0  # pre-state: on any page"),
}

PASTED = "onpaste='out.textContent = [event.isTrusted, event.clipboardData.getData(`text/plain`)]'"
KEYBOARD = {
    "a paste": (
        f"<input id=f value=a {PASTED}><script>oncopy = () => (f.value = 'heard')</script>{OUT}",
        'paste css:#f "b c"',
        'verify css:#out text:"true,b c"',
        'paste "d"',
        "press ControlOrMeta+v",
        'verify css:#f value:"ab cd"',
    ),
    "a paste on a button": ("<button>Go</button>", "paste text:Go x timeout:2s  # mismatch: did not take"),
    "a paste with no focus": ("<p>Words</p>", "paste x timeout:2s  # mismatch: did not take"),
    "a paste on a read-only field": ("<input readonly value=a>", "paste css:input x", "verify css:input value:a"),
    "a page that keeps a paste for later": (
        f"<button onclick='out.textContent = kept'>Go</button>{OUT}"
        "<script>document.onpaste = (event) => { window.kept = event.clipboardData.getData('text') }</script>",
        "paste x",
        "click text:Go",
        "verify css:#out text:x",
    ),
    "a page that answers a paste unread": (
        f"{OUT}<script>document.onpaste = () => {{ out.textContent = 'No' }}</script>",
        "paste x",
        "verify css:#out text:No",
    ),
    "presses follow the focus": (
        "<input id=a><input><input id=c>",
        "press Tab css:#a times:2",
        "verify css:#c focused",
    ),
    "a key needs no pointer": (
        f"<button style='pointer-events:none' onclick='out.textContent = 1'>Go</button>{OUT}",
        "press Enter text:Go",
        "verify css:#out text:1",
    ),
    "a change of tab": (
        f"<a href=/about.html target=_blank>Open</a>{OUT}<script>const seen = [];"
        "document.onvisibilitychange = () => (out.textContent = [...seen, seen[seen.length] = "
        "document.visibilityState])"
        "</script>",
        "click text:Open",
        "switchTab new",
        "switchTab main",
        "verify css:#out text:hidden,visible",
        'switchTab title~:"About us"',
        "closeTab",
        "verify css:#out text:hidden,visible,hidden,visible",
    ),
}
CASES = CAPTIONS | CHOICES | POINTER | CHECKS | KEYBOARD


@pytest.mark.parametrize("case", CASES)
def test_a_line_means_what_a_person_would(judge, case):
    judge(*CASES[case])


BANNER = (
    "<button onclick='this.textContent = `Bought`; show()'>Buy</button><script>function show() {"
    "document.body.insertAdjacentHTML('beforeend', `<div role=dialog style='position:fixed; inset:0; background:#eee'>"
    "<button onclick='%s'>Accept</button></div>`) } setTimeout(show, 200)</script>"
)


def run_with_dismiss(aite, tmp_path, on_accept, *lines, markup=BANNER):
    script = tmp_path / "case.aite"
    script.write_text('dismiss text:Accept\ntest T\nstart "${page}"\nstep S\n' + "\n".join(lines))
    return aite.run(script, page=url_of(markup % on_accept)).steps[-1].commands


def test_a_banner_is_dismissed_each_time_that_it_holds_a_line_up(each_browser, aite, tmp_path):
    lines = "verify role:dialog", "click text:Buy", "verify text:Bought"
    commands = run_with_dismiss(aite, tmp_path, "this.parentNode.remove()", *lines)
    assert [one.dismissed for one in commands] == [None, ['text:"Accept"'], ['text:"Accept"']]


def test_a_banner_that_always_comes_back_fails_the_line(each_browser, aite, tmp_path):
    with pytest.raises(AssertionError, match="covered by") as caught:
        run_with_dismiss(
            aite, tmp_path, "this.parentNode.remove(); show()", "wait role:dialog", "click text:Buy timeout:500ms"
        )
    assert 1 <= len(caught.value.command.dismissed) <= 10
    aite.result.steps.clear()
    aite.result.warnings.clear()


@pytest.mark.parametrize("role", ["role=alert", ""])
@pytest.mark.parametrize("check", ["css:#t gone", "text:Declined gone", "css:p count:1", "css:p texts:Pay"])
def test_a_check_is_not_made_true_by_dismissing_what_it_looks_for(each_browser, aite, tmp_path, role, check):
    toast = f"<p>Pay</p><div id=t {role}><p>Declined</p><div><button onclick='%s'>Accept</button></div></div>"
    with pytest.raises(AssertionError, match="mismatch") as caught:
        run_with_dismiss(aite, tmp_path, "t.remove()", f"verify {check} timeout:500ms", markup=toast)
    assert not caught.value.command.dismissed
    aite.result.steps.clear()
    aite.result.warnings.clear()


def test_a_banner_is_dismissed_while_something_else_is_to_go(each_browser, aite, tmp_path):
    on_accept = "this.parentNode.remove(); document.body.firstChild.remove()"
    (command,) = run_with_dismiss(aite, tmp_path, on_accept, "verify text:Buy gone")
    assert command.dismissed == ['text:"Accept"']
