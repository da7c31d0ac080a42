"""Pages with the chrome of an ordinary website, which only the classifier can tell from content."""

from turbohtml import parse

from sitefold._extract.choose.selector import select_content
from sitefold._extract.choose.subject import Subject
from sitefold._model.document import ExtractOptions

CHANCES = {"KEEP": 0.99, "MAYBE": 0.4, "PERHAPS": 0.12}


def selection_of(content, subject=None, **options):
    """The body and its Selection, when a word in each block gives its chance of being content."""

    def classify(layout, subject):
        return [next((CHANCES[w] for w in CHANCES if w in text), 0.01) for text in layout.texts]

    body = parse(f"<div><a href=/>Home</a></div><div>{content}</div>").select_one("body")
    options = ExtractOptions(for_build=True, **options)
    return body, select_content(body, subject or Subject(), options, classify)


def selected(content, **options):
    return selection_of(content, **options)[0]


def paragraphs(count, first=0):
    return "".join(
        f"<p>Batch {number} was dried for a week before it went into the kiln. The clay shrinks as"
        " it loses water, and a pot that is fired too early will crack, so we weigh each piece"
        " every morning until the figure stops falling.</p>"
        for number in range(first, first + count)
    )


def links(name, count):
    items = "".join(f"<li><a href='/{name}/{n}'>{name} {n}</a></li>" for n in range(count))
    return f"<ul>{items}</ul>"


def web_page(content):
    return f"""<title>Drying clay | Kiln notes</title>
<header class="site-header"><nav class="menu">{links("Section", 40)}</nav></header>
<div class="page"><div class="post"><h1>Drying clay</h1>
<div class="entry-content">{content}</div>
<div class="share"><a href="/s/1">Share on Mastodon</a> <a href="/s/2">Share by email</a></div>
</div><div class="sidebar widget"><h3>Popular</h3>{links("Popular story", 20)}</div></div>
<footer class="site-footer"><p>All rights reserved.</p>{links("Legal", 5)}</footer>
<div role="dialog"><p>We use cookies to count visits and to remember your settings.</p></div>"""


def templated_page(number, text=None, end="", after=""):
    """A post of a blog. `end` closes its text, and `after` follows that inside the post."""
    text = paragraphs(3, 3 * number) if text is None else text
    return f"""<title>Firing {number} | Kiln notes</title>
<div class=top><a href=/>Kiln notes</a>{links("Section", 5)}</div>
<div class=page><div class=post><h1>Firing {number}</h1><div class=text>{text}{end}</div>{after}
</div><div class=side><h3>Popular</h3>{links("Popular story", 8)}</div></div>
<div class=bottom><p>All rights reserved, wherever you may be reading this.</p></div>"""
