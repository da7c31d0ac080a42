"""Which files of a folder are translations of others.

A name alone proves nothing: cs/ may be about C#, and it/ belong to an IT department. A language's
code counts where a config declares it, or where the same files stand under it and under "en", or
where they stand outside it too and are written in another language.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from sitefold._model.navigation import LANGUAGES

_MORE_CODES = "bn ckb em et eu gl hr hy ka kk lt lv ms my nb sk sl sq sr sw ta te tl ur uz az yo"
_CODES = frozenset((*LANGUAGES.values(), *_MORE_CODES.split()))
_TAG = r"[a-z]{2,3}(?:[-_][a-z]{2,4}){0,2}"
_MARK = re.compile(rf"(?<![^/])(?P<folder>{_TAG})/|[._](?P<suffix>{_TAG})(?=\.\w+$)", re.IGNORECASE)
_ENGLISH = re.compile(r"\b(?:the|and|of|to|is|you|with|that|this|for)\b", re.IGNORECASE)
_NO_PROSE = re.compile(r"(?s:```.*?```)|`[^`\n]*`|\]\([^()]*\)|<[^<>]*>")
_SAMPLE_FILES, _SAMPLE_CHARACTERS, _FEWEST_LETTERS = 8, 4000, 200


class Declared(NamedTuple):
    """What a config says of the languages around a file."""

    main: str = ""
    codes: Collection[str] = ()
    folder: str = ""
    """Of the pages. Deeper down, a folder such as id/ is not the language's."""


class _Marked(NamedTuple):
    name: str
    plain: str
    """The name without the code."""
    parent: str
    """The folder that the code's own is in, or the "." or "_" before a suffix."""


def translations(
    names: Collection[str], declared: Callable[[str], Declared], read: Callable[[str], str | None]
) -> dict[str, str]:
    """The code of each file that is not in the main language."""
    families: defaultdict[str, defaultdict[str, list[_Marked]]]
    families = defaultdict(lambda: defaultdict(list))
    for name in names:
        for mark in _MARK.finditer(name):
            # The files that a suffix marks are one family, whichever folder they are in.
            parent = name[: mark.start()].rstrip("/") if mark["folder"] else mark[0][0]
            plain = name[: mark.start()] + name[mark.end() :]
            families[parent][mark[mark.lastgroup or 0].lower()].append(_Marked(name, plain, parent))
    found: dict[str, str] = {}
    for family in families.values():
        for code, files in _others(family, names, declared, read):
            found |= {file.name: code for file in files}
    return found


def _others(
    family: dict[str, list[_Marked]],
    names: Collection[str],
    declared: Callable[[str], Declared],
    read: Callable[[str], str | None],
) -> Iterator[tuple[str, list[_Marked]]]:
    english = min((code for code in family if _primary(code) == "en"), default="en")
    for code, files in family.items():
        stated = declared(files[0].name)
        main = _main_language(stated, english)
        if code == main or not (code in stated.codes or _primary(code) in _CODES):
            continue
        mains = {file.plain for file in family.get(main, ())}
        beside = [file for file in files if file.plain in mains]
        outside = [file for file in files if file.plain in names]
        is_in_place = files[0].parent == stated.folder and bool(beside or outside)
        is_declared = code in stated.codes and (is_in_place or files[0].parent == ".")
        is_mostly_outside = 2 * len(outside) >= len(files)
        # Nothing but a locale is spelled like pt-BR, though its pages may still await translation.
        is_locale = re.search(rf"(?i:{code})(?<=[a-z][-_][A-Z]{{2}})", files[0].name)
        if (
            is_declared
            or (2 * len(beside) >= len(files) and (len(beside) > 1 or len(files) == 1))
            or (is_mostly_outside and (is_locale or _differ_in_language(outside, read)))
        ):
            yield code, files


def _main_language(stated: Declared, english: str) -> str:
    """A "root" language has no code in its addresses, though its files may be under one."""
    if stated.main not in ("", "root"):
        return stated.main
    return "root" if {"root", english} <= {*stated.codes} else english


def _primary(code: str) -> str:
    return re.split("[-_]", code)[0]


def _differ_in_language(files: list[_Marked], read: Callable[[str], str | None]) -> bool:
    """Whether one side is English and the other is not."""
    shares = []
    sample = files[:_SAMPLE_FILES]
    for side in ([file.name for file in sample], [file.plain for file in sample]):
        prose = " ".join(_NO_PROSE.sub("", (read(one) or "")[:_SAMPLE_CHARACTERS]) for one in side)
        letters = sum(map(str.isalpha, prose))
        if letters < _FEWEST_LETTERS:
            return False
        shares.append(len(_ENGLISH.findall(prose)) / letters)
    # English prose has such a word in about 30 letters.
    return max(shares) > 0.015 and min(shares) < max(shares) / 4
