"""What a page's markup says about its links, such as whether they could change the site."""

from enum import StrEnum
from typing import NamedTuple


class LinkSign(StrEnum):
    """Evidence that a link could change the site, from the weakest to the strongest."""

    DESCRIBED = "described"
    """Its address has a word such as "delete", and its label is no command."""
    VERB = "verb"
    """Its label may be a command, such as "Watch" or "Remove stains"."""
    NOFOLLOW = "nofollow"
    COMMAND = "command"
    """Its label is a bare command, such as "Delete" or "Log out"."""
    CONTROL = "control"
    """A command that is styled as a button, or is among the page's controls."""
    TRIGGER = "trigger"
    """A command on a nofollow link, or a bare icon whose URL has a verb."""
    METHOD = "method"
    """A script sends it with another method than GET."""
    CONFIRMED = "confirmed"
    """It asks "Are you sure?", or carries a token in an attribute."""
    SIGN_OUT = "sign_out"
    """A control that logs out."""


ACTING = (LinkSign.CONFIRMED, LinkSign.SIGN_OUT)
"""The signs that apply to the URL, wherever else it is linked from."""


class Login(StrEnum):
    """Whether a page offers to log in (OFFERED) or to log out (ACTIVE)."""

    UNKNOWN = ""
    OFFERED = "offered"
    ACTIVE = "active"


class LinkNotes(NamedTuple):
    signs: tuple[tuple[str, LinkSign], ...] = ()
    in_content: tuple[int, ...] = ()
    """The indexes of the outlinks that are inside the main content."""
    login: Login = Login.UNKNOWN
    software: str = ""
    """The name of the page's software, if its tools are known."""
    is_manual: bool = False
    """A documentation generator made the page, so its links lead to static files."""
    is_listing: bool = False
    """Its software says that it is an archive or the like."""
    is_tool: bool = False
    """Its software says that it is a tool, such as a search."""
    tool_prefix: str = ""
    """The localised prefix of its software's tool pages, such as "Spezial:" on a German wiki."""
