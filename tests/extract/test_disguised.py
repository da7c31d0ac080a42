"""Code, tables, formulas and notes that are not marked up as what they are."""

import random

import pytest

from sitefold._extract.kinds.html import extract_html
from sitefold._formats.commonmark import find_spans
from sitefold._model.document import ExtractOptions
from tests.extract.test_other_markup import cases, convert

NOTE = "Six, if one is kept elsewhere."


def rows(row, cell, *values):
    return "".join(row.format("".join(map(cell.format, line.split()))) for line in values)


def layers(*parts, lowered=""):
    piled = "".join(f"<span><span class=mord>{part}</span></span>" for part in parts)
    return f'<span class="vlist-t {lowered}"><span class=vlist>{piled}</span></span>'


def katex(drawing):
    return f"<span class=katex><span class=katex-html aria-hidden=true>{drawing}</span></span>"


def glyph(text):
    return f'<g data-mml-node=mi><use data-c="{ord(text):X}"></use></g>'


@cases(
    language=("<div class=code-block data-lang=yaml>a:\n  b: 1</div>", "```yaml\na:\n  b: 1\n```"),
    line_divs=("<div class=codeblock><div>a</div><div>&nbsp;b</div></div>", "```\na\n b\n```"),
    advert=(
        "<div class=code-block>Buy\n<a href=/x>it</a></div>",
        "Buy [it](https://example.com/x)",
    ),
    label=("<pre><code><div class=code-header>bash</div>ls</code></pre>", "```bash\nls\n```"),
    file_name=("<pre><div class=title>a.sh</div><code>ls</code></pre>", "a.sh\n\n```\nls\n```"),
    code_a_line=("<pre><code>a</code><code></code><code>b</code></pre>", "```\na\n\nb\n```"),
    signature=(
        "<div class=tsd-signature>run(<br>&nbsp;&nbsp;a:\n T,<br>)</div>",
        "```\nrun(\n  a: T,\n)\n```",
    ),
    sphinx_parameters=(
        "<dl><dt class=sig>run(<dl><dd>a,</dd><dd>b,</dd></dl>)</dt></dl>",
        "`run(a, b)`",
    ),
    doxygen=(
        "<table class=memname><tr><td>int run<td>(<td>int<td>a,"
        "<tr><td><td><td>int<td>b<td>)</table>",
        "```\nint run(int a, int b)\n```",
    ),
    rustdoc=(
        "<h4 class=code-header>fn a(\n  b: <a href=/u>u8</a>,\n)"
        "<div class=where>where T: U,</div></h4>",
        "#### `fn a(b: u8) where T: U`",
    ),
    copy_button=("<h2>Job <button>Copy item path</button></h2>", "## Job"),
    badge=(
        "<h3><code class=tsd-tag>Optional</code><span>tries</span></h3>",
        "### `Optional` tries",
    ),
    blocks=("a<center>b</center><address>c</address>", "a\n\nb\n\nc"),
)
def test_code_and_names(html, expected):
    assert convert(html).markdown == f"{expected}\n"


TABLE = "| Aa | Bb |\n| --- | --- |\n| 10 | 20 |\n| 30 | 40 |"
BODY = ("10 20", "30 40")


@cases(
    spans=(
        "<p><span class=ltx_tabular>"
        + rows("<span class=ltx_tr>{}</span>", "<span class='ltx_td ltx_th'>{}</span>", "Aa Bb")
        + rows("<span class=ltx_tr>{}</span>", "<span class=ltx_td>{}</span>", *BODY),
        TABLE,
    ),
    grid=(
        rows("<div class='grid font-bold'>{}</div>", "<div>{}</div>", "Aa Bb")
        + rows("<div class=grid>{}</div>", "<div>{}</div>", *BODY),
        TABLE,
    ),
    ticks_make_no_table=(
        rows("<div class=flex>{}</div>", "<span>{} </span>", "✓ aa", "✓ bb", "✓ cc"),
        "✓ aa\n\n✓ bb\n\n✓ cc",
    ),
    legend_of_entries=(
        "<table><thead><tr><th><p>Function<p>Description</thead>"
        "<tr><td><p>a<p>One.<tr><td><p>b<p>Two.</table>",
        "**Function / Description**\n\n- a\n\n  One.\n\n- b\n\n  Two.",
    ),
)
def test_table(html, expected):
    assert convert(html).markdown == f"{expected}\n"


@cases(
    source_above=(f"<span data-math='a^2'>{katex('<span>a2</span>')}</span>", "a^2"),
    katex_fraction=(katex(f"<span class=mfrac>{layers('b', '', 'n')}</span>"), r"\frac{n}{b}"),
    katex_scripts=(
        katex(f"<span>x</span><span class=msupsub>{layers('i', lowered='vlist-t2')}</span>"),
        "x_{i}",
    ),
    mathjax_svg=(
        "<mjx-container><svg><g data-mml-node=math><g data-mml-node=msubsup>"
        f"{glyph('𝑥')}{glyph('2')}{glyph('ℝ')}</g></g></svg></mjx-container>",
        r"x_{\mathbb{R}}^{2}",
    ),
    mathjax_html=(
        "<mjx-container><mjx-math><mjx-mover><mjx-over><mjx-mo><mjx-c class=mjx-c5E></mjx-c>"
        "</mjx-mo></mjx-over><mjx-base><mjx-mi><mjx-c class='mjx-c1D465 TEX-I'></mjx-c>",
        r"\hat{x}",
    ),
    alt=(r'<img src=/a.svg alt="\frac{n}{b}">', r"\frac{n}{b}"),
    service=('<img src="/latex.php?latex=n" alt="n+1">', "n+1"),
    enclosed=("<math><menclose notation=top><mi>s</mi></menclose></math>", r"\overline{s}"),
    prescripts=(
        "<math><mmultiscripts><mi>C</mi><mprescripts/><none/><mn>14</mn></mmultiscripts></math>",
        "{}^{14}C",
    ),
)
def test_formula(html, expected):
    assert convert(html).markdown == f"${expected}$\n"


def test_a_path_in_an_image_s_alt_is_no_formula():
    assert "$" not in convert(r'<img src=/a.png alt="C:\temp\interest">').markdown


def test_tex_all_over_a_page_is_math_without_a_typesetter():
    text = r"So $a \in B$, $\lnot a$, $2^n \le b$ and $a \cup b$ give $c$."
    assert convert(text).markdown == f"{text}\n"


def test_dollars_of_prose_are_never_read_as_math():
    rng = random.Random(0)
    pieces = [*"$$$5a -{}", "<b>", "</b>", "<code>", "</code>", "<br>", "<a href=/$>", "</a>"]
    for _ in range(1000):
        page = "".join(rng.choices(pieces, k=10))
        markdown = convert(page).markdown
        assert not list(find_spans(markdown, "InlineMath", "DisplayMath")), (page, markdown)
    assert convert("$5 or $6").markdown == "$5 or $6\n"


@pytest.mark.parametrize(
    "markup",
    [
        f"<span class=inline-footnote>1<span class=footnoteContent hidden>{NOTE}</span></span>",
        f"<sup><a href=#>1</a></sup><span class=x-footnote__note style=display:none>{NOTE}</span>",
        f"<label>⊕</label><input type=checkbox><span class=marginnote>{NOTE}</span>",
        f"<sup><a href=#n>1</a></sup><span class=sidenote>1. {NOTE}</span></p><p id=n>{NOTE}",
    ],
)
def test_a_note_in_the_sentence_is_one_footnote(markup):
    assert convert(f"<p>Five.{markup}</p>").markdown == f"Five.[^1]\n\n[^1]: {NOTE}\n"


def test_a_note_that_opens_with_code_is_code_to_any_reader():
    markdown = convert("<div>a<d-footnote><pre>&lt;div></pre></d-footnote></div>").markdown
    assert markdown == "a[^1]\n\n[^1]:\n\n    ```\n    <div>\n    ```\n"
    assert [span.depth for span in find_spans(markdown, "CodeBlock")] == [1]


def test_a_hidden_note_with_no_mark_stays_hidden():
    for name in ("footnote", "sidenote"):
        assert convert(f"<p>Five.<span class={name} hidden>{NOTE}</span>").markdown == "Five.\n"


@cases(
    labels=(
        "<svg><title>A run</title><style>a{}</style><g><title>n1</title><text>Scan</text></g>"
        "<text>10</text><foreignObject><p>Upload</p></foreignObject></svg>",
        "A run\n\nScan; Upload\n",
    ),
    icon=("<svg role=img><title>Search</title></svg>", ""),
)
def test_drawing(html, expected):
    assert convert(html).markdown == expected


def test_an_export_of_a_word_processor():
    page = (
        '<style>.c1{font-weight:700}.c2{font-family:"Courier New"}</style>'
        "<p><span class=c1>Run</span> <span class=c2>ls</span> "
        '<a href="https://www.google.com/url?q=https://a.example/?b%3D2&amp;sa=D">here</a></p>'
        "<p><span class=c2>if a:</span></p><p><span class=c2>&nbsp;b</span></p>"
    )
    assert convert(page).markdown == (
        "**Run** `ls` [here](https://a.example/?b=2)\n\n```\nif a:\n b\n```\n"
    )


@pytest.mark.parametrize("saved_as", ["utf-8", "gb2312"])
def test_a_page_reads_the_same_if_it_was_saved_as_utf_8_under_its_old_charset(saved_as):
    page = "<meta charset=gb2312><p>怎样检查备份".encode(saved_as)
    assert extract_html(page, None, ExtractOptions(extractor="full")).markdown == "怎样检查备份\n"
