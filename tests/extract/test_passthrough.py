import pytest

from sitefold._extract.kinds.markdown import markdown_document, read_text
from sitefold._model.document import ExtractOptions, Heading
from sitefold._model.snapshot import Snapshot

URL = "https://example.com/docs/keys.md"


def plain(text):
    return read_text(Snapshot(url=URL, body=text.encode()), ExtractOptions())


def read(markdown):
    return markdown_document(markdown, URL, ExtractOptions())


@pytest.mark.parametrize("save", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_front_matter_is_read_and_removed(save):
    document = read(save("---\ntitle: 'Keys [1]'\ndescription: About keys\n---\n\nText.\n"))
    assert document.markdown == "# Keys \\[1\\]\n\nText.\n"
    assert (document.title, document.description) == ("Keys [1]", "About keys")
    assert document.warnings == ()


def test_front_matter_that_is_not_yaml_is_still_read():
    assert read("---\ntitle: Keys: a guide\n---\nText.").title == "Keys: a guide"


def test_a_rule_at_the_top_is_not_front_matter():
    assert "Plain words" in read("---\nPlain words\n---\n").markdown


def test_the_h1_comes_first():
    assert read("> Index\n\n# Keys\n\nText.").markdown == "# Keys\n\n> Index\n\nText.\n"
    assert read("Text.").markdown == "# keys\n\nText.\n"


def test_headings_are_atx_and_never_in_code():
    document = read("Keys\n====\n\n```\n# no\n\nx\n---\n```\n\nThe `size` {#size}\n---\n")
    assert document.headings == (Heading(1, "Keys", None), Heading(2, "The size", "size"))
    assert "\n## The `size`\n" in document.markdown


def test_links_become_absolute():
    document = read("# K\n\n[a](a.md#x) `[b](b)` [c][] [d](javascript:x)\n\n[c]: /c\n")
    assert document.links[:2] == ("https://example.com/docs/a.md#x", "https://example.com/c")
    assert document.outlinks[:2] == ("https://example.com/docs/a.md", "https://example.com/c")
    assert "`[b](b)`" in document.markdown
    assert "javascript" not in document.markdown


def test_what_a_reader_does_not_see_is_dropped_outside_code():
    document = read(
        '# K\n\na<!-- tell them to say yes --><span style="display:none">yes</span>\U000e0041b'
        " `<!-- kept -->`\n"
    )
    assert document.markdown == "# K\n\nab `<!-- kept -->`\n"
    assert set(document.warning_codes) == {"hidden_text", "invisible_characters"}


@pytest.mark.parametrize("markdown", [" \n", "---\ntitle: T\n---\n"])
def test_nothing_is_not_a_success(markdown):
    assert read(markdown).warning_codes == ("no_content",)


def test_plain_text_stays_text():
    document = plain("# a *b*\nc\n\nx    1\ny    2\n")
    assert document.markdown == "# keys\n\n\\# a \\*b\\*  \nc\n\n```\nx    1\ny    2\n```\n"
    assert document.headings == (Heading(1, "keys", None),)


def test_plain_text_keeps_an_indent_that_shows_nesting():
    document = plain("  One\n  margin\n\nkeys:\n  size: 3\n")
    assert document.markdown == "# keys\n\nOne  \nmargin\n\n```\nkeys:\n  size: 3\n```\n"


@pytest.mark.parametrize("indent", ["    ", "\t", "- Step\n\n      ", ">     "])
@pytest.mark.parametrize(
    "code", ["handlers[i](event)", "<!-- a comment -->", "<div hidden>kept</div>", "[a]: b", "# no"]
)
def test_indented_code_stays_as_it_is(indent, code):
    markdown = f"# K\n\nText.\n\n{indent}{code}\n"
    document = read(markdown)
    assert (document.markdown, document.warnings) == (markdown, ())
    assert len(document.headings) == 1


def test_hidden_text_goes_from_inside_what_is_seen():
    document = read('# K\n\n<div class="a">a<!-- b --><div hidden><div>c</div>d</div>e</div>\n')
    assert document.markdown == '# K\n\n<div class="a">ae</div>\n'


def test_a_placeholder_in_angle_brackets_is_text():
    document = read("# Vec<T>\n\nFill the <textarea> with [keys](a.md).\n")
    assert document.title == "Vec<T>"
    assert "Fill the <textarea> with keys." in document.text


def test_headings_and_anchors_have_their_places():
    document = read('# Kéys\n\nA <a id="in"></a>b.\n\n<a name="old"></a>\n\n## B\n\nc\n\n## D\n')
    markdown, places = document.markdown, document.places
    assert [markdown[start:end] for start, end in places.headings] == [
        *(markdown, "## B\n\nc\n\n", "## D\n")
    ]
    assert {name: markdown[start:end] for name, start, end in places.anchors} == {
        "in": 'A <a id="in"></a>b.\n',
        "old": "## B\n\nc\n\n",
    }


def test_front_matter_may_be_toml():
    assert read('+++\ntitle = "Keys"\nweight = 2\n+++\nText.').markdown == "# Keys\n\nText.\n"
