"""What the explorer hands over must hold in a later run, on fresh data."""

from urllib.parse import parse_qsl

import pytest

from tests.tools.explore.conftest import site_of

pytestmark = pytest.mark.slow


def page(markup):
    return f'<!doctype html><html lang="en"><link rel="icon" href="data:,">{markup}'


def test_what_does_not_happen_again_gets_no_script(expedition):
    views = {"/once": iter(["<p>Lorem ipsum</p>"]), "/news": (f"<h1>{name}</h1>" for name in "Abc Def Ghi Jkl".split())}

    def changing(request):
        markup = next(views[request.path], "<p>Fine</p>") if request.command == "GET" else ""
        request.reply(200, page(markup), {})

    home = '<a href="/once">Once</a> <a href="/news">News</a> <a href="/hall">Hall</a>'
    with site_of({"/": home, "/once": changing, "/news": changing, "/hall": "<h1>Great hall</h1>"}) as url:
        outcome = expedition.explore(url)
        (finding,) = expedition.found["findings"]
        assert (finding["is_reproduced"], "script" in finding, "no script" in outcome.output) == (False, False, True)
        assert [journey["name"] for journey in expedition.found["journeys"]] == ['Follow "Hall"']
        assert not (expedition.latest / "findings").exists()
        assert expedition.run_scripts(*expedition.latest.glob("journeys/*")).statuses == {'Follow "Hall"': "passed"}


def test_a_journey_makes_its_own_data_and_needs_none_of_another(expedition):
    notes, is_broken = [], []

    def listing(request):
        name = dict(parse_qsl(request.path.partition("?")[2])).get("name")
        if name and name not in notes and not is_broken:
            notes.append(name)
        links = "".join(f'<p><a href="/notes/{at}/">{one}</a></p>' for at, one in enumerate(notes))
        form = '<form action="/"><label>Name <input name="name"></label> <button>Keep</button></form>'
        request.reply(200, page(f"<h1>Notes</h1>{form}{links}"), {})

    note = "<h1>One note</h1><button onclick=\"this.after('Starred')\">Star</button>"
    with site_of({"/": listing, **{f"/notes/{at}/": note for at in range(9)}}) as url:
        expedition.explore(url, "--submit")
        assert "/notes/0/" in expedition.paths
        (journey,) = expedition.found["journeys"]
        assert journey["steps"][-1] == 'verify text:"Aite ${unique}"'
        notes.clear()
        assert expedition.run_scripts(*expedition.latest.glob("journeys/*")).code == 0
        is_broken.append(True)
        assert expedition.run_scripts(*expedition.latest.glob("journeys/*")).code == 1


@pytest.mark.parametrize("door", ["/user/login", "/office/signin"])
def test_from_a_sign_in_page_it_explores_the_app_behind_it(expedition, door):
    form = """<h1>Sign in</h1><form method="post" action="/session"><label>Name <input name="name"></label>
        <label>Word <input name="password" type="password"></label> <button>Sign in</button></form>"""
    greetings = iter(["morning", "noon", "evening", "night"] * 9)

    def home(request):
        request.reply(200, page(f'<h1>Good {next(greetings)}</h1><a href="/repos">Code</a>'), {})

    pages = {
        door: form,
        "/session": lambda request: request.reply(302, "", {"Location": "/home", "Set-Cookie": "in=1"}),
        "/home": home,
        "/repos": "<h1>Repositories</h1>",
    }
    env = {"NAME": "mia", "WORD": "open-sesame-42"}
    with site_of(pages) as url:
        outcome = expedition.explore(url + door, "--user-env=NAME", "--password-env=WORD", env=env)
        assert (outcome.code, expedition.paths) == (0, ["/home", "/repos"]), outcome.output
        assert expedition.run_scripts(*expedition.latest.glob("journeys/*"), env=env).code == 0


def test_controls_are_used_before_the_links_run_out(expedition):
    names = [f"/{one}/{other}" for one in "abcdef" for other in "xy"]
    links = "".join(f'<a href="{name}">{name}</a> ' for name in names)
    button = "<button onclick=\"this.after('Done')\">Go</button>"
    with site_of({"/": links, **dict.fromkeys(names, button)}) as url:
        expedition.explore(url, "--max-states=5")
    assert (len(expedition.found["controls_used"]), expedition.found["moves_left"] > 5) == (3, True)
