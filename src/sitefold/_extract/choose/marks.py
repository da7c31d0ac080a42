"""Pages that mark their content beyond doubt, as documentation generators do."""

import re

from turbohtml import Element

from sitefold._extract.tree import Region, outermost, parent_of, shows_something

# In order of preference: where two match, the earlier is the tighter.
_MARKS = {
    "Sphinx": "div.body[role=main], .bodywrapper > div.body, .rst-content [itemprop=articleBody],"
    "article.bd-article, article[role=main]#furo-main-content, article.yue",
    "MkDocs": "article.md-content__inner, .rst-content > [role=main]",
    "Docusaurus": ".theme-doc-markdown",
    "VitePress and VuePress": "main .vp-doc, .theme-default-content",
    "Starlight": ".sl-markdown-content",
    "mdBook": ".page-wrapper #content > main, .page-wrapper #mdbook-content > main",
    "Antora": "article.doc",
    "GitBook": "section.markdown-section",
    "Hugo themes": ".td-content, .book-page > article.markdown, article.gdoc-markdown,"
    ".hextra-content main, main.highlightable #R-body-inner",
    "Just the Docs": ".main-content-wrap > .main-content",
    "Nextra": ".nextra-content main",
    "Mintlify": "#content-area .mdx-content",
    "TypeDoc": ".container-main .col-content",
    "Documenter": "article.content#documenter-page",
    "RDoc": "body:is(.class, .module, .file) > main[role=main]",
    "Haddock": "#content:is(#package-header ~ div)",
    "DocFX": "article.content#_content",
    "MediaWiki": ".mediawiki #mw-content-text",
    "DokuWiki": ".dokuwiki div.page",
    "Confluence": "div.wiki-content#main-content",
    "GitHub": "article.markdown-body",
    "Javadoc": "main:has(> .contentContainer), .flex-content > main, .topNav ~ .contentContainer",
    "Apache's manuals": "body:has(> #page-header > p.apache) > #page-content",
    "Node.js's manuals": ".interior #apicontent",
}
_ANY_MARK = ",".join(_MARKS.values())

# These put nothing on a page but its content and the parts in `_CHROME`.
_WHOLE_BODY = re.compile(r"docbook|gtk-doc|texi|makeinfo|asciidoc|doxygen|latexml|groff|odoc", re.I)
_WHOLE_BODY_MARKS = "body > div.navheader, body > div.navfooter"
# These keep the content, and nothing else, in the page's main landmark.
_MAIN_LANDMARK = re.compile(r"sphinx|docutils|mkdocs|rustdoc|javadoc|pkgdown|exdoc|quarto", re.I)
_MAIN_LANDMARK_MARKS = (
    "script:is([src*='doctools.js'], [src*='pkgdown.js']), input#mkdocs-search-query,"
    "header div.topNav"
)
_LANDMARKS = ("#main-content", "[role=main] article", "[role=main]", "main", ".contents")

_CHROME = ",".join(
    (
        # Any generator
        "dialog, [role=dialog], [role=search], .breadcrumb, .breadcrumbs, .edit-this-page,"
        ".edit-link, .page-edit, .prev-next, .pagination, .skip-link, .feedback",
        # DocBook, gtk-doc, Texinfo and Asciidoctor
        ".navheader, .navfooter, table.navigation, div.nav-panel, div.header:has(a[accesskey]),"
        "body > div.footer, .toc2, aside.toc",
        # Doxygen
        "body > div:is(#footer, #side-nav, #nav-path, [id^=MSearch]), div#top:has(#titlearea),"
        "address.footer, hr.footer, div.header > div.summary",
        # Material for MkDocs, Docusaurus, Docsy, pkgdown and TypeDoc
        ".md-content__button, .md-source-file, .md-feedback, .theme-doc-toc-mobile,"
        ".td-page-meta, .feedback--title, .feedback--response, .dont-index, .tsd-breadcrumb",
        # rustdoc and Javadoc
        ".rustdoc a.src, a.srclink, .out-of-band, .rustdoc-breadcrumbs, rustdoc-toolbar,"
        "summary.hideme, a.tooltip, span.tableTab, .table-tabs",
        # MediaWiki
        ".navbox, .mw-jump-link, .catlinks, .printfooter, .mw-parser-output .noprint,"
        ".mw-parser-output .toc, .mw-parser-output .ambox",
        # Apache's manuals
        ".toplang, .bottomlang, div#quickview, div.top:has(> a > img)",
    )
)
_NAVIGATION = "nav, [role=navigation]"


def marked_content(page: Region, generator: str) -> Element | None:
    """The element that holds the content and little else, if the page's generator marks one."""
    content = _by_mark(page) or _by_generator(page, generator)
    return content if content is not None and shows_something(content) else None


def _by_mark(page: Region) -> Element | None:
    found = page.select(_ANY_MARK)
    if not found:
        return None
    for selector in _MARKS.values():
        if matches := [element for element in found if element.matches(selector)]:
            # Several marks side by side are excerpts on a page of another kind.
            inner = set(matches[0].select(selector)) if len(matches) > 1 else set()
            return matches[0] if inner.issuperset(matches[1:]) else None
    return None


def _by_generator(page: Region, generator: str) -> Element | None:
    if _WHOLE_BODY.search(generator) or page.first(_WHOLE_BODY_MARKS):
        return page.first("main, [role=main]") or page.root
    document = parent_of(page.root) or page.root
    if _MAIN_LANDMARK.search(generator) or document.select_one(_MAIN_LANDMARK_MARKS):
        landmark = next(filter(None, map(page.first, _LANDMARKS)), None)
        section = page.first("section[id]:has(> h1), div.section[id]:has(> h1), h1 + .highlight")
        return landmark or (section and parent_of(section))
    return None


def take_chrome(content: Region) -> list[Element]:
    """Remove, and return, the few controls that generators put inside their own mark."""
    chrome = outermost(content.select(_CHROME))
    menus = content.select(_NAVIGATION)
    length = len(content.root.text) if menus else 0
    # On a page of contents, the menu is the content.
    chrome += (
        menu
        for menu in menus
        if menu.select_one("a[href]:not([href^='#'])") is None or 2 * len(menu.text) < length
    )
    return [part.extract() for part in dict.fromkeys(chrome)]
