import codecs
import contextlib
import gzip
import random
from xml.sax.saxutils import escape

import pytest

from sitefold._formats import sitemap
from sitefold._formats.sitemap import Sitemap, parse_sitemap
from sitefold._model.errors import ExtractionError
from sitefold._model.reasons import Reason
from sitefold._model.urls import normalise_url

SITE = "https://docs.example.com"
HERE = f"{SITE}/maps/sitemap.xml"
A, B = f"{SITE}/a", f"{SITE}/b?x=1&y=2"
DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>'
XMLNS = ' xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"'


def urlset(*urls, entry="<url><loc>{}</loc><lastmod>2026-01-01</lastmod></url>"):
    entries = "\n".join(entry.format(escape(url)) for url in urls)
    return f"{DECLARATION}\n<urlset{XMLNS}>\n{entries}\n</urlset>\n"


def parse(body):
    return parse_sitemap(body.encode() if isinstance(body, str) else body, HERE)


def reason_for(body):
    with pytest.raises(ExtractionError) as refusal:
        parse(body)
    assert HERE in str(refusal.value)
    return refusal.value.reason


FORMS = {
    "urlset": urlset(A, B),
    "text": f"{A}\n{B}\n",
    "rss": f"""{DECLARATION}\n<rss version="2.0"><channel><link>{SITE}/</link>
        <image><link>{SITE}/logo</link></image>
        <item><link>{A}</link><guid isPermaLink="false">{SITE}/?p=1</guid></item>
        <item><guid>{escape(B)}</guid><description>caf&eacute;&nbsp;</description></item>
        <item><guid>opaque-7</guid></item></channel></rss>""",
    "rdf": f"""<rdf:RDF xmlns:rdf="urn:rdf"><channel><link>{SITE}/</link></channel>
        <item><link>{A}</link></item><item><link>{escape(B)}</link></item></rdf:RDF>""",
    "atom": f"""{DECLARATION}\n<feed xmlns="http://www.w3.org/2005/Atom" xml:base="{SITE}/">
        <link href="/"/><entry><link rel="edit" href="/edit"/><link href="a"/></entry>
        <entry><link rel="alternate" href="{escape(B)}"/></entry></feed>""",
}
SAVED_AS = {
    "plain": str.encode,
    "gzip": lambda text: gzip.compress(text.encode()),
    "bom": lambda text: codecs.BOM_UTF8 + text.encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "blank lines": lambda text: ("\n \n" + text.replace("\n", "  \n\n\t")).encode(),
    "bom, blank line, gzip": lambda text: gzip.compress(f"\ufeff\r\n{text}".encode()),
}


@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize("form", FORMS)
def test_every_form_however_it_is_saved(form, saved_as):
    assert parse(SAVED_AS[saved_as](FORMS[form])) == Sitemap(pages=(A, B))


@pytest.mark.parametrize(
    "body",
    [
        urlset(A, B).replace(XMLNS, ""),
        urlset(A, B, entry="<URL><Loc>{}</Loc></URL>").replace("urlset", "URLSET"),
        urlset(A, B, entry="<url><loc>\n  \u00a0{} \n</loc></url>"),
        urlset(A, B, entry="<s:url><s:loc>{}</s:loc></s:url>").replace("urlset", "s:urlset"),
        urlset(A, B, entry="<url><image:loc>/x.png</image:loc><loc>{}</loc></url>"),
        urlset(A, B, entry="<url><loc>{}</loc><image><loc>/x.png</loc></image></url>"),
        urlset(A, B, entry="<url><loc><![CDATA[{}]]></loc></url>").replace("&amp;", "&"),
        urlset(A, B).replace("&amp;", "&"),
        urlset(A, B).replace("&amp;", "&#38;"),
        "<!-- generated -->" + urlset(A, B),
        urlset(A, B) + "<b>Served from cache</b>",
        urlset(A, B).replace("\n", '<?xml-stylesheet href="a.xsl?a&b"?><!DOCTYPE urlset>', 1),
        urlset("/a", "", "mailto:a@example.com", "../b?x=1&y=2", f"{A}?utm_source=map#top"),
        f"# Our pages\nHTTPS://DOCS.EXAMPLE.COM/a\nnot a URL\n{B}",
    ],
)
def test_what_people_and_templates_really_write(body):
    assert parse(body) == Sitemap(pages=(A, B))


def test_an_index_lists_sitemaps():
    body = f"<sitemapindex{XMLNS}><sitemap><loc>{SITE}/1.xml.gz</loc></sitemap></sitemapindex>"
    assert parse(body) == Sitemap(sitemaps=(f"{SITE}/1.xml.gz",))


def test_an_empty_list_is_a_sitemap():
    assert parse(urlset()) == Sitemap()


@pytest.mark.parametrize("encoding", ["UTF-8", "ISO-8859-1"])
def test_the_declared_encoding_is_used(encoding):
    body = urlset(f"{SITE}/café").replace("UTF-8", encoding).encode(encoding)
    assert parse(body).pages == (f"{SITE}/caf%C3%A9",)


def test_a_text_list_is_utf_8():
    assert parse(f"{SITE}/café\n").pages == (f"{SITE}/caf%C3%A9",)


@pytest.mark.parametrize(
    "body",
    [
        f"<!doctype html><html><body>\n{A}\n</body></html>",
        "<!DOCTYPE html><html><head><title>Not found</title></head></html>",
        "<Error><Code>NoSuchKey</Code></Error>",
        f'{{"url": "{A}"}}',
        "Not found",
        "",
        b"\x89PNG\r\n\x1a\n\0\0",
    ],
)
def test_what_is_not_a_sitemap_is_called_so(body):
    assert reason_for(body) is Reason.UNSUPPORTED_TYPE


@pytest.mark.parametrize(
    "body",
    [
        urlset(A, B)[:-40],
        gzip.compress(urlset(A, B).encode(), mtime=0)[:-12],
        b"\x1f\x8b is not gzip",
        '<!DOCTYPE urlset [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]><urlset>&b;</urlset>',
        '<!DOCTYPE urlset [<!ENTITY a SYSTEM "secret.txt">]><urlset>&a;</urlset>',
    ],
)
def test_a_cut_file_or_one_with_entities_gives_no_partial_list(body):
    assert reason_for(body) is Reason.EXTRACTION_FAILED


@pytest.mark.parametrize(
    ("limit", "value", "body"),
    [
        ("MAX_SITEMAP_URLS", 2, urlset(A, B)),
        ("MAX_SITEMAP_URLS", 2, f"{A}\n{B}"),
        ("MAX_SITEMAP_BYTES", len(A) + 5000, gzip.compress(A.encode() + b"\n" * 5000, mtime=0)),
        ("MAX_SITEMAP_DEPTH", 3, urlset(A)),
        ("MAX_SITEMAP_MARKUP", 12, urlset(A)),
    ],
)
def test_each_limit_is_exact(monkeypatch, limit, value, body):
    monkeypatch.setattr(sitemap, limit, value)
    assert parse(body).pages[0] == A
    monkeypatch.setattr(sitemap, limit, value - 1)
    assert reason_for(body) is Reason.TOO_LARGE


@pytest.mark.parametrize("seed", range(20))
def test_any_list_of_urls_survives_each_form(seed):
    rng = random.Random(seed)
    pieces = ["a", "B", "/", "?", "=", "&", "&amp;", "&#38;", "%20", "é", "日本", "<", "'", "]]>"]
    urls = [f"{SITE}/{''.join(rng.choices(pieces, k=rng.randrange(9)))}" for _ in range(40)]
    expected = tuple(dict.fromkeys(map(normalise_url, urls)))
    save = SAVED_AS[rng.choice(list(SAVED_AS))]
    assert parse(save(urlset(*urls))).pages == expected
    assert parse(save("\n".join(urls))).pages == expected


@pytest.mark.parametrize("seed", range(20))
def test_a_damaged_file_gives_normal_urls_or_our_error(seed):
    rng = random.Random(seed)
    for _ in range(50):
        body = bytearray(rng.choice(list(SAVED_AS.values()))(rng.choice(list(FORMS.values()))))
        for _ in range(rng.randrange(1, 4)):
            at = rng.randrange(len(body))
            body[at : at + rng.randrange(8)] = rng.randbytes(rng.randrange(3))
        with contextlib.suppress(ExtractionError):
            assert all(normalise_url(url) == url for url in parse(bytes(body)).pages)
