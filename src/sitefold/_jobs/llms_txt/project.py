"""The project folder: the index, a summary file for each page, and the list of those files."""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

import msgspec

from sitefold._formats.llms_txt import link_line, parse_llms_txt
from sitefold._model.errors import UsageError
from sitefold._model.files import write_whole
from sitefold._model.page import Enrichment
from sitefold._model.routes import page_url
from sitefold._model.urls import FOLDER_URL, citation_of, cited_url

PARTIAL_NOTE = "This index is partial: the run that is writing it has not finished."

_SUMMARY_LIST = "summarized_urls.json"
_ANSWERS = ".answers.json"
_LOGIN_MARK = ".read-with-a-login"
_SUMMARY_NAME = re.compile(r"[^/\\\0]{1,200}\.txt")
_SECTION_PATH = re.compile(r"[a-z0-9-]+/llms\.txt")
_UNSAFE_IN_NAME = re.compile(r'[/\\<>"|?*:]' if os.name == "nt" else r'[/\\<>"|?*]')
_MAX_STEM = 150

Content = TypeVar("Content")


class IndexEntry(NamedTuple):
    title: str
    description: str


class Summaries:
    """Laid out as llmstxt-architect lays them out, so its project folders can be taken over."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        listed = _read_listing(folder / _SUMMARY_LIST, dict[str, str]) or {}
        self._names = {
            url: name
            for typed, name in listed.items()
            if (url := page_url(cited_url(typed))) and _SUMMARY_NAME.fullmatch(name)
        }
        answers = _read_listing(folder / _ANSWERS, dict[str, Enrichment]) or {}
        self._answers = {cited_url(citation): answer for citation, answer in answers.items()}
        self._taken = {name.lower() for name in self._names.values()}

    def read(self) -> dict[str, IndexEntry]:
        entries = {}
        for url, name in self._names.items():
            with suppress(FileNotFoundError):
                text = (self._folder / name).read_text(encoding="utf-8", errors="replace")
                for link in parse_llms_txt(text, FOLDER_URL).links[:1]:
                    entries[url] = IndexEntry(link.title, link.notes)
        return entries

    @property
    def took_a_login(self) -> bool:
        return (self._folder / _LOGIN_MARK).exists()

    def mark_login(self) -> None:
        _write(self._folder / _LOGIN_MARK, "These summaries may be of private pages.\n")

    def clear(self) -> None:
        self._answers.clear()
        self.replace_all({})
        for name in (_ANSWERS, _LOGIN_MARK):
            (self._folder / name).unlink(missing_ok=True)

    def answer(self, url: str) -> Enrichment:
        """What a model last wrote about a page, and for which request."""
        return self._answers.get(url, Enrichment())

    def put(self, url: str, entry: IndexEntry, answer: Enrichment | None = None) -> None:
        if answer:
            self._answers[url] = answer
        if url not in self._names:
            self._names[url] = self._free_name(url)
            self._taken.add(self._names[url].lower())
        line = link_line(entry.title, citation_of(url), entry.description).removeprefix("- ")
        _write(self._folder / self._names[url], f"{line}\n")

    def replace_all(self, entries: Mapping[str, IndexEntry]) -> None:
        for url in self._names.keys() - entries.keys():
            name = self._names.pop(url)
            (self._folder / name).unlink(missing_ok=True)
        for url, entry in entries.items():
            self.put(url, entry)
        self.save_list()

    def save_list(self) -> None:
        names = {citation_of(url): name for url, name in self._names.items()}
        listing = json.dumps(names, indent=2, sort_keys=True)
        _write(self._folder / _SUMMARY_LIST, f"{listing}\n")
        answers = {
            citation_of(url): self._answers[url] for url in self._names.keys() & self._answers
        }
        if self._answers:
            _write(self._folder / _ANSWERS, msgspec.json.encode(answers, order="sorted").decode())

    def _free_name(self, url: str) -> str:
        stem = _UNSAFE_IN_NAME.sub("_", citation_of(url).split("://", 1)[-1])
        if len(stem) > _MAX_STEM or f"{stem}.txt".lower() in self._taken:
            stem = f"{stem[:_MAX_STEM]}-{hashlib.sha256(url.encode()).hexdigest()[:10]}"
        return f"{stem}.txt"


class IndexFile:
    """The llms.txt, and the section indexes beside it that a large site needs."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._section_list = path.with_name(f".{path.name}.sections.json")
        listed = _read_listing(self._section_list, list[str]) or []
        self.sections = set(filter(_SECTION_PATH.fullmatch, listed))
        text = path.read_bytes() if path.exists() else b""
        self.was_complete = bool(text.strip()) and PARTIAL_NOTE.encode() not in text

    def is_free(self, name: str) -> bool:
        """Whether a section index may go there: never over a file that someone else wrote."""
        path = self.path.parent / name
        return name in self.sections or not (os.path.lexists(path) or path.parent.is_file())

    def write(self, files: Iterable[tuple[str, str]]) -> None:
        """`files` holds the section indexes, and last the root."""
        *sections, (_, root) = files
        current = {name for name, _ in sections}
        # Listed before they are written, so that a kill leaves no file unaccounted for.
        self._list_sections(self.sections | current)
        for name, text in sections:
            _write(self.path.parent / name, text)
        _write(self.path, root)
        for name in self.sections - current:
            (self.path.parent / name).unlink(missing_ok=True)
            with suppress(OSError):
                (self.path.parent / name).parent.rmdir()
        self._list_sections(current)

    def _list_sections(self, names: set[str]) -> None:
        self.sections = names
        if names:
            _write(self._section_list, json.dumps(sorted(names)))
        else:
            self._section_list.unlink(missing_ok=True)


def _read_listing(path: Path, kind: type[Content]) -> Content | None:
    try:
        return msgspec.json.decode(path.read_text(encoding="utf-8-sig"), type=kind)
    except FileNotFoundError:
        return None
    except ValueError as error:
        raise UsageError(f"{path} is damaged ({error}). Delete it and run again.") from error


def _write(path: Path, text: str) -> None:
    """Replace the file in one step, unless it has that text already."""
    content = text.encode()
    if not (path.is_file() and path.read_bytes() == content):
        write_whole(path, content)
