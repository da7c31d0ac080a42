"""Which files of a folder are published, and why each of the others is not."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from sitefold._formats.front_matter import split_front_matter
from sitefold._formats.signatures import is_written_in_place
from sitefold._model.kinds import names_a_download
from sitefold._model.reasons import Reason
from sitefold._model.settings import CrawlSettings
from sitefold._model.urls import matches_target
from sitefold._model.work import Notify
from sitefold._sources import selection
from sitefold._sources.catalogue import Catalogue
from sitefold._sources.files import kind_of_file
from sitefold._sources.htaccess import PROTECTED, protection_in
from sitefold._sources.projects import Projects
from sitefold._sources.selection import SOURCE_KINDS
from sitefold._sources.translations import translations
from sitefold._sources.tree import Tree
from sitefold._sources.unpublished import LeftOut, ProjectRules, draft, pelican_drafts

INDEX_FILES = ("index.html", "index.htm")

_UNREAD = re.compile(
    r"(?i)\.(?:a(?:scii)?doc|tex(?:i|info)?|textile|org|pod|[rm]doc|dita|mediawiki|typ)$"
)
_SCRIPTED_PAGE = re.compile(r"(?:^|/)src/pages/(?:[^_][^/]*/)*[^_/][^/]*\.(?:[jt]sx?|astro)$")
_PARTIAL = re.compile(r"(?:^|/)(?:_?(?:snippets|partials|parts|includes)/|_(?!index)[^/]*$)")
_STRING = r'"((?:[^"\\]|\\.)*+)"'
_FIRST_CELL = re.compile(rf'"source":\s*\[?\s*((?:{_STRING},?\s*)*+)')

_IGNORED = LeftOut(Reason.GIT_IGNORED, "git ignores it")
_INCLUDED = LeftOut(Reason.NOT_A_PAGE, "another page includes it", is_firm=False)
_BESIDE = LeftOut(Reason.NOT_A_PAGE, "it is among tests, built or third-party code", is_firm=False)
_NAVIGATION = LeftOut(Reason.NOT_A_PAGE, "it is the site's navigation", is_firm=False)
_DATA = LeftOut(Reason.NOT_A_PAGE, "it is taken for data or a figure", is_firm=False)
_OTHER_TYPE = LeftOut(Reason.UNSUPPORTED_TYPE, "sitefold does not read its type", is_firm=False)
_LFS = LeftOut(
    Reason.UNSUPPORTED_TYPE, "it is a Git LFS pointer. Build a clone after `git lfs pull`"
)
_SUBMODULE = LeftOut(
    Reason.OUT_OF_SCOPE, "it is a submodule. Build a clone made with --recurse-submodules"
)
_LINK = LeftOut(
    Reason.OUT_OF_SCOPE,
    "it is a symbolic link to nothing in the folder or tracked by its repository",
)
_TRANSLATION = LeftOut(Reason.OTHER_VARIANT, "it is a translation")
_LINKED_FOLDER = LeftOut(Reason.DUPLICATE, "it links to a folder that is read")
_WITHOUT_NOTICE = (_NAVIGATION, _INCLUDED, _DATA, _OTHER_TYPE, _LINKED_FOLDER)
_KEPT_ON_REQUEST = (Reason.GIT_IGNORED, Reason.PROTECTED, Reason.DRAFT, Reason.NOT_A_PAGE)
_REMEDIES = dict.fromkeys(_KEPT_ON_REQUEST, " --keep PATTERN publishes one.")
_REMEDIES[Reason.OTHER_VARIANT] = " --all-variants publishes them."


class Inventory:
    """`files` are all that can be read, and `names` those that are published."""

    def __init__(
        self,
        tree: Tree,
        only: str | None,
        settings: CrawlSettings,
        url_of: Callable[[str], str],
        notify: Notify,
    ) -> None:
        """`only` is the one file that the user named, which no rule leaves out."""
        self._tree, self._only, self._settings, self._url_of = tree, only, settings, url_of
        self._is_protected, self._rules = protection_in(tree), cache(ProjectRules)
        self.left_out: dict[str, LeftOut] = {}
        self.files = [only] if only else self._readable_files()
        self._has_sources = any(kind_of_file(name) in SOURCE_KINDS for name in self.files)
        self._docs = selection.docs_folders(self.files, tree.root.name)
        self.projects = self._find_projects(notify)
        self.is_built_site = not only and any(map(self._is_html_page, INDEX_FILES))
        self.catalogue = Catalogue(tree, self.projects, url_of)
        self.names = dict.fromkeys(self.files if only else self._documents())
        if not only:
            self._drop_private()
            self._drop_by_place()
            self._drop_translations()
        self._read_sources()
        self._drop_partials_and_redirects()
        self.catalogue.index()
        self._tell(notify)

    def _find_projects(self, notify: Notify) -> Projects:
        # Sphinx's sources may all be named .txt, and Jekyll's .html.
        may_have_one = self._has_sources or not {"conf.py", "_config.yml"}.isdisjoint(self.files)
        near = (name for name in self.files if not selection.is_beside_the_docs(self._docs, name))
        return Projects(self._tree, list(near) if may_have_one else [], notify)

    def _is_html_page(self, name: str) -> bool:
        return self.is_page(name) and self.kind_of(name) == "html"

    def kind_of(self, name: str) -> str | None:
        kind = kind_of_file(name)
        project = self.projects.of(name) if kind not in SOURCE_KINDS else None
        return (project and project.source_kind(name)) or kind

    def is_page(self, name: str) -> bool:
        """Docsify's index.html only shows the Markdown beside it, which is read anyway."""
        if not (self._tree.is_served(name) and self._tree.is_file(name)):
            return False
        if is_written_in_place(self._tree.root / name):
            return False
        is_index = posixpath.basename(name) in INDEX_FILES
        return not (is_index and re.search(r"<script[^>]+docsify", self._tree.page_text(name)))

    def refusal(self, name: str) -> LeftOut | None:
        """Why a file is not published even where a link leads to it."""
        if name in self.names:
            return None
        why = self.left_out.get(name) or self.left_out.get(self._tree.real_name(name) or name)
        if why and why.is_firm:
            return why
        if self._tree.is_lfs_pointer(name):
            return _LFS
        firm = (one for one in self._objections(name) if one and one.is_firm)
        return next((one for one in firm if not self._is_wanted(name, one)), None)

    def _objections(self, name: str) -> Iterator[LeftOut | None]:
        yield _IGNORED if self._tree.git_ignored([name]) else None
        yield PROTECTED if self._is_protected(name) else None
        if project := self.projects.of(name):
            yield from self._rules(project).by_place(name)
        if kind_of_file(name) in SOURCE_KINDS:
            yield self._as_draft(name, self._fields_and_body(name)[0])

    def _as_draft(self, name: str, fields: dict[str, Any]) -> LeftOut | None:
        project = self.projects.of(name)
        by_project = self._rules(project).by_fields(name, fields) if project else None
        return draft(name, fields) or by_project

    def _fields_and_body(self, name: str) -> tuple[dict[str, Any], str]:
        text = self._tree.page_text(name)
        # A notebook's front matter is its first cell.
        if name.endswith(".ipynb") and (cell := _FIRST_CELL.search(text)):
            lines = "".join(re.findall(_STRING, cell[1])).replace("\\n", "\n").replace("\\", "")
            return split_front_matter(lines)[0], text
        return split_front_matter(text)

    def _readable_files(self) -> list[str]:
        root, names = self._tree.root, selection.list_files(self._tree)
        self.left_out |= {f"{name}/": _SUBMODULE for name in self._tree.empty_submodules()}
        theirs = (name for name in names if not is_written_in_place(root / name))
        return [name for name in theirs if not (root / name).is_symlink() or self._follows(name)]

    def _follows(self, link: str) -> bool:
        if self.is_page(link):
            return True
        if self._tree.is_folder(link):
            self.left_out[link] = _LINKED_FOLDER if self._tree.is_served(link) else _LINK
        elif kind_of_file(link):
            self.left_out[link] = _LINK
        return False

    def _documents(self) -> list[str]:
        # With neither code nor a generator, it is a folder of documents, and text files count.
        is_archive = not (self.projects.all or selection.holds_code(self.files))
        names = []
        for name in self.files:
            kind = self.kind_of(name)
            if self._is_document(name, kind) or self._needs_no_link(name, is_archive=is_archive):
                names.append(name)
            elif kind in (None, "openapi"):
                self._note_unread(name, is_archive=is_archive)
            elif kind in (*SOURCE_KINDS, "html"):
                continue
            elif self._is_wanted(name, _DATA):
                names.append(name)
            else:
                self.left_out[name] = _DATA
        return selection.without_twins(names)

    def _needs_no_link(self, name: str, *, is_archive: bool) -> bool:
        is_text = is_archive and selection.is_plain_document(name)
        return (is_text or selection.is_office_or_pdf(name)) and not self.is_built_site

    def _is_document(self, name: str, kind: str | None) -> bool:
        if kind == "openapi":
            is_readable = os.access(self._tree.root / name, os.R_OK) and self.is_page(name)
            return is_readable and self._tree.read(name).is_openapi()
        return kind in (*SOURCE_KINDS, "html") and self.is_page(name)

    def _note_unread(self, name: str, *, is_archive: bool) -> None:
        if suffix := _UNREAD.search(name):
            detail = f"sitefold does not read {suffix[0]} files"
            self.left_out[name] = LeftOut(Reason.UNSUPPORTED_TYPE, detail)
        elif _SCRIPTED_PAGE.search(name) and self.projects.of(name):
            self.left_out[name] = LeftOut(Reason.UNSUPPORTED_TYPE, "only running it makes a page")
        elif is_archive and not (self.is_built_site or names_a_download(name)):
            self.left_out[name] = _OTHER_TYPE

    def _is_wanted(self, name: str, why: LeftOut) -> bool:
        """Whether --keep or --all-variants overrides the reason to leave it out."""
        if why.reason is Reason.OTHER_VARIANT and self._settings.all_variants:
            return True
        patterns = self._settings.keep_patterns
        return bool(patterns) and matches_target(patterns, self._url_of(name))

    def _drop(self, name: str, why: LeftOut | None) -> None:
        if why and name in self.names and (why is _LFS or not self._is_wanted(name, why)):
            del self.names[name]
            self.left_out[name] = why

    def _drop_private(self) -> None:
        for name, why in pelican_drafts(list(self.names), self._tree.page_text).items():
            self._drop(name, why)
        ignored = self._tree.git_ignored(self.names)
        # Where every file is ignored, the user has named a folder of output.
        for name in sorted(ignored) if len(ignored) < len(self.names) else ():
            self._drop(name, _IGNORED)
        for name in list(filter(self._is_protected, self.names)):
            self._drop(name, PROTECTED)

    def _drop_by_place(self) -> None:
        pages = (one.name_of(folder) for one in self.projects.all for folder in one.pages)
        self._docs.update(filter(None, pages))
        for name in list(self.names):
            for why in self._by_place(name):
                self._drop(name, why)

    def _by_place(self, name: str) -> Iterator[LeftOut]:
        project = self.projects.of(name)
        if selection.is_navigation(name, self._tree, project.summary if project else ""):
            yield _NAVIGATION
        yield from self._rules(project).by_place(name) if project else ()
        if self._has_sources and not self.is_built_site:
            is_made = selection.is_built_or_template(name) and self.kind_of(name) == "html"
            if is_made or selection.is_beside_the_docs(self._docs, name):
                yield _BESIDE
        if self._tree.is_lfs_pointer(name):
            yield _LFS

    def _drop_translations(self) -> None:
        sources = {name: None for name in self.names if self.kind_of(name) in SOURCE_KINDS}
        for name in translations(sources, self.projects):
            self._drop(name, _TRANSLATION)

    def _read_sources(self) -> None:
        for name in list(self.names):
            if (kind := self.kind_of(name) or "") in SOURCE_KINDS:
                fields, body = self._fields_and_body(name)
                self._drop(name, None if self._only else self._as_draft(name, fields))
                if name in self.names:
                    self.catalogue.add(name, kind, fields, body)

    def _drop_partials_and_redirects(self) -> None:
        entries = self.catalogue.entries
        for name in list(self.names):
            is_part = _PARTIAL.search(name) or selection.is_plain_document(name)
            if is_part and posixpath.basename(name) in self.catalogue.included:
                self._drop(name, _INCLUDED)
            if name not in self.names:
                entries.pop(name, None)
            elif name in entries and entries[name].redirect:
                self._drop(name, LeftOut(Reason.REDIRECTED, entries[name].redirect))

    def _tell(self, notify: Notify) -> None:
        files = defaultdict(list)
        for name, why in sorted(self.left_out.items()):
            files[why].append(name)
        for why, (first, *rest) in files.items():
            if why not in _WITHOUT_NOTICE and why.reason is not Reason.REDIRECTED:
                others = f" and {len(rest):,} more like it" if rest else ""
                notify(f"Left out {first}{others}: {why.detail}.{_REMEDIES.get(why.reason, '')}")
