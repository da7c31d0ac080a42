"""Templates, shortcodes and includes, which a generator reads before or beside Markdown."""

import json
import random

import pytest

from sitefold._extract.kinds import read_document
from sitefold._model.document import ExtractOptions
from sitefold._model.errors import ExtractionError
from sitefold._model.snapshot import Snapshot
from sitefold._model.surroundings import Surroundings

PYTHON = "class A:\n    def f(self): ...\nclass B:\n    @x\n    def f(self):\n        return 2\n"
FILES = {
    "a.txt": "one\ntwo\nthree\nfour\n",
    "a.py": PYTHON,
    "a.rs": "// ANCHOR: all\nuse a;\n// ANCHOR: b\nb();\n// ANCHOR_END: b\n// ANCHOR_END: all\n",
    "a.ts": "// #region a\none\n// #region b\ntwo\n// #endregion\nthree\n// #endregion\nfour",
    "a.csv": "Clay,Heat\nStone|ware,1280\n",
    "./_p.mdx": "Sow {props.cropName}. {props.children}",
}


def read(text, generator="a folder", name="a.md", **around):
    around = Surroundings(generator=generator, included=FILES, **around)
    body = f"T\n===\n\n{text}\n" if name.endswith("rst") else f"---\nn: 2\n---\n# T\n\n{text}\n"
    page = Snapshot(
        url=f"https://example.com/{name}", body=body.encode(), content_type="", surroundings=around
    )
    return read_document(page, ExtractOptions())


def body(*arguments, **around):
    return read(*arguments, **around).markdown.removeprefix("# T\n").strip("\n")


@pytest.mark.parametrize(
    ("text", "markdown"),
    [
        ("{% if page.n == 2 and site.no %}A{% elsif page.n %}B{% else %}C{% endif %}", "B"),
        ("{% assign a = 'x,y,z' | split: ',' %}{% for b in a limit:2 %}{{ b }}{% endfor %}", "xy"),
        ("{% capture a %}A{% endcapture %}{% case a %}{% when 'B', 'A' %}C{% endcase %}", "C"),
        ("A {%- comment %} `b` {% endif %} {% endcomment -%} C", "AC"),
        ("{% raw %}\n```\n{{ page.n }}\n```\n{% endraw %}", "```\n{{ page.n }}\n```"),
        ("```\nv{{ page.n }} ${{ secrets.KEY }}\n```", "```\nv2 ${{ secrets.KEY }}\n```"),
        (
            "{% highlight py linenos %}\nif a:\n    b\n{% endhighlight %}",
            "```py\nif a:\n    b\n```",
        ),
        ('{% tab title="One" %}\nA\n{% endtab %}', "**One**\n\nA"),
        ("{: .warning }\nMind it.", "> [!WARNING]\n> Mind it."),
        ("* Contents\n{:toc}\n\n[A](#a){:target='_blank'}", "[A](https://example.com/a.md#a)"),
    ],
)
def test_liquid_is_evaluated(text, markdown):
    assert body(text, "Jekyll", variables={"site": {}}) == markdown


@pytest.mark.parametrize(
    ("generator", "text", "markdown"),
    [
        ("Hugo", '{{% alert color="warning" %}}\nA\n{{% /alert %}}', "> [!WARNING]\n> A"),
        (
            "Hugo",
            '{{< highlight go "hl_lines=1" >}}\na\n  b\n{{< /highlight >}}',
            "```go\na\n  b\n```",
        ),
        (
            "Hugo",
            '{{< figure\n  src=/a.png\n  caption="A bed" >}}',
            "![](https://example.com/a.png)\n\nA bed",
        ),
        (
            "Hugo",
            "```\n{{</* toc */>}} {{< param n >}}\n```\n\n{{% toc %}}",
            "```\n{{< toc >}} 2\n```",
        ),
        ("a folder", "A{# B c #}{{/* D */}}{% # E %}", "A"),
        ("Zola", "Write {{/* a(b=1) */}}.", "Write {{ a(b=1) }}."),
        ("Hugo", '{{< button href="/a" >}}Go{{< /button >}}', "[Go](https://example.com/a)"),
        ("Hugo", "A{{% comment %}}B{{% /comment %}}", "A"),
        ("Zola", '{% quote(author="A b") %}\nC\n{% end %}', "> [!NOTE]\n> A b\n>\n> C"),
        ("Zola", '{{ youtube(id="x", title="A") }}', "[A](https://www.youtube.com/watch?v=x)"),
        (
            "GitBook",
            '{% code title="a.py" %}\n```\na\n  b\n```\n{% endcode %}',
            "**a.py**\n\n```\na\n  b\n```",
        ),
        (
            "GitBook",
            '{% embed url="https://a.example/" %}',
            "[https://a.example/](https://a.example/)",
        ),
        ("Docusaurus", "A\n\n    b()\n\n<Box>\n    C\n</Box>", "A\n\n    b()\n\nC"),
        ("Quarto", "::: {.callout-tip}\nA\n:::\n\n::: {.content-hidden}\nB\n:::", "> [!TIP]\n> A"),
        ("Quarto", '::: {.content-visible when-profile="own"}\nA\n:::\n\nB', "B"),
        ("Quarto", '::: {.content-hidden unless-format="html"}\nA\n:::', "A"),
        ("Quarto", '::: {style="a: b"}\n```{=html}\n<p>A</p>\n```\n:::\n\n```{=tex}\nB\n```', "A"),
        ("mdBook", '```admonish tip title="A"\nB\n```', "> [!TIP]\n> **A**\n>\n> B"),
        ("mdBook", '<div class="warning">\n\nA\n\n</div>', "> [!WARNING]\n> A"),
        ("mdBook", "```rust\n# use a;\n#[b]\n```", "```rust\nuse a;\n#[b]\n```"),
        ("Docusaurus", '<Option flag="-f" default="no">A</Option>', "`-f` (default `no`)\n\nA"),
        (
            "Docusaurus",
            "<img src={require('./a.png').default} />",
            "![](https://example.com/a.png)",
        ),
        ("Hugo", "Write {{ .Title }} there.", "Write {{ .Title }} there."),
        ("Docusaurus", "A {'{'}b{'}'}", "A {b}"),
        (
            "GitBook",
            '{% swagger method="get" path="/a" %}\n{% swagger-parameter in="query" name="b" '
            'required="false" %}\nC\n{% endswagger-parameter %}\n{% endswagger %}',
            "`GET /a`\n\n`b` (query)\n\nC",
        ),
        ("MkDocs", "See [`a`][tide.a] and [b][].{ .x }\n\n[//]: # (C)", "See `a` and b."),
        ("Sphinx", "% A\n```{only} internal\nB\n```\n\n```{only} not latex\nC\n```", "C"),
    ],
)
def test_a_generator_s_own_tags_leave_nothing_raw(generator, text, markdown):
    assert body(text, generator) == markdown


@pytest.mark.parametrize(
    "text",
    [
        "Open one with {% comment %}, and write on.",
        "It returns {:ok} or {:error, reason}, or {:.2f} of $f(x){a=1}$.",
        'Write `--8<-- "a.txt"` or `{{< ref "a" >}}`, and {{ name }} stays.',
        '```\n--8<-- "example.txt"\n{% link a.md %}\n```',
    ],
)
def test_text_about_such_syntax_stays(text):
    assert body(text) == text


@pytest.mark.parametrize(
    ("text", "markdown"),
    [
        (
            "import a from '!!raw-loader!a.txt'\n\n<CodeBlock language='c'>{a}</CodeBlock>",
            "```c\none\ntwo\nthree\nfour\n```",
        ),
        ("import P, {toc} from './_p.mdx'\n\n<P cropName='kale'>*Now*.</P>", "Sow kale. *Now*."),
        (
            "export const v = '1.2'\n\nUse {v} or {frontMatter.n}, not {other}.",
            "Use 1.2 or 2, not {other}.",
        ),
        ('<Query question="Why?" remark="It is so." className="a b" />', "**Why?**\n\nIt is so."),
        ("<Box title={<>Use <code>a</code></>}>B</Box>", "**Use `a`**\n\nB"),
        (
            '| a | b |\n| - | - |\n| <CheckIcon /> | <Icon name="x" /> |',
            "| a | b |\n| - | - |\n| ✓ | ✗ |",
        ),
        (
            "```mdx-code-block\n<Tab label='A'>\n```\n\nB\n\n```mdx-code-block\n</Tab>\n```",
            "**A**\n\nB",
        ),
        (
            "<h2 style={{a: 1}}>A `b`</h2>\n\nC <span onClick={() => d()}>e</span>.",
            "## A `b`\n\nC e.",
        ),
        ("## A \\{#b}\n\n## C {/* #d */}", "## A\n\n## C"),
    ],
)
def test_mdx_s_imports_and_attributes_give_their_text(text, markdown):
    assert body(text, name="a.mdx") == markdown


def test_an_unknown_component_keeps_its_version_beside_its_children():
    text = '<Feature since="1.2" width="1.5">\n\nRuns offline.\n\n</Feature>'
    assert body(text, name="a.mdx") == "since: 1.2\n\nRuns offline."


@pytest.mark.parametrize(
    ("name", "text", "markdown"),
    [
        ("a.rst", ".. raw:: html\n\n   <p>A</p>\n\n   <script>b</script>", "A"),
        (
            "a.mdx",
            "<CodeBlock>{require('!!raw-loader!a.csv').default}</CodeBlock>",
            f"```\n{FILES['a.csv']}```",
        ),
        ("a.md", "{{#include a.txt:2:3}}", "two\nthree"),
        ("a.md", "{{#include a.txt::1}} {{#include a.rs:all}}", "one use a;\nb();"),
        ("a.md", '--8<-- "a.txt:1:1,-1"', "one\nfour"),
        ("a.md", "--8<--\na.txt:4\n; a.py\n--8<--", "four"),
        ("a.md", "{!a.txt!lines=1 3-4}", "one\nthree\nfour"),
        ("a.md", "{* a.txt ln[2:3] hl[2] *}", "```txt\ntwo\nthree\n```"),
        ("a.md", '{% include-markdown "a.txt" start="one" end="three" %}', "two"),
        ("a.md", "<!--@include: a.txt{3,}-->", "three\nfour"),
        ("a.md", "<<< a.ts#a{1}", "```ts\none\ntwo\nthree\n```"),
        ("a.md", "```js file=a.txt#L2-L3\n```", "```js\ntwo\nthree\n```"),
        (
            "a.rst",
            ".. literalinclude:: a.py\n   :pyobject: B.f\n   :dedent:",
            "```py\n@x\ndef f(self):\n    return 2\n```",
        ),
        (
            "a.rst",
            ".. literalinclude:: a.txt\n   :start-after: one\n   :lines: 2-",
            "```txt\nthree\nfour\n```",
        ),
        ("a.rst", ".. include:: a.txt\n   :start-line: 1\n   :end-line: -2", "two three"),
        (
            "a.rst",
            ".. csv-table::\n   :file: a.csv",
            "| Clay | Heat |\n| --- | --- |\n| Stone\\|ware | 1280 |",
        ),
    ],
)
def test_an_include_gives_the_part_that_its_tool_would(name, text, markdown):
    assert body(text, name=name) == markdown


@pytest.mark.parametrize(
    ("generator", "name", "text"),
    [
        ("MkDocs", "a.md", "::: tide\n    options:\n      show_source: false"),
        ("MkDocs", "a.md", '--8<-- "gone.md"'),
        ("mdBook", "a.md", "{{#include a.rs:gone}}"),
        ("Jekyll", "a.md", "{% for post in site.posts %}{{ post.title }}{% endfor %}"),
        ("Hugo", "a.md", "{{< options >}}"),
        ("Docusaurus", "a.mdx", "import A from './gone.mdx'\n\n<A />"),
        ("Docusaurus", "a.mdx", "<CodeBlock>{sample}</CodeBlock>"),
        ("Docusaurus", "a.mdx", "<Options of='tide' />"),
        ("Docusaurus", "a.mdx", "{options.map((one) => <li>{one}</li>)}"),
        ("Quarto", "a.md", "```{python}\n#| echo: false\nplot()\n```"),
        ("Sphinx", "a.rst", ".. click:: tide:main\n   :prog: tide"),
        ("Sphinx", "a.rst", ".. literalinclude:: a.py\n   :pyobject: A.gone"),
    ],
)
def test_a_part_that_cannot_be_had_is_one_line_at_its_spot(generator, name, text):
    document = read(f"{text}\n\nAfter it all.", generator, name)
    _, gap, after = filter(None, document.markdown.splitlines())
    assert gap.startswith("> [Missing here: ") and gap.endswith(".]")
    assert (after, document.lead, document.warning_codes) == ("After it all.",) * 2 + (
        ("unread_parts",),
    )


def test_logic_in_code_that_cannot_be_run_stays_whole():
    code = "```\n{% for a in site.posts %}{% if a %}B {{ a }}{% endif %}{% endfor %}\n```"
    assert body(code, "Jekyll") == code


def test_a_notebook_s_hidden_cells_stay_out():
    def cell(word, metadata):
        outputs = [{"text": f"{word}-out"}]
        return {
            "cell_type": "code",
            "source": f"{word}-in",
            "metadata": metadata,
            "outputs": outputs,
        }

    tags = ("remove-cell", "remove_input", "remove-output", "hide-input")
    cells = [cell(word, {"tags": [tag]}) for word, tag in zip("abcd", tags, strict=True)]
    notebook = json.dumps({"cells": [*cells, cell("e", {"nbsphinx": "hidden"})]}).encode()
    page = Snapshot(url="https://example.com/a.ipynb", body=notebook, content_type="")
    text = read_document(page, ExtractOptions()).text
    assert [word for word in text.split() if "-" in word] == ["b-out", "c-in", "d-in", "d-out"]


def test_a_template_that_multiplies_itself_is_refused():
    loops = (
        "{% assign a = '0123456789' | split: '' %}" + "{% for b in a %}" * 9 + "{% endfor %}" * 9
    )
    with pytest.raises(ExtractionError, match="steps in its template"):
        read(loops, "Jekyll")


def test_any_mixture_of_tags_is_read_and_keeps_the_words_before_it():
    rng = random.Random(0)
    pieces = "{% %} {{ }} {{< >}} if for a in endif endfor else | : = \" ' ( ) < > / /> A { }"
    pieces = [
        *pieces.split(" "),
        *("```", ":::", "\n", "\n\n"),
        "include ",
        "assign ",
        " page.n ",
        "{% break %}",
        "{% case a %}",
        "<Tab",
    ]
    for _ in range(400):
        text = "First words.\n\n" + " ".join(rng.choices(pieces, k=rng.randrange(25)))
        generator = rng.choice(["Jekyll", "Hugo", "Zola", "Docusaurus", "MkDocs", "a folder"])
        assert (
            "First words." in read(text, generator, plugins=("macros",) * rng.randrange(2)).markdown
        )
