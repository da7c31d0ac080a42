"""The texts and values of an API's description, as Markdown."""

import json
from textwrap import dedent

from sitefold._formats.commonmark import find_spans, splice
from sitefold._formats.data import as_text
from sitefold._formats.markdown import code_block, code_span, escape_inline

_LONGEST_EXAMPLE = 50_000
_LONGEST_VALUE = 500


def words(value: object) -> str:
    return escape_inline(as_text(value))


def prose(value: object, below: int = 3) -> str:
    """A description is CommonMark. Its headings go under those of the page, of level `below`."""
    text = dedent(as_text(value).replace("\r\n", "\n")).strip()
    if not any(mark in text for mark in ("#", "```", "~~~", "\n==", "\n--")):
        return text
    spans = [span for span in find_spans(text, "Heading", "CodeBlock") if not span.depth]
    levels = {span.start: int(span.detail["level"][1]) for span in spans if span.kind == "Heading"}
    shift, edits = below + 1 - min(levels.values(), default=0), []
    for span in spans:
        first, _, rest = text[span.start : span.end].strip().partition("\n")
        if span.kind == "Heading":
            title = " ".join((first.lstrip("# "), *rest.split("\n")[:-1]))
            edits.append(
                (span.start, span.end, f"{'#' * min(levels[span.start] + shift, 6)} {title}\n")
            )
        elif span.detail != "Indented" and not rest.endswith(first[:3]):
            # An open fence would take the rest of the page with it.
            edits.append((span.end, span.end, "\n" + first[: -len(first.lstrip("`~")) or None]))
    return splice(text, edits).strip()


def literal(value: object) -> str:
    is_plain = isinstance(value, str) and value.strip() and len(value) <= _LONGEST_VALUE
    return code_span(as_text(value) if is_plain else as_json(value, None, _LONGEST_VALUE))


def example(value: object, media_type: str = "") -> str:
    if isinstance(value, str):
        language = next((name for name in ("json", "xml", "html") if name in media_type), "")
        return code_block(as_text(value).strip("\n"), language)
    return code_block(as_json(value, 2), "json")


def as_json(value: object, indent: int | None = None, limit: int = _LONGEST_EXAMPLE) -> str:
    """YAML's aliases can make a small file stand for an endless value, so writing stops."""
    encoder = json.JSONEncoder(indent=indent, ensure_ascii=False, default=str, skipkeys=True)
    pieces, size = [], 0
    try:
        for piece in encoder.iterencode(value):
            pieces.append(piece)
            if (size := size + len(piece)) > limit:
                return as_text("".join(pieces)[:limit]) + " …"
    except (ValueError, RecursionError):
        pieces.append(" …")
    return as_text("".join(pieces))


def item(head: str, *blocks: str) -> str:
    """A list item, with blocks under its first."""
    text = head
    for block in filter(None, blocks):
        text += ("\n" if block.startswith("- ") and "\n" not in head else "\n\n") + block
    return "- " + "\n".join(line and f"  {line}" for line in text.split("\n"))[2:]
