"""`sitefold changes`."""

import json
from pathlib import Path

from sitefold._mirror import catch_up


def changes(folder: Path, /, *, since: str = "") -> None:
    """Print, as JSON lines, the pages and chunks that moved, and last the new cursor.

    Parameters
    ----------
    folder
        The mirror.
    since
        The cursor that an earlier run printed, or "previous" for what the latest build that
        changed anything changed. Without it, everything is printed as added.
    """
    for change in catch_up.changes(folder, since):
        print(json.dumps(change.to_dict()))
