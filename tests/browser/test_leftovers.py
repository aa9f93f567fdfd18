import pytest

from pytest_aite.browser import events
from pytest_aite.browser.leftovers import Leftovers, may_stay_cached
from pytest_aite.results.records import ResourceType


@pytest.mark.parametrize(
    ("path", "status", "headers", "stays"),
    [
        ("/app.js", 200, {"cache-control": "public, max-age=3600", "vary": "accept-encoding"}, True),
        ("/app.js", 200, {"cache-control": "public, max-age=0", "etag": "a"}, False),
        ("/app.js", 200, {"cache-control": "public, max-age=3600", "age": "3590"}, False),
        ("/app.3f2a9c1b.js", 200, {"cache-control": "max-age=3600"}, True),
        ("/me.js?v=3f2a9c1b", 200, {"cache-control": "max-age=3600"}, False),
        ("/app.js", 200, {"cache-control": "no-store"}, True),
        ("/app.js", 404, {}, True),
        ("/app.js", 302, {}, True),
        ("/app.js", 200, {"cache-control": "max-age=3600"}, False),
        ("/users/12345678/me.js", 200, {"cache-control": "max-age=3600"}, False),
        ("/app.js", 200, {"last-modified": "today"}, False),
        ("/app.js", 200, {"cache-control": "public, max-age=3600", "set-cookie": "a=1"}, False),
        ("/app.js", 200, {"cache-control": "public, max-age=3600", "vary": "accept, authorization"}, False),
        ("/app.js", 404, {"cache-control": "public, max-age=3600"}, False),
        ("/app.js", 302, {"cache-control": "max-age=3600"}, False),
        ("/app.js", 308, {}, False),
    ],
)
def test_only_an_asset_that_is_the_same_for_all_stays_cached(path, status, headers, stays):
    request = events.RequestStarted("1", "GET", f"https://shop.test{path}", ResourceType.SCRIPT)
    assert may_stay_cached(request, status, headers) is stays


def test_hsts_is_noted_and_is_no_obstacle():
    leftovers = Leftovers()
    leftovers.follow(events.ResponseArrived("1", 200, {"Strict-Transport-Security": "max-age=9"}))
    leftovers.note_unanswered()
    assert (leftovers.requires_https, leftovers.obstacle) == (True, None)
