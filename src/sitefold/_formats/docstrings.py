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
      )[ ]+(?P<name>[\w.]++)(?P<options>.*(?:\n(?P=indent)(?![ ]*\.\.[ ])[ :].*)*)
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
    """The level of the heading that the object would get."""


def wanted_docstrings(text: str) -> Iterator[Wanted]:
    module, level, underlines = "", 1, dict[str, int]()
    classes: tuple[str, ...] = ()
    is_rst = not _MARKDOWN_SIGN.search(text)
    for found in _DIRECTIVE.finditer(text) if "auto" in text or "::: " in text else ():
        level = len(found["heading"] or "") or level
        if found["underline"] and is_rst:
            # Each new kind of underline is a level deeper.
            level = underlines.setdefault(found["underline"], len(underlines) + 1)
        module = found["module"] or module
        if name := found["name"]:
            names = _full_names(found, module, classes)
            yield Wanted(name, names, _members(found), level + 1)
            module = name if found["kind"] == "module" else module
            classes = names if found["kind"] == "class" else classes


def _full_names(found: re.Match[str], module: str, classes: tuple[str, ...]) -> tuple[str, ...]:
    """An indented `automethod` belongs to the last `autoclass`, whose names are `classes`."""
    if found["kind"] in ("module", None):
        return (found["name"],)
    is_member = found["indent"] and found["kind"] in ("method", "property", "attribute")
    owners = filter(None, (*(classes if is_member else ()), module))
    return (*(f"{owner}.{found['name']}" for owner in owners), found["name"])


def _members(directive: re.Match[str]) -> bool | tuple[str, ...]:
    """mkdocstrings shows them all unless told otherwise, and autodoc none."""
    if not (stated := _MEMBERS.search(directive["options"])):
        return not directive["kind"]
    names = tuple(re.findall(r"\w+", stated["listed"]))
    if names in ((), ("true",), ("false",)):
        return not re.search(r"false|\[\]", stated["listed"])
    return names
