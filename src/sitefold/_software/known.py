"""One record for each piece of software. Where two marks match, the earlier is the tighter."""

from sitefold._software.record import Software

KNOWN = (
    # Generators of manuals
    Software(
        "Sphinx",
        generator="sphinx|docutils",
        signs="script[src*='doctools.js']",
        source_files=r"/_sources/.+\.(?:txt|md|rst|ipynb)$",
        content="div.body[role=main], .bodywrapper > div.body, .rst-content [itemprop=articleBody],"
        "article.bd-article, article[role=main]#furo-main-content, article.yue",
        fills="landmark",
    ),
    Software(
        "MkDocs",
        generator="mkdocs",
        signs="input#mkdocs-search-query",
        content="article.md-content__inner, .rst-content > [role=main]",
        fills="landmark",
        controls=".md-content__button, .md-source-file, .md-feedback",
    ),
    Software("Docusaurus", content=".theme-doc-markdown", controls=".theme-doc-toc-mobile"),
    Software("VitePress and VuePress", content="main .vp-doc, .theme-default-content"),
    Software(
        "Starlight",
        content=".sl-container:has(> .hero), .sl-markdown-content",
        controls=".sl-container > footer",
    ),
    Software(
        "mdBook", content=".page-wrapper #content > main, .page-wrapper #mdbook-content > main"
    ),
    Software("Antora", content="article.doc", controls="aside.toc"),
    Software("GitBook", content="section.markdown-section"),
    Software(
        "Hugo themes",
        content=".td-content, .book-page > article.markdown, article.gdoc-markdown,"
        ".hextra-content main, main.highlightable #R-body-inner",
        controls=".td-page-meta, .feedback--title, .feedback--response",
    ),
    Software("Just the Docs", content=".main-content-wrap > .main-content"),
    Software("Nextra", content=".nextra-content main"),
    Software("Mintlify", content="#content-area .mdx-content"),
    Software(
        "TypeDoc",
        content=".container-main .col-content",
        site_name=".tsd-page-toolbar a.title",
        controls=".tsd-breadcrumb, .tsd-index-group, .tsd-page-title .tsd-tag",
    ),
    Software("Documenter", content="article.content#documenter-page"),
    Software("RDoc", content="body:is(.class, .module, .file) > main[role=main]"),
    Software("Haddock", content="#content:is(#package-header ~ div)"),
    Software("DocFX", content="article.content#_content"),
    Software(
        "DocBook",
        generator="docbook",
        signs="body > div.navheader, body > div.navfooter",
        fills="body",
        controls=".navheader, .navfooter",
    ),
    Software(
        "gtk-doc", generator="gtk-doc", fills="body", controls="table.navigation, body > div.footer"
    ),
    Software(
        "Texinfo",
        generator="texi|makeinfo",
        fills="body",
        controls="div.nav-panel, div.header:has(a[accesskey])",
    ),
    Software("AsciiDoc", generator="asciidoc", fills="body", controls=".toc2"),
    Software(
        "Doxygen",
        generator="doxygen",
        fills="body",
        controls="body > div:is(#footer, #side-nav, #nav-path, [id^=MSearch]),"
        "div#top:has(#titlearea), address.footer, hr.footer, div.header > div.summary",
    ),
    Software("LaTeXML", generator="latexml", fills="body", widgets="li > .ltx_tag_item"),
    Software("groff", generator="groff", fills="body"),
    Software("odoc", generator="odoc", fills="body"),
    Software(
        "rustdoc",
        generator="rustdoc",
        fills="landmark",
        no_labels="h2#modules.section-header",
        site_name=".sidebar-crate h2 > a",
        # What every type has, and the standard library's words on the methods of its traits.
        controls=".rustdoc a.src, a.srclink, .out-of-band, .rustdoc-breadcrumbs, rustdoc-toolbar,"
        "summary.hideme, a.tooltip, .main-heading #copy-path, .rustdoc .rightside > .since,"
        ".rustdoc :is(#blanket-implementations, #blanket-implementations-list),"
        ".rustdoc #synthetic-implementations-list > section:not([id*=-Send-], [id*=-Sync-]),"
        ".rustdoc #trait-implementations-list .method-toggle:has(> .docblock > a:last-child)",
    ),
    Software(
        "pkgdown",
        generator="pkgdown",
        signs="script[src*='pkgdown.js']",
        fills="landmark",
        controls=".dont-index",
    ),
    Software("ExDoc", generator="exdoc", fills="landmark"),
    Software("Quarto", generator="quarto", fills="landmark"),
    # Wikis, forges and forums
    Software(
        "MediaWiki",
        generator="mediawiki",
        signs="body.mediawiki",
        tools=r"[/=]Special(?::|%3A)"
        r"|[?&](?:action=(?!view)|(?:oldid|diff|printable|redirect|redlink|mobileaction)=)",
        tool_pages="body.ns-special",
        tool_link="#t-specialpages a, #t-whatlinkshere a, #searchform input[name=title]",
        page_list=(
            (r"\?title=.*", "?title=Special:AllPages&hideredirects=1"),
            (r"/[^/?]*$", "/Special:AllPages?hideredirects=1"),
        ),
        page_list_parts="[?&]from=",
        content=".mediawiki #mw-content-text",
        no_labels=".mw-editsection",
        categories=".mw-normal-catlinks li a",
        modified="li#footer-info-lastmod, li#lastmod",
        controls=".navbox, .mw-jump-link, .catlinks, .printfooter, .mw-parser-output .noprint,"
        ".mw-parser-output .toc, .mw-parser-output .ambox",
    ),
    Software(
        "DokuWiki",
        generator="dokuwiki",
        modified=".dokuwiki .docInfo",
        signs="body .dokuwiki",
        content=".dokuwiki div.page",
        tools=r"[?&](?:do=(?!show)|(?:idx|rev|at)=)|/lib/exe/(?!fetch)|/_(?:detail|export)/|/feed\.php",
        page_list=((r"(?:\?.*)?$", "?do=index"),),
        page_list_parts="[?&]idx=",
    ),
    Software(
        "MoinMoin",
        signs="#moin-page",
        content="#moin-page #moin-content",
        tools=r"/\+(?!get/|tags|index|history$)\w+|/@itemid/",
    ),
    Software(
        "Trac",
        content="#banner:has(#mainnav) ~ #main > #content",
        controls="#banner:has(#mainnav) ~ #main :is(div#help, form#prefs)",
    ),
    Software(
        "Confluence",
        signs="body#com-atlassian-confluence",
        content="div.wiki-content#main-content",
        tools=r"/(?!viewpage\.|viewspace\.|index\.)\w+\.action|/exportword|/label/",
    ),
    Software(
        "Redmine",
        signs="meta[name=description][content=Redmine]",
        tools=r"/wiki/[^/?]+/(?:\d+|history|diff|edit)\b|/wiki/(?:date_index|export|new)\b|/users/\d+"
        r"|/(?:activity|search|time_entries|issues/(?:gantt|calendar|report|new))(?:[/?.]|$)"
        r"|/repository/.*(?:annotate|diff|changes)|/journals/|/watchers/|\.atom\b"
        r"|[?&](?:query_id|set_filter|sort|sort_by|jump|tab|version|per_page)=",
    ),
    Software(
        "cgit",
        generator=r"^cgit\b",
        tools=r"^(?!.*/(?:tree|about)/).*/(?:log|commit|diff|patch|plain|blame|stats|snapshot|tag)/"
        r"|[?&](?:id|h|s|q)=",
    ),
    Software(
        "GitHub",
        signs="meta[name=github-keyboard-shortcuts]",
        content="article.markdown-body",
        tools=r"^/[^/]+/[^/]+/(?:blame|commits?|compare|raw|stargazers|watchers|forks)(?:[/?]|$)",
    ),
    Software(
        "WordPress",
        generator="wordpress",
        signs="link[rel='https://api.w.org/']",
        tools=r"/wp-(?:admin|json)/|/(?:wp-login|xmlrpc)\.php|/(?:feed|trackback|embed)/$"
        r"|[?&](?:replytocom|attachment_id|rest_route|feed|s)=",
        sitemap="?sitemap=index",
        tool_pages="body:is(.search, .attachment)",
        listings="body:is(.date, .tag, .author, .category)",
    ),
    Software("Ghost", generator=r"^ghost\b", tools=r"#/(?:portal|search|share)\b"),
    Software("Discourse", widgets="a.lightbox > .meta"),
    # Marks that are loose, or that one project's manuals use
    Software(
        "Javadoc",
        generator="javadoc",
        signs="header div.topNav",
        content="main:has(> .contentContainer), .flex-content > main, .topNav ~ .contentContainer",
        fills="landmark",
        controls="span.tableTab, .table-tabs",
    ),
    Software(
        "Apache's manuals",
        content="body:has(> #page-header > p.apache) > #page-content",
        controls=".toplang, .bottomlang, #page-content div#quickview, div.top:has(> a > img)",
    ),
    Software("Node.js's manuals", content=".interior #apicontent"),
)


def software_named(name: str) -> Software:
    return next((software for software in KNOWN if software.name == name), Software(name))
