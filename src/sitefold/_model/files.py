"""What holds for any file that a user names or that sitefold writes."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike

from sitefold._model.errors import UsageError

StrPath = str | PathLike[str]

_DEVICE = re.compile(r"(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[\d¹²³]) *(?=\.|$)", re.I)


def is_device_name(name: str) -> bool:
    """Whether Windows takes a file of this name for a device."""
    return _DEVICE.match(name) is not None


@contextmanager
def explained_if_unreadable(name: str, remedy: str = "") -> Iterator[None]:
    """Goes around reading a user's text file. `remedy` is for one that cannot be opened."""
    try:
        yield
    except UnicodeDecodeError:
        # The error holds the file's bytes, which may be secret.
        raise UsageError(f"Cannot read {name}: it is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise UsageError(f"Cannot read {name}: {error.strerror}. {remedy}".rstrip()) from error
