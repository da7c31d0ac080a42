"""Which language or version each page belongs to, so that each can have an index of its own.

A name alone proves nothing, since /it/ and /v2/ are ordinary folders on many sites. A folder is a
variant if most of its pages declare the language that it names, or exist outside it too.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from sitefold._model.ledger import Ledger
from sitefold._model.navigation import LANGUAGES
from sitefold._model.outline import Outline, OutlineNode
from sitefold._outline.variants import LANGUAGE_CODES, MAX_VARIANTS, is_version

_TAG = re.compile(r"([a-z]{2})(?:[-_][a-z]{2,4}){0,2}", re.IGNORECASE)
_NUMBERED = re.compile(r"\d+[-_]")
_NAMES = {code: name.title() for name, code in reversed(LANGUAGES.items())}
# Any two folders have a page in common: their index.
_FEWEST_COUNTERPARTS = 2


class VariantPage(NamedTuple):
    path: str
    language: str


class Part(NamedTuple):
    """The pages that one llms.txt lists."""

    folder: str
    """Ends in "/". Empty for the root."""
    outline: Outline

    @property
    def label(self) -> str:
        return ", ".join(
            f"{_NAMES[code]} ({name})" if (code := _language_of(name)) in _NAMES else name
            for name in variant_names(self.folder) or [self.folder.rstrip("/")]
        )


def variant_names(path: str) -> tuple[str, ...]:
    """The folders in a path or URL that are named like a language or a version."""
    return tuple(filter(_is_variant_name, path.split("/")[:-1]))


def variant_folders(pages: Mapping[str, VariantPage], main_language: str) -> Ledger[str]:
    """By URL, the folder of each page's variant; empty for a page that belongs to the root."""
    variants = _confirmed(pages)

    def folder_of(page: VariantPage) -> str:
        found = [parent + name for parent, name, _ in _cuts(page.path) if parent + name in variants]
        code = _language_of(page.language)
        # As in index.fr.html, ?lang=fr and fr.example.com.
        is_marked = code and re.search(rf"(?:^|[.-]){code}(?:[-_]\w+)?\.", page.path)
        if is_marked and not found and code != _language_of(main_language):
            found.append(f"{code}/")
        return found[-1] if found else ""

    return Ledger((url, folder_of(page)) for url, page in pages.items())


def whole_outline(parts: list[Part]) -> Outline:
    """The root's sections, and then one section for each variant."""
    root, *variants = parts
    sections = (OutlineNode(part.label, None, part.outline.sections) for part in variants)
    outline = root.outline
    return Outline(outline.title, outline.summary, (*outline.sections, *sections), outline.variants)


def _confirmed(pages: Mapping[str, VariantPage]) -> set[str]:
    """The folders that are variants."""
    # How many pages have each path, if a folder such as fr/ or v2/ is left out of it.
    forms: Ledger[int] = Ledger()
    for page in pages.values():
        for form in (page.path, *(parent + rest for parent, _, rest in _cuts(page.path))):
            forms[form] = forms.get(form, 0) + 1
    sizes, counterparts, declared = Counter[str](), Counter[str](), Counter[str]()
    for page in pages.values():
        for parent, name, rest in _cuts(page.path):
            sizes[parent + name] += 1
            counterparts[parent + name] += forms[parent + rest] > 1
            code = _language_of(name[:-1])
            declared[parent + name] += bool(code) and code == _language_of(page.language)
    has_languages = len({_language_of(page.language) for page in pages.values()} - {""}) > 1
    found = [
        folder
        for folder, size in sizes.most_common()
        if (has_languages and 2 * declared[folder] > size)
        or counterparts[folder] >= max(_FEWEST_COUNTERPARTS, size / 3)
    ]
    return set(found[:MAX_VARIANTS])


def _cuts(path: str) -> Iterator[tuple[str, str, str]]:
    """The path before, at and after each folder that is named like a language or a version."""
    for folder in re.finditer(r"([^/]+)/", path):
        if _is_variant_name(folder[1]):
            yield path[: folder.start()], folder[0], path[folder.end() :]


def _is_variant_name(name: str) -> bool:
    is_language = _language_of(name) in LANGUAGE_CODES
    return is_language or (is_version(name) and not _NUMBERED.match(name))


def _language_of(tag: str) -> str:
    return found[1].lower() if (found := _TAG.fullmatch(tag)) else ""
