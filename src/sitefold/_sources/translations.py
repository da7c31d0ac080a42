"""Which files of a folder are translations of others.

A name alone proves nothing: cs/ may be about C#, and it/ belong to an IT department.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from sitefold._model.navigation import LANGUAGES
from sitefold._sources.projects import Project, Projects
from sitefold._sources.tree import Tree

_MORE_CODES = "bn ckb em et eu gl hr hy ka kk lt lv ms my nb sk sl sq sr sw ta te tl ur uz az yo"
_CODES = frozenset((*LANGUAGES.values(), *_MORE_CODES.split()))
_TAG = r"[a-z]{2,3}(?:[-_][a-z]{2,4}){0,2}"
_MARK = re.compile(rf"(?<![^/])(?P<folder>{_TAG})/|[._](?P<suffix>{_TAG})(?=\.\w+$)", re.IGNORECASE)
_ENGLISH = re.compile(r"\b(?:the|and|of|to|is|you|with|that|this|for)\b", re.IGNORECASE)
_NO_PROSE = re.compile(r"(?s:```.*?```)|`[^`\n]*`|\]\([^()]*\)|<[^<>]*>")
_SAMPLE_FILES, _SAMPLE_CHARACTERS, _FEWEST_LETTERS = 8, 4000, 200


class _Marked(NamedTuple):
    name: str
    plain: str
    """The name without the code."""


_Family = dict[str, list[_Marked]]
"""By language code: the files under one folder's en/, de/ and so on, or all like a.de.md."""


def translations(names: Collection[str], projects: Projects) -> Iterator[str]:
    families: dict[str, _Family] = defaultdict(lambda: defaultdict(list))
    for name in names:
        for mark in _MARK.finditer(name):
            # The parent is the folder above de/, or the "." or "_" before a suffix.
            parent = name[: mark.start()].rstrip("/") if mark["folder"] else mark[0][0]
            plain = name[: mark.start()] + name[mark.end() :]
            families[parent][mark[mark.lastgroup or 0].lower()].append(_Marked(name, plain))
    for parent, family in families.items():
        for code, files in family.items():
            project = projects.of(files[0].name) or projects.unknown
            main = _main_language(project, family)
            is_language = code in project.languages or _primary(code) in _CODES
            group = _Group(project, parent, code, files, family.get(main, []), names)
            if code != main and is_language and any(rule(group) for rule in _EVIDENCE):
                yield from (file.name for file in files)


class _Group(NamedTuple):
    """The files of a family that have one code."""

    project: Project
    parent: str
    code: str
    files: list[_Marked]
    in_main_language: list[_Marked]
    names: Collection[str]

    def with_a_main_copy(self) -> list[_Marked]:
        """Such as de/a.md, where there is en/a.md."""
        mains = {file.plain for file in self.in_main_language}
        return [file for file in self.files if file.plain in mains]

    def with_a_plain_copy(self) -> list[_Marked]:
        """Such as de/a.md, where there is a.md."""
        return [file for file in self.files if file.plain in self.names]


def _is_declared(group: _Group) -> bool:
    """By the config. Deeper than the pages' folder, id/ is not Indonesian."""
    is_at_top = group.parent == group.project.name_of(group.project.main)
    is_in_place = is_at_top and bool(group.with_a_main_copy() or group.with_a_plain_copy())
    return group.code in group.project.languages and (is_in_place or group.parent == ".")


def _mirrors_the_main_language(group: _Group) -> bool:
    copies, files = len(group.with_a_main_copy()), len(group.files)
    return 2 * copies >= files and copies >= min(2, files)


def _translates_plain_files(group: _Group) -> bool:
    copies = group.with_a_plain_copy()
    # Nothing but a locale is spelled like pt-BR, though its pages may still await translation.
    is_locale = re.search(rf"(?i:{group.code})(?<=[a-z][-_][A-Z]{{2}})", group.files[0].name)
    return 2 * len(copies) >= len(group.files) and (
        bool(is_locale) or _differ_in_language(copies, group.project.tree)
    )


_EVIDENCE = (_is_declared, _mirrors_the_main_language, _translates_plain_files)


def _main_language(project: Project, family: _Family) -> str:
    """VitePress' "root" language has no code in its addresses, though its files may have one."""
    if project.language not in ("", "root"):
        return project.language
    english = min((code for code in family if _primary(code) == "en"), default="en")
    return "root" if {"root", english} <= {*project.languages} else english


def _primary(code: str) -> str:
    return re.split("[-_]", code)[0]


def _differ_in_language(files: list[_Marked], tree: Tree) -> bool:
    """Whether one side is English and the other is not."""
    shares = []
    sample = files[:_SAMPLE_FILES]
    for side in ([file.name for file in sample], [file.plain for file in sample]):
        prose = " ".join(
            _NO_PROSE.sub("", tree.page_text(one)[:_SAMPLE_CHARACTERS]) for one in side
        )
        letters = sum(map(str.isalpha, prose))
        if letters < _FEWEST_LETTERS:
            return False
        shares.append(len(_ENGLISH.findall(prose)) / letters)
    # English prose has such a word in about 30 letters.
    return max(shares) > 0.015 and min(shares) < max(shares) / 4
