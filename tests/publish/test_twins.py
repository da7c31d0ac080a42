import json
import pickle
import posixpath
import random
from urllib.parse import unquote

import msgspec
import pytest
import yaml

from sitefold._mirror.corpus import corpus_line
from sitefold._model.document import Definition, Heading
from sitefold._model.page import Enrichment, Faq, Page
from sitefold._publish.pages.twin import with_absolute_links
from sitefold._publish.site import relative_href
from tests.support.mirrors import DATE, SOURCE, locator, make_page, make_site, twin_of

BASE = "https://llm.example.com/docs/"
AWKWARD = [
    *"\"'\\:#-[]{},&*!|>%@` \n\r\t\0\x7f\x85\xa0\u2028\u2029\ufeff\uffffé日😀",
    "---",
    "null",
]


def split(twin):
    front, body = twin.removeprefix("---\n").split("\n---\n\n", 1)
    return yaml.safe_load(front), body


def test_front_matter_then_the_body():
    page = make_page(title="Intro", breadcrumbs=("Home", "Guide"))
    assert split(twin_of(page, make_site(), locator())) == (
        {
            "llms_txt": "../llms.txt",
            "title": "Intro",
            "url": page.url,
            "canonical_url": page.url,
            "description": "About Intro.",
            "breadcrumbs": ["Home", "Guide"],
            "word_count": 2,
            "last_updated": DATE,
        },
        page.markdown,
    )


def test_any_text_survives_front_matter_and_the_corpus():
    chance = random.Random(1)
    for _ in range(200):
        text = "".join(chance.choices(AWKWARD, k=6))
        page = make_page(
            title=text,
            body=text,
            breadcrumbs=(text,),
            headings=(Heading(1, text, None), Heading(2, "Use", "use")),
            definitions=(Definition(text, "name", 1),),
            enrichment=Enrichment(text, (Faq(text, "Yes."),)),
        )
        front, _ = split(twin_of(page, make_site(), locator()))
        assert (front["title"], front["breadcrumbs"], front["summary"]) == (text, [text], text)
        assert front["faqs"] == [{"q": text, "a": "Yes."}]
        line = corpus_line(page, make_site())
        assert len(line.decode().splitlines()) == 1
        assert msgspec.json.decode(line, type=Page).markdown == page.markdown


@pytest.mark.parametrize(
    ("base_url", "expected"), [("", "../api/a%20b.md#run"), (BASE, f"{BASE}api/a%20b.md#run")]
)
def test_links_to_mirrored_pages_lead_to_their_twins(base_url, expected):
    target = make_page("api/a b", url=f"{SOURCE}api/a%20b.html")
    others = f"[out]({SOURCE}gone.html) ![image]({target.url}) `[code]({target.url})`"
    page = make_page(body=f"[in]({target.url}?utm_source=x#run) {others}")
    site = make_site(base_url=base_url)
    assert twin_of(page, site, locator(target)).endswith(f"[in]({expected}) {others}\n")


def test_the_corpus_keeps_the_sources_urls():
    page = make_page(body=f"[self]({SOURCE}guide/intro.html)")
    record = json.loads(corpus_line(page, make_site(base_url=BASE)))
    assert (record["url"], record["text"]) == (page.url, page.markdown)
    assert record["cache_html"] == f"{BASE}guide/intro.html"
    assert record["cache_markdown"] == f"{BASE}guide/intro.md"
    assert record["provenance"]["content_signals"] == {"ai-train": "no"}


def test_a_twin_placed_at_an_address_equals_one_built_for_it():
    target = make_page("api/run")
    body = (
        f"[a]({target.url}#b) [c](#d) [e](mailto:team@example.com) [f](https://example.org/a/../)"
    )
    page = make_page(title="[not](a-link)", body=body)
    relative = twin_of(page, make_site(), locator(target))
    absolute = twin_of(page, make_site(base_url=BASE), locator(target))
    assert with_absolute_links(relative, f"{BASE}guide/intro.md") == absolute


def test_relative_links_agree_with_posixpath():
    chance = random.Random(2)

    def path():
        return "/".join(
            [*chance.choices(["a", "ab", "a:b", "é (1)"], k=chance.randrange(4)), "x.md"]
        )

    for _ in range(300):
        target, start = path(), path()
        href = relative_href(target, start)
        assert unquote(href) == posixpath.relpath(target, posixpath.dirname(start) or ".")
        assert not set(href) & set(": ()")


def test_the_site_travels_to_a_worker():
    assert pickle.loads(pickle.dumps(make_site(base_url=BASE))).href("a.md") == f"{BASE}a.md"
