"""The lines that `aite openapi` writes for one operation."""

import base64
import json

import pytest

from pytest_aite.support.schema.documents import DocumentError
from pytest_aite.support.schema.validation import misfits
from pytest_aite.tools.openapi.operations import open_api
from pytest_aite.tools.openapi.scripts import ApiScriptWriter

LIST, OBJECT = ["a", "b c"], {"x": 1, "y": 2}
DONE = {"responses": {"204": {}}}


@pytest.fixture
def lines(tmp_path):
    def lines(item, path="/t", **more):
        file = tmp_path / "api.json"
        file.write_text(json.dumps({"openapi": "3.2.0", "paths": {path: item}, **more}))
        writer = ApiScriptWriter(open_api(file), tmp_path, None)
        written = [line.strip() for text in writer.scripts().values() for line in text.splitlines()]
        return [line for line in written if line.startswith(("request", "verify"))] + writer.skipped

    return lines


def content(**media):
    return {"content": {"application/json": media}}


@pytest.mark.parametrize(
    ("place", "style", "explode", "value", "written"),
    [
        ("path", None, None, OBJECT, '"/t/x,1,y,2"'),
        ("path", "simple", True, OBJECT, '"/t/x=1,y=2"'),
        ("path", "label", False, LIST, '"/t/.a,b%20c"'),
        ("path", "label", True, LIST, '"/t/.a.b%20c"'),
        ("path", "label", True, OBJECT, '"/t/.x=1.y=2"'),
        ("path", "matrix", None, 5, '"/t/;p=5"'),
        ("path", "matrix", None, "", '"/t/;p"'),
        ("path", "matrix", False, OBJECT, '"/t/;p=x,1,y,2"'),
        ("path", "matrix", True, LIST, '"/t/;p=a;p=b%20c"'),
        ("path", "matrix", True, OBJECT, '"/t/;x=1;y=2"'),
        ("query", None, None, OBJECT, '"/t?x=1&y=2"'),
        ("query", "form", False, OBJECT, '"/t?p=x,1,y,2"'),
        ("query", "spaceDelimited", None, [1, 2], '"/t?p=1%202"'),
        ("query", "pipeDelimited", None, [1, 2], '"/t?p=1%7C2"'),
        ("query", "deepObject", False, {"x": {"y": 1}}, '"/t?p%5Bx%5D%5By%5D=1"'),
        ("header", None, True, OBJECT, '"/t" header:"p: x=1,y=2"'),
        ("header", None, None, LIST, '"/t" header:"p: a,b c"'),
        ("cookie", None, False, LIST, '"/t" header:"Cookie: p=a,b%20c"'),
        ("cookie", "cookie", None, {"x": "a%2F", "y": 2}, '"/t" header:"Cookie: x=a%2F; y=2"'),
    ],
)
def test_a_parameter_is_written_in_its_style(lines, place, style, explode, value, written):
    parameter = {"in": place, "name": "p", "style": style, "explode": explode, "example": value}
    found = lines({"get": {"parameters": [parameter], **DONE}}, "/t/{p}" if place == "path" else "/t")
    assert found == [f"request GET {written} status:204"]


def test_reserved_characters_stay_where_they_are_allowed(lines):
    parameter = {"in": "query", "name": "p", "allowReserved": True, "example": "a/b,c&d"}
    assert lines({"get": {"parameters": [parameter], **DONE}}) == ['request GET "/t?p=a/b,c%26d" status:204']


def test_a_style_that_does_not_fit_its_place_is_an_error(lines):
    with pytest.raises(DocumentError, match="parameters/0/style, in a header it must be simple"):
        lines({"get": {"parameters": [{"in": "header", "name": "p", "style": "matrix", "example": 1}], **DONE}})


def test_what_openapi_3_2_adds(lines, tmp_path):
    form = {"application/x-www-form-urlencoded": {"example": {"a": "b c", "d": [1, 2]}}}
    shared = {"$ref": "#/components/mediaTypes/Tea"}
    tea = {"schema": {"required": ["id"]}, "examples": {"one": {"dataValue": {"id": 1}}}}
    item = {
        "get": {"parameters": [{"in": "querystring", "name": "all", "content": form}], **DONE},
        "query": {"requestBody": content(**shared), "responses": {"200": content(**shared)}},
        "additionalOperations": {"PURGE": DONE},
    }
    address = "api.json#/paths/~1t/query/responses/200/content/application~1json/schema"
    assert lines(item, components={"mediaTypes": {"Tea": tea}}) == [
        'request GET "/t?a=b%20c&d=1&d=2" status:204',
        'request QUERY "/t" json:"{\\"id\\": 1}" status:200 as:reply',
        f'verify "${{reply}}" schema:"{address}"',
        "PURGE /t: a request line cannot send this method",
    ]
    assert misfits({}, tmp_path, address) == ["$: 'id' is a required property"]


def test_a_reference_to_an_anchor_is_followed(lines):
    item = {"get": {"responses": {"200": content(schema={"$ref": "#tea"})}}}
    found = lines(item, components={"schemas": {"Tea": {"$anchor": "tea", "type": "object"}}})
    assert found[1] == 'verify "${reply}" schema:"api.json#/components/schemas/Tea"'


def test_the_default_response_is_the_success_only_if_nothing_says_that_it_is_an_error(lines):
    tea, error = content(schema={"required": ["id"]}), content(schema={"required": ["error"]})
    assert "/responses/default/" in lines({"get": {"responses": {"404": error, "default": tea}}})[1]
    assert lines({"get": {"responses": {"204": {}, "default": error}}}) == ['request GET "/t" status:204']
    assert lines({"get": {"responses": {"404": error, "default": error}}})[1:] == [
        "GET /t: the document has no example of a reply that is no error"
    ]


@pytest.mark.parametrize("status", ["default", "4XX"])
def test_an_example_of_an_error_with_no_status_is_not_expected_to_succeed(lines, status):
    examples = {"bad": {"value": "?"}}
    parameter = {"in": "query", "name": "p", "examples": examples}
    found = lines({"get": {"parameters": [parameter], "responses": {"200": {}, status: content(examples=examples)}}})
    assert found[1:] == [f'GET /t: the document has no example of the status of its "{status}" response']


def test_basic_auth_is_encoded_from_two_secrets(lines, aite, monkeypatch):
    schemes = {"securitySchemes": {"login": {"type": "http", "scheme": "Basic"}}}
    (line,) = lines({"get": {"security": [{"login": []}], "responses": {"200": {}}}}, "/echo", components=schemes)
    assert 'header:"Authorization: Basic ${secret.API_LOGIN_USER}:${secret.API_LOGIN_PASSWORD}"' in line
    monkeypatch.setenv("API_LOGIN_USER", "mia-of-the-shop")
    monkeypatch.setenv("API_LOGIN_PASSWORD", "grün: tea")
    encoded = base64.b64encode("mia-of-the-shop:grün: tea".encode()).decode()
    for request in (line, f'request GET "/echo" header:"Authorization: Basic {encoded}"'):
        aite.do(f"{request} as:seen")
        assert aite.variables["seen"]["headers"]["authorization"] == f"Basic {encoded}"
