from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_aite.audit.amounts import amounts_in
from pytest_aite.audit.languages import other_language
from pytest_aite.audit.safety import destructive_actions_of_request
from pytest_aite.tools.explore.families import family_of
from pytest_aite.tools.explore.scope import usual_prefix

ENGLISH = "We are a small shop, and the tea that you buy from us is picked by hand on the hills of our garden."


@pytest.mark.parametrize(
    ("method", "path", "body", "action"),
    [
        ("GET", "/items/7/delete/", "", "delete"),
        ("GET", "/index.php?action=remove_user&id=7", "", "delete"),
        ("GET", "/Account/LogOff", "", "sign-out"),
        ("GET", "/deleteItem.php?id=7", "", "delete"),
        ("GET", "/blog/how-to-delete-a-branch", "", None),
        ("GET", "/orders", "", None),
        ("GET", "/search?q=delete", "", None),
        ("DELETE", "/api/7", "", "delete"),
        ("POST", "/items/7", "_method=DELETE", "delete"),
        ("POST", "/admin/", "action=delete_selected&id=7", "delete"),
        ("POST", "/admin/", '--x\r\nContent-Disposition: form-data; name="set-0-DELETE"\r\n\r\non\r\n--x', "delete"),
        ("POST", "/api/orders", "{}", "pay"),
        ("POST", "/api/messages", "{}", "send"),
        ("POST", "/api/orders/7/notes", '{"text": "please delete it"}', None),
        ("POST", "/graphql", '{"query": "mutation Go { deleteUser(id: 7) }"}', "delete"),
        ("POST", "/graphql", '{"query": "mutation { a: like(id: 7) { id }\\n b: deleteUser(id: 7) }"}', "delete"),
        ("GET", "/f.php?id=9&mode=delete", "", "delete"),
        ("POST", "/api/messages/42", "{}", "send"),
        ("POST", "/api/orders/7/payments/new", "{}", "pay"),
        ("POST", "/contact", "text=Hello", "send"),
        ("POST", "/contacts/7", "name=Mia", None),
        ("POST", "/graphql", '{"query": "query { deletedUsers }"}', None),
    ],
)
def test_a_request_tells_what_it_would_do(method, path, body, action):
    assert destructive_actions_of_request(method, f"http://shop.test{path}", body) == {action} - {None}


@pytest.mark.parametrize(
    ("one", "other", "is_family"),
    [
        ("/days/2031-04-09", "/days/2031-05-01", True),
        ("/tea/7/edit", "/tea/8/edit", True),
        ("/tea/7/edit", "/tea/7/history", False),
        ("/tea/sencha", "/tea/assam", True),
        ("/tea/sencha", "/pots/iron", False),
        ("/tea?a=1&b=2", "/tea?c=red&d=2", True),
        ("/#/tea/7", "/#/pots/7", False),
    ],
)
def test_families(one, other, is_family):
    assert (family_of(f"http://shop.test{one}") == family_of(f"http://shop.test{other}")) is is_family


def test_the_usual_prefix():
    paths = ["/", "/shop", "/shop/", "/shop/index.html", "/login", "/admin/login/", "/user/login", "/a/sessions/new"]
    assert [usual_prefix(f"http://shop.test{path}") for path in paths] == [
        "/",
        "/shop",
        "/shop/",
        "/shop/",
        "/",
        "/admin/",
        "/",
        "/a/",
    ]


@given(st.integers(0, 10**10), st.sampled_from([("${}", ",."), ("{} €", ".,"), ("CHF {}", ",.")]))
def test_a_price_reads_back(cents, style):
    written = f"{Decimal(cents) / 100:,.2f}".translate(str.maketrans(",.", style[1]))
    assert [one.value for one in amounts_in(f"Tea {style[0].format(written)} each")] == [Decimal(cents) / 100]


@pytest.mark.parametrize(
    ("text", "declared", "is_wrong"),
    [
        (ENGLISH, "en-GB", False),
        (ENGLISH, "fr", True),
        (ENGLISH, "ja", True),
        (ENGLISH, "", False),
        ("Home Shop Cart", "de", False),
        ("Мы маленький магазин, и весь наш чай собирают вручную на холмах нашего собственного сада.", "en", True),
    ],
)
def test_a_language_is_doubted_only_on_plain_evidence(text, declared, is_wrong):
    assert bool(other_language(text, declared)) is is_wrong
