import json
import random

import pytest

from sitefold._extract.kinds.openapi.pages import api_pages
from sitefold._model.errors import ExtractionError
from tests.support.apis import JOBS, ref

URL = "https://example.com/api.json"


def pages(description):
    text = description if isinstance(description, str) else json.dumps(description)
    found = api_pages(URL, {URL: text}, URL).pages
    return {url.removeprefix(URL): page.markdown for url, page in found.items()}


def answering(schema, **schemas):
    response = {"content": {"application/json": {"schema": schema}}}
    paths = {"/a": {"get": {"operationId": "a", "responses": {"200": response}}}}
    return {"openapi": "3.1.0", "paths": paths, "components": {"schemas": schemas}}


def test_an_operation_has_all_that_a_caller_needs():
    assert pages(JOBS)["#/jobs/add_job"] == (
        "# Add a job\n\n`POST /queues/{queue}/jobs`\n\nPuts a job last.\n\n"
        "- Server: `https://api.example.com`\n- Operation ID: `add_job`\n\n"
        "## Authentication\n\n- `key`: an API key in the header `X-Key`\n\n"
        "## Path parameters\n\n- `queue` (string, required): Its name.\n\n"
        "## Request body\n\nContent type: `application/json`.\n\nType: Job.\n\n"
        "- `command` (string, required, maximum length `200`): What to run.\n"
        "- `priority` (string, one of `low`, `high`)\n"
        "- `after` (array of Job, as above)\n\n"
        'Example:\n\n```json\n{\n  "command": "ls"\n}\n```\n\n'
        "## Example request\n\n```sh\ncurl -X POST https://api.example.com/queues/string/jobs \\\n"
        "  -H 'X-Key: API_KEY' \\\n  -H 'Content-Type: application/json' \\\n"
        '  -d \'{\n  "command": "ls"\n}\'\n```\n\n'
        "## Responses\n\n### 409\n\nThe queue is full.\n"
    )


def test_the_overview_lists_the_operations_by_tag():
    overview = pages(JOBS)[""]
    assert f"## jobs\n\n- [Add a job]({URL}#/jobs/add_job): `POST /queues" in overview
    assert f"## Operations\n\n- [DELETE /login]({URL}#/default/delete_login)\n" in overview


def test_swagger_2_in_yaml_keeps_its_words():
    swagger = """
    swagger: "2.0"
    host: example.com
    produces: [text/csv]
    paths:
      /a:
        post:
          operationId: a
          parameters:
            - {name: land, in: query, type: string, enum: [NO, on], default: 2024-01-01}
            - {name: body, in: body, schema: {properties: {size: {type: integer}}}}
          responses:
            200: {description: Done, examples: {text/csv: "a,b"}}
    """
    page = pages(swagger)["#/default/a"]
    assert "- `land` (string, one of `NO`, `on`, default `2024-01-01`)" in page
    assert "## Request body\n\nType: object.\n\n- `size` (integer)" in page
    assert "### 200\n\nDone\n\nContent type: `text/csv`.\n\nExample:\n\n```\na,b\n```" in page


def test_composed_schemas_are_merged_and_choices_listed():
    base = {"properties": {"id": {"type": "string"}}, "required": ["id"]}
    more = {"properties": {"tag": {"anyOf": [ref("Tag"), {"type": "null"}]}}}
    tag = {"oneOf": [{"type": "string", "description": "By name."}, {"type": "integer"}]}
    assert pages(answering({"allOf": [ref("Base"), more]}, Base=base, Tag=tag))[
        "#/default/a"
    ].endswith(
        "- `id` (string, required)\n- `tag` (Tag, nullable)\n"
        "  - One of:\n    - string: By name.\n    - integer\n"
    )


def test_heavily_shared_schemas_stay_small_and_lose_no_field():
    schemas = {
        f"S{n}": {"properties": {f"f{n}_{k}": ref(f"S{(n + 1) % 60}") for k in range(10)}}
        for n in range(60)
    }
    unused = {"properties": {"alone": {}}}
    text = "".join(pages(answering(ref("S0"), **schemas, Unused=unused)).values())
    assert len(text) < 200_000
    assert all(f"`f{n}_9`" in text for n in range(60))
    assert "`alone`" in text


def test_aliases_that_multiply_do_not():
    levels = "".join(f"x-{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
    parameter = "{name: a, in: query, schema: {default: *a60}}"
    text = (
        f"openapi: 3.0.0\nx-0: &a0 1\n{levels}paths: {{/a: {{get: {{parameters: [{parameter}]}}}}}}"
    )
    assert len(pages(text)["#/default/get_a"]) < 1000


def test_a_description_cannot_break_the_page_s_structure():
    operation = {"description": "# Top\n\n```\nopen", "responses": {"200": {}}}
    page = pages({"openapi": "3.0.0", "paths": {"/a": {"get": operation}}})["#/default/get_a"]
    assert "\n## Top\n\n```\nopen\n```\n\n## Example request" in page


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("openapi: 3.0.0\npaths: [", "line"),
        ("a: " + "[" * 100_000, "nest"),
        ("[1]", "no OpenAPI"),
    ],
    ids=["cut", "deep", "data"],
)
def test_what_is_no_description_is_explained(text, message):
    with pytest.raises(ExtractionError, match=message):
        pages(text)


def test_any_value_may_be_of_the_wrong_type():
    rng = random.Random(0)
    wrong = [
        None,
        1,
        True,
        "\ud800",
        [],
        [[]],
        {},
        [{}],
        {"$ref": "#"},
        {"$ref": "#/x"},
        ref("Job"),
    ]

    def damaged(value):
        if rng.random() < 0.05:
            return rng.choice(wrong)
        if isinstance(value, dict):
            return {key: damaged(inner) for key, inner in value.items()}
        return list(map(damaged, value)) if isinstance(value, list) else value

    for _ in range(500):
        description = {key: damaged(value) for key, value in JOBS.items()}
        assert all(page.encode().startswith(b"# ") for page in pages(description).values())
