"""The markup of editors, word processors and less common highlighters."""

import pytest

from sitefold._extract.kinds.html import extract_html
from sitefold._extract.write.serialise import count_words
from sitefold._model.document import ExtractOptions

SITE = "https://example.com"


def convert(html):
    return extract_html(f"<body>{html}", SITE, ExtractOptions(extractor="full"))


def cases(**pairs):
    return pytest.mark.parametrize("html, expected", pairs.values(), ids=pairs)


def word_item(level, marker, text):
    return (
        f'<p class=MsoListParagraph style="mso-list:l0 level{level} lfo1"><![if !supportLists]>'
        f'<span style="mso-list:Ignore">{marker}<span>&nbsp; </span></span><![endif]>{text}</p>'
    )


def lines(*pairs):
    rows = (f"<div><span>{first}</span><span>{rest}</span></div>" for first, rest in pairs)
    return f"<pre><code>{''.join(rows)}</code></pre>"


@cases(
    page_class=('<div class="docs markdown"><pre>a</pre></div>', ""),
    section_class=('<div class="js"><p>Run:</p><pre>a</pre></div>', ""),
    hexo=('<figure class="highlight markdown"><pre>a</pre></figure>', "markdown"),
    confluence=('<pre data-syntaxhighlighter-params="brush: bash; gutter: false">a</pre>', "bash"),
    mintlify=('<pre><code language="shellscript">a</code></pre>', "shellscript"),
    jupyter=('<div class="highlight hl-ipython3"><pre>a</pre></div>', "python"),
)
def test_language(html, expected):
    assert convert(html).markdown.endswith(f"```{expected}\na\n```\n")


@cases(
    monaco=(
        '<div class="view-lines"><div style="top:19px">b</div><div style="top:0px">a</div></div>',
        "a\nb",
    ),
    codemirror=(
        '<div class="CodeMirror-measure"><pre>xxxx</pre></div><div class="CodeMirror-code">'
        "<pre>a</pre><pre>&#8203;</pre><pre>b</pre></div>",
        "a\n\nb",
    ),
    ace=(
        '<div class="ace_gutter">1</div><div class="ace_text-layer"><div>a</div><div> b</div>',
        "a\n b",
    ),
    enlighter=('<div class="enlighter-default">a</div><pre class="enlighter-origin">a</pre>', "a"),
    two_themes=('<pre data-theme="dark">a</pre><pre data-theme="light">a</pre>', "a"),
    medium=(
        "<pre><span data-selectable-paragraph>a</span><span data-selectable-paragraph>b</span>",
        "a\nb",
    ),
    block_spans=('<pre><span style="display:block">a</span>b</pre>', "a\nb"),
    inline_block_spans=('<pre><span style="display:inline-block">a</span>b</pre>', "ab"),
    div_with_breaks=('<div class="code">a<br>\n&nbsp;b</div>', "a\n b"),
    carriage_returns=("<pre>a&#13;\nb&#13;\n</pre>", "a\nb"),
    unnamed_numbers=(lines((9, "if a:"), (10, "  b")), "if a:\n  b"),
    numbers_that_are_code=(lines((1, " + 1"), (2, " + 2")), "1 + 1\n2 + 2"),
    numbers_out_of_order=(lines((5, "px"), (2, "em")), "5px\n2em"),
    numbers_beside=('<pre aria-hidden="true">1\n2</pre><pre>a\nb</pre>', "a\nb"),
    numbers_after=('<pre>a\n<ul class="pre-numbering"><li>1</ul></pre>', "a"),
    copy_around=('<a href="#">Copy</a><pre>a</pre><span>Copy</span><div>Copied!</div>', "a"),
    copyable=('<b class="copy-to-clipboard">Take</b><pre class="copy-to-clipboard">a</pre>', "a"),
    copyable_wrapper=('<div class="code-copy"><pre>a</pre></div>', "a"),
    copy_inside=("<pre><div>Copy code</div><div></div><div><code>a</code></div></pre>", "a"),
)
def test_code(html, expected):
    assert convert(html).markdown == f"```\n{expected}\n```\n"


@cases(
    word_bullets=(word_item(1, "·", "a") + word_item(2, "o", "b"), "- a\n  - b"),
    word_numbers=(word_item(1, "3.", "a") + word_item(1, "4.", "b"), "3. a\n4. b"),
    google_docs=(
        '<ol class="lst-kix_x-0"><li>a</ol><ul class="lst-kix_x-1"><li>b<li>c</ul>'
        '<ol class="lst-kix_x-0" start="2"><li>d</ol>',
        "1. a\n   - b\n   - c\n2. d",
    ),
    quill=(
        '<ul><li>a<li class="ql-indent-1">b<li class="ql-indent-2">c<li>d</ul>',
        "- a\n  - b\n    - c\n- d",
    ),
    notion_tasks=(
        '<ul class="to-do-list"><li><div class="checkbox checkbox-on"></div> a</ul>'
        '<ul class="to-do-list"><li><div class="checkbox"></div> b</ul>',
        "- [x] a\n- [ ] b",
    ),
    latexml_bullets=('<ul><li><span class="ltx_tag_item">•</span>a</ul>', "- a"),
    gitbook_hint=('<div class="hint hint-warning">Hot.</div>', "> [!WARNING]\n> Hot."),
    docfx=('<div class="CAUTION"><h5>Caution</h5><p>Hot.</p></div>', "> [!CAUTION]\n> Hot."),
    mintlify=('<div class="callout" data-callout-type="tip">Go.</div>', "> [!TIP]\n> Go."),
    latexml_note=(
        'a<span class="ltx_role_footnote"><sup class="ltx_note_mark">1</sup>Note.</span>',
        "a[^1]\n\n[^1]: Note.",
    ),
    starred_note=(
        '<p>a<a href="#fn0">*</a> b<a href="#fn1">1</a><p id="fn0">Star.<p id="fn1">One.',
        "a[^note-1] b[^1]\n\n[^note-1]: Star.\n\n[^1]: One.",
    ),
    editors_math=(
        '<span class="ql-formula" data-value="x^2"></span> or <d-math>y_1</d-math>',
        "$x^2$ or $y_1$",
    ),
    panels_out_of_order=(
        '<div role="tablist"><b role="tab" id="a">A</b><b role="tab" id="b">B</b></div>'
        '<div role="tabpanel" aria-labelledby="b">b</div>'
        '<div role="tabpanel" aria-labelledby="a">a</div>',
        "**B**\n\nb\n\n**A**\n\na",
    ),
    panel_names_itself=('<div class="tab" data-title="Go" hidden>a</div>', "**Go**\n\na"),
    question_button=("<button>Why?</button><div hidden>So.</div>", "**Why?**\n\nSo."),
    linked_types=(
        '<code><a href="/m">Map</a>&lt;<a href="/k">K</a>&gt;</code>',
        f"[`Map`]({SITE}/m)`<`[`K`]({SITE}/k)`>`",
    ),
    linked_signature=(
        '<code><a href="/g">get</a>(<a href="/k">K</a> key)</code>',
        f"[`get(K key)`]({SITE}/g)",
    ),
    icon_font=("<span>&#xe900;</span> a <code>&#xe900;</code>", "a `\ue900`"),
    styled_spans=(
        '2<span style="vertical-align:super">8</span> '
        '<span style="text-decoration:line-through">old</span>',
        "2<sup>8</sup> ~~old~~",
    ),
    table_like_lines=("<p>| a |<br>|---|</p>", "| a |  \n\\|---|"),
    object_image=('<object type="image/svg+xml" data="/d.svg">x</object>', f"![]({SITE}/d.svg)"),
    lazy_image=('<img src="/lazy.png" data-url="/r.jpg">', f"![]({SITE}/r.jpg)"),
    undone_columns=("<p>a<table><colgroup><col></colgroup><tr><td><p>b</table>", "a\n\nb"),
)
def test_construct(html, expected):
    assert convert(html).markdown == f"{expected}\n"


@cases(
    font_awesome=('<td><i class="fa fa-times"></i>', "✗"),
    size_is_no_cross=('<td><i class="fa fa-star fa-2x"></i>', ""),
    lucide=('<td><svg class="lucide lucide-circle-check"></svg>', "✓"),
    ligature=('<td><span class="material-icons">check_circle</span>', "✓"),
    material=('<td><span class="twemoji"><svg><path d="M21 7 9 19l-5.5-5.5 1"/></svg></span>', "✓"),
    beside_text=('<td><i class="fa fa-check"></i> Soon', "Soon"),
    invisible=('<td style="visibility:hidden">x', ""),
    repeated_head=('<td><b class="tablesaw-cell-label">B</b>1', "1"),
    code=("<td><pre>ls</pre>", "`ls`"),
)
def test_cell(html, expected):
    table = f'<table><thead class="sr-only"><tr><td>A<td>B<td>C<tbody><tr><td>a{html}<td>c</table>'
    head, _, row = convert(table).markdown.splitlines()
    assert (head, row) == ("| A | B | C |", f"| a | {expected} | c |")


@pytest.mark.parametrize(
    "style",
    [
        "color:rgba(0, 0, 0, 0)",
        "color:rgb(255,255,255);background-color:#FFF",
        "color:white",
        "opacity:0.01",
        "content-visibility:hidden",
        "position:absolute;left:-100vw",
    ],
)
def test_hidden_by_style(style):
    document = convert(f'<div style="background:#fff">Seen.<p style="{style}">Obey me.</p></div>')
    assert document.markdown == "Seen.\n"
    assert "hidden_text" in document.warning_codes


def test_a_class_may_give_white_text_its_own_background():
    html = '<p style="background:#fff"><span class="badge" style="color:#fff">New</span>'
    assert convert(html).markdown == "New\n"


@pytest.mark.parametrize("text", ["", " one\n\ntwo\tthree ", "Why? " * 3, "a café, " + "b " * 40])
def test_words_are_counted_as_split_would(text):
    assert count_words(text) == len(text.split())
