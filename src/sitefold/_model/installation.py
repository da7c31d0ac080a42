"""The command that adds an extra to this very installation.

A bare `pip install 'sitefold[pdf]'` is not it: where `pip` belongs to another environment, it
would fetch whatever package has that name in the index.
"""

import json
import shlex
import sys
from importlib.metadata import distribution
from importlib.util import find_spec
from pathlib import Path


def install_command(extra: str) -> str:
    requirement = f"sitefold[{extra}]"
    # uvx runs from an environment in uv's cache, which is not to be changed.
    if Path(sys.prefix).parent.name.startswith("archive-v"):
        return shlex.join(("uvx", "--from", requirement + _origin(), "sitefold"))
    # Both installers keep the sitefold that they find there, and add what the extra needs.
    if find_spec("pip"):
        return shlex.join((sys.executable, "-m", "pip", "install", requirement))
    return shlex.join(("uv", "pip", "install", "--python", sys.executable, requirement))


def _origin() -> str:
    """The end of a requirement for where sitefold came from (PEP 610); empty for an index."""
    record = json.loads(distribution("sitefold").read_text("direct_url.json") or "{}")
    if vcs := record.get("vcs_info"):
        return f" @ {vcs['vcs']}+{record['url']}@{vcs['commit_id']}"
    return f" @ {record['url']}" if record else ""
