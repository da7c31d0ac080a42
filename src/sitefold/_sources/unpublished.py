"""What a source's own tools would not publish, as a table of rules."""

import posixpath
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from functools import cache, cached_property, partial
from itertools import islice, product
from typing import Any, NamedTuple
from urllib.parse import unquote

from sitefold._extract.read.dates import day_of
from sitefold._formats.configs import is_false, is_true, lookup, mappings, text, texts
from sitefold._formats.contents_list import read_contents_list
from sitefold._formats.data import as_dict, as_list
from sitefold._formats.front_matter import split_front_matter
from sitefold._formats.javascript import joined
from sitefold._model.kinds import kind_named
from sitefold._model.reasons import Reason
from sitefold._model.surroundings import Contents
from sitefold._sources.files import kind_of_file
from sitefold._sources.projects import Project
from sitefold._sources.routes import is_index, stem_of
from sitefold._sources.selection import SOURCE_KINDS, is_office_or_pdf
from sitefold._sources.tree import folders_of

_SOFTWARE_MANIFESTS = ("Cargo.toml", "pyproject.toml", "setup.py", "CMakeLists.txt", "pom.xml")
# A repeated group, as in (a+)+, can take exponential time in Python.
_REPEATED_GROUP = re.compile(r"\)[*+{]")

_PAGE_RESOURCES = r"""(?m)\.Resources\b.*(?:"page"|\.md\b|\*")|range +\$?\.Resources[ -]*$"""

_Matcher = Callable[[str], bool]


class LeftOut(NamedTuple):
    reason: Reason
    detail: str
    is_firm: bool = True
    """It stays out even if a page links to it."""


def draft(name: str, fields: dict[str, Any]) -> LeftOut | None:
    """By the file's own front matter and folder, under any generator."""
    signs = {
        "its front matter says that it is a draft": is_true(fields.get("draft")),
        "its front matter says that it is not published": is_false(fields.get("published")),
        "its front matter says that it is unlisted": is_true(fields.get("unlisted")),
        "its front matter says that it is not rendered": is_true(fields.get("headless"))
        or any(map(is_false, lookup(fields, "render", "build.render", "_build.render"))),
        "it is in _drafts": "_drafts" in name.split("/"),
    }
    return next((LeftOut(Reason.DRAFT, why) for why, applies in signs.items() if applies), None)


def pelican_drafts(files: list[str], text_of: Callable[[str], str]) -> dict[str, LeftOut]:
    """Pelican builds its drafts too, into a folder that no page links to."""
    has_its_listings = {"archives.html", "authors.html", "categories.html"}.issubset(files)
    return {
        name: LeftOut(Reason.DRAFT, "it is a Pelican draft", is_firm=False)
        for name in files
        if name.startswith("drafts/") and (has_its_listings or 'content="Pelican' in text_of(name))
    }


class ProjectRules:
    """What a generator's config leaves out."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._generator = project.generator
        self._patterns, self._is_draft_section = cache(self._patterns_of), cache(self._holds_drafts)
        rules = [
            (self._is_other_version, Reason.OTHER_VARIANT, "it is of another version", True),
            (self._is_translation, Reason.OTHER_VARIANT, "it is a translation", True),
            (self._is_excluded, Reason.DRAFT, f"{project.config_file} excludes it", True),
            (self._is_layout, Reason.NOT_A_PAGE, "it is a layout or a partial", False),
            (self._is_resource, Reason.NOT_A_PAGE, "it is a resource of a page bundle", False),
            (self._is_outside, Reason.NOT_A_PAGE, "it is outside the site's pages", False),
            (self._is_unlisted, Reason.NOT_A_PAGE, "the table of contents does not list it", False),
        ]
        # A folder that the user names is read, even if a rule covers all of it.
        is_within = project.root.startswith("..") and project.name_of(project.main).startswith("..")
        self._rules = [
            (applies, LeftOut(reason, detail, is_firm))
            for applies, reason, detail, is_firm in rules
            if applies == self._is_unlisted or not (is_within and applies("any-page.md"))
        ]

    def by_place(self, name: str) -> list[LeftOut]:
        return [why for applies, why in self._rules if applies(name)]

    def by_fields(self, name: str, fields: dict[str, Any]) -> LeftOut | None:
        if any(map(self._is_draft_section, folders_of(name))) or self._is_off(name, fields):
            return LeftOut(Reason.DRAFT, "its section is a draft")
        if self._generator.future_key and not self._is_due(name, fields):
            return LeftOut(Reason.DRAFT, "its date is still to come, or it has expired")
        return None

    def _folder(self, name: str) -> str | None:
        return place[0] if (place := self._project.place_of(name)) else None

    def _is_other_version(self, name: str) -> bool:
        project = self._project
        versions = {*map(project.version_folder, project.versions), project.current[0]}
        return bool(project.versions) and self._folder(name) in versions - {project.main}

    def _is_translation(self, name: str) -> bool:
        path = self._project.path_of(name)
        return any(path.startswith(f"{folder}/") for folder in self._project.translations)

    def _is_excluded(self, name: str) -> bool:
        if not (place := self._project.place_of(name)):
            return False
        excludes, includes = self._patterns(place[0])
        if self._generator.exclude_syntax == "regex":
            return excludes(f"/{self._project.path_of(name)}")
        return excludes(place[1]) or (kind_of_file(name) in SOURCE_KINDS and not includes(place[1]))

    def _patterns_of(self, folder: str) -> tuple[_Matcher, _Matcher]:
        """What the config excludes from a folder of pages, and what alone it includes."""
        project, generator = self._project, self._generator
        is_version = folder in map(project.version_folder, project.versions)
        config = project.sections.get(project.current[0] if is_version else folder, project.config)
        only = joined(lookup(config, *generator.only_keys))
        # What is computed, or an extended glob such as *.(md|mdx), may stand for any page.
        stated = only if all(isinstance(one, str) and "(" not in one for one in only) else []
        lines = "\n".join(texts(config, *generator.exclude_keys)).splitlines()
        lines += (one[1:] for one in stated if one[:1] == "!")
        excludes = _matcher(lines, generator.exclude_syntax)
        if generator.exclude_syntax == "fnmatch":
            included = texts(config, "include")
            return lambda path: excludes(path) and not _fnmatches(path, included), bool
        wanted = [one for one in stated if one[:1] != "!"]
        return excludes, _matcher(wanted, generator.exclude_syntax) if wanted else bool

    def _is_layout(self, name: str) -> bool:
        place = self._project.place_of(name)
        return place is not None and self._layouts(place[1])

    @cached_property
    def _layouts(self) -> _Matcher:
        patterns = list(self._generator.not_pages)
        if self._generator.templates == "liquid":
            # Jekyll passes over whatever starts with "_", apart from its collections.
            config = self._project.config
            stated = config.get("collections")
            names = ("posts", *(as_dict(stated) or as_list(stated)))
            written = (f"_{one}" for one in names if self._is_shown(str(one)))
            patterns += ["_*", *(f"!{one}" for one in (*written, *texts(config, "include")))]
        return _matcher(patterns, "gitignore")

    def _is_shown(self, collection: str) -> bool:
        """Without `output`, a collection's text shows only where a template loops over it."""
        project = self._project
        if output := text(project.config, f"collections.{collection}.output"):
            return not is_false(output)
        # A theme that is not in the folder may loop over it too.
        has_theme = text(project.config, "remote_theme", "theme") not in ("", "minima")
        loop = rf"\bsite(?:\[|\.(?:collections|documents|{re.escape(collection)})\b)"
        return collection == "posts" or has_theme or project.mentions(loop)

    def _is_resource(self, name: str) -> bool:
        """Hugo makes no page of the other Markdown beside an index.md, or below it.

        The page may show such a file through a shortcode that names it, or through its layout.
        """
        project = self._project
        place = project.place_of(name) if self._generator.name == "Hugo" else None
        if not place or is_index(name) or kind_of_file(name) not in SOURCE_KINDS:
            return False
        for folder in (project.name_of(place[0], one) for one in folders_of(place[1])):
            if project.tree.is_file(f"{folder}/_index.md") or self._is_draft_section(folder):
                return False
            if index := project.tree.text(f"{folder}/index.md"):
                stem, *language = posixpath.basename(name).split(".")[:-1]
                is_named = re.search(rf"\*\.md|[\"'/ =]{re.escape(stem)}(?:\.md|[\"'/])", index)
                # A theme's own layout, such as a page of widgets, may show them all.
                is_shown = is_named or {"type", "layout"} & split_front_matter(index)[0].keys()
                return not (is_shown or language or project.mentions(_PAGE_RESOURCES))
        return False

    def _is_outside(self, name: str) -> bool:
        if not self._owns_root or self._project.place_of(name):
            return False
        folder, slash, _ = self._project.path_of(name).partition("/")
        is_download = is_office_or_pdf(name) or kind_named(name) == "openapi"
        # A plugin may publish a folder that the config names.
        return not is_download and not (slash and folder in self._named_folders)

    @cached_property
    def _owns_root(self) -> bool:
        root = self._project.tree.root / self._project.root
        is_shared = any((root / name).is_file() for name in _SOFTWARE_MANIFESTS)
        return self._generator.owns_root and not is_shared

    @cached_property
    def _named_folders(self) -> set[str]:
        paths = texts(self._project.config, "**.path", "**.id", "**.base")
        paths += self._project.translations
        return {posixpath.normpath(path).partition("/")[0] for path in paths}

    def _is_unlisted(self, name: str) -> bool:
        place = self._project.place_of(name)
        if not (place and self._listed and kind_of_file(name) in SOURCE_KINDS):
            return False
        stems = {stem_of(place[1]), *[posixpath.dirname(place[1]) or "."] * is_index(name)}
        return self._listed.isdisjoint(stems)

    @cached_property
    def _listed(self) -> set[str]:
        """Empty unless the generator publishes nothing else."""
        project, key = self._project, self._generator.only_listed_key
        links: list[str] = []
        # Projects that moved to Docusaurus often leave their old book's config behind.
        has_moved = any((project.tree.root / project.root).glob("*/sidebars.js*"))
        if project.summary and not has_moved:
            summary = project.tree.setting(project.summary, project.root) or ""
            hrefs = Contents(read_contents_list(summary, lambda href: href.partition("#")[0])).urls
            # A summary in a subfolder may link from there, or from the book's root.
            beside = posixpath.dirname(project.path_of(project.summary, project.main))
            links += (posixpath.join(start, href) for href in hrefs for start in ("", beside))
            links += texts(project.config, "structure.readme") if links else ()
        elif key and not all(map(is_false, lookup(project.config, key))):
            links += texts([*project.sidebars()], "**.*")
        stems = {stem_of(posixpath.normpath(unquote(link).lstrip("/"))) for link in links}
        # A pattern may stand for any page.
        return set() if not stems or "*" in "".join(stems) else {".", *stems}

    def _holds_drafts(self, folder: str) -> bool:
        """By Hugo's and Zola's _index.md, or Quarto's _metadata.yml."""
        project, read = self._project, self._project.tree.text
        # To Hugo, all that lies beside an index.md belongs to that page.
        bundle = read(f"{folder}/index.md") if self._generator.name == "Hugo" else None
        fields, _ = split_front_matter(read(f"{folder}/_index.md") or bundle or "")
        shared = [project.load(project.path_of(f"{folder}/_metadata.yml")), fields.get("cascade")]
        own = {key: fields.get(key) for key in ("draft", "headless")}
        # A cascade with a target is for some of the pages only.
        found = (one for one in mappings([own, *shared]) if not lookup(one, "_target", "target"))
        return any(draft("", one) for one in found)

    def _is_off(self, name: str, fields: dict[str, Any]) -> bool:
        """Jekyll's config can give a folder's pages `published: false`."""
        path = self._project.path_of(name)
        return "published" not in fields and any(
            is_false(text(one, "values.published")) and _fnmatches(path, texts(one, "scope.path"))
            for one in as_list(self._project.config.get("defaults"))
        )

    def _is_due(self, name: str, fields: dict[str, Any]) -> bool:
        today = datetime.now(UTC).date().isoformat()
        is_jekyll = self._generator.templates == "liquid"
        if is_jekyll and "_posts" not in name.split("/"):
            return True
        dated = posixpath.basename(name) if is_jekyll else ""
        start = day_of(text(fields, "publishdate", "date"), dated)
        is_early = start > today and not is_true(
            text(self._project.config, self._generator.future_key)
        )
        return not is_early and (day_of(text(fields, "expirydate")) or today) >= today


def _matcher(patterns: list[str], syntax: str) -> _Matcher:
    if syntax == "regex" or not patterns:
        return lambda path: any(searches(pattern, path) for pattern in patterns)
    patterns = [one for pattern in patterns for one in _without_braces(pattern.strip())]
    if syntax == "fnmatch":
        return partial(_fnmatches, patterns=patterns)
    if syntax == "glob":
        patterns = ["/" + re.sub(r"\*\*(?=[^/])", "**/*", one).lstrip("/") for one in patterns]
    from pathspec import GitIgnoreSpec

    valid: list[Any] = []
    for pattern in patterns:
        with suppress(ValueError, re.error):
            valid += GitIgnoreSpec.from_lines([pattern]).patterns
    return GitIgnoreSpec(valid).match_file


def _fnmatches(path: str, patterns: list[str]) -> bool:
    wanted = [pattern.removeprefix("./").strip("/") for pattern in patterns]
    return any(fnmatchcase(one, pattern) for one in (path, *folders_of(path)) for pattern in wanted)


def searches(pattern: str, path: str) -> bool:
    with suppress(re.error):
        return not _REPEATED_GROUP.search(pattern) and re.search(pattern, path) is not None
    return False


def _without_braces(pattern: str) -> list[str]:
    parts = re.split(r"\{([^{}]*)\}", pattern.removeprefix("./"))
    choices = (part.split(",") if at % 2 else [part] for at, part in enumerate(parts))
    return [*map("".join, islice(product(*choices), 1000))]
