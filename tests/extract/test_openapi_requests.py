"""An operation's page says what a caller must send, and its example request is one that works."""

import json
import re
import shutil
import subprocess

import pytest

from sitefold._extract.kinds.openapi.pages import api_pages
from tests.support.apis import ref
from tests.support.builds import build, contents, fates
from tests.support.site import Reply

URL = "https://example.com/api.json"
STRING = {"type": "string"}


def thing(*names, **more):
    return {"type": "object", "properties": {name: {"type": "string"} for name in names}, **more}


def page_of(operation, path="/a", method="post", schemas=None, **root):
    paths = {path: {method: {"operationId": "a", **operation}}}
    description = {"paths": paths, "components": {"schemas": schemas or {}}, **root}
    description |= {} if "swagger" in root else {"openapi": "3.2.0"}
    return api_pages(URL, {URL: json.dumps(description)}, URL).pages[f"{URL}#/default/a"].markdown


def taking(schema, media_type="application/json", **schemas):
    return page_of({"requestBody": {"content": {media_type: {"schema": schema}}}}, schemas=schemas)


def sent_body(page):
    return json.loads(re.search(r"-d '(.*?)'\n```", page, re.DOTALL)[1])


def test_a_read_only_field_is_never_asked_for():
    pot = thing("name", "note", required=["serial", "name", "key"])
    pot["properties"] |= {"serial": ref("Serial"), "key": {"type": "string", "writeOnly": True}}
    page = taking(pot, Serial={"type": "integer", "readOnly": True})
    assert "- `serial` (integer, in every response, read-only)" in page
    assert "- `key` (string, required in requests, write-only)" in page
    assert sent_body(page) == {"name": "string", "key": "string"}
    pot["example"] = {"serial": 1, "name": "Jug"}
    assert sent_body(taking(pot, Serial={"readOnly": True})) == {"name": "Jug"}


@pytest.mark.parametrize("target", ["Gas", ref("Gas")["$ref"]])
def test_a_choice_names_the_value_that_selects_it(target):
    discriminator = {"propertyName": "fuel", "mapping": {"lpg": target}}
    page = taking(
        {"oneOf": [ref("Gas"), ref("Wood")], "discriminator": discriminator},
        Gas=thing("fuel", "bar", required=["bar"]),
        Wood=thing("fuel", "logs"),
    )
    assert "Gas, when `fuel` is `lpg`" in page and "Wood, when `fuel` is `Wood`" in page
    assert sent_body(page) == {"bar": "string", "fuel": "lpg"}


def test_a_subtype_says_its_own_value_and_its_parent_lists_it():
    schemas = {
        "Kiln": thing("fuel", discriminator={"propertyName": "fuel", "mapping": {"lpg": "Gas"}}),
        "Gas": {"allOf": [ref("Kiln"), thing("bar", description="Burns gas.")]},
        "Wood": {"allOf": [ref("Kiln"), thing("logs")]},
    }
    gas, kiln = taking(ref("Gas"), **schemas), taking(ref("Kiln"), **schemas)
    assert "- `fuel` (string, here `lpg`)" in gas and "Burns gas." in gas and "logs" not in gas
    assert "Gas, when `fuel` is `lpg`" in kiln and "`logs`" in kiln
    assert sent_body(gas)["fuel"] == sent_body(kiln)["fuel"] == "lpg"


def test_every_part_of_an_all_of_holds():
    choices = [{"oneOf": [thing(a, required=[a]), thing(b)]} for a, b in ("ab", "cd")]
    page = taking({"allOf": choices})
    assert page.count("One of:") == 2 and sent_body(page) == {"a": "string", "c": "string"}
    limits = [
        {"type": "string", "maxLength": 9, "enum": ["a", "b"]},
        {"maxLength": 5, "enum": ["b"]},
    ]
    assert "Type: string, one of `b`, maximum length `5`." in taking({"allOf": limits})


def test_one_of_two_fields_may_be_required():
    page = taking(thing("name", "id", oneOf=[{"required": ["id"]}, {"required": ["name"]}]))
    assert "- One of:\n  - with `id`\n  - with `name`" in page
    assert sent_body(page) == {"id": "string"}


@pytest.mark.parametrize(
    ("how", "words", "query"),
    [
        ({}, "repeated for each item", "ids=1&ids=2"),
        ({"explode": False}, "joined with commas", "ids=1,2"),
        ({"style": "spaceDelimited"}, "joined with spaces", "ids=1%202"),
        ({"style": "deepObject", "example": {"a": 1}}, "`ids[key]=value`", "ids%5Ba%5D=1"),
    ],
)
def test_a_parameter_says_how_it_is_written(how, words, query):
    ids = {"name": "ids", "in": "query", "required": True, "schema": {"type": "array"}}
    page = page_of({"parameters": [ids | {"example": [1, 2]} | how]}, method="get")
    assert words in page and f"/a?{query}'" in page


@pytest.mark.parametrize(
    ("style", "explode", "value", "path"),
    [
        ("simple", False, [1, 2], "1,2"),
        ("simple", True, {"a": 1, "b": 2}, "a=1,b=2"),
        ("label", True, [1, 2], ".1.2"),
        ("matrix", False, 1, ";id=1"),
        ("matrix", True, [1, 2], ";id=1;id=2"),
        ("matrix", True, {"a": 1, "b": 2}, ";a=1;b=2"),
    ],
)
def test_a_path_is_filled_in_its_style(style, explode, value, path):
    parameter = {"name": "id", "in": "path", "style": style, "explode": explode, "example": value}
    page = page_of({"parameters": [parameter]}, path="/a/{id}", method="get")
    assert re.search(r"curl '?([^'\n]*)", page)[1] == f"https://example.com/a/{path}"


def test_an_example_cannot_make_curl_read_a_file():
    assert "--data-raw @.netrc" in taking({"example": "@.netrc"}, "text/plain")
    assert "--form-string a=@.netrc" in taking({"example": {"a": "@.netrc"}}, "multipart/form-data")


def test_swagger_2_joins_with_commas_and_sends_forms():
    ids = {"name": "ids", "in": "query", "type": "array", "items": {"type": "integer"}}
    photo = {"name": "photo", "in": "formData", "type": "file", "required": True}
    operation = {"parameters": [ids, photo], "consumes": ["multipart/form-data"]}
    page = page_of(operation, swagger="2.0", host="api.example.com", basePath="/v1")
    assert "joined with commas" in page
    assert "curl -X POST https://api.example.com/v1/a \\\n  -F photo=@FILE" in page


def test_the_fields_of_version_3_2_are_read():
    filters = {"application/x-www-form-urlencoded": {"schema": thing("q", required=["q"])}}
    operation = {
        "operationId": "a",
        "parameters": [
            {"name": "all", "in": "querystring", "required": True, "content": filters},
            {"name": "X-N", "in": "header", "examples": {"one": {"dataValue": 7}}},
        ],
        "responses": {"200": {"content": {"application/jsonl": {"itemSchema": thing("degrees")}}}},
    }
    page = page_of({"COPY": operation}, method="additionalOperations")
    assert "curl -X COPY 'https://example.com/a?q=string'" in page and "## Query parameters" in page
    assert "example `7`" in page and "each item is:\n\nType: object.\n\n- `degrees`" in page


@pytest.mark.skipif(not (shutil.which("curl") and shutil.which("sh")), reason="needs curl and sh")
def test_the_example_request_runs_and_its_text_stays_text(serve):
    site, hostile = serve({"*": "Done"}), "it's $(touch run) `id`"
    body = {"content": {"application/json": {"example": {"note": hostile}}}}
    name = {"name": "name", "in": "path", "example": "a b/c"}
    page = page_of(
        {"parameters": [name], "requestBody": body, "security": [{"jwt": []}]},
        path="/pots/{name}",
        servers=[{"url": site.url("/{version}"), "variables": {"version": {"default": "v1"}}}],
        securityDefinitions={"jwt": {"type": "http", "scheme": "bearer"}},
    )
    subprocess.run(["sh", "-c", page.split("```sh\n")[1].rsplit("```", 1)[0]], check=True)
    (request,) = site.requests
    assert (request.method, request.target) == ("POST", "/v1/pots/a%20b%2Fc")
    assert request.headers["Authorization"] == "Bearer TOKEN"
    assert json.loads(request.body) == {"note": hostile}


def test_what_is_marked_internal_is_reported_and_not_published(serve):
    def returning(schema, **more):
        content = {"application/json": {"schema": schema}}
        return {"responses": {"200": {"content": content}}, **more}

    pot = thing("name")
    pot["properties"]["zanzibar_cost"] = {"type": "number", "x-internal": True}
    debug = {"name": "zanzibar_debug", "in": "query", "x-internal": True}
    secret = {"x-internal": True, "summary": "Zanzibar", "operationId": "wipe"}
    description = {
        "openapi": "3.1.0",
        "tags": [{"name": "staff", "description": "Zanzibar", "x-internal": True}],
        "paths": {
            "/pots": {
                "get": returning(pot, parameters=[debug], **{"x-internal": False}),
                "delete": returning(ref("Zanzibar"), **secret),
            },
            "/zanzibar": {"x-internal": True, "get": {}},
            "/zanzibar/staff": {"get": {"tags": ["staff"]}},
        },
        "components": {"schemas": {"Zanzibar": thing("plan")}},
    }
    site = serve({"/api.json": Reply(json.dumps(description), content_type="application/json")})
    report = build(site.url("/api.json"))
    assert report.pages == 2 and report.complete
    assert fates(report, site)["/api.json#/default/wipe"] == "skipped:draft"
    assert not any(b"zanzibar" in content.lower() for content in contents().values())
    assert build(site.url("/api.json"), keep="wipe").pages == 3
    assert build(site.url("/api.json")).pages == 2


def test_an_example_ends_where_a_schema_comes_again():
    fields = {
        "parent": {"anyOf": [ref("Bed"), {"type": "null"}]},
        "parts": {"type": "array", "items": ref("Bed")},
    }
    bed = {"properties": fields, "required": list(fields)}
    assert sent_body(taking(ref("Bed"), Bed=bed)) == {"parent": None, "parts": []}


@pytest.mark.parametrize(
    ("limits", "sent"),
    [
        ({"minimum": 7, "multipleOf": 5}, 10),
        ({"exclusiveMinimum": 0, "exclusiveMaximum": 1}, 0.5),
        ({"exclusiveMaximum": 0}, -1),
        ({"type": "null"}, None),
        ({"type": "string", "format": "duration"}, "PT1H"),
    ],
)
def test_a_value_in_an_example_is_within_its_limits(limits, sent):
    assert sent_body(taking({"properties": {"n": {"type": "number", **limits}}})) == {"n": sent}


def test_a_form_follows_its_encoding_and_uploads_its_files():
    fields = {
        "photo": {"type": "string", "contentMediaType": "image/png"},
        "size": thing("width", required=["width"]),
        "rows": {"type": "array", "example": [1, 2]},
    }
    media = {
        "schema": {"properties": fields, "dependentRequired": {"photo": ["size"]}},
        "encoding": {"size": {"style": "deepObject"}, "rows": {"explode": False}},
    }
    page = page_of({"requestBody": {"content": {"multipart/form-data": media}}})
    assert "`photo` needs `size`.\n\n- `photo` (string, media type `image/png`)" in page
    assert re.findall(r"(?:-F|--form-string) (\S+)", page) == [
        "photo=@FILE",
        "'size[width]=string'",
        "rows=1,2",
    ]


@pytest.mark.parametrize(
    "pattern",
    [r"^[A-Z]{2}-\d{4}$", r"^(sk|pk)_\w+$", r"^[^\s@]+@[^a-z]+\.io$", r"^[a-f0-9]*$", "^[ぁ-ん]+$"],
)
def test_an_example_matches_its_pattern(pattern):
    text = sent_body(taking({"type": "array", "items": STRING | {"pattern": pattern}}))[0]
    assert text
    assert re.search(pattern, text)


def test_a_pattern_is_stretched_to_the_least_length_and_a_hard_one_is_passed_over():
    fields = {"a": {"pattern": "^x[a-z]+$", "minLength": 5}, "b": {"pattern": r"(?=.*\d)a"}}
    fields |= {"c": {"pattern": "(a{99999999}|b){9999}"}, "d": {"pattern": "("}}
    body = sent_body(taking({"properties": {k: STRING | v for k, v in fields.items()}}))
    assert body == {"a": "xaaaa", "b": "string", "c": "string", "d": "string"}


@pytest.mark.parametrize(
    "items",
    [
        STRING,
        STRING | {"enum": ["a", "b", "c"], "default": "b"},
        STRING | {"pattern": r"^\d$"},
        *(STRING | {"format": name} for name in ("date", "date-time", "email", "uuid", "ipv4")),
        {"type": "integer", "multipleOf": 5},
        thing("id"),
    ],
)
def test_unique_items_differ(items):
    body = sent_body(taking({"items": items, "minItems": 3, "uniqueItems": True}))
    assert len(set(map(str, body))) == 3


def test_an_operation_without_a_description_is_described_by_its_signature(serve):
    operation = {"security": [{"a": []}, {"b": []}], "responses": {"200": {"description": "Done."}}}
    description = json.dumps({"openapi": "3.1.0", "paths": {"/tides": {"get": operation}}})
    site = serve({"/api.json": Reply(description, content_type="application/json")})
    build(site.url("/api.json"))
    index = contents()["llms.txt"].decode()
    assert "[GET /tides]" in index and "Any one" not in index and "Done" not in index


def test_a_parameter_s_place_is_read_in_any_case():
    page = page_of({"parameters": [{"name": "n", "in": "Query", "required": True, "example": 1}]})
    assert "## Query parameters" in page and "/a?n=1" in page


def test_an_array_and_its_items_both_keep_their_descriptions():
    page = taking({"description": "The ports.", "items": STRING | {"description": "An open one."}})
    assert "The ports.\n\nAn open one." in page
