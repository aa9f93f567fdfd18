"""The config, the options and the fixtures that set how tests run."""

import pytest

from tests.helpers.project import COLD

ABOUT = 'test "T"\nstart "/about.html"\nstep "S"\nverify title:"About us"\n'
NOWHERE = "http://127.0.0.1:9"


def test_the_base_url_comes_from_the_option_then_the_plugin_then_the_config(project):
    project.write("test_url.py", "def test_url(aite_base_url):\n    print(f'<{aite_base_url}>')")
    project.write("aite.config.json", '{"base_url": "http://config.test"}')
    plugin = ["-p", "base_url", "--base-url=http://plugin.test"]
    assert "<http://config.test>" in project.pytest("-s", base_url=False).output
    assert "<http://plugin.test>" in project.pytest("-s", *plugin, base_url=False).output
    assert f"<{project.site}>" in project.pytest("-s", *plugin).output


@pytest.mark.slow
def test_a_conftest_overrides_the_fixtures(project):
    project.write(
        "conftest.py",
        f"""
        import pytest
        from pytest_aite.drivers.chromium.finding import find_chrome
        from pytest_aite.browser.process import BridgeSettings

        @pytest.fixture(scope="session")
        def aite_base_url():
            return "{project.site}"

        @pytest.fixture
        def aite_config(aite_config):
            return aite_config.model_copy(update={{"testid_attribute": "data-qa"}})

        @pytest.fixture(scope="module")
        def aite_chrome():
            return find_chrome(None, None)

        @pytest.fixture
        def aite_bridge():
            return BridgeSettings(connect_timeout=90)

        @pytest.fixture
        def aite(aite):
            aite.do('goto "/shop.html"')
            yield aite
            aite.do('verify title:"Corner shop"')
        """,
    )
    project.write("a.aite", 'test "T"\nstep "S"\nverify testid:own text~:"café"')
    outcome = project.pytest(f"--aite-base-url={NOWHERE}", "--aite-chrome=/no/such/chrome")
    assert outcome.code == 0, outcome.output


@pytest.mark.slow
@pytest.mark.parametrize(
    ("config", "reason"), [("{}", None), ('{"allow": ["*.test"]}', None), ('{"allow": []}', "not-allowed")]
)
def test_a_host_that_a_script_names_is_allowed_unless_the_config_lists_them(project, config, reason):
    project.write("aite.config.json", config)
    project.write("a.aite", ABOUT + ABOUT.replace('"T"', '"Outside"').replace("/about", "http://${env.HOST}/about"))
    outcome = project.pytest(env={"HOST": project.site.replace("http://127.0.0.1", "outside.test")})
    assert outcome.tests["Outside"]["steps"][0]["commands"][0].get("reason") == reason
    assert outcome.code == bool(reason)


def test_a_relative_url_with_no_base_says_what_to_give(project):
    project.write("a.aite", ABOUT)
    assert "give --aite-base-url" in project.pytest(base_url=False).output


@pytest.mark.slow
def test_the_nearest_timeout_counts(project):
    project.write("page.html", "<button onclick='setTimeout(() => (this.textContent = `Done`), 1500)'>Go</button>")
    body = 'start "file:page.html"\nstep "S"\nclick role:button timeout:10s\nverify text:"Done"'
    tests = [
        f'test "Option"\n{body}',
        f'test "Header"\ntimeout 20s\n{body}',
        f'test "Own"\ntimeout 1ms\n{body} timeout:20s',
    ]
    project.write("a.aite", "\n".join(tests))
    assert project.pytest("--aite-timeout=1ms").statuses == {"Option": "failed", "Header": "passed", "Own": "passed"}


@pytest.mark.slow
def test_asyncio_tests_run_beside_ours(project):
    project.write("a.aite", ABOUT)
    project.write(
        "test_async.py",
        """
        import asyncio, pytest

        @pytest.mark.asyncio
        async def test_async(aite):
            await asyncio.sleep(0)
            aite.do('goto "/about.html"', 'verify title:"About us"')

        def test_no_loop_is_left_running():
            with pytest.raises(RuntimeError):
                asyncio.get_running_loop()
        """,
    )
    outcome = project.pytest("-p", "asyncio", "-o", "asyncio_default_fixture_loop_scope=function", env=COLD)
    assert "3 passed" in outcome.output


@pytest.mark.slow
@pytest.mark.parametrize(("here", "marked"), [("e2e/scripts", None), ("e2e", "pyproject.toml"), (".", "pytest.ini")])
def test_a_config_that_is_not_in_the_rootdir_is_never_ignored(project, here, marked):
    top = project.folder
    (top / "pytest.ini").unlink()
    if marked:
        project.write(marked, "[tool.pytest.ini_options]" if marked.endswith("toml") else "")
    project.write("e2e/aite.config.json", '{"testid_attribute": "data-qa"}')
    project.write("e2e/scripts/a.html", '<p data-qa="error">Failed</p>')
    project.write("e2e/scripts/a.aite", 'test "T"\nstart "file:a.html"\nstep "S"\nverify testid:error gone timeout:1s')
    project.folder = top / here
    outcome = project.pytest()
    if here == ".":
        assert (outcome.code, "would run without the config in" in outcome.output) == (2, True), outcome.output
        outcome = project.pytest("e2e")
    outcome.results = top / "e2e" / "results"
    assert (outcome.code, outcome.tests["T"]["id"]) == (1, "scripts/a.aite::T"), outcome.output
