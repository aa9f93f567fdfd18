import pytest

from tests.engine.trust.conftest import url_of


@pytest.fixture
def page(each_browser, aite):
    aite.do('goto "${url}"', url=url_of("<h1>Hi</h1><script>const own = {n: 2}</script>"))
    yield aite
    aite.result.steps.clear()


@pytest.fixture
def aite_chrome(each_browser):
    return each_browser


def test_a_function_runs_in_the_pages_own_world_with_json_both_ways(page):
    text = '"); throw 1 // ${x} \\ \u2028'
    assert page.evaluate("async (a, b) => [own.n + a, b] // twice", 3, {"text": text}) == [5, {"text": text}]
    assert page.evaluate("document.querySelector('h1').textContent;") == "Hi"
    assert page.evaluate("() => { own.n = `${7}` }") is None
    assert (page.evaluate("own"), "evaluate" in page.variables) == ({"n": "7"}, False)


@pytest.mark.parametrize(
    ("function", "told"),
    [
        ("() => missing", "check-failed: the function threw ReferenceError: missing is not defined"),
        ("() => {", "SyntaxError"),
        ("() => Promise.reject('no')", "the function threw no"),
        ("() => [document.body]", "JSON cannot hold its result's HTMLBodyElement"),
        ("() => 0 / 0", "JSON cannot hold"),
        ("() => confirm('Sure?')", 'dialog: a confirm "Sure?" is open'),
    ],
)
def test_what_gives_no_json_fails(page, function, told):
    with pytest.raises(AssertionError) as caught:
        page.evaluate(function)
    assert told in str(caught.value)


@pytest.mark.smoke
def test_a_check_may_evaluate_and_a_script_may_not(project):
    project.use_the_shell()
    check = "def check(test):\n    test.set('sum', test.evaluate('(a) => a + innerWidth', 1))\n"
    project.write("conftest.py", f"{check}\ndef pytest_aite_checks():\n    return {{'add': check}}\n")
    project.write("a.aite", 'test A\nstart /about.html\nstep S\ncall add\nverify "${sum}" equals:1281')
    project.write("b.aite", 'test B\nstep S\nevaluate "() => 1"')
    outcome = project.pytest("--continue-on-collection-errors")
    assert outcome.tests["A"]["status"] == "passed", outcome.output
    assert "a script runs no JavaScript" in outcome.output


@pytest.mark.smoke
def test_a_soft_check_fails_a_python_test_at_its_end(project):
    project.use_the_shell()
    soft = "aite.do('goto /about.html', 'verify title:No soft timeout:50ms')"
    project.write(
        "test_a.py",
        f"def test_a(aite):\n    {soft}\n    print('went', 'on')\n"
        f"def test_b(request):\n    aite = request.getfixturevalue('aite')\n    {soft}\n",
    )
    outcome = project.pytest()
    assert (outcome.code, outcome.statuses) == (1, {"test_a": "failed", "test_b": "failed"}), outcome.output
    assert "went on" in outcome.output
