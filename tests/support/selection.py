"""Pages with the chrome of an ordinary website, which only the classifier can tell from content."""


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
