import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_aite.engine.values.typed_text import editor_holds, field_contains, field_holds


@pytest.mark.parametrize(
    ("text", "value", "before"),
    [
        ("4111111111111111", "4111 1111 1111 1111", ""),
        ("de89 3704", "DE893704", ""),
        ("5551234567", "+1 (555) 123-4567", "+1 (999) 000-0000"),
        ("555", "(555) ___-____", ""),
        ("1234.5", "$1,234.50", "$0.00"),
        ("12.5", "12,50 €", ""),
        ("12.00", "12", ""),
        ("1,234", "1234", ""),
        ("-5", "-$5.00", ""),
        ("5", "5 kg", "7 kg"),
        ("1250", "12.50", ""),
        ("1/2/2031", "01/02/2031", ""),
        ("0102", "01/02/yyyy", ""),
        ("31.12.2031", "31/12/2031", ""),
        ("42", "INV-42", "INV-7"),
        ("example.test", "https://example.test", "https://"),
        ("My Page", "my-page", "old-page"),
        ("123456789", "•••-••-6789", ""),
        ("", "+1 (___) ___-____", "+1 (555) 123-4567"),
        ("", "0.00", "12.50"),
        (" Mia ", "Mia", ""),
        ("5551234567", "1 (555) 1234567", ""),
        ("555.123.4567", "(555) 123-4567", ""),
        ("ABCD-EFGH", "ABCDEFGH", ""),
        ("12", "No. 12", ""),
        ("1.5 mg", "1,5 MG", ""),
    ],
)
def test_a_field_may_reformat(text, value, before):
    assert field_holds(text, value, before)


@pytest.mark.parametrize(
    ("text", "value", "before"),
    [
        ("123456", "1234", ""),
        ("abc", "acb", ""),
        ("hello", "heello", ""),
        ("12.5", "125", ""),
        ("12.5", "1.25", ""),
        ("1.234", "1234", ""),
        ("0.5", "5", ""),
        ("12.345", "12.35", ""),
        ("-5", "5", ""),
        ("5", "-5", "-7"),
        ("5", "15", "1"),
        ("5", "50", "0"),
        ("5", "1.5", ""),
        ("234", "1,234", "1"),
        ("10", "100", "100"),
        ("007", "7", ""),
        ("new", "oldnew", "old"),
        ("new", "old new", "old"),
        ("new", "OLD new", "OLD"),
        ("new", "new old", "old"),
        ("blue", "red, blue", "red, green"),
        ("José", "Jose", ""),
        ("p@ss!", "pss", ""),
        ("mia@example.test", "miaexample.test", ""),
        ("", "ab", "abc"),
        ("", "ABC", "ABC"),
        ("", "my", "my"),
        ("...", "", ""),
        ("1.5 mg", "15 mg", ""),
        ("-5 C", "5 C", ""),
        ("call me back", "callmeback", ""),
        ("ann.lee@mail.test", "annlee@mail.test", ""),
        ("Main St 1\n20 Town", "Main St 120 Town", ""),
        ("Ann", "Ann Ann", ""),
        ("York", "New York", ""),
        pytest.param("a" * 200_000, "a" * 199_999, "", id="long"),
    ],
)
def test_a_field_may_not_lose_reorder_or_keep(text, value, before):
    assert not field_holds(text, value, before)


def test_the_decimal_sign_is_the_pages():
    assert field_holds("1.234", "1234", decimal=",")
    assert not field_holds("1,234", "1234", decimal=",")


def test_typing_at_the_focus_adds_to_what_is_there():
    assert field_contains("new", "oldnew", "old")
    assert not field_contains("10", "100", "100")


@given(st.text("abcXYZ123456789", min_size=2, max_size=12), st.data())
def test_no_text_holds_with_a_character_missing(text, data):
    at = data.draw(st.integers(0, len(text) - 1))
    assert not field_holds(text, text[:at] + text[at + 1 :])
    assert not editor_holds(text, text[:at] + text[at + 1 :])


def test_an_editor_may_restyle_and_no_more():
    assert editor_holds('# It\'s "so" -- yes\n1. one', "It’s “so” — yes\none")
    assert [editor_holds("f(x", held) for held in ("f(x)", "fx", "old f(x", "F(x", "f( x", "")] == [False] * 6
    assert [editor_holds("a\n  b c", held) for held in ("a\n\n\xa0 b c\n", "a\n    b c", "a\n  bc")] == [
        True,
        False,
        False,
    ]
