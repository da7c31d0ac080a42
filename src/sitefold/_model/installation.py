"""The command that adds an extra to the running installation.

A bare `pip install 'sitefold[pdf]'` is unsafe: if that `pip` belongs to another environment, it
fetches whatever package has the name in the index.
"""

import shlex
import sys
from importlib.util import find_spec


def install_command(extra: str) -> str:
    requirement = f"sitefold[{extra}]"
    # Both installers keep the sitefold that they find there, and add what the extra needs.
    if find_spec("pip"):
        return shlex.join((sys.executable, "-m", "pip", "install", requirement))
    return shlex.join(("uv", "pip", "install", "--python", sys.executable, requirement))
