import pytest

from sitefold._extract.kinds.html import extract_html
from sitefold._model.document import ExtractOptions
from tests.support.selection import links, paragraphs

SCRIPT = "<script src=/app.js></script>"
MENU = f"<nav>{links('Menu', 4)}</nav>"
FORM = "<form><label>Email <input></label><label>Password <input type=password></label></form>"

TROUBLE = {
    "javascript_shell": [
        ("App", f"<div id=root></div>{SCRIPT}"),
        ("App", f"<noscript>You need to enable JavaScript.</noscript><div id=app></div>{SCRIPT}"),
        ("App", f"<div id=app><p>Loading…</p></div>{SCRIPT}"),
        ("App", f"{MENU}<main></main><footer>© Kiln notes</footer>{SCRIPT}"),
        ("App", f"<h1>Kiln</h1><p>This site requires JavaScript.</p><div id=root></div>{SCRIPT}"),
    ],
    "login_wall": [
        ("Sign in · Kiln", f"{MENU}<h1>Sign in to Kiln</h1>{FORM}"),
        ("Anmelden", f"<main><h1>Anmelden</h1>{FORM}</main>"),
        ("Kiln", FORM),
        ("Glazes", "<main><h1>Glazes</h1><p>You must be logged in to view this page.</p></main>"),
    ],
    "bot_check": [
        ("Just a moment...", "<h1>example.com</h1><script>window._cf_chl_opt={}</script>"),
        ("Just a moment...", "<p>Checking your browser before accessing example.com.</p>"),
        ("example.com", "<script src='https://ct.captcha-delivery.com/c.js'></script>"),
    ],
    "soft_404": [
        ("404 Page not found", f"<main>{paragraphs(2)}<h1>Page not found</h1></main>"),
        (
            "Kiln notes",
            f"{MENU}<main><h1>Oops! That page can’t be found.</h1><p>Search.</p></main>",
        ),
        ("404 Not Found", "<h1>Not Found</h1><p>The requested URL was not found on this server."),
        ("Seite nicht gefunden – Ofen", "<main><h1>Hoppla</h1><p>Zur Startseite.</p></main>"),
    ],
    "no_content": [("Empty", ""), ("Empty", f"{MENU}<main> </main>")],
}

PAGES = [
    ("404 Not Found", "<h1>404 Not Found</h1><p>The server has nothing at that address to send."),
    ("Page not found", "<h1>Page not found</h1><p>This error means that no route matched.</p>"),
    ("Page not found", f"<h1>Page not found</h1>{paragraphs(8)}"),
    ("Custom 404 pages", "<h1>Custom 404 pages</h1><p>Write “Page not found” in 404.html.</p>"),
    ("Errors", "<h2>Page not found</h2><p>Check the link.</p><h2>Timeout</h2><p>Try again.</p>"),
    ("Log in", "<h1>Log in</h1><p>Type your password, then press Enter.</p>"),
    ("Log in", f"<header>{FORM}</header><main><h1>Log in</h1><p>Use the box above.</p></main>"),
    ("login", "<h1>login</h1><p>Please log in to continue.</p><pre>kiln login</pre>"),
    ("Glazes", f"<h1>Glazes</h1><p>Celadon is green.</p><p>Log in to comment.</p>{FORM}"),
    ("Access denied", "<h1>Access denied</h1><p>Ask an owner to add you to the project.</p>"),
    (
        "Challenges",
        "<h1>Challenges</h1><p>Cloudflare sets <code>_cf_chl_opt</code> on its page.</p>",
    ),
    ("Widgets", f"<h1>Widgets</h1><p>The chart requires JavaScript.</p>{SCRIPT}"),
    ("Loading data", f"<h1>Loading data</h1>{SCRIPT}"),
    ("Demo", f"<h1>Demo</h1><p>Try it below.</p><div id=app></div>{SCRIPT}"),
    ("Vase", f"<img src=/vase.png alt=Vase>{SCRIPT}"),
    ("Hi", "Hi"),
]


def extract(title, body):
    return extract_html(f"<title>{title}</title><body>{body}", None, ExtractOptions())


@pytest.mark.parametrize(
    ("code", "page"), [(code, page) for code, pages in TROUBLE.items() for page in pages]
)
def test_a_stand_in_is_named(code, page):
    document = extract(*page)
    assert document.warning_codes == (code,)
    assert document.quality == 0


@pytest.mark.parametrize("page", PAGES)
def test_a_page_about_trouble_is_a_page(page):
    assert extract(*page).warnings == ()
