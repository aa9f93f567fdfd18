"""Tests of an API, which start no browser."""

import json
from urllib.parse import quote

import pytest

NO_CHROME = {"AITE_CHROME": "/no/such/chrome"}
SETS_COOKIE = 'request GET "/answer?h=Set-Cookie:%20who=mia;%20Secure;%20Path=/"'
SCHEMAS = {
    "tea": {"type": "object", "required": ["id"], "properties": {"id": {"$ref": "parts/id.json"}}},
    "count": {"type": "integer"},
    "untyped": {"allOf": [{"required": ["id"]}]},
    "price": {"multipleOf": 0.01},
    "hollow": {"allOf": [{}], "properties": {}, "additionalProperties": True},
    "remark": {"description": "Anything"},
    "abroad": {"properties": {"id": {"$ref": "SITE/schema.json"}}},
    "broken": {"type": "whole"},
}
OLD = """
    openapi: 3.0.3
    word: {type: string, writeOnly: true}
    tea:
      required: [note, word]
      properties:
        note: {type: string, nullable: true}
        word: {$ref: "#/word"}
        kind: {enum: [green], nullable: true}
        size: {type: number, minimum: 1, exclusiveMinimum: true}
        open: {enum: [no, 2026-01-01]}
"""
# Each is a reply, the schema, and the reason of the failure.
FITS = [
    ('{"id": 7}', "all.json#/tea", None),
    ('{"id": "7"}', "all.json#/tea", "mismatch"),
    ('{"id": true}', "all.json#/tea", "mismatch"),
    ("{}", "all.json#/tea", "mismatch"),
    (json.dumps('{"id": 7}'), "all.json#/tea", "mismatch"),
    ('"7"', "all.json#/count", "mismatch"),
    ("<html>", "all.json#/untyped", "mismatch"),
    ("19.99", "all.json#/price", None),
    ("19.995", "all.json#/price", "mismatch"),
    ("{}", "all.json#/hollow", "pre-state"),
    ('{"note": "", "kind": null}', "old.yaml#/tea", None),
    ("<html>", "all.json#/tea", "mismatch"),
    ('{"note": null, "size": 1.5, "open": "no"}', "old.yaml#/tea", None),
    ('{"note": "", "open": "2026-01-01"}', "old.yaml#/tea", None),
    ('{"note": "", "size": 1}', "old.yaml#/tea", "mismatch"),
    ('{"note": "", "size": null}', "old.yaml#/tea", "mismatch"),
    *(
        ('{"id": 7}', address, "pre-state")
        for address in (
            "all.json",
            "all.json#/remark",
            "all.json#/none",
            "all.json#/abroad",
            "all.json#/broken",
            "no.json",
        )
    ),
]


@pytest.mark.no_browser
def test_requests_keep_their_own_cookies_and_failures_get_a_diagnosis(project):
    project.write(
        "api.aite",
        f"""
        test "Cookies"
          step "S"
            {SETS_COOKIE}
            request GET "/echo" as:seen
            verify "${{seen.headers.cookie}}" equals:"who=mia"
        test "Afresh"
          step "S"
            request GET "/echo" as:seen
            verifyNot "${{seen}}" contains:"mia"
        test "Status"
          step "S"
            request GET "/answer?status=204" status:204
        test "Server"
          step "S"
            request POST "/answer?status=500"
        test "Nobody"
          step "S"
            request GET "http://127.0.0.1:1/"
        test "Abroad"
          step "S"
            request GET "/outside/about.html"
        test "Wrong"
          step "S"
            request GET "/echo" as:seen
            verify "${{seen.method}}" equals:"POST"
        """,
    )
    outcome = project.pytest(env=NO_CHROME)
    found = {name: (one["reason"], one["diagnosis"]["likely"]) for name, one in outcome.failures.items()}
    assert found == {
        "Server": ("mismatch", "http"),
        "Nobody": ("navigation", "tcp"),
        "Abroad": ("not-allowed", "ui"),
        "Wrong": ("mismatch", "ui"),
    }, outcome.output
    assert [(one["status"], one.get("warnings", [])) for one in outcome.run["tests"][:3]] == [("passed", [])] * 3
    assert outcome.diagnoses["Wrong"]["summary"].endswith('(wanted "POST", found "GET").')
    assert "request was answered well" in (outcome.results / "latest" / "report.html").read_text(encoding="utf-8")


def test_a_python_test_takes_its_cookies_into_the_browser(aite):
    aite.do(SETS_COOKIE)
    assert aite.result.chrome_version is None
    aite.do('goto "/echo"', 'verify text~:"who=mia"', 'request GET "/echo" as:seen')
    assert aite.variables["seen"]["headers"]["cookie"] == "who=mia"


def test_form_and_file_bodies(aite, tmp_path):
    def sent(options):
        aite.do(f'request POST "/echo" {options} as:seen', odd="a&b=c+d%41", path=str(file))
        return aite.variables["seen"]["headers"]["content-type"], aite.variables["seen"]["body"]

    file = tmp_path / "tea=green.csv"
    file.write_text("Sencha,6.20")
    assert sent('form:"x=${odd}&y=1%262" form:"z=Grüße 100%"') == (
        "application/x-www-form-urlencoded",
        "x=a%26b%3Dc%2Bd%2541&y=1%262&z=Gr%C3%BC%C3%9Fe+100%25",
    )
    assert sent('file:"${path}"') == ("text/csv", "Sencha,6.20")
    kind, body = sent('form:"note=Hello" file:"list=${path}"')
    assert kind.startswith("multipart/form-data; boundary=")
    assert 'name="note"\r\n\r\nHello\r\n' in body
    assert 'name="list"; filename="tea=green.csv"\r\nContent-Type: text/csv\r\n\r\nSencha,6.20\r\n' in body
    for options, said in [('json:"1" form:"a=1"', "has one body"), ('file:"none.csv"', "there is no file")]:
        with pytest.raises(AssertionError, match=said):
            sent(options)


@pytest.mark.slow
@pytest.mark.no_browser
def test_a_reply_is_judged_by_a_schema(project):
    project.write("all.json", b"\xef\xbb\xbf" + json.dumps(SCHEMAS).replace("SITE", project.site).encode())
    project.write("parts/id.json", '{"type": "integer"}')
    project.write("old.yaml", OLD)
    tests = (
        f'test "{at}"\nstep "S"\nrequest GET "/answer?body={quote(body)}" as:reply\n'
        f'verify "${{reply}}" schema:"{schema}"\n'
        for at, (body, schema, _) in enumerate(FITS)
    )
    project.write("fits.aite", "".join(tests))
    outcome = project.pytest(env=NO_CHROME)
    assert [outcome.failures.get(name, {}).get("reason") for name in outcome.tests] == [one[2] for one in FITS]
    assert outcome.failures["1"]["found"] == '$.id is a string that fails type: "integer"'
    assert "127.0.0.1 is never fetched" in outcome.output
