"""The places where autodoc or mkdocstrings would put an object's docstring."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_DIRECTIVE = re.compile(
    r"""
      ^(?P<heading>\#{1,5})[ ](?!:::)
    | (?<=\S\n)(?P<underline>[=~^"*+-])(?P=underline){2,}+$
    | ^[ ]*(?:\.\.[ ]|[`:]{3,}\{)(?:py:)?(?:current)?module(?:::|\})[ ]+(?P<module>[\w.]+)
    | ^(?P<indent>[ ]*)(?:
          (?:\.\.[ ]|[`:]{3,}\{)auto
          (?P<kind>module|class|exception|function|decorator|method|property|attribute|data)
          (?:::|\})
        | (?:\#+[ ])?:::
      )[ ]+(?P<name>[\w.]++)(?P<options>.*(?:\n(?P=indent)[ :].*)*)
    """,
    re.VERBOSE | re.MULTILINE,
)
_MARKDOWN_SIGN = re.compile(r"^(?:```|:::|#+ :::)", re.MULTILINE)
_MEMBERS = re.compile(r"\bmembers:(?P<listed>.*(?:\n\s*- .*)*)")


class Wanted(NamedTuple):
    written: str
    """The name as the page spells it."""
    names: tuple[str, ...]
    """What its dotted name may be, likeliest first."""
    members: bool | tuple[str, ...]
    level: int
    """Of the heading that the object would get."""


def wanted_docstrings(text: str) -> Iterator[Wanted]:
    module, level, underlines = "", 1, dict[str, int]()
    is_rst = not _MARKDOWN_SIGN.search(text)
    for found in _DIRECTIVE.finditer(text) if "auto" in text or "::: " in text else ():
        level = len(found["heading"] or "") or level
        if found["underline"] and is_rst:
            # Each new kind of underline is a level deeper.
            level = underlines.setdefault(found["underline"], len(underlines) + 1)
        module = found["module"] or module
        if name := found["name"]:
            is_relative = module and found["kind"] not in ("module", None)
            names = (f"{module}.{name}", name) if is_relative else (name,)
            yield Wanted(name, names, _members(found), level + 1)
            module = name if found["kind"] == "module" else module


def _members(directive: re.Match[str]) -> bool | tuple[str, ...]:
    """mkdocstrings shows them all unless told otherwise, and autodoc none."""
    if not (stated := _MEMBERS.search(directive["options"])):
        return not directive["kind"]
    names = tuple(re.findall(r"\w+", stated["listed"]))
    if names in ((), ("true",), ("false",)):
        return not re.search(r"false|\[\]", stated["listed"])
    return names
