"""What the library keeps about a manual."""

from typing import Any

import msgspec


class Guides(msgspec.Struct, frozen=True, kw_only=True):
    """The docs that a package's manual takes from its repository or its site."""

    source: str = ""
    """Empty if its metadata leads to none."""
    is_of_the_version: bool = True
    shortfall: str = ""
    """Why some are missing."""

    @property
    def is_worth_a_retry(self) -> bool:
        """Not after a version's git tag was read, since that would give the same again."""
        return bool(self.shortfall) and not (self.source and self.is_of_the_version)


class ManualRecord(msgspec.Struct, frozen=True, kw_only=True):
    """How to build a manual again, and the last build's figures. It holds no secret."""

    sources: tuple[str, ...] = ()
    settings: dict[str, dict[str, Any]] = {}
    """Those that are not the defaults, by section."""
    by_agent: bool = False
    needs_login: bool = False
    pages: int = 0
    size: int = 0
    """In bytes, with its state and its index."""
    updated: str = ""
    registry: str = ""
    """For a manual that `sync` made: pypi or npm. The rest is for those alone."""
    fingerprint: str = ""
    """Of the installed files, and of the release that read them."""
    contents: str = ""
    """Such as "12 definitions, 1 document"."""
    unread: tuple[str, ...] = ()
    guides: Guides | None = None
    """None until a sync has looked for them."""
