from pathlib import Path

from sitefold._cli.console import FAILED, SOME_PAGES_FAILED, notice
from sitefold._cli.progress import showing_progress
from sitefold._client.sync import Sync
from sitefold._jobs.library.shelf import Shelf
from sitefold._model.text import one_line


def sync(folder: Path = Path(), /, *, offline: bool = False) -> int:
    """Add a manual for each direct dependency of a project, at the installed version.

    Args:
        folder: The project's folder.
        offline: Read only the installed files, and fetch no guides.
    """
    results = []
    with showing_progress() as progress:
        for result in Sync(Shelf(), notice, progress, offline).run(folder):
            print(one_line(f"{result.name}: {result.summary}"), flush=True)
            results.append(result)
    ready = sum(result.has_manual for result in results)
    print(f"{ready} of {len(results)} dependencies have a manual.")
    if not ready:
        return FAILED
    print("In the project's folder, try: sitefold search QUERY")
    return 0 if all(result.is_whole for result in results) else SOME_PAGES_FAILED
