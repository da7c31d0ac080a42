"""Code in running text, which in Markdown can hold nothing but text."""

from turbohtml import Element, Text

from sitefold._extract.tree import BLOCKS, IN_HEADING, attribute, make


def flatten_code_spans(root: Element) -> None:
    for block in root.select(f"pre:is({IN_HEADING})"):
        block.tag = "code"
    for code in root.select("code:has(*)"):
        _simplify_code(code)


def _simplify_code(code: Element) -> None:
    """A code span holds only text, so a link inside it goes around it."""
    if code.select_one(BLOCKS):
        code.tag = "div"
        return
    links = code.select("a[href]")
    for line_break in code.select("br"):
        line_break.replace_with(Text(" "))
    if len(links) > 1 and "(" not in code.text and code.parent:
        _split_at_links(code)
        return
    # Split at its links, a signature could not be searched. It keeps only the link of its name.
    is_linked = len(links) == 1 or (links and f"{links[0].text}(" in code.text)
    if is_linked and code.parent and code.closest("a") is None:
        code.wrap(make("a", href=attribute(links[0], "href")))
    code.text = code.text


def _split_at_links(code: Element) -> None:
    code.strip_tags(":not(a)")
    code.normalize()
    for part in list(code):
        span = make("code", part.text)
        code.insert_before(
            make("a", span, href=attribute(part, "href")) if isinstance(part, Element) else span
        )
    code.extract()


def join_code_spans(root: Element) -> None:
    """Merge adjacent code spans, and move white space at their edges outside."""
    for code in root.select("code"):
        text, before = code.text, code.previous_sibling
        if isinstance(before, Element) and before.tag == "code":
            before.extract()
            text = code.text = before.text + text
        if not text or text[0].isspace() or text[-1].isspace() or "\n" in text:
            _trim_code(code, text)


def _trim_code(code: Element, text: str) -> None:
    if text[:1].isspace():
        code.insert_before(Text(" "))
    if text[-1:].isspace():
        code.insert_after(Text(" "))
    if text.strip():
        code.text = " ".join(text.split()) if "\n" in text else text.strip()
    else:
        code.extract()
