"""What a source's own tools would not publish stays out, and the report says why."""

import shutil
from pathlib import Path

import pytest

import sitefold
from tests.support.builds import build, contents, corpus
from tests.support.repositories import commit, doc, git, write
from tests.support.site import page
from tests.support.systems import needs_posix

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="needs git")
HUSH = doc("Plans", "HUSH")
HUGO, JEKYLL = {"hugo.toml": "baseURL = '/'"}, {"_config.yml": "title: Tide"}
BUNDLE = HUGO | {"content/b/index.md": doc("B")}
API_LOOP = "{% for one in site.api %}{{ one.content }}{% endfor %}"
ENGLISH = "This is the page that tells you how to set the timer and what to do with it. " * 4
GERMAN = "Diese Seite erklärt, wie man den Zeitgeber stellt und was danach geschieht. " * 4


def reasons(report):
    return {entry.url: entry.reason.value for entry in report.urls}


def is_leaked():
    return any(b"HUSH" in content for content in contents().values())


def docusaurus(settings):
    return {"docusaurus.config.js": f"export default {{{settings}}}"}


def hushed(fields):
    return doc("Plans", "HUSH", fields)


@pytest.mark.parametrize(
    ("name", "text", "config"),
    [
        ("docs/x.md", hushed("draft: true"), {}),
        ("docs/x.mdx", hushed("Draft: 'True' # for now").replace("\n", "\r\n"), {}),
        ("docs/x.md", f"\ufeff+++\ndraft = true\n+++\n{HUSH}", {}),
        ("docs/x.md", hushed("draft:\xa0true"), {}),
        ("docs/x.md", hushed("published: false"), {}),
        ("docs/x.md", hushed("unlisted: true"), {}),
        ("docs/x.md", f'{{\n"title": "X",\n"draft": true\n}}\n{HUSH}', {}),
        ("docs/x.ipynb", '{"cells": [{"source": ["---\\n", "draft: true\\n", "---"]}]}', {}),
        ("_drafts/x.md", HUSH, {}),
        ("docs/in/x.md", HUSH, {"mkdocs.yml": "draft_docs: |\n  *.md\n  !/a.md"}),
        ("docs/x.ipynb", '{"cells": []}', {"mkdocs.yml": "exclude_docs: '*.ipynb'"}),
        (
            "docs/in/x.md",
            HUSH,
            {"docs/conf.py": "exclude_patterns = []\nexclude_patterns += ['in']"},
        ),
        (
            "docs/x.md",
            HUSH,
            {"docs/.vitepress/config.mts": "export default {srcExclude: ['**/x.md']}"},
        ),
        ("docs/x.md", HUSH, {"docs/conf.py": "project = 'T'\ninclude_patterns = ['a.*']"}),
        ("docs/x.md", HUSH, {"_quarto.yml": "project: {render: ['*.md', '!docs/x.md']}"}),
        ("in/x.md", HUSH, {"_quarto.yml": "a: b", "in/_metadata.yml": "draft: true"}),
        ("docs/x.md", HUSH, {"myst.yml": "project: {exclude: [docs/x.md]}"}),
        ("docs/x.mdx", HUSH, docusaurus("presets: [['c', {docs: {include: ['{a,x}.{md,txt}']}}]]")),
        ("blog/a.md", HUSH, docusaurus("presets: [['c', {blog: {exclude: ['a.md']}}]]")),
        ("api/a.md", HUSH, docusaurus("plugins: [['d', {path: 'api', exclude: ['a.md']}]]")),
        ("notes/x.md", HUSH, {"_config.yml": "exclude: [notes/]"}),
        (
            "in/x.md",
            HUSH,
            {"_config.yml": "defaults: [{scope: {path: in}, values: {published: false}}]"},
        ),
        ("_posts/2099-01-01-x.md", hushed("a: b"), JEKYLL),
        ("content/x.md", hushed("publishDate: 2099-01-01"), HUGO),
        ("content/x.html", "---\ndraft: true\n---\n<p>HUSH</p>", HUGO),
        (
            "content/in/x.md",
            HUSH,
            HUGO | {"content/in/_index.md": hushed("cascade: {draft: true}")},
        ),
        ("content/in/x.md", HUSH, HUGO | {"content/in/index.md": hushed("headless: true")}),
        ("content/x.md", HUSH, {"hugo.toml": "ignoreFiles = ['x\\.md$']"}),
        ("content/b/x.md", HUSH, {**HUGO, "content/b/index.md": "---\ndraft: true\n---\n"}),
        ("content/x.md", HUSH, {"config.toml": "base_url = '/'\nignored_content = ['*{x,y}.md']"}),
    ],
)
def test_a_draft_stays_out_though_a_page_links_to_it(name, text, config):
    first = "content/a.md" if name.startswith("content") else "docs/a.md"
    report = build(write({**config, name: text, first: doc("A", f"[More](../{name})")}))
    assert (reasons(report)[name], set(corpus()), is_leaked()) == ("draft", {first}, False)


@pytest.mark.parametrize(
    "files",
    [
        {"x.md": hushed("draft: false\npublished: 2020-01-01")},
        {"x.md": hushed("date: 2099-01-01"), **JEKYLL},
        {"_posts/2099-01-01-x.md": hushed("a: b"), "_config.yml": "future: true"},
        {"in/x.md": HUSH, "conf.py": "exclude_patterns = ['*.md']"},
        {"x.md": HUSH, "mkdocs.yml": "site_name: Tide", "docs/a.md": doc("A")},
        {"api/x.md": HUSH, **docusaurus("plugins: [['d', {path: 'api'}]]")},
        {"x.md": HUSH, "_config.yml": "only_build_toc_files: false", "_toc.yml": "root: docs/b"},
        {"in/x.md": HUSH, "myst.yml": "project: {toc: [{file: docs/b.rst}, {pattern: in/*}]}"},
        {"docs/x.md": HUSH, **docusaurus("presets: [['c', {docs: {include: ['*.(md|mdx)']}}]]")},
        {"it/index.md": HUSH, "it/vpn.md": doc("VPN"), "en/index.md": doc("A")},
        {"_api/x.md": HUSH, "_config.yml": "collections: {api: {output: true}}"},
        {"_api/x.md": HUSH, "_config.yml": "collections: [api]\nremote_theme: a/b"},
        {"_api/x.md": HUSH, "_config.yml": "collections: [api]", "_layouts/a.html": API_LOOP},
        {"content/b/x.md": HUSH, **BUNDLE, "content/b/index.md": doc("B", '{{< tab "x" >}}')},
        {"content/b/x.md": HUSH, **BUNDLE, "layouts/a.html": '{{ .Resources.ByType "page" }}'},
        {"content/b/x.md": HUSH, **BUNDLE, "content/b/_index.md": doc("Section")},
        {"content/b/x.md": HUSH, **HUGO, "content/b/index.md": doc("B", "", "type: widget_page")},
        {"content/x.md": HUSH, **HUGO, "content/index.md": doc("Home")},
        {"b/x.md": HUSH, **JEKYLL, "b/index.md": doc("B")},
        {"x.md": HUSH, "book.json": "{}", "SUMMARY.md": "* [B](docs/b.rst)", "w/sidebars.json": ""},
        {"in/x.md": HUSH, "book.json": '{"structure": {"summary": "none.md"}}'},
        {
            "in/x.md": HUSH,
            ".gitbook.yaml": "structure: {summary: in/toc.md}",
            "in/toc.md": "* [X](x.md)",
            "SUMMARY.md": "* [B](docs/b.rst)",
        },
        {"methods/Summary.md": HUSH},
    ],
)
def test_what_only_looks_unpublished_is_published(files):
    build(write({"docs/b.rst": "B\n===\n\nText.", **files}))
    assert next(iter(files)) in corpus()


def test_a_config_cannot_have_a_file_outside_its_project_published():
    Path("keys.yml").write_text("extra: {key: HUSH}")
    config = "INHERIT: ../keys.yml\nplugins: [macros]"
    build(write({"mkdocs.yml": config, "docs/a.md": doc("A", "{{ key }}")}))
    assert not is_leaked()


def built_with(config):
    notices = []
    name = ".vitepress/config.js" if "export" in config else "conf.py"
    files = {name: f"project = 'Tide'\n{config}", "a.md": doc("A"), "in/x.md": HUSH}
    build(write(files), notify=notices.append)
    return is_leaked(), any("computes what it excludes" in notice for notice in notices)


@pytest.mark.parametrize(
    "config",
    [
        "own = ['in']\nexclude_patterns = own + ['b']",
        "own = ('i' + 'n',)\nexclude_patterns = [*list(own), 'b']",
        "exclude_patterns = []\nexclude_patterns.extend(['b'])\nexclude_patterns.insert(0, 'in')",
        "const own = []\nown.push('b')\nown.push('in/**')\nexport default {srcExclude: own}",
        "const own = ['b']; export default {srcExclude: own.concat(['i' + 'n/**'])}",
        "const srcExclude = ['b'].concat('c').concat(['in/**']); export default {srcExclude}",
        "exclude_patterns = [f'{name}/**' for name in 'b in'.split()]",
        "exclude_patterns = []\nfor name in ('b', 'in'):\n    exclude_patterns.append(name)",
        "exclude_patterns = glob.glob(os.path.join('in', '*.md'))",
        "exclude_patterns = []\nif not tags.has('staff'):\n    exclude_patterns += ['in']",
        "STAFF = False\nexclude_patterns = [] if STAFF else ['in']",
        "const is = process.env.NODE_ENV !== 'production', b = 'in'\n"
        "const c = 'in'; export default {srcExclude: !is ? [`${c}/**`] : []}",
    ],
)
def test_exclusions_that_are_put_together_are_read(config):
    assert built_with(config) == (False, False)


@pytest.mark.parametrize(
    "config",
    [
        "exclude_patterns = []\nif public:\n    exclude_patterns.append('in')",
        "exclude_patterns = private_folders()",
        "from base import *",
        "exclude_patterns = [name for name in glob('in/*') if is_old(name)]",
        "exclude_patterns = glob('in/*')\nexclude_patterns.remove('in/x.md')",
        "exclude_patterns = []\nfor a in ['in']:\n  if b: continue\n  exclude_patterns.append(a)",
        "a = True\nif ci:\n    a = False\nexclude_patterns = ['in'] if a else []",
        "if ci:\n    tags.add('a')\nexclude_patterns = ['in'] if 'a' not in tags else []",
        "const a = true && ci; export default {srcExclude: a ? ['in/**'] : []}",
        "exclude_patterns = []\ndef setup(app):\n    app.config.exclude_patterns += ['in']",
        "export default {srcExclude: glob('i*')}",
        "export default {srcExclude: isPublic ? ['in/**'] : []}",
        "export default {srcExclude: ['i'].map(folder)}",
        "const own = []; if (isPublic) own.push('in/**'); export default {srcExclude: own}",
    ],
)
def test_exclusions_that_take_running_are_told_of(config):
    assert built_with(config) == (True, True)


@pytest.mark.parametrize(
    "config",
    [
        "exclude_patterns = ['in'] if tags.has('short') else []",
        "exclude_patterns = ['b', 'in']\nexclude_patterns.remove('in')",
        "export default {srcExclude: process.env.NODE_ENV === 'development' ? ['in/**'] : []}",
    ],
)
def test_an_exclusion_that_the_published_build_does_not_make_is_not_applied(config):
    assert built_with(config) == (True, False)


def test_a_broken_config_that_may_exclude_pages_is_an_error():
    with pytest.raises(sitefold.BuildError, match=r"conf\.py is not valid"):
        build(write({"conf.py": "exclude_patterns = ['in'"}))


def test_keep_brings_a_file_back_and_a_named_folder_is_read():
    write({"mkdocs.yml": "exclude_docs: in/", "docs/in/x.md": HUSH, "docs/a.md": doc("A")})
    write({"docs/y.md": doc("Y", fields="draft: true")})
    assert build("tide/docs", "one").pages == 1
    assert build("tide/docs", "two", keep=["y\\.md"]).pages == 2
    assert build("tide/docs/in", "three").pages == 1


@needs_git
@pytest.mark.parametrize("has_git", [True, False])
def test_what_git_ignores_stays_out(has_git, monkeypatch):
    files = {".gitignore": "private/\n*.local.md", "docs/.gitignore": "/mine.md\n!b.local.md"}
    files |= dict.fromkeys(("docs/mine.md", "docs/a.local.md", "docs/private/pay.csv"), HUSH)
    write({**files, "docs/a.md": doc("A", "[Pay](private/pay.csv)"), "docs/b.local.md": doc("B")})
    commit()
    if not has_git:
        monkeypatch.setenv("PATH", "")
    found = reasons(build("tide/docs"))
    assert {found[name] for name in ("mine.md", "a.local.md", "private/pay.csv")} == {"git_ignored"}
    assert (set(corpus()), is_leaked()) == ({"a.md", "b.local.md"}, False)
    assert not any(b"mine.md" in content for content in contents().values())


@needs_git
@pytest.mark.parametrize("rule", ["site/", "site/*", "*.html"])
def test_a_named_folder_that_git_ignores_is_read(rule):
    write({".gitignore": rule, "site/index.html": page("Home"), "site/a/index.html": page("A")})
    commit()
    assert build("tide/site").pages == 2


@needs_git
def test_a_tracked_file_is_published_whatever_pattern_matches_it():
    write({"a.md": doc("A"), "b.md": doc("B")})
    commit()
    assert build(write({".gitignore": "a.md"})).pages == 2


@needs_git
def test_an_include_reaches_only_the_tracked_files_above_the_folder():
    write(
        {"src/a.py": "tracked()", "docs/a.md": doc("A", "\n\n{* ../src/a.py *}\n\n{* ../b.py *}")}
    )
    commit()
    write({"b.py": "HUSH"})
    build("tide/docs")
    assert (
        "```py\ntracked()\n```\n\n> [Missing here: the file `../b.py`" in corpus()["a.md"]["text"]
    )


@needs_git
@needs_posix
def test_no_file_is_passed_over_in_silence():
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'1' * 64}\nsize 9\n"
    write(
        {
            "README.md": doc("Tide"),
            "more/b.md": doc("B"),
            "docs/a.adoc": "= A",
            "docs/c.md": pointer,
        }
    )
    for link, target in {"index.md": "../README.md", "more": "../more", "d.md": "../d.md"}.items():
        Path("tide/docs", link).symlink_to(target)
    commit()
    git("update-index", "--add", "--cacheinfo", f"160000,{'2' * 40},docs/api")
    write({"d.md": HUSH})
    notices = []
    found = reasons(build("tide/docs", notify=notices.append))
    assert set(corpus()) == {"index.md", "more/b.md"}
    assert (found["a.adoc"], found["c.md"]) == ("unsupported_type",) * 2
    assert (found["api/"], found["d.md"]) == ("out_of_scope",) * 2
    assert all(word in " ".join(notices) for word in (".adoc", "LFS", "submodule", "link"))


def test_a_folder_of_documents_has_its_text_files_read_and_the_rest_reported():
    found = reasons(build(write({"a.md": doc("A"), "b.txt": ENGLISH, "c.vsdx": "?"})))
    assert (found["b.txt"], found["c.vsdx"]) == ("published", "unsupported_type")


@pytest.mark.parametrize(
    ("main", "other", "config"),
    [
        ("docs/en/a.md", "docs/pt-BR/a.md", {}),
        ("docs/a.md", "docs/de/a.md", {}),
        ("README.md", "README.de.md", {}),
        ("content/de/a.md", "content/en/a.md", {"hugo.toml": "defaultContentLanguage = 'de'"}),
        (
            "en/a.md",
            "de/a.md",
            {".vitepress/config.js": "export default {locales: {root: {}, de: {}}}"},
        ),
        ("content/a.md", "deutsch/b.md", {"hugo.yml": "languages: {de: {contentDir: deutsch}}"}),
        ("docs/a.md", "i18n/de/docs/a.md", {"docusaurus.config.js": ""}),
        (
            "versioned_docs/version-2/a.md",
            "docs/a.md",
            {"docusaurus.config.js": "", "versions.json": '["2"]'},
        ),
    ],
)
def test_one_language_and_one_version_are_published(main, other, config):
    report = build(write({main: doc("A", ENGLISH), other: doc("B", GERMAN), **config}))
    assert (set(corpus()), reasons(report)[other]) == ({main}, "other_variant")
    assert build("tide", all_variants=True).pages == 2


@pytest.mark.parametrize("other", ["docs/cs/a.md", "docs/it/a.md", "docs/a_id.md"])
def test_a_name_alone_makes_no_translation(other):
    config = {".vitepress/config.js": "export default {locales: {root: {}, id: {}, it: {}}}"}
    files = {"docs/a.md": doc("A", ENGLISH), other: doc("B", ENGLISH)}
    assert build(write(config | files)).pages == 2


def test_what_lies_outside_a_site_s_pages_is_no_page():
    files = {"README.md": doc("Building"), "themes/x/a.md": doc("X"), "content/a.md": doc("A")}
    found = reasons(build(write(HUGO | files)))
    assert (found["README.md"], found["themes/x/a.md"]) == ("not_a_page",) * 2
    assert Path("dist/content/a.md").exists()


@pytest.mark.parametrize(
    "config",
    [
        {"_quarto.yml": "book: {chapters: [a.md, {part: B, chapters: [b.md]}]}", "y.qmd": HUSH},
        {"myst.yml": "project: {toc: [{file: a.md}, {title: B, children: [{file: b.md}]}]}"},
        {"_config.yml": "only_build_toc_files: true", "_toc.yml": "root: a\nchapters: [file: b]"},
        {".gitbook.yaml": "root: .", "SUMMARY.md": "* [A](a.md)\n* [B](/b.md)"},
        {".gitbook.yaml": "structure: {summary: ./toc.md}", "toc.md": "* [A](a.md)\n* [B](b.md)"},
    ],
)
def test_a_book_is_what_its_contents_list(config):
    build(write({"a.md": doc("A"), "b.md": doc("B"), "x.md": HUSH, **config}))
    assert set(corpus()) == {"a.md", "b.md"}


def test_a_collection_without_output_and_a_declared_suffix_are_left_out():
    config = {"_config.yml": "languages: [en, de]\ncollections: {notes: {output: false}}"}
    build(write(config | {"a.md": doc("A"), "_notes/x.md": HUSH, "b.de.md": HUSH}))
    assert set(corpus()) == {"a.md"}


@pytest.mark.parametrize(
    "files",
    [
        {"_notes/x.md": HUSH, "_config.yml": "collections: [notes]", "a.md": doc("A")},
        {"content/b/x.md": HUSH, **BUNDLE, "layouts/a.html": '{{ .Resources.ByType "image" }}'},
        {"content/b/old/x.md": HUSH, **BUNDLE},
    ],
)
def test_a_source_that_no_page_shows_is_no_page(files):
    assert (reasons(build(write(files)))[next(iter(files))], is_leaked()) == ("not_a_page", False)


def test_a_locale_s_folder_is_a_translation_before_it_is_translated():
    files = dict.fromkeys(("a.md", "pt-BR/a.md"), doc("A", ENGLISH))
    assert reasons(build(write(files)))["pt-BR/a.md"] == "other_variant"


def test_quarto_s_variables_and_a_page_s_options_apply():
    text = "Use {{< var v >}}.\n\n```{r}\nHUSH\n```\n\n```{r}\n#| echo: true\nshown()\n```"
    files = {"_quarto.yml": "a: b", "_variables.yml": "v: 1.2"}
    build(write(files | {"a.qmd": doc("A", text, "execute: {echo: false}")}))
    (published,) = (record["text"] for record in corpus().values())
    assert ("Use 1.2." in published, "shown()" in published, is_leaked()) == (True, True, False)


CELLS = "```{r}\nHUSH\n```\n\n```{r}\n#| echo: fenced\nshown()\n```"
NOTEBOOK = (
    '{"cells": [{"cell_type": "code", "source": "HUSH", "outputs": [{"text": "shown()"}]},'
    '{"cell_type": "markdown", "source": "# A"}]}'
)


@pytest.mark.parametrize(
    "files",
    [
        {"a.qmd": doc("A", f"\n{CELLS}"), "_quarto.yml": "execute: {echo: false}"},
        {"a.qmd": doc("A", f"\n{CELLS}"), "_quarto.yml": "format: {html: {echo: false}}"},
        {"a.ipynb": NOTEBOOK, "_quarto.yml": "execute: {echo: false}"},
        {"in/a.qmd": CELLS, "_quarto.yml": "a: b", "in/_metadata.yml": "execute: {echo: false}"},
        {"a.Rmd": f"```{{r include=FALSE}}\nknitr::opts_chunk$set(echo = FALSE)\n```\n{CELLS}"},
    ],
)
def test_code_that_a_project_s_defaults_hide_stays_out(files):
    build(write(files))
    (published,) = (record["text"] for record in corpus().values())
    assert ("shown()" in published, is_leaked()) == (True, False)


@pytest.mark.parametrize(
    ("config", "page"),
    [
        ("execute: {echo: false}", doc("A", f"\n{CELLS}", "execute: {echo: true}")),
        ("format: {pdf: {echo: false}}", CELLS),
        ("a: b", f"```{{r eval=FALSE}}\nopts_chunk$set(echo = FALSE)\n```\n{CELLS}"),
    ],
)
def test_code_that_only_seems_hidden_is_published(config, page):
    build(write({"_quarto.yml": config, "a.qmd": page}))
    assert is_leaked()


def test_links_lead_to_static_files_and_take_their_targets_titles():
    files = {"myst.yml": "a: b", "b.md": "(bee)=\n# Bees", "public/c.txt": "Clover."}
    build(write(files | {"a.md": doc("A", "[](#bee), [](b.md), [C](/c.txt)")}))
    assert "[Bees](b.md#bee), [Bees](b.md), [C](public/c.txt" in corpus()["a.md"]["text"]


def test_jekyll_needs_no_config():
    liquid = "{% if page.no %}HUSH{% else %}{% include n.html say='Hi' %}{% endif %} {{ site.v }}"
    about = "Write `{{ site.v }}` or\n\n```\n{% if a %}b{% endif %}\n```"
    files = {"a.md": doc("A", liquid, "layout: page"), "b.md": doc("B", about, "layout: page")}
    build(write(files | {"_includes/n.html": "{{ include.say }}!"}))
    assert "Hi! [Missing here: what `site.v` makes" in corpus()["a.md"]["text"]
    assert about in corpus()["b.md"]["text"]
    assert not is_leaked()
