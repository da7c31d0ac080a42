"""Callouts, tabs, steps and cards, whichever dialect they were written in."""

import re

from sitefold._extract.constructs.callouts import ALERT_KINDS

_ASIDES = frozenset(
    {
        *("callout", "admonition", "aside", "alert", "banner", "abstract", "summary", "tldr"),
        *("example", "question", "faq", "help", "quote", "check", "todo"),
    }
)


def alert_kind(name: str) -> str | None:
    return ALERT_KINDS.get(name.lower()) or ("NOTE" if name.lower() in _ASIDES else None)


def panel(title: str, content: str) -> str:
    """`title` is Markdown."""
    title = " ".join(title.split())
    bold = title if "**" in title else title and f"**{title}**"
    return "\n\n".join(filter(None, (bold, content)))


def alert(kind: str, title: str, content: str) -> str:
    body = panel("" if title.strip().upper() == kind else title, content)
    return re.sub(r"(?m)^(?=(.?))", lambda line: "> " if line[1] else ">", f"[!{kind}]\n{body}")


def box(name: str, title: str, content: str) -> str:
    kind = alert_kind(name)
    return alert(kind, title, content) if kind else panel(title, content)
