import base64
import html
import json
import string
from urllib.parse import quote, quote_plus, unquote, urlencode

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from PIL import Image

from pytest_aite.support.secrets import HIDDEN, Secrets

SECRET = 'p@ss "wörd"&/\\7'
FORMS = {
    "plain": str,
    "url": lambda text: quote(text, safe=""),
    "form": quote_plus,
    "twice": lambda text: quote(quote(text)),
    "json": lambda text: json.dumps(text)[1:-1],
    "json in a url": lambda text: quote(json.dumps(text)[1:-1]),
    "json in json": lambda text: json.dumps(json.dumps(text)[1:-1])[1:-1],
    "html": html.escape,
}


@given(st.text(st.characters(codec="utf-8"), max_size=12), st.sampled_from(sorted(FORMS)))
@example("<&>'\"", "html")
def test_each_form_of_a_secret_is_hidden(middle, form):
    secret = f"x{middle}y"
    secrets = Secrets()
    secrets.add(secret)
    assert secrets.redact(f"«{FORMS[form](secret)}»") == f"«{HIDDEN}»"


def test_overlapping_secrets_leave_no_part():
    secrets = Secrets()
    secrets.add("abcd")
    secrets.add("cdef")
    assert secrets.redact("1 abcdef 2 ABCD") == f"1 {HIDDEN} 2 {HIDDEN}"


@pytest.mark.smoke
def test_a_secret_is_in_no_output(project):
    project.write(
        "a.aite",
        """
        start "/fields.html"
        test "In a field's value"
          step "S"
            type label:"Plain" "${secret.PASS}"
            capture label:"Plain" value as:copy
            verify label:"Plain" value:"other" timeout:100ms
        test "Shortened by a field"
          step "S"
            type label:"Card" "${secret.CARD}"
            verify label:"Card" value:"other" timeout:100ms
        test "In a target"
          step "S"
            click text:"${secret.PASS}" timeout:100ms
        test "In a URL"
          step "S"
            goto "/answer?status=500&body=${secret.PASS}"
        test "In a reply"
          step "S"
            request POST "/echo?q=${secret.PASS}" json:"{\\"a\\": \\"${secret.PASS}\\"}" status:201
        test "In a regex"
          step "S"
            verify text:"Prose" matches:"^${secret.PASS}$" timeout:100ms
        test "In a download"
          step "S"
            goto "/answer?body=${secret.PASS}&h=Content-Disposition: attachment; filename=key.txt"
            verify download name:"key.txt" contains:"other" timeout:2s
        """,
    )
    project.write(
        "test_python.py",
        """
        def test_python(aite):
            aite.do('set copy "${secret.PASS}"')
            print(aite.variables["copy"])
            assert aite.variables["copy"] == "other"
        """,
    )
    env = {"PASS": SECRET, "CARD": "4111222233334444"}
    outcome = project.pytest("--junitxml=junit.xml", "--showlocals", "--log-level=DEBUG", "-vv", env=env)
    assert list(outcome.statuses.values()) == ["failed"] * 8
    files = [project.folder / "junit.xml", *(path for path in outcome.results.rglob("*") if path.is_file())]
    written = outcome.output + "".join(
        path.read_bytes().decode(errors="replace") for path in files if path.suffix != ".png"
    )
    assert HIDDEN in outcome.output
    for part in ("wörd", "w%C3%B6rd", "u00f6rd", "p@ss", "p%40ss", "2222 3333", "22223333"):
        assert part not in written


@pytest.mark.slow
@pytest.mark.parametrize("reformats", ["", "value = [...value].join(' ')"], ids=["as typed", "reformatted"])
def test_pictures_are_the_same_whatever_the_secret(project, reformats):
    project.write(
        "page.html",
        f"""
        <input aria-label="Key" style="caret-color: transparent" spellcheck="false" onchange="{reformats}"
          oninput="echo.textContent = frames[0].document.body.textContent = this.value">
        <p>Your key: <b id="echo" style="display: inline-block; width: 200px; height: 20px"></b></p><iframe></iframe>
        """,
    )
    names = ["secret.ONE", "secret.TWO", "env.THREE"]
    test = 'test "{0}"\nstart "file:page.html"\nstep "S"\ntype label:"Key" "${{{0}}}"\n'
    test += 'press Enter\nverify css:b text:"${{{0}}}"\n'
    project.write("a.aite", "".join(map(test.format, names)))
    outcome = project.pytest(env={"ONE": "tulip-42", "TWO": "WWWWWmmmm", "THREE": "no-secret"})
    folder = outcome.results / "latest"
    one, two, plain = (Image.open(folder / outcome.tests[name]["steps"][1]["picture"]).tobytes() for name in names)
    assert one == two != plain


def test_a_secret_is_masked_where_only_a_part_of_it_can_be_seen(project):
    project.write(
        "page.html",
        """
        <style>p { color: red; font: bold 80px sans-serif }</style>
        <p style="width: 3em; height: 1em; overflow: hidden"><b>WWW</b><wbr><b>MMM</b><wbr><b>WWW</b></p>
        <p><b>WWW</b><b style="color: transparent">MMM</b><b>WWW</b></p>
        """,
    )

    def shows_red(name):
        project.write("a.aite", f'test "T"\nstep "S"\ngoto "file:page.html"\nverifyNot title:"${{{name}}}"\n')
        outcome = project.pytest(env={"WORD": "WWWMMMWWW"})
        picture = Image.open(outcome.results / "latest" / outcome.tests["T"]["steps"][0]["picture"])
        return (255, 0, 0) in {colour for _, colour in picture.convert("RGB").getcolors(1 << 16)}

    assert (shows_red("env.WORD"), shows_red("secret.WORD")) == (True, False)


def test_no_message_shows_the_visible_part_of_a_secret_that_is_cut_off(project):
    secret = "tulip-42+rose-17 lily-99"
    project.write("page.html", f'<p style="font: 20px/1 monospace; width: 9ch; height: 1em; overflow: hidden">{secret}')
    project.write(
        "a.aite", 'test "T"\nstep "S"\ngoto "file:page.html"\nverify css:p text:"${secret.KEY}x" timeout:100ms\n'
    )
    outcome = project.pytest(env={"KEY": secret})
    assert outcome.tests["T"]["steps"][0]["commands"][-1]["found"] == HIDDEN
    assert "tulip" not in outcome.output + (outcome.results / "latest" / "run.json").read_text()


def hiding(secret):
    secrets = Secrets()
    secrets.add(secret)
    return secrets


TOKENS = st.text(string.ascii_letters + string.digits + "!?>~", min_size=12, max_size=90)


@given(TOKENS, st.binary(max_size=9), st.binary(max_size=5), st.sampled_from(["plain", "url-safe", "quoted", "lines"]))
def test_a_secret_is_hidden_in_base64_at_any_offset(secret, before, after, spelling):
    data = before + secret.encode() + after
    spelt = {
        "plain": base64.b64encode(data).decode(),
        "url-safe": base64.urlsafe_b64encode(data).decode(),
        "quoted": quote(base64.b64encode(data), safe=""),
        "lines": base64.encodebytes(data).decode(),
    }[spelling]
    left, hidden, right = hiding(secret).redact(f"«{spelt}»").partition(HIDDEN)
    # What stays is at most the encoding of the other bytes.
    assert hidden
    assert len(unquote(left[1:])) <= len(before) * 4 / 3 + 1
    assert len(unquote(right[:-1]).replace("\n", "").rstrip("=")) <= len(after) * 4 / 3 + 2


@given(TOKENS, st.integers(0, 80), st.integers(10, 90), st.text("«»", max_size=5))
def test_a_long_part_of_a_secret_is_hidden_wherever_it_stands(secret, start, length, padding):
    part = secret[min(start, len(secret) - 10) :][:length]
    assert hiding(secret).redact(f"{padding}{part}»") == f"{padding}{HIDDEN}»"


@pytest.mark.parametrize(
    ("secret", "text", "shown"),
    [
        ("Tr0ub4dorZq81LongEnough9x7", "{'key': 'Tr0...h9x7'}", "{'key': '[secret]...[secret]'}"),
        ("hunter2-77", "only hunter2- fits", "only [secret] fits"),
        ("1234", "MTIzNA==", HIDDEN),
        ("Tr0ub4dor", "547230756234646f72", HIDDEN),
        ("password123", "The password is wrong", "The password is wrong"),
        ("ingrid-2031", "Loading... done", "Loading... done"),
        (
            "https://hooks.example/T0a1b2c3d4",
            "https://hooks.example/ and T0a1b2c3d4",
            "https://hooks.example/ and [secret]",
        ),
        ("secret", "a [secret] secret", "a [secret] [secret]"),
    ],
)
def test_what_tells_a_secret_is_hidden_and_ordinary_words_stay(secret, text, shown):
    assert hiding(secret).redact(text) == shown


def test_a_very_short_secret_leaves_the_words_of_pytest_whole():
    assert hiding("pass").redact("1 passed: pass", keeps_words=True) == f"1 passed: {HIDDEN}"


def has_red(outcome, test):
    picture = Image.open(outcome.results / "latest" / outcome.tests[test]["steps"][-1]["picture"])
    return (255, 0, 0) in {colour for _, colour in picture.convert("RGB").getcolors(1 << 16)}


def test_a_screenshot_is_taken_and_masked_whatever_the_frames_do(project):
    """Each page shows red only where it shows the secret."""
    red = "<body style='color: red; font: bold 40px sans-serif'>"
    shows = f"{red}<script>document.write(location.hash)</script>"
    query = urlencode({"body": shows, "h": "Content-Type: text/html"})
    other = f"{project.site.replace('127.0.0.1', 'other.test')}/answer?{query}"
    pages = {
        "never loaded": '<iframe src="javascript:void(0)"></iframe>',
        "reloading": "<iframe id=f></iframe><script>let n = 0; key.oninput = () => n++ || "
        "setInterval(() => (f.src = `shows.html?${n++}#${key.value}`), 150)</script>",
        "with no agent": f"<iframe id=f></iframe><script>key.onchange = () => f.src = '{other}#' + key.value</script>",
        "in base64": f"{red}<p id=p></p><script>key.oninput = () => (p.textContent = btoa('a' + key.value))</script>",
        "in part": f"{red}<p id=p></p><script>key.oninput = () => (p.textContent = key.value.slice(2, 13))</script>",
    }
    project.write("shows.html", shows)
    script = ""
    for number, (name, markup) in enumerate(pages.items()):
        project.write(f"{number}.html", f'<title>T</title><input id="key" aria-label="Key">{markup}')
        script += f'test "{name}"\nstep "S"\ngoto "file:{number}.html"\ntype label:"Key" "${{secret.KEY}}"\npress Tab\n'
        script += "sleep 300ms\nverify title:T\n"
    project.write("a.aite", script)
    rules = "'--host-resolver-rules=MAP other.test 127.0.0.1 , MAP * ~NOTFOUND , EXCLUDE 127.0.0.1'"
    outcome = project.pytest(env={"KEY": "WWWMMMWWWMMM4217", "AITE_CHROME_ARGS": rules})
    assert (outcome.code, "no screenshot" in outcome.output) == (0, False), outcome.output
    assert {name: has_red(outcome, name) for name in pages} == dict.fromkeys(pages, False)


def test_a_secret_is_found_in_base64_of_its_url_encoding():
    secrets = Secrets()
    secrets.add("F@f%q7 pass")
    assert secrets.redact(f"got {base64.b64encode(b'F%40f%25q7%20pass').decode()}") == "got [secret]"
