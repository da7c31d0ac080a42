"""Reading a user's file with clear errors, and writing a file atomically."""

import errno
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from sitefold._model.errors import UsageError

StrPath = str | PathLike[str]

_OPEN_STREAM = re.compile(r"/dev/(?:std|fd/)|/proc/")
_DEVICE = re.compile(r"(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[\d¹²³]) *(?=\.|$)", re.I)


def is_device_name(name: str) -> bool:
    """Whether Windows takes a file of this name for a device."""
    return _DEVICE.match(name) is not None


@contextmanager
def explained_if_unreadable(name: str, remedy: str = "") -> Iterator[None]:
    """Turns errors in reading a user's text file into a UsageError. `remedy` is for an OSError."""
    try:
        yield
    except UnicodeDecodeError:
        # The error holds the file's bytes, which may be secret.
        raise UsageError(f"Cannot read {name}: it is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise UsageError(f"Cannot read {name}: {error.strerror}. {remedy}".rstrip()) from error


def write_whole(path: Path, content: bytes | bytearray) -> None:
    """Write a file so that a full disk or a kill leaves the old one as it was."""
    path.parent.mkdir(parents=True, exist_ok=True)
    target = path.resolve()
    if not _can_be_replaced(path, target):
        path.write_bytes(content)
        return
    draft = target.with_name(f".{os.urandom(6).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            if target.exists():
                draft.chmod(target.stat().st_mode)
            file.write(content)
        draft.replace(target)
    except OSError as error:
        if error.errno != errno.EBUSY:
            raise OSError(error.errno, error.strerror, str(path)) from error
        # A file that is bind-mounted into a container cannot be renamed over.
        path.write_bytes(content)
    finally:
        draft.unlink(missing_ok=True)


def _can_be_replaced(path: Path, target: Path) -> bool:
    if _OPEN_STREAM.match(path.as_posix()) or (os.name == "nt" and is_device_name(path.name)):
        return False
    if not target.exists():
        return True
    return target.is_file() and os.access(target, os.W_OK) and os.access(target.parent, os.W_OK)
