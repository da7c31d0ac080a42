import hashlib
import json
import random
import re

from sitefold._mirror.chunks import chunk_lines
from sitefold._model.document import Heading
from sitefold._model.tokens import estimate_tokens
from sitefold._search.parsed_page import ParsedPage
from tests.support.mirrors import SOURCE, make_page
from tests.support.searching import extracted

URL = f"{SOURCE}guide.html"
GUIDE = """<h1 id="top">Guide</h1><p>Read this first.</p>
<h2 id="install">1. Install</h2><pre># not a heading\npip install it</pre>
<h3>On Windows</h3><p>Use the launcher.</p>
<h2 id="use">2. Use</h2><h3 id="café 1">Basics</h3><p>Call it.</p>"""


def lines_of(page, budget):
    return chunk_lines(ParsedPage(page), budget)


def chunks_of(html, budget=512):
    return list(map(json.loads, lines_of(extracted("guide", html), budget).splitlines()))


def ids_by_text(chunks):
    return {chunk["text"]: chunk["id"] for chunk in chunks}


def test_chunks_are_cut_at_headings_and_cite_the_nearest_real_anchor():
    assert [(c["heading_path"], c["url"], c["text"]) for c in chunks_of(GUIDE)] == [
        (["Guide"], f"{URL}#top", "Guide\n\nRead this first."),
        (
            ["Guide", "1. Install"],
            f"{URL}#install",
            "Guide > 1. Install\n\n```\n# not a heading\npip install it\n```",
        ),
        (
            ["Guide", "1. Install", "On Windows"],
            f"{URL}#install",
            "Guide > 1. Install > On Windows\n\nUse the launcher.",
        ),
        (
            ["Guide", "2. Use", "Basics"],
            f"{URL}#caf%C3%A9%201",
            "Guide > 2. Use > Basics\n\nCall it.",
        ),
    ]


def test_a_page_without_anchors_is_cited_without_one():
    (chunk,) = chunks_of("<h1>Guide</h1><p>Text.</p>")
    assert (chunk["url"], chunk["page_url"], chunk["title"]) == (URL, URL, "Guide")
    assert chunk["content_hash"] == "sha256:" + hashlib.sha256(b"Guide\n\nText.").hexdigest()
    assert chunk["tokens"] == estimate_tokens("Guide\n\nText.")


def test_an_edit_changes_the_hash_of_its_own_chunk_and_no_id():
    before, after = chunks_of(GUIDE), chunks_of(GUIDE.replace("the launcher", "py"))
    assert [old["id"] for old in before] == [new["id"] for new in after]
    assert [old != new for old, new in zip(before, after, strict=True)] == [0, 0, 1, 0]


def test_ids_outlast_a_new_title_a_new_section_and_renumbering():
    edited = GUIDE.replace("Guide", "Manual").replace("2. Use", "3. Use").replace('"use"', '"id3"')
    edited = edited.replace("1. Install", "1. Plan</h2><p>Think.</p><h2>2. Install")
    before, after = ([chunk["id"] for chunk in chunks_of(html)] for html in (GUIDE, edited))
    assert after[:1] + after[2:] == before


def test_repeated_headings_and_text_get_ids_of_their_own():
    chunks = chunks_of("<h1>T</h1>" + ("<h2>Example</h2>" + "<p>The same again.</p>" * 30) * 3, 32)
    assert len({chunk["id"] for chunk in chunks}) == len(chunks) > 9


def test_an_insertion_early_in_a_long_section_leaves_most_of_its_chunks():
    lengths = random.Random(1)
    paragraphs = [f"<p>Point {n} is {'so ' * lengths.randint(5, 60)}true.</p>" for n in range(300)]
    before = ids_by_text(chunks_of("<h1>T</h1>" + "".join(paragraphs), 256))
    paragraphs.insert(2, f"<p>{'New words. ' * 25}</p>")
    after = ids_by_text(chunks_of("<h1>T</h1>" + "".join(paragraphs), 256))
    assert len(before) > 30
    assert list(before.items())[8:] == list(after.items())[8 - len(before) :]


def test_a_part_of_a_long_section_starts_at_a_definition_and_cites_it():
    entries = "".join(
        f'<dt id="term-{n}">word{n}</dt><dd><p>{"It means this. " * 10}</p></dd>' for n in range(4)
    )
    chunks = chunks_of(f'<h1 id="top">Terms</h1><dl>{entries}</dl>', 64)
    assert [chunk["url"].partition("#")[2] for chunk in chunks] == [
        "top",
        "term-1",
        "term-2",
        "term-3",
    ]
    assert chunks[2]["text"].startswith("Terms\n\n**word2**")


def test_chunks_together_hold_the_whole_page():
    words = "<p>Words and words. </p>" * 40
    html = f"<h1>T</h1><h2>Empty</h2><h2>Full</h2>{words}<h2>Nothing below</h2>"
    chunks = chunks_of(html, 32)
    bodies = [chunk["text"].removeprefix("T > Full\n\n") for chunk in chunks]
    assert " ".join(bodies).split() == (
        f"## Empty ## Full {'Words and words. ' * 40} T > Nothing below".split()
    )
    assert max(chunk["tokens"] for chunk in chunks) <= 32


def test_a_new_heading_above_a_chunk_changes_its_hash():
    before, after = chunks_of(GUIDE), chunks_of(GUIDE.replace("Guide", "Old guide"))
    assert not {c["content_hash"] for c in before} & {c["content_hash"] for c in after}


def test_addresses_move_to_the_links_of_the_chunk_that_had_them():
    steps = "".join(
        f'<p>Ünd <a href="/{n}"><code>step{n}</code></a> follows.</p>' for n in range(30)
    )
    head = '<h1><a href="/top">T</a></h1><p><img src="/m.png" alt="A map"></p>'
    first, *_ = chunks = chunks_of(f"{head}{steps}<pre>[kept](/as-code)</pre>", 48)
    assert first["links"][:2] == [f"{SOURCE}top", f"{SOURCE}m.png"]
    assert first["text"].startswith("T\n\nA map\n\nÜnd `step0` follows.")
    assert "[kept](/as-code)" in chunks[-1]["text"] and len(chunks) > 4
    for chunk in chunks[1:]:
        assert chunk["links"] == [SOURCE + n for n in re.findall(r"step(\d+)", chunk["text"])]
        assert SOURCE not in chunk["text"]


def test_a_bare_list_of_links_gives_no_chunk():
    links = "<ul>" + "".join(f'<li><a href="/{n}">Part {n}</a></li>' for n in range(9)) + "</ul>"
    assert chunks_of(f"<h1>Contents</h1>{links}") == []
    (chunk,) = chunks_of(f"<h1>T</h1><p>Words.</p><h2>Contents</h2>{links}")
    assert (chunk["text"], chunk["links"]) == ("T\n\nWords.", [])


def test_headings_too_long_for_the_budget_are_shortened_above_a_chunk_and_whole_in_the_first():
    heading = "A heading that goes on " * 6 + "and ends"
    chunks = chunks_of(f"<h1>T</h1><p>Top.</p><h2>{heading}</h2>{'<p>Some words.</p>' * 40}", 64)
    assert max(chunk["tokens"] for chunk in chunks) <= 64
    assert heading in chunks[1]["text"] and chunks[2]["text"].startswith("T > A heading that")


def test_a_huge_anchor_or_address_is_not_repeated_in_every_chunk():
    body = "Some [words][far].\n\n" * 3000 + f"[far]: https://e.example/{'x' * 50_000}"
    page = make_page(body=body, headings=(Heading(1, "T", "a" * 50_000),))
    assert len(lines_of(page, 512)) < len(page.markdown)


def test_a_huge_heading_is_not_repeated_in_every_chunk():
    page = make_page(body=f"## {'word ' * 20_000}\n\nText.", title="long " * 20_000)
    assert len(lines_of(page, 512)) < 4 * len(page.markdown)


def test_a_chunk_is_one_line_for_any_reader():
    lines = lines_of(make_page(body="a\u2028b\u2029c\x85d"), 512).decode().splitlines()
    assert [json.loads(line)["text"][-7:] for line in lines] == ["a\u2028b\u2029c\x85d"]
