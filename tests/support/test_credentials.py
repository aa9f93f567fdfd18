import random
import string

import pytest

from pytest_aite.support.credentials import (
    MAX_BODY,
    SENT_BODY,
    is_credential_name,
    redact_body,
    redact_urls,
    without_credentials,
)

JWT = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln"


@pytest.mark.parametrize(
    ("address", "shown"),
    [
        ("/a?token=1&page=2", "/a?token=[hidden]&page=2"),
        (
            "/a?apiKey=x&X-Amz-Signature=y#access_token=z",
            "/a?apiKey=[hidden]&X-Amz-Signature=[hidden]#access_token=[hidden]",
        ),
        ("/a?code=4f9a8b7c6d&state=DE", "/a?code=[hidden]&state=DE"),
        ("/a?t=9f86d081884c7d659a2feaa0c55ad015", "/a?t=[hidden]"),
        ("/a?next=%2Fb%3Ftoken%3D1", "/a?next=[hidden]"),
        ("/a;jsessionid=A1", "/a;jsessionid=[hidden]"),
        ("https://mia:pw@shop.test/", "https://[hidden]@shop.test/"),
        (f"/reset/{JWT}", "/reset/[hidden]"),
        (f"/a#{JWT}", "/a#[hidden]"),
        ("https://shop.test/reset/MQ/cx9k2a-0f1e2d3c/", "https://shop.test/reset/MQ/[hidden]/"),
        ("GET /d/9f86d081884c7d659a2feaa0c55ad015?page=2.", "GET /d/[hidden]?page=2."),
        ("at /s/qXbTzRwKpLmNvYcHdJfG.", "at /s/[hidden]."),
        ("/invite/123e4567-e89b-42d3-a456-426614174000", "/invite/[hidden]"),
        ("/a?token=[secret]", "/a?token=[secret]"),
    ],
)
def test_tokens_in_addresses_are_hidden(address, shown):
    assert redact_urls(address) == shown


@pytest.mark.parametrize(
    "address",
    [
        "/a?keyword=tea&author=mia&passenger=2&next=/b",
        "/a?slug=the-best-teas-of-2030-reviewed",
        "/orders/123e4567-e89b-42d3-a456-426614174000/items",
        "/static/main.9f86d081884c7d659a2f.js",
        "/blog/iphone-15-pro-max-256gb-reviewed-in-2030",
        "/accounts/login/password_reset_done/",
        "/session/getCurrentUserProfile",
        "https://a1b2c3d4e5f6a7b8c9d0e1f2.example/",
        "/a?at=2030-01-01T10%3A00%3A00",
    ],
)
def test_other_values_stay(address):
    assert redact_urls(address) == address


@pytest.mark.parametrize(
    ("body", "shown"),
    [
        ('{"error": "down", "user": {"password": "a \\" b"}}', '{"error": "down", "user": {"password": [hidden]}}'),
        ('{"msg": "too short", "input": "hunter2"}', '{"msg": "too short", "input": [hidden]}'),
        ("card 4242 4242 4242 4242 is declined", "card [hidden] is declined"),
        ("no access for Bearer abc.def-1", "no access for Bearer [hidden]"),
        ("key 9f86d081884c7d659a2feaa0c55ad015 is wrong", "key [hidden] is wrong"),
        ("<style>b{}</style><h1>Error &amp; more</h1><script>x = 1</script>", "Error & more"),
        ("KeyError at /a\nRequest information:\nPOST: name = 'Mia'", "KeyError at /a"),
        ("x " * MAX_BODY, "x " * (MAX_BODY // 2) + "…"),
    ],
)
def test_a_failed_reply_is_capped_and_redacted(body, shown):
    assert redact_body(body) == shown


def test_the_request_s_own_credentials_are_taken_out_of_its_reply():
    sent = {"Cookie": "a=first-one; theme=dark", "authorization": "Basic bWlhOnB3ZA==", "Accept": "application/json"}
    assert (
        without_credentials("first-one dark bWlhOnB3ZA== application/json", [sent])
        == "[hidden] dark [hidden] application/json"
    )


@pytest.mark.parametrize("sent", ['{"holder": "Mia Berg", "amount": 1234567}', "holder=Mia+Berg&amount=1234567"])
def test_the_request_s_own_data_is_taken_out_of_its_reply(sent):
    assert without_credentials("holder Mia Berg lacks 1234567", [{SENT_BODY: sent}]) == "holder [hidden] lacks [hidden]"


@pytest.mark.parametrize("letters", [string.hexdigits[:16], string.ascii_letters + string.digits + "-_"])
def test_random_tokens_in_a_path_are_hidden(letters):
    chance = random.Random(1)
    urls = [f"https://shop.test/x/{''.join(chance.choices(letters, k=32))}/y" for _ in range(500)]
    assert set(map(redact_urls, urls)) == {"https://shop.test/x/[hidden]/y"}


@pytest.mark.parametrize("name", ["X-Api-Key", "Set-Cookie", "WWW-Authenticate", "sesskey", "Passcode", "userPin"])
def test_names_of_credentials(name):
    assert is_credential_name(name)
