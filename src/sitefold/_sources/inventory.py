"""Which files of a folder are published, and why each of the others is not."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

from sitefold._formats.configs import texts
from sitefold._formats.data import as_dict
from sitefold._formats.front_matter import split_front_matter
from sitefold._formats.signatures import is_written_in_place
from sitefold._model.kinds import names_a_download
from sitefold._model.reasons import Reason
from sitefold._model.work import Notify
from sitefold._sources import selection
from sitefold._sources.catalogue import Catalogue
from sitefold._sources.files import kind_of_file
from sitefold._sources.htaccess import PROTECTED, protection_in
from sitefold._sources.projects import Project, Projects
from sitefold._sources.selection import SOURCE_KINDS
from sitefold._sources.translations import Declared, translations
from sitefold._sources.tree import Tree
from sitefold._sources.unpublished import LeftOut, ProjectRules, draft

INDEXES = ("index.html", "index.htm")

_UNREAD = re.compile(
    r"(?i)\.(?:a(?:scii)?doc|tex(?:i|info)?|textile|org|pod|[rm]doc|dita|mediawiki|typ)$"
)
_SCRIPTED_PAGE = re.compile(r"(?:^|/)src/pages/(?:[^_][^/]*/)*[^_/][^/]*\.(?:[jt]sx?|astro)$")
_PARTIAL = re.compile(r"(?:^|/)(?:_?(?:snippets|partials|parts|includes)/|_(?!index)[^/]*$)")
_STRING = r'"((?:[^"\\]|\\.)*+)"'
_FIRST_CELL = re.compile(rf'"source":\s*\[?\s*((?:{_STRING},?\s*)*+)')
_JUPYTEXT = re.compile(r"^# (?:%%|  jupytext:)", re.MULTILINE)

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
_UNTOLD = (_NAVIGATION, _INCLUDED, _DATA, _OTHER_TYPE)
_KEPT_ON_REQUEST = (Reason.GIT_IGNORED, Reason.PROTECTED, Reason.DRAFT, Reason.NOT_A_PAGE)
_REMEDIES = dict.fromkeys(_KEPT_ON_REQUEST, " --keep PATTERN publishes one.")
_REMEDIES[Reason.OTHER_VARIANT] = " --all-variants publishes them."


class Wanted(NamedTuple):
    """What the user asks for beyond the defaults."""

    keeps: Callable[[str], bool]
    all_variants: bool


class Inventory:
    def __init__(
        self,
        tree: Tree,
        only: str | None,
        wanted: Wanted,
        url_of: Callable[[str], str],
        notify: Notify,
    ) -> None:
        """`only` is the one file that the user named, which no rule leaves out."""
        self._tree, self._wanted = tree, wanted
        self._is_protected = protection_in(tree)
        self.left_out: dict[str, LeftOut] = {}
        self.files = [only] if only else self._readable(list(selection.list_files(tree)))
        has_sources = any(kind_of_file(name) in SOURCE_KINDS for name in self.files)
        docs = selection.docs_folders(self.files, tree.root.name)
        near = [name for name in self.files if not selection.is_beside_the_docs(docs, name)]
        # Sphinx's sources may all be named .txt, and Jekyll's .html.
        has_project = has_sources or not {"conf.py", "_config.yml"}.isdisjoint(self.files)
        self.projects = Projects(tree, near if has_project else [], notify)
        self._rules = {one.root: ProjectRules(one) for one in self.projects.all}
        self.is_built_site = not only and any(
            self.is_page(name) and self.kind_of(name) == "html" for name in INDEXES
        )
        self.catalogue = Catalogue(tree, self.projects, url_of)
        self.names = dict.fromkeys(self.files) if only else self._documents()
        if not only:
            self._drop_ignored()
            for name in list(filter(self._is_protected, self.names)):
                self._drop(name, PROTECTED)
            self._drop_by_place(docs if has_sources and not self.is_built_site else None)
            self._drop_translations()
        self._read_sources(is_named=bool(only))
        self._tell(notify)

    def kind_of(self, name: str) -> str | None:
        """A project may make sources of files that are named like something else."""
        kind = kind_of_file(name)
        project = self.projects.of(name) if kind not in SOURCE_KINDS else None
        if not (project and project.place_of(name)):
            return kind
        if kind == "html" and project.generator.templates:
            return "markdown" if self._tree.page_text(name).startswith(("---", "+++")) else kind
        if name.endswith(".py") and _is_notebook(project, name):
            return "notebook"
        return "rst" if posixpath.splitext(name)[1] in _rst_suffixes(project) else kind

    def is_page(self, name: str) -> bool:
        """Docsify's index.html only shows the Markdown beside it, which is read anyway."""
        if not (self._tree.is_served(name) and self._tree.is_file(name)):
            return False
        if is_written_in_place(self._tree.root / name):
            return False
        is_index = posixpath.basename(name) in INDEXES
        return not (is_index and re.search(r"<script[^>]+docsify", self._tree.page_text(name)))

    def refusal(self, name: str) -> LeftOut | None:
        """Why a file is not published even where a link leads to it."""
        real = self._tree.real_name(name) or name
        if name in self.names:
            return None
        why = self.left_out.get(name) or self.left_out.get(real)
        if why and why.is_firm:
            return why
        if self._tree.is_lfs_pointer(name):
            return _LFS
        firm = (one for one in self._objections(name) if one.is_firm and self._counts(name, one))
        return next(firm, None)

    def _objections(self, name: str) -> list[LeftOut]:
        project = self.projects.of(name)
        found = [_IGNORED] * bool(self._tree.git_ignored([name]))
        found += [PROTECTED] * self._is_protected(name)
        found += self._rules[project.root].by_place(name) if project else []
        if kind_of_file(name) in SOURCE_KINDS:
            found += filter(None, [self._as_draft(name, self._fields_and_body(name)[0])])
        return found

    def _as_draft(self, name: str, fields: dict[str, Any]) -> LeftOut | None:
        project = self.projects.of(name)
        by_project = self._rules[project.root].by_fields(name, fields) if project else None
        return draft(name, fields) or by_project

    def _fields_and_body(self, name: str) -> tuple[dict[str, Any], str]:
        text = self._tree.page_text(name)
        # A notebook's front matter is its first cell.
        if name.endswith(".ipynb") and (cell := _FIRST_CELL.search(text)):
            lines = "".join(re.findall(_STRING, cell[1])).replace("\\n", "\n").replace("\\", "")
            return split_front_matter(lines)[0], text
        return split_front_matter(text)

    def _readable(self, names: list[str]) -> list[str]:
        names = [name for name in names if not is_written_in_place(self._tree.root / name)]
        for name in self._tree.empty_submodules():
            self.left_out[f"{name}/"] = _SUBMODULE
        links = {name for name in names if (self._tree.root / name).is_symlink()}
        for name in links:
            is_folder = (self._tree.root / name).is_dir()
            if is_folder and self._tree.is_served(name):
                self.left_out[name] = LeftOut(Reason.DUPLICATE, "it links to a folder that is read")
            elif (is_folder or kind_of_file(name)) and not self.is_page(name):
                self.left_out[name] = _LINK
        return [name for name in names if name not in links or self.is_page(name)]

    def _documents(self) -> dict[str, None]:
        is_archive = not (self.projects.all or selection.holds_code(self.files))
        names = []
        for name in self.files:
            kind = self.kind_of(name)
            is_loose = selection.is_paper(name) or (
                is_archive and selection.is_plain_document(name)
            )
            if self._is_document(name, kind) or (is_loose and not self.is_built_site):
                names.append(name)
            elif kind in (None, "openapi"):
                self._note_unread(name, is_archive=is_archive)
            elif kind not in (*SOURCE_KINDS, "html"):
                names += [name] * self._wanted.keeps(name)
                self.left_out |= {} if self._wanted.keeps(name) else {name: _DATA}
        return dict.fromkeys(selection.without_twins(names))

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

    def _counts(self, name: str, why: LeftOut) -> bool:
        is_wanted_variant = why.reason is Reason.OTHER_VARIANT and self._wanted.all_variants
        return not (is_wanted_variant or self._wanted.keeps(name))

    def _drop(self, name: str, why: LeftOut | None) -> None:
        if why and name in self.names and self._counts(name, why):
            del self.names[name]
            self.left_out[name] = why

    def _drop_ignored(self) -> None:
        ignored = self._tree.git_ignored(self.names)
        # Where every file is ignored, the user has named a folder of output.
        for name in sorted(ignored) if len(ignored) < len(self.names) else ():
            self._drop(name, _IGNORED)

    def _drop_by_place(self, docs: set[str] | None) -> None:
        """`docs` are the folders known to hold docs; None where nothing lies beside the docs."""
        if docs is not None:
            pages = (one.name_of(folder) for one in self.projects.all for folder in one.pages)
            docs = {*docs, *filter(None, pages)}
        for name in list(self.names):
            project = self.projects.of(name)
            if selection.is_navigation(name, self._tree, project.summary if project else ""):
                self._drop(name, _NAVIGATION)
            for why in self._rules[project.root].by_place(name) if project else ():
                self._drop(name, why)
            is_made = selection.is_made_or_template(name) and self.kind_of(name) == "html"
            if docs is not None and (is_made or selection.is_beside_the_docs(docs, name)):
                self._drop(name, _BESIDE)
            if name in self.names and self._tree.is_lfs_pointer(name):
                del self.names[name]
                self.left_out[name] = _LFS

    def _drop_translations(self) -> None:
        def declared(name: str) -> Declared:
            project = self.projects.of(name) or self.projects.unknown
            return Declared(project.language, project.languages, project.name_of(project.main))

        sources = {name: None for name in self.names if self.kind_of(name) in SOURCE_KINDS}
        for name in translations(sources, declared, self._tree.page_text):
            self._drop(name, LeftOut(Reason.OTHER_VARIANT, "it is a translation"))

    def _read_sources(self, *, is_named: bool) -> None:
        catalogue = self.catalogue
        for name in list(self.names):
            if (kind := self.kind_of(name)) not in SOURCE_KINDS:
                continue
            fields, body = self._fields_and_body(name)
            if not is_named:
                self._drop(name, self._as_draft(name, fields))
            if name in self.names:
                catalogue.enter(name, kind or "", fields, body)
        for name in list(self.names):
            is_part = _PARTIAL.search(name) or selection.is_plain_document(name)
            if is_part and posixpath.basename(name) in catalogue.included:
                self._drop(name, _INCLUDED)
            if name not in self.names:
                catalogue.entries.pop(name, None)
            elif (entry := catalogue.entries.get(name)) and entry.redirect:
                self._drop(name, LeftOut(Reason.REDIRECTED, entry.redirect))
        catalogue.close()

    def _tell(self, notify: Notify) -> None:
        told = {n: why for n, why in self.left_out.items() if why not in _UNTOLD}
        examples = {why: name for name, why in sorted(told.items(), reverse=True)}
        for why, count in Counter(told[name] for name in sorted(told)).items():
            if why.reason not in (Reason.REDIRECTED, Reason.DUPLICATE):
                others = f" and {count - 1:,} more like it" if count > 1 else ""
                remedy = _REMEDIES.get(why.reason, "")
                notify(f"Left out {examples[why]}{others}: {why.detail}.{remedy}")


def _rst_suffixes(project: Project) -> list[str]:
    """Sphinx reads as reStructuredText whatever `source_suffix` names."""
    stated = project.config.get("source_suffix")
    named = [key for key, kind in as_dict(stated).items() if kind == "restructuredtext"]
    return named or texts(project.config, "source_suffix")


def _is_notebook(project: Project, name: str) -> bool:
    """mkdocs-jupyter makes pages of scripts in jupytext's formats."""
    if "mkdocs-jupyter" not in project.plugins:
        return False
    is_listed = project.path_of(name, project.main) in texts(project.config, "nav", "nav.**.*")
    return is_listed or _JUPYTEXT.search(project.tree.page_text(name)) is not None
