import json
from pathlib import Path

from sitefold._mirror import catch_up


def changes(folder: Path, /, *, since: str = "") -> None:
    """Print, as JSON lines, the pages and chunks that changed, and last the new cursor.

    Args:
        folder: The mirror.
        since: An earlier run's cursor, or "previous" for the latest changes. Default: from nothing.
    """
    for change in catch_up.changes(folder, since):
        print(json.dumps(change.to_dict()))
