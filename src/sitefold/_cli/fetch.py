import asyncio
import json
import os
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from sitefold._cli.console import notice
from sitefold._cli.flags import ChunkFlags
from sitefold._cli.page import Loaded, PageFlags, load_page
from sitefold._config.environment import saving_folder
from sitefold._jobs.saving import save_page
from sitefold._model.errors import UsageError
from sitefold._model.files import write_whole
from sitefold._model.retrieval import cited
from sitefold._sources.arguments import is_local, local_path

Format = Literal["markdown", "text", "cited", "json"]

_STANDARD_OUTPUT = "-"


@Parameter(name="*")
@dataclass(kw_only=True)
class SaveFlags:
    output: Annotated[str | None, Parameter(alias="-o")] = None
    """Write to this file or folder, which is inside that of --save or --dir."""
    save: bool = False
    """Save the Markdown under the page's title, never over another page's file."""
    dir: Path | None = None
    """The folder to save in. Default: output."""
    save_html: bool = False
    """Save the raw HTML beside the Markdown."""

    def destination(self, suffix: str) -> tuple[Path | None, Path | None]:
        """The file to write, or else the folder in which to save the page under its title."""
        output, folder = self.output, self.dir
        if self.save or (self.save_html and not output):
            folder = folder or saving_folder()
        if not output or output == _STANDARD_OUTPUT:
            return None, folder
        path = Path(folder or "", output)
        if output.endswith(("/", os.sep)) or path.is_dir():
            return None, path
        file = path if path.suffix or path.exists() else path.with_suffix(suffix)
        if self.save_html and file.suffix.lower() == ".html":
            raise UsageError("--save-html would overwrite --output. Give --output a .md name.")
        return file, None


def fetch(
    source: str,
    /,
    *,
    format: Annotated[Format, Parameter(show_choices=False)] = "markdown",
    as_json: Annotated[bool, Parameter(name="--json")] = False,
    chunking: ChunkFlags | None = None,
    report: Path | None = None,
    saving: SaveFlags | None = None,
    flags: PageFlags | None = None,
) -> None:
    """Print one URL, file or standard input as Markdown.

    Args:
        source: A URL; a file, such as HTML, Markdown or PDF; or - for standard input.
        format: markdown, text, or cited, which is Markdown that ends with its source.
        as_json: Print the audit record.
        report: Also write the audit record to this JSON file.
    """
    flags, saving = flags or PageFlags(), saving or SaveFlags()
    if saving.save_html and flags.llms is None:
        # A site that is asked for Markdown may send no HTML at all.
        flags = replace(flags, llms="disabled")
    budget = chunking.budget(flags.config) if chunking else None
    format = _chosen_format(format, as_json=as_json, is_chunked=bool(budget))
    file, folder = saving.destination(".jsonl" if budget else ".md")
    _require_distinct(local_path(source) if is_local(source) else None, file, report)
    page = asyncio.run(load_page(source, flags, is_cited=bool(budget)))
    for warning in page.document.warnings:
        notice(f"warning: {warning}")
    if report:
        write_whole(report, _formatted(page, "json").encode())
    html = page.html if saving.save_html else None
    content = _chunks(page, budget) if budget else _formatted(page, format)
    if file:
        _save_as(file, content, html)
        return
    if folder:
        name = Path(source).stem if is_local(source) and not page.document.title else None
        notice(f"Saved {save_page(page.document, folder, name=name, html=html)}")
    if not folder or budget or format != "markdown":
        sys.stdout.write(content)


def _chosen_format(format: Format, *, as_json: bool, is_chunked: bool) -> Format:
    if is_chunked and (as_json or format != "markdown"):
        raise UsageError("--chunks is a format of its own. Leave out --format and --json.")
    return "json" if as_json else format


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
