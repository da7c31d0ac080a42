import pytest

from sitefold._jobs.library.replies import excerpt
from tests.support.searching import extracted


def entry(name, shown, text):
    term = f'<dt class="sig" id="api-{name}"><span class="descname">{shown}</span>()</dt>'
    return f"<dl>{term}<dd>{text}</dd></dl>"


PUT = entry("put", "put", '<p>Adds, unlike <a href="#api-get">get</a>.</p>')
PAGE = extracted(
    "api",
    f"""<h1>API</h1>{entry("Queue", "Queue", f"<p>A line.</p>{PUT}")}
    {entry("get", "get", "<p>Takes.</p>")}{entry("get-1", "get", "<p>Waits.</p>")}
    <p>After them.</p>
    <h2>Notes</h2><p>None.</p><p id="aside">But this.</p><p>No more.</p>
    <h2>fs.mkdir(path[, mode])</h2><p>Makes.</p><h2>AllowAll Directive</h2><p>Lets.</p>""",
)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Queue", "`Queue()`\n\nA line.\n\n`put()`\n\nAdds, unlike get."),
        ("api-put", "`put()`\n\nAdds, unlike get."),
        ("put(item)", "`put()`\n\nAdds, unlike get."),
        ("api-get-1", "`get()`\n\nWaits."),
        ("get", "`get()`\n\nTakes.\n\n`get()`\n\nWaits."),
        ("aside", "But this."),
        ("mkdir", "## fs.mkdir(path[, mode])\n\nMakes."),
        ("AllowAll", "## AllowAll Directive\n\nLets."),
    ],
)
def test_a_definition_is_read_with_its_members_and_overloads_and_no_further(name, text):
    assert excerpt(PAGE, name, links=False)[1] == text


def test_addresses_are_kept_on_request():
    assert f"[get]({PAGE.url}#api-get)" in excerpt(PAGE, "put", links=True)[1]
