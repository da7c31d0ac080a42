"""What a test needs of the system that it runs on."""

import os
import sys

import pytest

MUST_HAVE_PROGRAMS = bool(os.environ.get("CI")) and sys.platform == "linux"
"""Where .ci/run has installed them, a missing program fails a test, which would otherwise skip."""

needs_posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals, limits or pipes")
needs_permissions = pytest.mark.skipif(
    os.name != "posix" or os.geteuid() == 0, reason="needs an account that file modes hold back"
)
