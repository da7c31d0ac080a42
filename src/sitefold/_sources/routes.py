"""Where a generator serves a source file, and so what the links in its pages mean."""

import posixpath
import re
from typing import Any

from sitefold._extract.read.dates import day_of
from sitefold._formats.configs import is_true, text, texts
from sitefold._sources.projects import Project

SUFFIXES = (".md", ".mdx", ".markdown", ".rst", ".ipynb", ".qmd", ".rmd")
_INDEX_STEMS = ("index", "_index", "readme")

_NUMBERED = re.compile(r"(?<![^/])\d+[-_.](?=[^\d/])")
_DATED = re.compile(r"^\d{4}-\d\d-\d\d[-_]")
_PLACEHOLDER = re.compile(r":([a-z_]+)")
_JEKYLL_STYLES = {
    "date": "/:categories/:year/:month/:day/:title.html",
    "pretty": "/:categories/:year/:month/:day/:title/",
    "none": "/:categories/:title.html",
}


def stem_of(name: str) -> str:
    stem, suffix = posixpath.splitext(name)
    return stem if suffix.lower() in (*SUFFIXES, ".html", ".txt", ".py") else name


def index_rank(name: str) -> int:
    stem = posixpath.basename(stem_of(name)).lower()
    return _INDEX_STEMS.index(stem) if stem in _INDEX_STEMS else len(_INDEX_STEMS)


def is_index(name: str) -> bool:
    return index_rank(name) < len(_INDEX_STEMS)


def route_key(route: str) -> str:
    """The same key for "/01-Guide/index.html", "guide/" and "guide.md"."""
    path = stem_of(posixpath.normpath(f"/{route}").lstrip("/"))
    # To Hugo a README is a page of its own.
    path = posixpath.dirname(path) if index_rank(path) < _INDEX_STEMS.index("readme") else path
    return _NUMBERED.sub("", path).lower().replace(" ", "-")


def routes_of(project: Project, name: str, fields: dict[str, Any]) -> list[str]:
    """The page's address from the site's root, then its ids and aliases.

    An address ends with a slash where the page is served as a folder.
    """
    if not (place := project.place_of(name)):
        return []
    folder, path = place
    stem = re.sub(rf"\.{re.escape(project.language or 'en')}$", "", stem_of(path))
    parent, last = posixpath.split(posixpath.dirname(stem) if is_index(stem) else stem)
    end = "/" if is_index(stem) or _serves_folders(project) else ""
    routes = []
    for key in project.generator.route_keys:
        if stated := text(fields, key):
            is_whole = key not in ("slug", "id")
            routes += [stated] if is_whole else [posixpath.join(parent, stated) + end, stated + end]
    routes += _patterned(project, stem, fields)
    routes += (posixpath.join(parent, step) + end for step in (last, _DATED.sub("", last)))
    served = [f"{project.pages[folder]}/{route}" for route in routes]
    return [*served, *routes, *texts(fields, "aliases", "redirect_from")]


def _serves_folders(project: Project) -> bool:
    config = project.config
    if project.generator.templates == "liquid":
        return text(config, "permalink").endswith(("/", "pretty"))
    is_plain = is_true(text(config, "uglyURLs")) or config.get("use_directory_urls") is False
    return project.generator.serves_folders and not is_plain


def _permalink_pattern(project: Project, section: str) -> str:
    keys = (key.format(section) for key in project.generator.permalink_keys)
    pattern = text(project.config, *keys)
    if project.generator.templates != "liquid":
        return pattern
    if section == "posts":
        pattern = pattern or text(project.config, "permalink") or "date"
        return _JEKYLL_STYLES.get(pattern, pattern)
    return pattern or "/:collection/:path" + "/" * _serves_folders(project)


def _patterned(project: Project, stem: str, fields: dict[str, Any]) -> list[str]:
    """Jekyll's collections and Hugo's sections have patterns such as "/:year/:title/"."""
    is_jekyll = project.generator.templates == "liquid"
    found = re.search(r"(?:^|/)_([^/]+)/(.*)" if is_jekyll else r"([^/]+)/(.*)", stem)
    if not (found and project.generator.permalink_keys):
        return []
    section, rest = found.groups()
    pattern = _permalink_pattern(project, section)
    file = posixpath.basename(posixpath.dirname(stem) if is_index(stem) else stem)
    slug = text(fields, "slug") or _DATED.sub("", file)
    title = slug if is_jekyll else re.sub(r"[^\w.]+", "-", text(fields, "title")).strip("-")
    day = day_of(text(fields, "date"), file)
    values = {
        **dict(zip(("year", "month", "day"), day.split("-"), strict=False)),
        **dict.fromkeys(("collection", "section"), section),
        **dict.fromkeys(("name", "filename", "contentbasename"), file),
        "categories": "/".join(" ".join(texts(fields, "categories", "category")).split()),
        "path": rest,
        "title": title,
        "slug": text(fields, "slug") or title,
    }
    return [_PLACEHOLDER.sub(lambda name: values.get(name[1], ""), pattern)] if pattern else []
