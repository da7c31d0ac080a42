"""A Jupyter notebook: its prose, its code, and the text that the code printed."""

import re
from collections.abc import Iterator
from dataclasses import replace

import msgspec

from sitefold._extract.kinds.markdown import read_markdown
from sitefold._formats.cells import cell_defaults, shown_parts, without_options
from sitefold._formats.configs import text as setting, texts
from sitefold._formats.data import as_dict
from sitefold._formats.front_matter import split_front_matter
from sitefold._formats.markdown import code_block
from sitefold._model.document import Document, ExtractOptions
from sitefold._model.errors import ExtractionError
from sitefold._model.reasons import Reason
from sitefold._model.snapshot import Snapshot

_COLOURS = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
# What Python prints in place of a figure or a widget.
_STAND_IN = re.compile(r"\[?<[\w.]+(?: (?:size|object|at) [^<>]*)?>\]?")
_SCRIPT_HEADER = re.compile(r"\A(?:#.*coding.*\n|#!.*\n)*# ---\n(?:#.*\n)*?# ---\n")
_CELL_MARK = re.compile(r"^# ?%%(.*)\n", re.MULTILINE)
_COMMENT_BLOCK = re.compile(r"(?:\A\n?|(?<=\n\n))((?:#.*\n)++)(?=\n|\Z)")
_PROSE_MARKS = re.compile(r'^# ?|\A"""\n?|"""\Z', re.MULTILINE)

_Text = str | list[str]


class _Output(msgspec.Struct):
    text: _Text = ""
    data: dict[str, object] = {}
    ename: str = ""
    evalue: str = ""


class _Cell(msgspec.Struct):
    cell_type: str
    source: _Text = ""
    outputs: list[_Output] = []
    metadata: dict[str, object] = {}


class _Notebook(msgspec.Struct):
    cells: list[_Cell]
    metadata: dict[str, object] = {}


def read_notebook(page: Snapshot, options: ExtractOptions) -> Document:
    notebook = _script(page.text()) if page.url.endswith(".py") else _decoded(page)
    language = setting(notebook.metadata, "language_info.name", "kernelspec.language")
    opening = "".join(_joined(cell.source) for cell in notebook.cells[:1])
    defaults = as_dict(page.surroundings and page.surroundings.variables.get("execute"))
    defaults = defaults | cell_defaults(split_front_matter(opening)[0])
    blocks = (block for cell in notebook.cells for block in _blocks(cell, language, defaults))
    markdown = "\n\n".join(blocks).encode()
    as_markdown = replace(page, body=markdown, content_type="text/markdown; charset=utf-8")
    return replace(read_markdown(as_markdown, options), extractor="notebook")


def _script(text: str) -> _Notebook:
    """In jupytext's percent format, "# %%" opens a cell. In its light one, a blank line does."""
    text = _SCRIPT_HEADER.sub("", text.replace("\r\n", "\n"))
    if _CELL_MARK.search(text):
        first, *rest = _CELL_MARK.split(text)
        parts = [("", first), *zip(rest[::2], rest[1::2], strict=True)]
    else:
        pieces = _COMMENT_BLOCK.split(text)
        parts = [("[md]" * (number % 2), piece) for number, piece in enumerate(pieces)]
    cells = []
    for options, source in parts:
        is_prose = re.search(r"\[(?:markdown|md)\]", options)
        source = _PROSE_MARKS.sub("", source.strip("\n")) if is_prose else source
        tags = re.findall(r"remove[-_]\w+", options)
        cells.append(_Cell("markdown" if is_prose else "code", source, metadata={"tags": tags}))
    return _Notebook(cells, {"kernelspec": {"language": "python"}})


def _decoded(page: Snapshot) -> _Notebook:
    try:
        return msgspec.json.decode(page.text(), type=_Notebook)
    except (msgspec.DecodeError, RecursionError) as error:
        message = (
            f"{page.url or 'The input'} is not a notebook of format 4 ({error}). "
            "Save it again with Jupyter."
        )
        raise ExtractionError(message, Reason.EXTRACTION_FAILED, page.url) from error


def _blocks(cell: _Cell, language: str, defaults: dict[str, bool]) -> Iterator[str]:
    source, tags = _joined(cell.source), texts(cell.metadata, "tags")
    if not source.strip() or cell.metadata.get("nbsphinx") == "hidden":
        return
    if cell.cell_type == "code":
        shown = shown_parts(source, defaults, tags=tags)
        yield from [code_block(without_options(source), language)] if shown.code else ()
        yield from filter(None, map(_output, cell.outputs)) if shown.output else ()
    elif shown_parts("", {}, tags=tags).code:
        is_prose = cell.cell_type == "markdown" or source.startswith("---\n")
        yield source if is_prose else code_block(without_options(source), "")


def _output(output: _Output) -> str:
    if markdown := _joined(output.data.get("text/markdown")):
        return markdown
    error = output.ename and f"{output.ename}: {output.evalue}"
    text = _COLOURS.sub("", _joined(output.text or output.data.get("text/plain") or error))
    return code_block(text, "output") if text.strip() and not _STAND_IN.fullmatch(text) else ""


def _joined(text: object) -> str:
    lines = text if isinstance(text, list) else [text]
    return "".join(line for line in lines if isinstance(line, str)).strip("\n")
