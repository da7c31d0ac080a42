"""Sanitises an owner's SVG logo.

Pages show it through <img>, where nothing runs, but anyone can also open the file itself.
"""

import re
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, fromstring, tostring

from sitefold._model.work import Notify

MAX_LOGO_BYTES = 1 << 20
MAX_LOGO_DEPTH = 100

_SVG = "http://www.w3.org/2000/svg"
_XLINK_HREF = "{http://www.w3.org/1999/xlink}href"
_DRAWING_ELEMENT = re.compile(
    r"svg|g|a|switch|defs|symbol|use|title|desc|style|path|rect|circle|ellipse|line|polyline"
    r"|polygon|text|tspan|textPath|image|linearGradient|radialGradient|stop|pattern|clipPath"
    r"|mask|marker|filter|fe[A-Z]\w+"
)
_EMBEDDED = re.compile(r"#|data:image/(?:png|jpeg|gif|webp)[;,]")


def load_logo(file: str, notify: Notify) -> str:
    """The logo as an SVG document; empty, after a notice, if the file cannot serve as one."""
    try:
        with Path(file).expanduser().open("rb") as stream:
            return _inert_svg(stream.read(MAX_LOGO_BYTES + 1))
    except OSError as error:
        problem = error.strerror
    except (ParseError, LookupError, ValueError) as error:
        problem = f"not a usable SVG file ({error})"
    notify(f"logo {file}: {problem}; showing the wordmark. Point the logo setting at an SVG file.")
    return ""


def _inert_svg(data: bytes) -> str:
    if len(data) > MAX_LOGO_BYTES:
        raise ValueError(f"over {MAX_LOGO_BYTES >> 20} MiB")
    # Illustrator declares entities. Expat limits their growth, and loads none from outside.
    root = fromstring(data.strip())
    if _name(root) != "svg":
        raise ValueError("its root is not <svg>")
    _keep_drawing(root, MAX_LOGO_DEPTH)
    root.set("xmlns", _SVG)
    return tostring(root, encoding="unicode") + "\n"


def _name(element: Element) -> str:
    return element.tag.removeprefix(f"{{{_SVG}}}")


def _keep_drawing(element: Element, depth: int) -> None:
    if depth == 0:
        raise ValueError(f"nested over {MAX_LOGO_DEPTH} deep")
    element.tag = _name(element)
    reference = element.attrib.pop("href", "") or element.get(_XLINK_HREF, "")
    element.attrib = {
        name: value
        for name, value in element.items()
        if not name.lower().startswith(("on", "{"))  # handlers, and other programs' namespaces
    }
    if _EMBEDDED.match(reference):
        element.set("href", reference)
    element[:] = [child for child in element if _DRAWING_ELEMENT.fullmatch(_name(child))]
    for child in element:
        _keep_drawing(child, depth - 1)
