import pytest

from fixtures.members import ROOMS, members_area
from fixtures.server import OUTSIDE_HOST

pytestmark = pytest.mark.slow

WORD = "open-sesame-7"
ENV = {"CLUB_USER": "mia@club.test", "CLUB_WORD": WORD}
BY_FORM = ("--user-env", "CLUB_USER", "--password-env", "CLUB_WORD")
ALL_ROOMS = ["/club/", *(f"/club/{room}" for room in ROOMS)]
LOGIN = """
    step "Sign in"
      goto "/login"
      type label:"Password" "${secret.CLUB_WORD}"
      click role:button name:"Sign in"
      verify text:"The club"
"""


def written(project):
    return b"".join(file.read_bytes() for file in project.latest.rglob("*") if file.is_file())


@pytest.mark.parametrize("has_sign_on", [False, True])
def test_it_signs_in_and_its_scripts_do_too(expedition, has_sign_on):
    with members_area(WORD, has_sign_on=has_sign_on) as club:
        outcome = expedition.explore(f"{club.url}/club/", *BY_FORM, env=ENV)
        assert (outcome.code, expedition.paths, club.passwords_sent) == (1, ALL_ROOMS, 1), outcome.output
        assert [request for request in club.asked if "logout" in request or "new" in request] == []
        assert WORD.encode() not in written(expedition) + outcome.output.encode()
        (finding,) = expedition.found["findings"]
        assert len(finding["places"]) == len(ROOMS)
        (failure,) = expedition.run_scripts(expedition.latest / "findings", env=ENV).failures.values()
    assert failure["found"].startswith("placeholder-text: ")


def test_a_lost_session_is_renewed_three_times_at_most(expedition):
    with members_area(WORD, has_sign_on=True) as club:
        club.rooms_in_a_session = 1
        outcome = expedition.explore(f"{club.url}/club/", *BY_FORM, env=ENV)
        assert (outcome.code, expedition.paths, club.passwords_sent) == (1, ALL_ROOMS, 4), outcome.output
        assert "for want of a replay: the session was lost again" in outcome.output
        club.rooms_in_a_session, club.passwords_sent = 0, 0
        outcome = expedition.explore(f"{club.url}/club/", *BY_FORM, env=ENV)
    assert (outcome.code, club.passwords_sent, expedition.found["ended"]) == (3, 4, "error"), outcome.output
    assert "the session was lost again" in outcome.output


def test_a_wrong_password_is_sent_once_and_an_unknown_host_gets_none(expedition):
    with members_area("another") as club:
        outcome = expedition.explore(f"{club.url}/club/", *BY_FORM, env=ENV)
        assert (outcome.code, club.passwords_sent) == (3, 1)
        assert 'still asks for it. It says "Wrong password."' in outcome.output
    with members_area(WORD, has_sign_on=True) as club:
        assert "Give --profile, or --user-env" in expedition.explore(f"{club.url}/club/").output
        club.sign_on = club.sign_on.replace("127.0.0.1", OUTSIDE_HOST)
        outcome = expedition.explore(f"{club.url}/club/", *BY_FORM, env=ENV)
    assert (outcome.code, [request for request in club.asked if "login" in request]) == (3, [])
    assert f"the host {OUTSIDE_HOST} is not allowed" in outcome.output
    assert list(expedition.folder.glob("results/*")) == []


def test_a_password_that_is_a_word_of_the_app_is_written_nowhere_and_breaks_nothing(expedition):
    env = ENV | {"CLUB_WORD": "club"}
    with members_area("club") as club:
        expedition.explore(f"{club.url}/club/", *BY_FORM, "--max-states=2", env=env)
        assert b"/club" not in written(expedition)
        outcome = expedition.explore("--resume", env=env)
        assert (len(expedition.paths), expedition.found["ended"]) == (4, "complete"), outcome.output
        (failure,) = expedition.run_scripts(expedition.latest / "findings", env=env).failures.values()
    assert failure["found"].startswith("placeholder-text: ")


def test_a_profile_is_signed_in_by_its_login_and_keeps_its_session(expedition):
    expedition.use_chromium()
    expedition.write("login.aite", LOGIN)
    with members_area(WORD) as club:
        expedition.configure(base_url=club.url, profiles={"mia": {"login": "login.aite"}, "noor": {}})
        club.rooms_in_a_session = 2
        outcome = expedition.explore("/club/", "--profile=mia", env=ENV)
        assert (outcome.code, expedition.paths, club.passwords_sent) == (1, ALL_ROOMS, 3), outcome.output
        club.rooms_in_a_session = len(ROOMS)
        (failure,) = expedition.run_scripts(expedition.latest / "findings", env=ENV).failures.values()
        assert (failure["found"].partition(":")[0], club.passwords_sent) == ("placeholder-text", 3)
        outcome = expedition.explore("/club/", "--profile=noor")
    assert (outcome.code, 'the profile "noor" cannot be used: it is signed out' in outcome.output) == (3, True)
