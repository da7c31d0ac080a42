"""One response that stands for several pages: OpenAPI and Docsify."""

import json
import shutil
from pathlib import Path

import pytest

from sitefold._model.errors import BuildError
from tests.support.apis import JOBS
from tests.support.builds import build, corpus, fates, published, stamps
from tests.support.prose import paragraph
from tests.support.retrieval import fetch
from tests.support.site import Reply, page, text

SPEC = json.dumps(JOBS)
ROUTES = ("", "#/jobs/add_job", "#/default/delete_login")
BUNDLE = '<div id="swagger-ui"></div><script src="/swagger-ui-bundle.js"></script>'
INITIALIZER = '<script src="/swagger-initializer.js"></script>'


def data(value):
    return text(value if isinstance(value, str) else json.dumps(value), 200, "application/json")


def listed(output="dist"):
    """llms.txt's headings and links, without their descriptions."""
    lines = Path(output, "llms.txt").read_text().splitlines()
    return [line.partition("): ")[0] for line in lines if line.startswith(("#", "- "))]


@pytest.mark.parametrize(
    ("viewer", "files"),
    [
        (BUNDLE + "<script>SwaggerUIBundle({url: '/v1', dom_id: '#a'})</script>", {}),
        (BUNDLE + INITIALIZER, {"/swagger-initializer.js": text('SwaggerUIBundle({url: "v1"})')}),
        (
            BUNDLE + INITIALIZER,
            {
                "/swagger-initializer.js": text('({url: "/demo.json", "configUrl" : "/config"})'),
                "/config": data({"configUrl": "/config", "url": "/api-docs"}),
                "/api-docs": data(SPEC),
            },
        ),
        (BUNDLE + INITIALIZER, {"/swagger-initializer.js": text(f'o = {{"swaggerDoc": {SPEC}}}')}),
        ('<redoc spec-url="/v1"></redoc>', {}),
        ("<script>Redoc.init('/v1', {})</script>", {}),
        (f'<script>const __redoc_state = {{"spec": {{"data": {SPEC}}}}}</script>', {}),
        ('<script id="api-reference" data-url="/v1"></script>', {}),
        ("<script>Scalar.createApiReference('#app', {url: '/v1'})</script>", {}),
    ],
    ids=["inline", "dist", "springdoc", "express", "redoc", "init", "static", "scalar", "create"],
)
def test_a_description_is_found_behind_its_viewer(serve, viewer, files):
    other = "<script>$.ajax({url: '/logout'})</script>"
    site = serve({"/docs": f"<!doctype html>{other}{viewer}", "/v1": data(SPEC), **files})
    assert build(site.url("/docs"), render="never").complete
    assert published(site) == {f"/docs{route}" for route in ROUTES}
    assert not {"/logout", "/demo.json"} & set(site.targets())


def test_each_operation_has_its_file_its_place_and_its_citation(serve):
    site = serve({"/api.json": data(SPEC)})
    build(site.url("/api.json"))
    assert listed() == [
        *("# Jobs API", "## Pages", "- [Jobs API](api.json.md"),
        *("- [Add a job](api/jobs/add_job.md", "- [DELETE /login](api/default/delete_login.md"),
    ]
    assert "[Add a job](api/jobs/add_job.md)" in Path("dist/api.json.md").read_text()
    assert f'"{site.url("/api.json#/jobs/add_job")}"' in Path("dist/chunks.jsonl").read_text()
    assert "): POST /queues/{queue}/jobs: Puts a job last." in Path("dist/llms.txt").read_text()
    assert site.targets().count("/api.json") == 1


def test_a_rebuild_changes_only_the_operation_that_changed(serve):
    site = serve({"/api.json": data(SPEC)})
    build(site.url("/api.json"))
    before = stamps()
    build(site.url("/api.json"))
    assert stamps() == before
    site.routes["/api.json"] = data(SPEC.replace("is full", "is locked"))
    outcomes = fates(build(site.url("/api.json")), site)
    assert [outcomes[f"/api.json{route}"] for route in ROUTES] == [
        *("unchanged:published", "changed:published", "unchanged:published")
    ]


@pytest.mark.parametrize("keeps_state", [True, False])
@pytest.mark.parametrize(
    "outage",
    [Reply(status=503), page("Back soon"), data({"error": 1})],
    ids=["503", "html", "json"],
)
def test_an_outage_of_the_description_removes_no_operation(serve, keeps_state, outage):
    viewer = '<!doctype html><redoc spec-url="/v1"></redoc>'
    site = serve({"/": page("Home", links=["/docs"]), "/docs": viewer, "/v1": data(SPEC)})
    build(site.url())
    before = published(site)
    site.routes["/v1"] = outage
    if not keeps_state:
        shutil.rmtree(".sitefold")
    assert not build(site.url()).complete
    assert published(site) == before


def test_a_viewer_whose_description_is_missing_is_no_success(serve):
    site = serve({"/docs": '<!doctype html><redoc spec-url="/v1"></redoc>'})
    with pytest.raises(BuildError, match="/v1 answered 404"):
        build(site.url("/docs"))


def test_a_viewer_may_show_several_apis(serve):
    urls = "[{url: '/v1/swagger.json'}, {url: '/v2/swagger.json'}]"
    site = serve(
        {
            "/": f"{BUNDLE}<script>SwaggerUIBundle({{urls: {urls}}})</script>",
            "/v1/swagger.json": data(SPEC),
            "/v2/swagger.json": data(SPEC.replace("a job", "a task")),
        }
    )
    build(site.url())
    assert {"/#/v1-swagger/jobs/add_job", "/#/v2-swagger/jobs/add_job"} < published(site)


def test_a_reference_to_another_file_passes_the_guards(serve):
    private = serve({"*": data({"description": "HUSH"})})
    parts = ("parts/a.yaml#/A", "/closed/b.json", private.url("/c.json"), "file:///etc/hostname")
    responses = {f"20{n}": {"$ref": part} for n, part in enumerate(parts)}
    site = serve(
        {
            "/api.json": data(
                {"openapi": "3.0.0", "paths": {"/a": {"get": {"responses": responses}}}}
            ),
            "/parts/a.yaml": text("A: {$ref: b.yaml}"),
            "/parts/b.yaml": text("description: From afar."),
            "/robots.txt": text("User-agent: *\nDisallow: /closed"),
        }
    )
    build(site.url("/api.json"))
    record = corpus()[site.url("/api.json#/default/get_a")]
    assert "From afar." in record["text"]
    assert record["provenance"]["warnings"] == ["unread_parts"]
    assert not private.requests
    assert "/closed/b.json" not in site.targets()


def docsify(serve, settings="", files=()):
    shell = f"<!doctype html><div id=app></div><script>window.$docsify = {{{settings}}}</script>"
    files = {
        "README.md": "# Tide\n\nSee [how](guide/use.md#flags) and [more](unlisted).",
        "_sidebar.md": "- Guide\n  - [Use](guide/use.md)\n  - [Add](/add)\n- [Last](last.md)",
        "guide/use.md": "# Use\n\n!> Mind [adding](add?id=a).\n\n[x](a.py ':include')",
        "guide/a.py": "print(1)",
        "add.md": "It has no heading.",
        "last.md": "# Last\n\nThe end.",
        "unlisted.md": "# Unlisted\n\nOnly linked.",
        **dict(files),
    }
    return serve({"*": shell, **{f"/docs/{name}": text(body) for name, body in files.items()}})


def test_docsify_is_read_with_no_browser(serve):
    site = docsify(serve, "name: 'Tidepool', loadSidebar: true")
    assert build(site.url("/docs/#/"), render="never").complete
    assert published(site) == {
        *("/docs/", "/docs/#/guide/use", "/docs/#/add", "/docs/#/last", "/docs/#/unlisted")
    }
    assert listed()[:6] == [
        *("# Tidepool", "## Overview", "- [Tide](docs/index.md"),
        *("## Guide", "- [Use](docs/guide/use.md", "- [Add](docs/add.md"),
    ]
    assert "[how](guide/use.md#flags)" in Path("dist/docs/index.md").read_text()
    assert (
        Path("dist/docs/guide/use.md")
        .read_text()
        .endswith("> [!WARNING]\n> Mind [adding](../add.md#a).\n\n\n```py\nprint(1)\n```\n")
    )


def test_docsify_s_settings_say_where_its_files_are(serve):
    settings = "basePath: '/docs/', homepage: 'last.md', alias: {'/old/(.*)': '/guide/$1'}"
    site = docsify(serve, settings, {"last.md": "# Last\n\nSee [the old](old/use)."})
    build(site.url("/app/"))
    assert corpus()[site.url("/app/")]["title"] == "Last"
    assert "Mind" in corpus()[site.url("/app/#/old/use")]["text"]


def test_a_page_of_docsify_that_fails_keeps_its_copy_and_one_that_is_gone_goes(serve):
    site = docsify(serve)
    build(site.url("/docs/"))
    site.routes["/docs/add.md"] = Reply(status=500)
    del site.routes["/docs/last.md"]
    outcomes = fates(build(site.url("/docs/")), site)
    assert outcomes["/docs/#/add"] == "failed:server_error"
    assert outcomes["/docs/#/last"] == "removed:not_found"
    assert "/docs/#/add" in published(site)


def test_a_sidebar_that_is_refused_removes_no_page(serve):
    site = docsify(serve, "loadSidebar: true")
    build(site.url("/docs/"))
    before = published(site)
    site.routes["/docs/_sidebar.md"] = Reply(status=403)
    with pytest.raises(BuildError, match="403"):
        build(site.url("/docs/"))
    assert published(site) == before


def test_a_sidebar_that_comes_empty_removes_no_page(serve):
    site = docsify(serve, "loadSidebar: true")
    build(site.url("/docs/"))
    before = published(site)
    site.routes["/docs/_sidebar.md"] = text("")
    for _ in range(2):
        assert not build(site.url("/docs/")).complete and published(site) == before


async def test_one_route_can_be_fetched(serve):
    site = docsify(serve)
    retrieval = await fetch(site.url("/docs/#/last?id=top"), render="never")
    assert (retrieval.url, retrieval.document.title) == (site.url("/docs/#/last"), "Last")


def test_a_page_about_a_viewer_is_a_page(serve):
    code = "<pre>window.$docsify = {}; SwaggerUIBundle({url: '/v1'})</pre>"
    site = serve({"/": page("Docsify", f"<p>Set it up like so.</p>{code}")})
    build(site.url())
    assert "Set it up" in corpus()[site.url()]["text"]
    assert not {"/v1", "/README.md"} & set(site.targets())


def texts():
    return {url: record["text"] for url, record in corpus().items()}


@pytest.mark.parametrize("keeps_state", [True, False])
@pytest.mark.parametrize(
    ("path", "outage"),
    [
        ("/docs/", page("Maintenance", "<p>We will be back soon.</p>")),
        ("/docs/last.md", text("Service unavailable, try again later.")),
        ("/docs/guide/a.py", Reply(status=403)),
    ],
    ids=["front page", "one line", "part"],
)
def test_a_notice_in_place_of_one_file_changes_no_page(serve, path, outage, keeps_state):
    site = docsify(serve, files={"guide/a.py": "print(1)\n" * 20, "last.md": paragraph("last")})
    site.routes["/"] = page("Home", links=["/docs/"])
    build(site.url())
    before = texts()
    site.routes[path] = outage
    if not keeps_state:
        shutil.rmtree(".sitefold")
    assert not build(site.url()).complete
    assert texts() == before
