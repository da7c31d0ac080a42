"""`sitefold add`, `list`, `update` and `remove`: the user's library of manuals."""

import asyncio
import json as json_format
from pathlib import Path

from sitefold._cli.console import FAILED, SOME_PAGES_FAILED, notice
from sitefold._cli.flags import AllowMassRemoval, CrawlFlags, Repeatable
from sitefold._cli.progress import showing_progress
from sitefold._cli.summary import exit_code, summary_lines
from sitefold._client.librarian import Librarian
from sitefold._config.loading import layer_settings
from sitefold._jobs.library.names import Label, listed, parse_label
from sitefold._jobs.library.shelf import Shelf
from sitefold._model.errors import SitefoldError, UsageError
from sitefold._model.settings import Settings
from sitefold._model.text import one_line, shorten

_EMPTY = "The library is empty. Add a manual with: sitefold add NAME[@VERSION] SOURCE"


def add(
    name: str, /, *sources: str, config: Path | None = None, flags: CrawlFlags | None = None
) -> int:
    """Build a manual into the library.

    Args:
        name: NAME or NAME@VERSION. A manual of that name and version is replaced.
        sources: Start URLs, or one folder, file or git+URL. A package's folder gives its API too.
        config: A config file, whose settings are remembered too. Default: none.
    """
    label, flags = parse_label(name), flags or CrawlFlags()
    if not sources:
        raise UsageError(
            f"Name a source too, as in: sitefold add {label} https://docs.example.com/"
        )
    if flags.state_dir:
        raise UsageError("The library keeps the state, so leave out --state-dir.")
    settings = layer_settings(Settings(), config, notify=notice, **vars(flags))
    with showing_progress() as progress:
        report = asyncio.run(Librarian(Shelf(), notice, progress).add(label, sources, settings))
    print(*summary_lines(report), f"Search it with: sitefold search {label} QUERY", sep="\n")
    return exit_code(report)


def list_manuals(*, json: bool = False) -> None:
    """Show the library's manuals.

    Args:
        json: Print an array, with sizes in bytes and each mirror's folder.
    """
    shelf = Shelf()
    manuals = shelf.manuals()
    if json:
        entries = [
            {
                **label._asdict(),
                "source": " ".join(record.sources),
                "pages": record.pages,
                "size": record.size,
                "updated": record.updated,
                "added_by": "agent" if record.by_agent else "person",
                "folder": str(shelf.mirror(label)),
            }
            for label, record in manuals.items()
        ]
        print(json_format.dumps(entries, indent=2, ensure_ascii=False))
        return
    if not manuals:
        notice(_EMPTY)
        return
    rows = [("NAME", "VERSION", "PAGES", "SIZE", "UPDATED", "SOURCE")]
    for (name, version), record in manuals.items():
        source = one_line(" ".join(record.sources)) + " (added by an agent)" * record.by_agent
        size = f"{record.size / 1e6:,.1f} MB"
        rows.append((name, version or "-", f"{record.pages:,}", size, record.updated[:10], source))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())


def update(
    name: str = "", /, *, header: Repeatable = None, allow_mass_removal: AllowMassRemoval = False
) -> int:
    """Build the library's manuals again.

    Args:
        name: NAME or NAME@VERSION. Default: every manual.
        header: "Name: value", for a named manual that needs a login. Repeatable.
    """
    if header and not name:
        raise UsageError("--header is one site's secret, so name the manual that it is for.")
    shelf = Shelf()
    manuals = shelf.manuals()
    labels = [shelf.find(name)] if name else list(manuals)
    if not labels:
        notice(_EMPTY)
    if synced := [label for label in labels if manuals[label].registry]:
        notice(
            f"Left to sitefold sync, in the projects that use them: {shorten(listed(synced), 200)}"
        )
    headers = (header or []) if name else None
    codes = {
        _update(shelf, one, headers, allow_mass_removal) for one in labels if one not in synced
    }
    if codes == {FAILED}:
        return FAILED
    return SOME_PAGES_FAILED if any(codes) else 0


def _update(shelf: Shelf, label: Label, headers: list[str] | None, allow_mass_removal: bool) -> int:
    print(f"Updating {label}", flush=True)
    try:
        with showing_progress() as progress:
            librarian = Librarian(shelf, notice, progress)
            updating = librarian.update(label, headers, allow_mass_removal=allow_mass_removal)
            report = asyncio.run(updating)
    except SitefoldError as error:
        notice(f"sitefold: {label} was not updated. {error}")
        return FAILED
    print(*summary_lines(report), sep="\n")
    return exit_code(report)


def remove(name: str, /) -> None:
    """Delete a manual from the library, with its state and its index.

    Args:
        name: NAME or NAME@VERSION. A name alone means the project's version, or else the newest.
    """
    print(f"Removed {Shelf().remove(name)}")
