"""A secret is planted, sent down every way out that we know, and then looked for in everything that was written."""

import base64
import random
import string

import pytest

PAGE = """
    <h1>Keys</h1><p id="early"></p>
    <label>Key <input id="key"></label><label>Password <input id="password" type="password"></label>
    <button onclick="show(key.value || password.value)">Show</button><p role="status" id="out"></p><a id="link">Link</a>
    <script>
      early.textContent = new URLSearchParams(location.search).get("early");
      function show(secret) {
        const basic = btoa("mia:" + secret);
        out.textContent = `Basic ${basic}, ${btoa(secret)}, ends in ${secret.slice(-12)}`;
        link.href = `/open/${basic}`;
        console.error(basic, secret.slice(3, 17));
        fetch(`/answer?status=500&body=${encodeURIComponent(btoa("x" + secret))}`);
      }
    </script>
"""
SCRIPT = """
    test "Shown before another test types it"
      start "file:page.html?early=${env.TYPED}"
      step "S"
        click css:#early
        verify role:heading text:"Keys"
    test "Sent as a header"
      step "S"
        request GET "/about.html" header:"Authorization: Bearer ${env.HEADER}"
        verify "${env.HEADER}" equals:"other"
    test "Declared"
      start "file:page.html"
      step "S"
        type label:"Key" "${secret.DECLARED}"
        click role:button name:"Show"
        click role:status
        hover role:link
        verify role:status text:"Saved" timeout:100ms
    test "Typed into a password field"
      start "file:page.html?early=${env.TYPED}"
      step "S"
        click css:#early
        capture css:#early as:copy
        type label:"Password" "${copy}"
        click role:button name:"Show"
        click role:status
        verify no-errors timeout:100ms
    test "Typed at the focus"
      start "file:page.html"
      step "S"
        click label:"Password"
        type "${env.FOCUSED}"
        verify label:"Password" value:"other" timeout:100ms
"""
PYTHON = """
    import logging, os, sys, warnings, pytest

    @pytest.fixture
    def key(aite):
        aite.do('set key "${secret.DECLARED}"')
        return aite.variables["key"]

    def test_told(key, record_property, record_testsuite_property):
        print("out", key)
        print("err", key, file=sys.stderr)
        warnings.warn("warning " + key)
        logging.getLogger().warning("log %s", key)
        record_property("of the test", {"key": key})
        record_testsuite_property("of the suite", key)

    def test_shortened(key):
        assert {"key": key + "!" * 40 + key} == {"key": None, "other": 1}

    def test_compared(key):
        assert key == key[:-1] + "?"

    def test_skipped(key):
        pytest.skip(key)

    def test_a_leak_in_the_app_can_still_be_found(key, caplog, capsys, recwarn):
        logging.getLogger().warning(key)
        warnings.warn(key)
        print(key)
        assert key in caplog.text and key in capsys.readouterr().out and key in str(recwarn.pop().message)
"""
WAYS = {
    "live": ["-s", "-o", "log_cli=true", "--log-file=log.txt", "--showlocals"],
    "xdist": ["-p", "xdist", "-n1", "-p", "pytest_html.plugin", "-p", "pytest_metadata.plugin", "--html=page2.html"],
}


def test_a_password_that_another_script_types_later_is_taken_out_of_the_lock(project):
    project.use_the_shell()
    project.write("page.html", PAGE)
    project.write("a.aite", 'test "Sees"\nstart "file:page.html?early=${env.P}"\nstep "S"\nverify css:#early\n')
    project.write(
        "b.aite", 'test "Types"\nstart "file:page.html"\nstep "S"\ntype label:Password "${env.P}"\nverify css:h1\n'
    )
    outcome = project.pytest(env={"P": "correct horse"})
    lock = (project.folder / "a.aite.lock.json").read_text()
    assert (outcome.code, "value_secret" in lock, "horse" in lock + str(outcome.run)) == (0, True, False)


def traces_of(secret):
    """Runs of six characters, plain and in base64 at each offset."""
    encoded = [base64.b64encode(b"." * offset + secret.encode()).decode()[4:-4] for offset in range(3)]
    return {form[at : at + 6] for form in (secret, *encoded) for at in range(len(form) - 5)} | {secret[:5]}


@pytest.mark.parametrize("way", WAYS)
def test_a_planted_secret_is_in_nothing_that_was_written(project, way):
    chance = random.Random(way)
    letters = string.ascii_letters + string.digits + "!*~"
    planted = {
        name: "".join(chance.choices(letters, k=chance.randint(18, 48)))
        for name in ("DECLARED", "TYPED", "FOCUSED", "HEADER")
    }
    project.use_the_shell()
    project.write("pytest.ini", "[pytest]\njunit_family = xunit1\njunit_logging = all\n")
    for name, text in {"page.html": PAGE, "a.aite": SCRIPT, "test_python.py": PYTHON}.items():
        project.write(name, text)
    outcome = project.pytest("--junitxml=junit.xml", "-rA", "--aite-shots=failures", *WAYS[way], env=planted)
    assert "6 failed, 3 passed, 1 skipped" in outcome.output
    assert (project.folder / "a.aite.lock.json").exists()
    written = {"the terminal": outcome.output}
    files = (path for path in project.folder.rglob("*") if path.is_file() and path.suffix != ".png")
    written |= {path.name: path.read_bytes().decode(errors="replace") for path in files}
    traces = {trace for secret in planted.values() for trace in traces_of(secret)}
    lines = ((name, line) for name, text in written.items() for line in text.splitlines())
    assert [(name, line) for name, line in lines if any(trace in line for trace in traces)] == []
