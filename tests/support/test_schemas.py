"""Replies against schemas, in each dialect."""

import json

import jsonschema
import pytest

from pytest_aite.engine.context.variables import parse_json
from pytest_aite.support.schema.documents import DocumentError
from pytest_aite.support.schema.validation import misfits

DRAFT_4, DRAFT_7 = ({"$schema": f"http://json-schema.org/draft-0{number}/schema#"} for number in (4, 7))
LATEST = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
SCHEMAS = "#/components/schemas"


@pytest.fixture
def judge(tmp_path):
    def judge(reply, document, fragment="", **others):
        for name, content in {"main": document, **others}.items():
            (tmp_path / f"{name}.json").write_text(json.dumps(content))
        return misfits(
            parse_json(reply if isinstance(reply, str) else json.dumps(reply)), tmp_path, f"main.json{fragment}"
        )

    return judge


def api(version, **schemas):
    return {"openapi": version, "components": {"schemas": schemas}}


def ref(name):
    return {"$ref": f"{SCHEMAS}/{name}"}


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [
        ("date-time", "2031-03-04T10:00:00Z", "2031-03-04 10:00"),
        ("date", "2031-03-04", "2031-02-30"),
        ("time", "10:00:00+01:00", "25:00:00Z"),
        ("duration", "P3DT4H", "3 days"),
        ("email", "mia@tea.example", "mia"),
        ("hostname", "tea.example", "tea example"),
        ("idn-hostname", "tée.example", "-tée"),
        ("ipv4", "127.0.0.1", "127.0.0.256"),
        ("ipv6", "::1", "::g"),
        ("uri", "https://tea.example/a", "/a"),
        ("uri-reference", "/a", "\\a"),
        ("iri", "https://tea.example/tée", "/tée"),
        ("iri-reference", "/tée", "/t ée"),
        ("uri-template", "/a/{b}", "/a/{b"),
        ("json-pointer", "/a", "a"),
        ("relative-json-pointer", "1/a", "/a"),
        ("regex", "a+", "("),
        ("uuid", "00000000-0000-4000-8000-000000000000", "7"),
        ("byte", "dGVh", "tea!"),
        ("int32", 2**31 - 1, 2**31),
        ("int64", -(2**63), 2**63),
    ],
)
def test_a_format_is_checked_in_each_dialect(judge, name, good, bad):
    for head in ({}, DRAFT_4, {"openapi": "3.0.3"}):
        found = [judge(json.dumps(one), head | {"it": {"format": name}}, "#/it") for one in (good, None, bad)]
        assert [len(one) for one in found] == [0, 0, 1]
        assert found[2][0].endswith(f'fails format: "{name}"')


def test_an_unknown_format_is_a_remark(judge):
    assert judge('"a"', {"type": "string", "format": "tea"}) == []
    with pytest.raises(DocumentError, match="anything would fit"):
        judge('"a"', {"format": "tea"})


def test_a_format_whose_package_is_missing_is_an_error(judge, monkeypatch):
    monkeypatch.delitem(jsonschema.Draft202012Validator.FORMAT_CHECKER.checkers, "date-time")
    with pytest.raises(DocumentError, match='"date-time" cannot be checked: install the package rfc3339-validator'):
        judge('"soon"', {"format": "date-time"})


@pytest.mark.parametrize("head", [{}, DRAFT_4, DRAFT_7, LATEST])
def test_a_decimal_multiple_is_exact_with_any_schema_keyword(judge, head):
    price = head | {"multipleOf": 0.01}
    for document in (price, {"$ref": "price.json"}, {"allOf": [price]}):
        found = [bool(judge(reply, document, price=price)) for reply in ("19.99", "0.07", "19.995", "1e999999999")]
        assert found == [False, False, True, True]


def test_write_only_and_nullable_hold_in_a_file_with_a_schema_keyword(judge):
    user = DRAFT_4 | {
        "required": ["word"],
        "properties": {"word": {"writeOnly": True}, "a": {"type": "string", "nullable": True}},
    }
    assert judge({"a": None}, api("3.0.3", It={"$ref": "user.json"}), f"{SCHEMAS}/It", user=user) == []


@pytest.mark.parametrize(
    ("head", "is_integer"),
    [
        (DRAFT_4, False),
        ({"swagger": "2.0"}, False),
        ({"openapi": "3.0.3"}, False),
        ({"openapi": "3.1.0", "jsonSchemaDialect": DRAFT_4["$schema"]}, False),
        ({"openapi": "3.0.4"}, True),
        ({"openapi": "3.1.0"}, True),
        ({"openapi": "3.2.0"}, True),
        (DRAFT_7, True),
        ({}, True),
    ],
)
def test_whether_one_point_zero_is_an_integer_depends_on_the_dialect(judge, head, is_integer):
    replies = ("1", "1.0", "1e2", "1.5", "9007199254740992.5", "true")
    fits = [not judge(reply, head | {"it": {"type": "integer"}}, "#/it") for reply in replies]
    assert fits == [True, is_integer, is_integer, False, False, False]


def test_a_part_of_another_file_keeps_that_files_dialect(judge):
    old = DRAFT_4 | {"definitions": {"n": {"type": "integer", "minimum": 1, "exclusiveMinimum": True}}}
    fits = [not judge(reply, {"$ref": "old.json#/definitions/n"}, old=old) for reply in ("2", "2.0", "1")]
    assert fits == [True, False, False]


@pytest.mark.parametrize(
    ("document", "fragment"),
    [
        ({"$ref": "#n", "$defs": {"a": {"$anchor": "n", "type": "integer"}}}, ""),
        ({"$defs": {"a": {"$anchor": "n", "type": "integer"}}, "const": {"$anchor": "n"}}, "#n"),
        (DRAFT_7 | {"allOf": [{"$ref": "#n"}], "definitions": {"a": {"$id": "#n", "type": "integer"}}}, ""),
        (api("3.1.0", It={"$ref": "#n"}, value={"$anchor": "n", "type": "integer"}), f"{SCHEMAS}/It"),
        ({"$ref": "other.json#n"}, ""),
        ({"$id": "https://tea.example/main.json", "allOf": [{"$ref": "other.json#/Count"}]}, ""),
        ({"$id": "https://tea.example/it", "$ref": "#n", "$defs": {"a": {"$anchor": "n", "type": "integer"}}}, ""),
        (api("3.1.0", It={"$ref": "urn:tea:n"}, N={"$id": "urn:tea:n", "type": "integer"}), f"{SCHEMAS}/It"),
        (
            api(
                "3.1.0",
                It={"$id": "https://tea.example/it", "$ref": "#n", "$defs": {"a": {"$anchor": "n", "type": "integer"}}},
                Outer={"$anchor": "n", "type": "string"},
            ),
            f"{SCHEMAS}/It",
        ),
        (
            api("3.2.0", It={"$ref": f"https://tea.example/api{SCHEMAS}/N"}, N={"type": "integer"})
            | {"$self": "https://tea.example/api"},
            f"{SCHEMAS}/It",
        ),
    ],
)
def test_an_anchor_or_an_id_is_followed(judge, document, fragment):
    other = {"Count": {"$anchor": "n", "type": "integer"}}
    assert [len(judge(reply, document, fragment, other=other)) for reply in ("7", '"7"')] == [0, 1]


def test_a_dynamic_anchor_is_taken_from_the_outermost_schema(judge):
    listing = LATEST | {
        "$id": "list.json",
        "items": {"$dynamicRef": "#item"},
        "$defs": {"a": {"$dynamicAnchor": "item"}},
    }
    numbers = LATEST | {"$ref": "list.json", "$defs": {"a": {"$dynamicAnchor": "item", "type": "integer"}}}
    assert [len(judge(reply, numbers, list=listing)) for reply in ([7], ["7"])] == [0, 1]


def test_a_missing_anchor_is_named(judge):
    with pytest.raises(DocumentError, match=r'it has no \$anchor "none"'):
        judge("7", {"$ref": "#none"})


def pets(version, keyword="oneOf", **rule):
    return api(
        version,
        Pet={keyword: [ref("Cat"), ref("Dog")], "discriminator": {"propertyName": "kind", **rule}},
        Cat={"type": "object", "required": ["lives"]},
        Dog={"type": "object", "required": ["bark"]},
    )


@pytest.mark.parametrize("version", ["3.0.3", "3.0.4", "3.1.0", "3.2.0"])
@pytest.mark.parametrize("keyword", ["oneOf", "anyOf"])
def test_a_reply_must_fit_the_schema_that_its_discriminator_names(judge, version, keyword):
    document = pets(version, keyword, mapping={"puppy": "Dog", "kitten": f"{SCHEMAS}/Cat"})
    found = {
        kind: judge({"kind": kind, "bark": 1}, document, f"{SCHEMAS}/Pet")
        for kind in ("Dog", "puppy", "Cat", "kitten", "Eel", None)
    }
    no_cat, no_name = ["$: 'lives' is a required property"], ['$: its "kind" is missing or names no schema']
    assert found == {"Dog": [], "puppy": [], "Cat": no_cat, "kitten": no_cat, "Eel": no_name, None: no_name}


@pytest.mark.parametrize(
    ("version", "may_select"), [("3.0.3", True), ("3.1.0", True), ("3.0.4", False), ("3.1.1", False)]
)
def test_only_an_early_discriminator_settles_one_of_and_finds_a_child_schema(judge, version, may_select):
    assert (judge({"kind": "Dog", "bark": 1, "lives": 1}, pets(version), f"{SCHEMAS}/Pet") == []) == may_select
    family = api(
        version,
        Pet={"type": "object", "discriminator": {"propertyName": "kind"}},
        Dog={"allOf": [ref("Pet"), {"required": ["bark"]}]},
    )
    assert judge({"kind": "Dog", "bark": 1}, family, f"{SCHEMAS}/Pet") == []
    assert bool(judge({"kind": "Dog"}, family, f"{SCHEMAS}/Pet")) == may_select


def test_a_default_mapping_takes_the_other_values(judge):
    document = pets("3.2.0", defaultMapping="Dog")
    assert [len(judge(reply, document, f"{SCHEMAS}/Pet")) for reply in ({"bark": 1}, {"kind": "Eel", "lives": 1})] == [
        0,
        1,
    ]
