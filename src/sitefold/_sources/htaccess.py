"""The files of a site's folder that its .htaccess files keep from the public."""

import posixpath
import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from functools import cache

from sitefold._model.reasons import Reason
from sitefold._sources.tree import Tree, folders_of
from sitefold._sources.unpublished import LeftOut, searches

PROTECTED = LeftOut(Reason.PROTECTED, "an .htaccess keeps it from the public")

_SECTION = re.compile(
    r"<(Files(?:Match)?|Limit(?:Except)?|If)\s+([^\n]*)>(.*?)(?:</\1>|\Z)", re.DOTALL | re.I
)
_RULE = re.compile(
    r"^[ \t]*(?:(Require\s+all\s+granted|Allow\s+from\s+all)"
    r"|Require\s+(?:all\s+denied|valid-user|user|group|ldap-\w+|ip|host|local)|Deny\s+from\s+all)\b",
    re.IGNORECASE | re.MULTILINE,
)


def protection_in(tree: Tree) -> Callable[[str], bool]:
    """The nearest rule decides. A rule for the whole named folder is ignored."""

    @cache
    def config(folder: str) -> str:
        return tree.setting(posixpath.join(folder, ".htaccess")) or ""

    def scopes(name: str) -> Iterator[str]:
        folders, file = folders_of(name), posixpath.basename(name)
        for folder in (*folders, ""):
            sections = _SECTION.findall(config(folder))
            yield from (rules for kind, pattern, rules in sections if _names(kind, pattern, file))
        for folder in folders:
            yield from (
                rules
                for kind, methods, rules in _SECTION.findall(config(folder))
                if _limits_get(kind, methods)
            )
            yield _SECTION.sub("", config(folder))

    def is_protected(name: str) -> bool:
        grants = next(filter(None, map(_RULE.findall, scopes(name))), [])
        return not all(grants)

    return is_protected


def _names(kind: str, pattern: str, file: str) -> bool:
    is_regex = kind.lower() == "filesmatch" or pattern.startswith("~")
    pattern = pattern.removeprefix("~").strip().strip("\"'")
    matches = searches(pattern, file) if is_regex else fnmatchcase(file, pattern)
    return kind.lower().startswith("files") and matches


def _limits_get(kind: str, methods: str) -> bool:
    return kind.lower() == "limit" and "GET" in methods.split()
