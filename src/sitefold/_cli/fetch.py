"""`sitefold fetch`, also called `scrape`."""

import asyncio
import json
import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from sitefold._cli.console import notice
from sitefold._cli.flags import chunk_budget
from sitefold._cli.page import Loaded, PageFlags, load_page
from sitefold._config.environment import saving_folder
from sitefold._jobs.saving import save_page
from sitefold._model.errors import UsageError
from sitefold._model.files import write_whole
from sitefold._model.retrieval import cited
from sitefold._sources.arguments import is_local, local_path

Format = Literal["markdown", "text", "cited", "json"]

_STANDARD_OUTPUT = "-"


def fetch(
    source: str,
    /,
    *,
    format: Format = "markdown",
    as_json: Annotated[bool, Parameter(name="--json")] = False,
    chunks: bool = False,
    chunk_tokens: int | None = None,
    report: Path | None = None,
    output: Annotated[str | None, Parameter(alias="-o")] = None,
    save: bool = False,
    folder: Annotated[Path | None, Parameter(name="--dir")] = None,
    save_html: bool = False,
    flags: PageFlags | None = None,
) -> None:
    """Print one URL, file or standard input as Markdown.

    Parameters
    ----------
    source
        A URL; a file, such as HTML, Markdown or PDF; or - for standard input.
    format
        cited is Markdown that ends with its source; json is the whole audit record.
    as_json
        The same as --format json.
    chunks
        Print the page's chunks as JSON lines, as a build writes them.
    chunk_tokens
        The most tokens in a chunk.
    report
        Also write the audit record to this JSON file.
    output
        Write to this file or folder instead of printing. With --save or --dir, it is in that one.
    save
        Save the Markdown under the page's title, never over another page's file.
    folder
        The folder to save in. Default: $OUTPUT_DIR, or else output.
    save_html
        Save the raw HTML beside the Markdown.
    """
    flags = flags or PageFlags()
    if save_html and flags.llms is None:
        # A site that is asked for Markdown may send no HTML at all.
        flags = replace(flags, llms="disabled")
    format = "json" if as_json else format
    if chunks and format != "markdown":
        raise UsageError("--chunks is a format of its own. Leave out --format and --json.")
    budget = chunk_budget(flags.config, chunks=chunks, tokens=chunk_tokens)
    if save or (save_html and not output):
        folder = folder or saving_folder()
    file, folder = _destination(output, folder, ".jsonl" if chunks else ".md")
    if save_html and file and file.suffix.lower() == ".html":
        raise UsageError("--save-html would overwrite --output. Give --output a .md name.")
    _require_distinct(local_path(source) if is_local(source) else None, file, report)
    page = asyncio.run(load_page(source, flags, is_cited=chunks))
    for warning in page.document.warnings:
        notice(f"warning: {warning}")
    if report:
        write_whole(report, _formatted(page, "json").encode())
    html = page.html if save_html else None
    content = _chunks(page, budget) if budget else _formatted(page, format)
    if file:
        _save_as(file, content, html)
    elif folder:
        name = Path(source).stem if is_local(source) and not page.document.title else None
        notice(f"Saved {save_page(page.document, folder, name=name, html=html)}")
    if not file and (not folder or chunks or format != "markdown"):
        sys.stdout.write(content)


def _destination(
    output: str | None, folder: Path | None, suffix: str
) -> tuple[Path | None, Path | None]:
    """The file to write, or else the folder in which the page's title names one."""
    if not output or output == _STANDARD_OUTPUT:
        return None, folder
    path = folder / output if folder else Path(output)
    if output.endswith(("/", os.sep)) or path.is_dir():
        return None, path
    return path if path.suffix or path.exists() else path.with_suffix(suffix), None


def _require_distinct(*paths: Path | None) -> None:
    files = [path.resolve() for path in paths if path and not path.is_char_device()]
    if len(set(files)) < len(files):
        raise UsageError("The source, --output and --report must be different files.")


def _formatted(page: Loaded, format: Format) -> str:
    if format == "json":
        return json.dumps(page.record(), indent=2, ensure_ascii=False) + "\n"
    if format == "cited" and page.url:
        return cited(page.document.markdown, page.url)
    return (page.document.text if format == "text" else page.document.markdown).rstrip("\n") + "\n"


def _chunks(page: Loaded, tokens: int) -> str:
    from sitefold._mirror.chunks import document_chunk_lines

    return document_chunk_lines(page.document, page.url or "", tokens).decode()


def _save_as(path: Path, content: str, html: bytes | None) -> None:
    write_whole(path, content.encode())
    if html is not None:
        write_whole(path.with_suffix(".html"), html)
    notice(f"Saved {path}")
