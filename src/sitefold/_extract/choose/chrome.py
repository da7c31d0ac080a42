"""Removes chrome that tags or roles declare: menus, footers and dialogs, a third of a page."""

from collections.abc import Iterator

from turbohtml import Element, Text

from sitefold._extract.tree import HEADINGS, MAIN, attribute, parent_of, text_nodes
from sitefold._model.document import Dropped

MUCH_TEXT = "p:nth-of-type(5)"
APP_ROOTS = "#root, #app, #__next, #__nuxt, #___gatsby, #svelte, app-root, [ng-app], redoc"

_CANDIDATES = "nav, footer, dialog, [role], #onetrust-consent-sdk, #CybotCookiebotDialog"
_KINDS = {
    **dict.fromkeys(("nav", "navigation"), "navigation"),
    **dict.fromkeys(("footer", "contentinfo"), "footer"),
    **dict.fromkeys(("dialog", "alertdialog"), "dialog"),
    **dict.fromkeys(("onetrust-consent-sdk", "CybotCookiebotDialog"), "dialog"),
}
"""By tag, by role, or by the id of a common consent manager."""
_SIGNS_OF_CONTENT = f"h1, pre, article, {MAIN}"
_PLACE_FOR_CONTENT = f"h1, img, {MAIN}, {APP_ROOTS}"
_MENUS = "nav:not([role=tablist], [class*=tabs]), footer:not(.footnotes)"
_SWITCHES_OR_NOTES = (
    "[role=tab], [data-tab], [data-toggle=tab], [data-bs-toggle=tab], [onclick],"
    "a[href^='#']:not([href='#']), .footnote, .footnotes"
)
_NOT_PROSE = (
    "script, style, svg, noscript, template, form, button, label, select, [rel~=next], [rel~=prev],"
    ":is([class*=pagina], [class*=pager], [class*=prev], [class*=breadcrumb], [class*=post-nav])"
    ":is(nav, nav *, footer *)"
)
_SHORTEST_PROSE = 40


def remove_menus(body: Element, *, explain: bool) -> list[Dropped]:
    """Remove the chrome that holds no tabs or footnotes early, so that other rules walk less."""
    if not body.select_one(_PLACE_FOR_CONTENT):
        return []  # The menu may be all that the page has.
    menus = [part for part in body.select(_MENUS) if not part.select_one(_SWITCHES_OR_NOTES)]
    return _remove(body, menus, explain=explain)


def remove_chrome(body: Element, *, explain: bool = False) -> list[Dropped]:
    return _remove(body, body.select(_CANDIDATES), explain=explain)


def _remove(body: Element, candidates: list[Element], *, explain: bool) -> list[Dropped]:
    """Remove the candidates that are chrome, unless they are all that the page has."""
    if not candidates:
        return []
    headline = body.select_one("h1")
    after_headline = set(headline.next_siblings) if headline else set()
    kinds = {part: kind_of_chrome(part, part in after_headline) for part in candidates}
    reasons = {part: kind for part, kind in kinds.items() if kind}
    # An empty box still keeps apart any loose text on its two sides.
    gaps = {part: Element("div") for part in reasons}
    for part, gap in gaps.items():
        part.replace_with(gap)
    if "navigation" in reasons.values() and _is_blank(body):
        for part in [part for part, why in reasons.items() if why != "dialog"]:
            gaps[part].replace_with(part)
            del reasons[part]
    explained = reasons.items() if explain else ()
    return [Dropped(why, " ".join(part.to_text().split())) for part, why in explained]


def _is_blank(body: Element) -> bool:
    """Whether there is no content, and no place where scripts would put any."""
    return not body.select_one(_PLACE_FOR_CONTENT) and not body.to_text().strip()


def kind_of_chrome(part: Element, follows_headline: bool = False) -> str | None:
    named = _KINDS.get(attribute(part, "role")) or _KINDS.get(attribute(part, "id"))
    kind = _KINDS.get(part.tag) or named
    if kind is None or part.select_one(_SIGNS_OF_CONTENT):
        return None
    if kind == "dialog":
        return kind
    # Inside the content it may be a table of contents or a post's byline; and a missing end tag
    # can leave the whole text inside a menu.
    if part.closest(f"{MAIN}, article, blockquote") or (follows_headline and kind == "navigation"):
        return None
    return None if part.select_one(MUCH_TEXT) or continues_text(part) else kind


def prose_in(part: Element) -> Iterator[Text]:
    """Its long texts, but for the labels of links. A card's link also holds its description."""
    if max(map(len, part.stripped_strings), default=0) < _SHORTEST_PROSE:
        return
    for text in text_nodes(part):
        holder = parent_of(text) if len(text.data.strip()) >= _SHORTEST_PROSE else None
        if holder and not holder.closest(f"{_NOT_PROSE}, {HEADINGS}"):
            link = holder.closest("a")
            if link is None or next(link.stripped_strings) != text.data.strip():
                yield text


def continues_text(part: Element) -> bool:
    """Whether a <footer> or <nav> holds prose and follows a post's paragraphs in their own box."""
    return part.matches(":not(body) > p + p + :is(footer, nav)") and any(prose_in(part))
