import pytest

FIELD = "<input id=f aria-label=F %s><button onclick='out.textContent = f.value'>Save</button><p id=out></p>"
PLAN = '<select id=f aria-label=Plan onchange="%s"><option>Free<option>Pro</select><button>Next</button>'
BOXES = (
    "<p>" + "<input %s style='width:20px'>" * 4 + "</p><p id=out></p><script>"
    "const boxes = [...document.querySelectorAll('input')];"
    "boxes.forEach((box, at) => (box.oninput = () => { box.value = box.value.slice(-1);"
    "out.textContent = boxes.map((one) => one.value).join(''); const next = () => boxes[at + 1]?.focus(); "
    "%s }))</script>"
)
COMBOBOX = (
    "<div><span id=shown>Free</span><input role=combobox aria-label=Plan aria-expanded=false aria-controls=list "
    "readonly "
    "onclick='window.list.hidden = false; this.ariaExpanded = true'></div><ul id=list role=listbox hidden>"
    "<li role=option>Free<li role=option>Pro<li role=option>Pro plus</ul><script>list.onclick = ({target}) => {"
    "list.hidden = true; document.querySelector('input').ariaExpanded = false; %s }</script>"
)
EDITOR = (
    "<div style='position:relative; height:60px; overflow:hidden'>"
    "<textarea id=keys aria-label=Code style='position:absolute; width:1px; height:1px; opacity:0'></textarea>"
    "<div id=lines></div></div><script>let [text, isAll] = ['old', false];"
    "const draw = () => (lines.innerHTML = text.split('\\n').map((line, at) => `<div><i>${at + 1}</i> <b>${line}</b>"
    "</div>`)"
    ".slice(-2).join('')); draw();"
    "keys.oninput = () => { text = (isAll ? '' : text) + keys.value; [keys.value, isAll] = ['', false]; draw() };"
    "keys.oncopy = (event) => event.clipboardData.setData('text/plain', text); %s</script>"
)
SELECTS_ALL = "keys.onkeydown = ({ctrlKey, key}) => { isAll ||= ctrlKey && key == 'a' }"


def boxes(attributes, move):
    return BOXES % (*[attributes] * 4, move)


CASES = {
    "a limit": (FIELD % "maxlength=4", 'type label:F "123456"  # mismatch: holds "1234": the field takes at most 4'),
    "a limit beside another field": (
        "<input aria-label=F maxlength=4><input aria-label=G>",
        'type label:F "123456" unverified',
        'verify label:F value:"1234"',
        'verify label:G value:""',
    ),
    "a lost decimal sign": (
        FIELD % "oninput=\"f.value = f.value.replace(/\\D/g, '')\"",
        'type label:F "12.50"  # mismatch: holds "1250"',
    ),
    "a caret that jumps to the start": (
        FIELD % "oninput='f.setSelectionRange(0, 0)'",
        'type label:F "abc"  # mismatch: holds "cba"',
    ),
    "old content that comes back": (
        FIELD % "value=old oninput=\"f.value.startsWith('old') || (f.value = 'old' + f.value)\"",
        'type label:F "new"  # mismatch: holds "oldnew"',
    ),
    "a reformatted text": (
        FIELD % "oninput=\"f.value = f.value.toUpperCase().replace(/ /g, '').replace(/.{4}(?=.)/g, '$& ')\"",
        'type label:F "de8937040044"',
        'verify label:F value:"DE89 3704 0044"',
    ),
    "a suggestion in the field": (
        FIELD % "oninput=\"const n = f.value.length; f.value = 'Berlin'; f.setSelectionRange(n, 6)\"",
        'type label:F "Ber"',
        "click role:button",
        "verify text:Berlin",
    ),
    "emptied by the answer to a request": (
        FIELD % "oninput=\"api('wait=300').then(() => (f.value = ''))\"",
        'type label:F "Mia" timeout:1s  # mismatch: the page changed it afterwards',
        "click role:button",
        'verify text:"Mia"',
    ),
    "emptied by a timer while the script waits": (
        FIELD % "oninput=\"setTimeout(() => { f.value = ''; out.textContent = 'Ready' }, 200)\"",
        'type label:F "M" timeout:1s  # mismatch: is empty',
        'verify text:"Ready"',
    ),
    "emptied while the next field is typed into": (
        FIELD % "onblur=\"f.value = ''\"" + "<input aria-label=G>",
        'type label:F "Mia"  # mismatch: is empty',
        'type label:G "Rome"',
        "click role:button",
    ),
    "two fields for one measure": (
        FIELD % "" + "<input aria-label=G oninput='f.value = this.value * 2'>",
        *('type label:F "1"', 'type label:G "4"', 'type label:F ""', 'type label:G "3"', "click role:button"),
        "verify text:6",
    ),
    "a code that sends itself": (
        FIELD
        % "autocomplete=one-time-code oninput=\"api('wait=400').then(() => { f.value = ''; out.append('Done') })\"",
        'type label:F "7"',
        "verify text:Done",
    ),
    "a combobox that falls back to its placeholder": (
        COMBOBOX % "shown.textContent = 'Choose a plan'",
        'select label:Plan "Pro" timeout:1s  # mismatch: it shows "Choose a plan"',
    ),
    "emptied as the script expects": (
        FIELD % "oninput=\"setTimeout(() => (f.value = ''), 500)\"",
        'type label:F "M"',
        'verify label:F value:""',
    ),
    "a spinner is seen while the field's request is open": (
        FIELD % "oninput=\"out.textContent = 'Searching'; api('wait=800').then(() => (out.textContent = 'Found'))\"",
        'type label:F "a"',
        'verify text:"Searching"',
    ),
    "boxes with no limit and a slow focus": (
        boxes("", "setTimeout(next, 120)"),
        'type css:input index:1 "4071"',
        "verify text:4071",
    ),
    "boxes that move on in a frame callback": (
        boxes("maxlength=1", "requestAnimationFrame(next)"),
        "click css:input index:1",
        'type "4471"',
        "verify text:4471",
    ),
    "boxes that never move on": (boxes("maxlength=1", ""), 'type css:input index:1 "4071"  # mismatch: holds "4"'),
    "too few boxes": (
        boxes("maxlength=1", "next()"),
        "click css:input index:1",
        'type "407155"  # mismatch: holds "4071"',
    ),
    "an editor with line numbers": (
        EDITOR % SELECTS_ALL,
        'type label:Code "12 + x"',
        'verify label:Code value:"12 + x"',
    ),
    "an editor that draws its last lines only": (
        EDITOR % SELECTS_ALL,
        'type label:Code "a\\nb\\nc\\nd"',
        "verify text:d",
    ),
    "an editor that keeps its old text": (EDITOR % "", 'type label:Code "new"  # mismatch: holds "oldnew"'),
    "an editor whose old text has scrolled away": (EDITOR % "", 'type label:Code "\\na\\nb"  # mismatch: old'),
    "a rich-text editor that closes a bracket": (
        "<div contenteditable aria-label=Note onkeyup=\"event.key == '(' && this.append(')')\">old</div>",
        'type label:Note "f("  # mismatch: holds "f()"',
    ),
    "an EditContext on a canvas": (
        "<canvas id=c role=textbox aria-label=Note tabindex=0></canvas><script>"
        "c.editContext = new EditContext({text: 'old'})</script>",
        'type label:Note "new"  # mismatch: old',
    ),
    "a select that a timer puts back": (
        PLAN % "setTimeout(() => (f.value = 'Free'))",
        'select label:Plan "Pro"  # mismatch: it shows "Free"',
    ),
    "a select that a refusal puts back": (
        PLAN % "api('wait=200&status=403').then(() => (f.value = 'Free'))",
        'select label:Plan "Pro" timeout:1s  # mismatch: the page changed it afterwards',
        "verify role:button",
    ),
    "a menu that resets itself": (
        PLAN % "f.value = 'Free'",
        'select label:Plan "Pro" unverified',
        'verify label:Plan value:"Free"',
    ),
    "a combobox that keeps the choice": (
        COMBOBOX % "shown.textContent = target.textContent",
        'select label:Plan "Pro plus"',
        'select label:Plan "Pro"',
        'select label:Plan "Pro"',
        "verify text:Pro",
    ),
    "a combobox that shows the choice in short": (
        COMBOBOX % "shown.textContent = '1 selected'",
        'select label:Plan "Pro"',
        "verify css:#shown",
    ),
    "a combobox that ignores the choice": (
        COMBOBOX % "",
        'select label:Plan "Pro" timeout:1s  # mismatch: it shows "Free"',
    ),
    "a combobox that takes the next option": (
        COMBOBOX % "shown.textContent = 'Pro plus'",
        'select label:Plan "Pro" timeout:1s  # mismatch: it shows "Pro plus"',
    ),
}


def test_capitals_and_signs_are_typed_with_shift(judge, each_browser):
    page = """<input aria-label=Note onkeypress="out.append(event.key, +event.shiftKey)"><p id=out></p>"""
    judge(page, 'type label:Note "aB!"', 'verify css:p text:"a0B1!1"')


@pytest.mark.parametrize("case", CASES)
def test_a_control_holds_what_was_asked_for(judge, each_browser, case):
    if each_browser == "firefox" and "EditContext" in case:
        pytest.skip("Firefox has no EditContext")
    judge(*CASES[case])
