"""Finds a package's repository, its docs site and the git tag of its version."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from sitefold._model.urls import normalise_url
from sitefold._packages.package import Links

_SHORTHANDS = {"github": "github.com", "gitlab": "gitlab.com", "bitbucket": "bitbucket.org"}
_SHORTHAND = re.compile(rf"(?:({'|'.join(_SHORTHANDS)}):)?([\w-]+/[\w.-]+)(?:#.*)?")
_GIT_SCHEME = re.compile(r"^(?:git\+)?(?:https?|git|ssh)://")
_SCP_STYLE = re.compile(r"^(?:(?:git\+)?ssh://)?git@([^/:]+):(?!\d+/)")
_ON_A_FORGE = re.compile(
    r"https://(?:www\.)?((?:github\.com|bitbucket\.org|codeberg\.org)/(?!sponsors/|orgs/)"
    r"[^/]+/[^/?]+|gitlab\.com(?:/(?!-/)[^/?]+){2,})"
)
_FOLDER_VIEW = re.compile(r"(?:/-)?/(?:tree|blob)/[^/]+/?(.*)")
_SOURCE_LABEL = re.compile(r"source(?: ?code)?|repo(?:sitory)?|code|git(?:hub|lab)?(?: repo\w*)?")
_DOCS_LABELS = ("documentation", "docs", "homepage", "home")
_TAG_FILLERS = re.compile(r"\b(?:v|ver|version|rel|release|releases)\b")


class Origin(NamedTuple):
    url: str
    subdirectory: str


def repository_of(links: Links) -> Origin | None:
    """Always at an https address without a login, however the metadata spells it."""
    named = [url for label, url in links.by_label.items() if _SOURCE_LABEL.fullmatch(label)]
    on_a_forge = filter(_ON_A_FORGE.match, map(_as_https, links.by_label.values()))
    if not (url := next(filter(None, (*map(_as_https, named), *on_a_forge)), "")):
        return None
    forge, view = _ON_A_FORGE.match(url), _FOLDER_VIEW.search(url)
    url = f"https://{forge[1]}" if forge else url[: view.start()] if view else url
    return Origin(url.rstrip("/"), links.subdirectory or (view[1] if view else ""))


def docs_site_of(links: Links) -> str:
    """Empty if it names none. A repository's front page is the README, which the package has."""
    urls = (_as_https(links.by_label.get(label, "")) for label in _DOCS_LABELS)
    repository = repository_of(links)
    code = (f"{repository.url.removesuffix('.git')}/",) if repository else ()
    sites = (url for url in urls if url and not f"{url}/".startswith(code))
    return next((url for url in sites if not _ON_A_FORGE.match(url)), "")


def tag_of(name: str, version: str, tags: Iterable[str]) -> str | None:
    """v1.2.3, rel_1_2_3 or kiln@1.2.3. In a monorepo, another package's tag is not taken."""
    numbers = "[._-]?".join(map(re.escape, re.findall(r"\d+|[a-z]+", version.lower())))
    ending = re.compile(rf"(.*?)(?<![\d.]){numbers}", re.IGNORECASE)
    by_prefix = {
        _plain_prefix(found[1]): tag
        for tag in sorted(tags, reverse=True)
        if (found := ending.fullmatch(tag)) and _digits(tag[found.end(1) :]) == _digits(version)
    }
    prefixes = (_plain_prefix(name), _plain_prefix(name.rpartition("/")[2]), "")
    return next((by_prefix[prefix] for prefix in prefixes if prefix in by_prefix), None)


def _digits(text: str) -> list[str]:
    return re.findall(r"\d+", text)


def _plain_prefix(text: str) -> str:
    return "".join(_TAG_FILLERS.sub("", re.sub(r"[\W_]+", " ", text.lower())).split())


def _as_https(address: str) -> str:
    if short := _SHORTHAND.fullmatch(address):
        return f"https://{_SHORTHANDS[short[1] or 'github']}/{short[2]}"
    url = normalise_url(_GIT_SCHEME.sub("https://", _SCP_STYLE.sub(r"https://\1/", address)))
    return url or ""
