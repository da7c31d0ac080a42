"""What a page's markup says about its links, beyond where they lead."""

from enum import StrEnum
from typing import NamedTuple


class LinkSign(StrEnum):
    """From the weakest to the strongest."""

    DESCRIBED = "described"
    """Its address has a word such as "delete", and its label is no command."""
    VERB = "verb"
    """Its label may be a command, such as "Watch" or "Remove stains"."""
    NOFOLLOW = "nofollow"
    COMMAND = "command"
    """Its label is a bare command, such as "Delete" or "Log out"."""
    CONTROL = "control"
    """A command that is set as a button, or stands among the page's controls."""
    TRIGGER = "trigger"
    """A command on a nofollow link, or a bare icon whose URL has a verb."""
    METHOD = "method"
    """A script sends it with another method than GET."""
    CONFIRMED = "confirmed"
    """It asks "Are you sure?", or carries a token in an attribute."""
    SIGN_OUT = "sign_out"
    """A control that logs out."""


ACTING = (LinkSign.CONFIRMED, LinkSign.SIGN_OUT)
"""The signs that hold for the address, and not only for the one link."""


class Login(StrEnum):
    """What a page shows of its reader's login."""

    UNKNOWN = ""
    OFFERED = "offered"
    ACTIVE = "active"


class LinkNotes(NamedTuple):
    signs: tuple[tuple[str, LinkSign], ...] = ()
    in_content: tuple[int, ...] = ()
    """Which of the outlinks, by position, stand in the content and not only around it."""
    login: Login = Login.UNKNOWN
    software: str = ""
    """The name of the page's software, if its tools are known."""
    is_manual: bool = False
    """A generator of manuals made the page, so its links lead to files."""
    is_listing: bool = False
    """Its software says that it is an archive or the like."""
    is_tool: bool = False
    """Its software says that it is a tool, such as a search."""
    tool_prefix: str = ""
    """What the names of its software's tools open with, in the site's language."""
