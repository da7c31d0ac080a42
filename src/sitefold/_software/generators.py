"""What is known of the generators that make a site from a folder of sources.

A key is a dotted path into the generator's config, as `_formats.configs.lookup` takes it.
"""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Literal

AnchorStyle = Literal["github", "python-markdown", "docutils", "vitepress", "zola"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Generator:
    name: str
    configs: tuple[str, ...] = ()
    """Where its config may be, from the project's root."""
    sign: str = ""
    """A pattern for the config's text, where other tools use the same file name."""
    name_keys: tuple[str, ...] = ("title",)
    description_keys: tuple[str, ...] = ("description",)
    url_keys: tuple[str, ...] = ()

    pages: dict[str, str] = field(default_factory=lambda: {"": ""})
    """The folders of its pages, the main one first, each with the path that it is served at."""
    pages_keys: tuple[str, ...] = ()
    """Settings that name another main folder."""
    owns_root: bool = False
    """Its root holds only the site, so Markdown outside the pages' folders is not docs."""
    not_pages: tuple[str, ...] = ()
    """Layouts and partials among the pages, in the syntax of .gitignore."""
    exclude_keys: tuple[str, ...] = ()
    only_keys: tuple[str, ...] = ()
    """Patterns for the only sources that are published. One that starts with "!" excludes."""
    sections: dict[str, str] = field(default_factory=dict)
    """The keys of per-folder settings, such as a blog's, each with the default of its `path`."""
    exclude_syntax: Literal["gitignore", "glob", "fnmatch", "regex"] = "glob"
    summary_key: str = ""
    """It publishes only the pages that SUMMARY.md lists, or the file that this key names."""
    only_listed_key: str = ""
    """Where this is set, only the pages in its sidebar are published."""
    future_key: str = ""
    """Unless this is set, a page whose date is still to come is not published."""

    language_keys: tuple[str, ...] = ()
    languages_keys: tuple[str, ...] = ()
    translations: str = ""
    """The folder that holds all other languages."""
    language_folder_key: str = ""
    """The key of the folder of one language's pages. "{}" is its code."""
    versions: str = ""
    """The file that lists the released versions, newest first."""
    version_folder: str = ""
    version_menu: str = ""

    menu_keys: tuple[str, ...] = ()
    menu_files: tuple[str, ...] = ()
    """Patterns, from the root, for files of data that hold a sidebar."""
    order: Literal["name", "files first", "title", "first page"] = "name"
    """For pages without a stated position. With "first page", a folder takes its first page's."""

    route_keys: tuple[str, ...] = ("permalink", "url", "slug")
    """The fields of front matter that say where a page is served."""
    serves_folders: bool = False
    """It serves a.md at a/, where relative links then start."""
    permalink_keys: tuple[str, ...] = ()
    """Patterns for the addresses of a section's pages. "{}" is the section."""
    anchors: AnchorStyle = "github"
    has_roles: bool = False
    """It is built on Sphinx, and so reads MyST."""

    templates: Literal["liquid", "jinja", "hugo", "zola", "gitbook", "vue", "any", ""] = ""
    """The template language that it runs over a page. "any" is for a generator that is unknown."""
    variables: dict[str, str] = field(default_factory=dict)
    """The config key of each template variable. Under the name "", each field is a variable."""
    is_mdx: bool = False
    """It reads .md as MDX."""
    includes: tuple[str, ...] = ()
    """Its syntaxes among those of `_formats.includes`."""
    include_keys: tuple[str, ...] = ()
    include_folders: tuple[str, ...] = ()
    shortcodes: tuple[str, ...] = ()
    """Where a project keeps the template of a shortcode, whose name is "{}"."""

    takes_plugins: bool = False
    """Its config's `plugins` are MkDocs', which change what it reads."""

    def with_plugins(self, plugins: Collection[str]) -> "Generator":
        """MkDocs reads braces as templates or includes only with these plugins."""
        templates = "jinja" if "macros" in plugins else self.templates
        includes = self.includes + ("quoted",) * ("include-markdown" in plugins)
        return replace(self, templates=templates, includes=includes) if plugins else self


def _spelled(stems: str, suffixes: str) -> tuple[str, ...]:
    return tuple(f"{stem}.{suffix}" for stem in stems.split() for suffix in suffixes.split())


_SCRIPTS = "js ts mjs mts cjs"
_JUPYTER_BOOK = r"(?m)^(?:sphinx|execute|exclude_patterns|only_build_toc_files):"
_MKDOCS = Generator(
    name="MkDocs",
    configs=("mkdocs.yml", "mkdocs.yaml"),
    name_keys=("site_name", "project.site_name"),
    description_keys=("site_description", "project.site_description"),
    url_keys=("site_url", "project.site_url"),
    pages={"docs": ""},
    pages_keys=("docs_dir", "project.docs_dir"),
    not_pages=("/templates/",),
    exclude_keys=("exclude_docs", "draft_docs", "plugins.exclude.glob"),
    exclude_syntax="gitignore",
    language_keys=("plugins.i18n.default_language",),
    languages_keys=("plugins.i18n.languages.locale",),
    menu_keys=("nav", "pages", "project.nav"),
    order="files first",
    route_keys=(),
    serves_folders=True,
    anchors="python-markdown",
    takes_plugins=True,
    variables={"": "extra", "config": ""},
    includes=("snippet", "markdown_include", "variants"),
    include_keys=("markdown_extensions.*.base_path", "plugins.macros.include_dir"),
)
_SPHINX = Generator(
    name="Sphinx",
    configs=("conf.py",),
    sign=r"(?m)^(?:project|extensions|html_theme|exclude_patterns|(?:master|root)_doc)\b",
    name_keys=("project",),
    url_keys=("html_baseurl",),
    exclude_keys=("exclude_patterns", "templates_path"),
    only_keys=("include_patterns",),
    only_listed_key="only_build_toc_files",
    menu_files=("_toc.yml",),
    anchors="docutils",
    has_roles=True,
    variables={"": "myst_substitutions", "config": ""},
)

UNKNOWN = Generator(
    name="a folder",
    route_keys=("permalink", "slug", "id"),
    templates="any",
    includes=(
        *_MKDOCS.includes,
        *("mdbook", "vitepress", "vitepress_code", "quoted"),
        *("liquid", "shortcode", "docsify", "fence"),
    ),
)
GENERATORS = (
    _MKDOCS,
    replace(_MKDOCS, name="Zensical", configs=("zensical.toml",)),
    _SPHINX,
    replace(_SPHINX, name="Jupyter Book", configs=("_config.yml",), sign=_JUPYTER_BOOK),
    Generator(
        name="MyST",
        configs=("myst.yml",),
        name_keys=("project.title",),
        exclude_keys=("project.exclude",),
        only_listed_key="project.toc",
        menu_keys=("project.toc",),
        has_roles=True,
    ),
    Generator(
        name="Docusaurus",
        configs=_spelled("docusaurus.config", _SCRIPTS),
        description_keys=("tagline",),
        url_keys=("url",),
        pages={"docs": "docs", "src/pages": "", "blog": "blog"},
        pages_keys=("presets.docs.path",),
        owns_root=True,
        not_pages=("_*",),
        sections={"presets.docs": "docs", "presets.blog": "blog", "plugins": ""},
        exclude_keys=("exclude",),
        only_keys=("include",),
        translations="i18n",
        versions="versions.json",
        version_folder="versioned_docs/version-{}",
        version_menu="versioned_sidebars/version-{}-sidebars.json",
        menu_files=_spelled("sidebars*", f"json {_SCRIPTS}"),
        route_keys=("slug", "id"),
        is_mdx=True,
        includes=("fence",),
    ),
    Generator(
        name="VitePress",
        configs=_spelled(".vitepress/config .vitepress/config/index", _SCRIPTS),
        pages_keys=("srcDir",),
        not_pages=("/public/", r"\[*\].md"),
        exclude_keys=("srcExclude",),
        languages_keys=("locales",),
        menu_keys=("themeConfig.sidebar", "locales.root.themeConfig.sidebar"),
        route_keys=(),
        anchors="vitepress",
        templates="vue",
        includes=("vitepress", "vitepress_code"),
    ),
    Generator(
        name="Starlight",
        configs=_spelled("astro.config", _SCRIPTS),
        sign="starlight",
        name_keys=("integrations.title", "integrations.title.en"),
        description_keys=("integrations.description",),
        url_keys=("site",),
        pages={"src/content/docs": "", "src/pages": "", "src/content": ""},
        owns_root=True,
        not_pages=("_*.md", "_*.mdx"),
        language_keys=("integrations.defaultLocale",),
        languages_keys=("integrations.locales",),
        menu_keys=("integrations.sidebar", "integrations.plugins"),
        order="first page",
        route_keys=("slug",),
        serves_folders=True,
        includes=("fence",),
    ),
    Generator(
        name="Zola",
        configs=("zola.toml", "config.toml"),
        sign=r"(?m)^\s*base_url\s*=",
        url_keys=("base_url",),
        pages={"content": ""},
        owns_root=True,
        exclude_keys=("ignored_content",),
        exclude_syntax="fnmatch",
        language_keys=("default_language",),
        languages_keys=("languages",),
        route_keys=("path", "slug"),
        serves_folders=True,
        anchors="zola",
        templates="zola",
    ),
    Generator(
        name="Hugo",
        configs=_spelled(
            "hugo config config/_default/hugo config/_default/config", "toml yaml yml json"
        ),
        sign=r"(?i)^hugo|baseurl|languagecode|contentdir|contentlanguage|\btheme\b|\bmarkup\b",
        name_keys=("title", "languages.en.title"),
        description_keys=("params.description",),
        url_keys=("baseURL",),
        pages={"content": ""},
        pages_keys=("contentDir",),
        language_folder_key="languages.{}.contentDir",
        owns_root=True,
        exclude_keys=("ignoreFiles",),
        exclude_syntax="regex",
        future_key="buildFuture",
        language_keys=("defaultContentLanguage",),
        languages_keys=("languages",),
        order="title",
        route_keys=("url", "slug"),
        serves_folders=True,
        permalink_keys=("permalinks.{}", "permalinks.page.{}"),
        templates="hugo",
        variables={"": "params"},
        includes=("shortcode",),
        include_folders=("assets", "static", "includes", "examples"),
        shortcodes=_spelled("layouts/shortcodes/{} layouts/_shortcodes/{}", "html md"),
    ),
    Generator(
        name="mdBook",
        configs=("book.toml",),
        name_keys=("book.title",),
        description_keys=("book.description",),
        pages={"src": ""},
        pages_keys=("book.src",),
        owns_root=True,
        summary_key="book.summary",
        includes=("mdbook",),
    ),
    Generator(
        name="GitBook",
        configs=(".gitbook.yaml", ".gitbook.yml", "book.json"),
        pages_keys=("root",),
        summary_key="structure.summary",
        templates="gitbook",
        variables={"book": "variables"},
        includes=("quoted",),
    ),
    Generator(
        name="Quarto",
        configs=("_quarto.yml", "_quarto.yaml"),
        name_keys=("*.title",),
        not_pages=("_*",),
        exclude_keys=("website.drafts",),
        exclude_syntax="gitignore",
        only_keys=("project.render",),
        only_listed_key="book.chapters",
        menu_keys=("*.sidebar", "book.chapters", "book.appendices"),
        templates="hugo",
        variables={"": "_variables"},
        includes=("shortcode",),
    ),
    Generator(
        name="Mintlify",
        configs=("docs.json", "mint.json"),
        sign='"navigation"',
        name_keys=("name",),
        not_pages=("/snippets/",),
        menu_keys=("navigation",),
    ),
    Generator(
        name="Jekyll",
        configs=("_config.yml", "_config.yaml"),
        name_keys=("title", "name"),
        url_keys=("url",),
        pages_keys=("source",),
        not_pages=("_layouts/", "_includes/", "_sass/", "_site/", "_plugins/", "/vendor/bundle/"),
        exclude_keys=("exclude",),
        exclude_syntax="fnmatch",
        future_key="future",
        language_keys=("default_lang",),
        languages_keys=("languages",),
        menu_files=("_data/*nav*", "_data/*toc*", "_data/*sidebar*", "_data/*menu*"),
        route_keys=("permalink", "slug"),
        permalink_keys=("collections.{}.permalink",),
        templates="liquid",
        variables={"site": ""},
        include_keys=("includes_dir",),
        include_folders=("_includes",),
    ),
)
"""Where a folder has the configs of two, the first counts."""


def generator_named(name: str) -> Generator:
    return next((one for one in GENERATORS if one.name == name), UNKNOWN)
