import json
import re
import shutil
from urllib.parse import quote

import pytest

from fixtures.mallbucks import api
from fixtures.server import Handler, serving
from pytest_aite.tools.openapi.operations import open_api, operations_in
from tests.helpers.project import AITE, ROOT

SAMPLE = ROOT / "fixtures" / "mallbucks" / "openapi.yaml"
NO_CHROME = {"AITE_CHROME": "/no/such/chrome"}
HEAD = "openapi: 3.1.0\npaths:\n  /tea:\n"


def generate(project, *arguments):
    outcome = project.execute([*AITE, "openapi", *arguments])
    assert "Traceback" not in outcome.output, outcome.output
    return outcome


def scripts_of(project):
    return {path.name: path.read_text(encoding="utf-8") for path in sorted(project.folder.glob("scripts/api/*"))}


def test_the_sample_document_has_each_route():
    named = [re.sub(r"\{\w+\}", lambda _: r"(\w+)", one.name) for one in operations_in(open_api(SAMPLE))]
    assert sorted(named) == sorted(api.ROUTES)


@pytest.mark.slow
def test_the_sample_apps_scripts_pass_and_fail_when_a_field_changes_type(wallet, monkeypatch):
    shutil.copy(SAMPLE, wallet.folder)
    shutil.copy(ROOT / "scripts" / "mallbucks" / "sign-in-api.aite", wallet.folder)
    outcome = generate(wallet, "openapi.yaml", "--sign-in=sign-in-api.aite")
    assert (outcome.code, outcome.output.count("Skipped")) == (0, 3), outcome.output
    scripts = scripts_of(wallet)
    assert not [
        name for name, text in scripts.items() if ".draft" not in name and re.search("request (POST|DEL)", text)
    ]
    outcome = wallet.pytest(*(f"scripts/api/{name}" for name in scripts), "--aite-strict", env=NO_CHROME)
    assert (outcome.code, list(outcome.statuses.values()).count("passed")) == (0, 15), outcome.output
    monkeypatch.setitem(api.ROUTES, "GET /api/me", lambda visit: api.me(visit) | {"balance": "10"})
    outcome = wallet.pytest(env=NO_CHROME)
    assert {name: one["found"] for name, one in outcome.failures.items()} == {
        "GET /api/me": '$.balance is a string that fails type: "integer"'
    }


@pytest.mark.no_browser
def test_examples_reach_the_server_as_they_are_written(project):
    def parameter(place, name, example, **more):
        return {"in": place, "name": name, "example": example, **more}

    odd = 'a "b" ${env.HOME} \\ ü&/\n#'
    reply = {"200": {"$ref": "parts/reply.yaml"}}
    document = {
        "openapi": "3.0.3",
        "info": {"title": "Tea shop"},
        "servers": [{"url": "https://{host}/v1/", "variables": {"host": {"default": "tea.example"}}}],
        "components": {"securitySchemes": {"apiKey": {"type": "apiKey", "in": "query", "name": "key"}}},
        "paths": {
            "/{kind}/find": {
                "get": {
                    "tags": ["../Find it"],
                    "summary": odd,
                    "security": [{"apiKey": []}],
                    "parameters": [
                        parameter("path", "kind", odd),
                        parameter("query", "ids", [1, 2]),
                        parameter("query", "tags", ["a", "b"], explode=False),
                        parameter("query", "by", {"size": True}, style="deepObject"),
                        {"in": "query", "name": "page", "schema": {"default": 1}},
                    ],
                    "responses": reply,
                }
            },
            "/logout": {"get": {"responses": {"2XX": {}}}},
            "/notes": {
                "put": {"requestBody": {"content": {"application/json": {"example": [odd]}}}, "responses": reply}
            },
        },
    }
    project.write("api.json", json.dumps(document, indent="\t").replace("\n", "\r\n").encode("utf-16"))
    project.write("parts/reply.yaml", "content: {application/json: {schema: {type: object, nullable: true}}}")
    assert "Set TEA_SHOP_API_KEY in the environment" in generate(project, "api.json").output
    assert list(scripts_of(project)) == ["find-it.aite", "untagged.draft.aite"]
    asked = []

    class Nothing(Handler):
        def do_GET(self):
            asked.append((self.command, self.path, self.rfile.read(int(self.headers.get("Content-Length", 0)))))
            self.reply(200, "null", {})

        do_PUT = do_GET

    with serving(handler=Nothing) as project.site:
        outcome = project.pytest(
            *(f"scripts/api/{name}" for name in scripts_of(project)), env={"TEA_SHOP_API_KEY": "k&1"}
        )
    assert outcome.code == 0, outcome.output
    assert asked == [
        ("GET", f"/v1/{quote(odd, safe='')}/find?ids=1&ids=2&tags=a,b&by%5Bsize%5D=true&key=k%261", b""),
        ("GET", "/v1/logout", b""),
        ("PUT", "/v1/notes", json.dumps([odd], ensure_ascii=False).encode()),
    ]


def test_an_edited_script_is_replaced_only_by_force(project):
    project.write("api.yaml", HEAD + "    get: {responses: {204: {}}}")
    generate(project, "api.yaml")
    first = scripts_of(project)
    assert "Kept scripts/api/untagged.aite" in generate(project, "api.yaml").output
    project.write("scripts/api/untagged.aite", "# mine")
    assert (generate(project, "api.yaml").code, scripts_of(project)) == (1, {"untagged.aite": "# mine"})
    assert (generate(project, "api.yaml", "--force").code, scripts_of(project)) == (0, first)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "said"),
    [
        (HEAD + "    get: {\n  x: [", "api.yaml:5:7: this is not YAML"),
        ("swagger: '2.0'", "Swagger 2 is not read"),
        ("", "api.yaml:1: at #/openapi, it must be 3.0.x, 3.1.x or 3.2.x"),
        ("openapi: 3.0.0\npaths: []", "api.yaml:2: at #/paths, it must be an object"),
        ("openapi: 3.0.0\npaths: {}", "there is no operation"),
        (
            HEAD + "    get:\n      responses: {ok: {}}",
            "api.yaml:5: at #/paths/~1tea/get/responses/ok, this is no status",
        ),
        (
            HEAD + "    get:\n      parameters: [{name: a}]",
            "api.yaml:5: at #/paths/~1tea/get/parameters/0, a parameter",
        ),
        (
            HEAD + "    $ref: '#/none'",
            'api.yaml:3: at #/paths/~1tea, its $ref leads nowhere: api.yaml:1: at #, it has no "none"',
        ),
        (HEAD + "    $ref: '#/paths/~1tea'", "its $ref goes in a circle"),
        (
            HEAD + "    $ref: 'SITE/more.yaml'",
            "api.yaml:3: at #/paths/~1tea, its $ref leads nowhere: 127.0.0.1 is never fetched",
        ),
        (
            HEAD + "    get: {responses: {200: {content: {application/json: {schema: {type: whole}}}}}}",
            "schema/type, this is no schema",
        ),
        ("a: &a [*a]", "holds itself"),
        (
            "a0: &a0 [1]\n" + "".join(f"a{at + 1}: &a{at + 1} [{f'*a{at}, ' * 9}]\n" for at in range(12)),
            "over the limit",
        ),
    ],
    ids=range(13),
)
def test_a_bad_document_gets_an_error_with_its_place(project, text, said):
    asked = []
    with serving(asked=asked) as url:
        project.write("api.yaml", text.replace("SITE", url).encode())
        outcome = generate(project, "api.yaml")
    assert (outcome.code, said in outcome.output, asked, scripts_of(project)) == (1, True, [], {}), outcome.output


def test_a_body_is_put_together_from_all_its_bases_and_holds_no_password(project):
    project.write(
        "api.yaml",
        """
        openapi: 3.0.3
        pet: {required: [name], properties: {name: {example: Rex}, word: {format: password}}}
        dog: {allOf: [{$ref: "#/pet"}, {required: [breed], properties: {breed: {enum: [pug]}}}]}
        puppy: {allOf: [{$ref: "#/dog"}], properties: {age: {example: 1}}}
        paths:
          /pups:
            post:
              parameters: [{in: header, name: Authorization, required: true}]
              requestBody: {content: {application/json: {schema: {$ref: "#/puppy"}}}}
              responses: {200: {content: {application/json: {schema: {pattern: '^\\p{L}+$'}}}}}
            put:
              requestBody: {content: {application/json: {schema: {$ref: "#/dog"}, example: {word: hunter2}}}}
              responses: {204: {}}
        """,
    )
    assert generate(project, "api.yaml").code == 0
    bodies = re.findall(r'json:("\{.*\}")', scripts_of(project)["untagged.draft.aite"])
    word = {"word": "${secret.API_PASSWORD}"}
    assert [json.loads(json.loads(body)) for body in bodies] == [
        {"name": "Rex", "breed": "pug", "age": 1, **word},
        word,
    ]
