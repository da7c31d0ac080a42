"""One sample of each rule for a generator's templates, components, includes and directives."""

import pytest

from tests.extract.test_dialects import body, read

POTS = [{"name": "Jug", "size": 10}, {"name": "Cup", "size": 9}]
JEKYLL = {"generator": "Jekyll", "variables": {"site": {"data": {"pots": POTS}, "v": "1.2"}}}
CODE = "import a\n\n# start\n@cache\ndef fire():\n    pass\n# end\n"


def gap(name):
    return f"> [Missing here: what `{name}` makes when the site is built.]"


@pytest.mark.parametrize(
    ("liquid", "text"),
    [
        ("{{ site.data.pots | sort: 'size' | map: 'name' | join: ', ' }}", "Cup, Jug"),
        (
            "{% assign a = site.v | replace: '.', '-' %}{{ a }} {{ site.data.pots[0].name }}",
            "1-2 Jug",
        ),
        ("{% capture a %}Hot{% endcapture %}{{ a }} {% raw %}{{ a }}{% endraw %}", "Hot {{ a }}"),
        ("{% case site.v %}{% when '1', '1.2' %}Old{% else %}New{% endcase %}", "Old"),
        ("{% if site.v and site.data.pots.size > 1 %}Many{% endif %}", "Many"),
        ("{% if nothing or site.v > 1 %}A{% else %}B{{ nothing }}{% endif %}", "B"),
        ("{% for a in site.data.pots %}{{ a.name }}{% break %}{% endfor %}", "Jug"),
        ("{% highlight sh %}\nls\n{% endhighlight %}", "```sh\nls\n```"),
        ("{% warning %}Hot.{% endwarning %}", "> [!WARNING]\n> Hot."),
        ("{{ site.v | unknown }}", gap("site.v | unknown")),
        ("[A]({{ site.baseurl }}/a)", "[A](https://example.com/a)"),
        ("Hot.\n{: .warning }", "> [!WARNING]\n> Hot."),
    ],
)
def test_jekyll(liquid, text):
    shows_liquid = "{% if false %}{% endif %}"
    assert body(shows_liquid + liquid, **JEKYLL) == text


@pytest.mark.parametrize(
    ("mdx", "markdown"),
    [
        ('<CodeBlock language="sh" title="Run">{`ls`}</CodeBlock>', "**Run**\n\n```sh\nls\n```"),
        ('<Shot src="/a.png" alt="A" caption="B" />', "![A](https://example.com/a.png)\n\nB"),
        ("Use <InlineCode>{`a`}</InlineCode>.", "Use `a`."),
        ('<YouTube id="a" title="Talk" />', "[Talk](https://www.youtube.com/watch?v=a)"),
        ('<Api method="get" path="/pots">\nLists.\n</Api>', "`GET /pots`\n\nLists."),
        ('<Option name="port" default="80" />', "`port` (default `80`)"),
        ('<Go to="/a">\nA\n\nB\n</Go>', "A\n\nB\n\n[/a](https://example.com/a)"),
        ('<Plan description="For teams." />', "For teams."),
        ('Pots <Since v="2.0" />', "Pots (Since: 2.0)"),
        ('<Section title="Limits">\nTen.\n</Section>', "**Limits**\n\nTen."),
        ('<Tab label="A" description="Paid.">\nB\n</Tab>', "**A**\n\nPaid.\n\nB"),
        ('<ResponseField name="id" deprecated />', "`id` (deprecated)"),
        ('<Link to="/a">\n## A\n\nB\n</Link>', "## A\n\nB\n\n[/a](https://example.com/a)"),
        ('<Video src="/a">\nA\n\nB\n</Video>', "A\n\nB\n\n[/a](https://example.com/a)"),
        ("<Pricing />", gap("Pricing")),
        ("<h2>The `a` flag</h2>", "## The `a` flag"),
        ("<ul><li>**A**</li></ul>", "- **A**"),
        ("<p>**A**</p>", "**A**"),
        ("<>{pots.map(a => a)}</>", gap("pots.map(a => a)")),
    ],
)
def test_component(mdx, markdown):
    assert body(mdx, "a.mdx") == markdown


@pytest.mark.parametrize(
    ("source", "markdown"),
    [
        ("::: {.callout-tip}\nA\n:::", "> [!TIP]\n> A"),
        ('::: {.content-visible when-format="pdf"}\nA\n:::\n\nB', "B"),
        ('::: {.content-hidden when-format="pdf"}\nA\n:::', "A"),
        ("Set {#fff} as m{sup}`2`. {.wide}", "Set {#fff} as m<sup>2</sup>."),
        (":::note\nUnclosed.", "> [!NOTE]\n> Unclosed."),
        ("!!! recipe\n    A", "> [!NOTE]\n> **Recipe**\n>\n> A"),
        ('```admonish tip title="Go"\nA\n```', "> [!TIP]\n> **Go**\n>\n> A"),
        ("```{=latex}\n\\newpage\n```\n\nB", "B"),
        ("{{< highlight sh >}}\nls\n{{< /highlight >}}", "```sh\nls\n```"),
        ('--8<-- "a.py:5:6"', "```python\ndef fire():\n    pass\n```"),
        ("{{#include b.rs:main}}", "fn main() {}"),
        (
            "{{#include b.rs:none}}",
            "> [Missing here: a part of `b.rs` that the file does not have.]",
        ),
    ],
)
def test_container_or_include(source, markdown):
    included = {"a.py": CODE, "b.rs": "a\n// ANCHOR: main\nfn main() {}\n// ANCHOR_END: main"}
    assert body(source, included=included) == markdown


@pytest.mark.parametrize(
    ("directive", "markdown"),
    [
        ("{literalinclude} a.py\n:pyobject: fire", "```py\n@cache\ndef fire():\n    pass\n```"),
        (
            "{literalinclude} a.py\n:start-at: def\n:end-before: end",
            "```py\ndef fire():\n    pass\n```",
        ),
        ("{literalinclude} a.py\n:start-after: start\n:lines: 1", "```py\n@cache\n```"),
        ("{csv-table}\n---\nheader: A, B\n---\n1, 2", "| A | B |\n| --- | --- |\n| 1 | 2 |"),
        ("{only} html and not staff\nA", "A"),
        ("{only} staff or latex\nA", ""),
        ("{ifconfig} beta\nA", ""),
        ("{ifconfig} release > 2\nA", gap("ifconfig release > 2")),
        ("{raw} latex\nA", ""),
        ("{math}\na^2", "$$\na^2\n$$"),
        ("{figure} /a.png\n:alt: A\n\nB", "![A](https://example.com/a.png)\n\nB"),
        ("{admonition} Go\n:class: tip\n\nA", "> [!TIP]\n> **Go**\n>\n> A"),
        ("{tab-item} Linux\nSee {pep}`8` and {math}`a`.", "**Linux**\n\nSee PEP 8 and $a$."),
        ("{tool-usage} install", gap("tool-usage install")),
    ],
)
def test_sphinx_directive(directive, markdown):
    around = {"included": {"a.py": CODE}, "variables": {"config": {"beta": False}}}
    text = body(f"```{directive}\n```\n\nEnd.", generator="Sphinx", **around)
    assert text.removesuffix("End.").strip() == markdown


def test_a_substitution_that_conf_py_computes_is_a_gap():
    text = "```{eval-rst}\nUse |release| for |x|.\n```"
    markdown = body(text, generator="Sphinx", variables={"config": {"release": None}})
    assert markdown == f"Use {gap('|release|')[2:]} for |x|."
    unused = "```{eval-rst}\n.. |zip| replace:: a |release| zip\n```"
    unused = read(f"{unused}\n\nA", generator="Sphinx", variables={"config": {"release": None}})
    assert not unused.warnings


def test_what_markdown_exec_prints_is_a_gap():
    block = '```py exec="1"\nrun()\n```'
    markdown = body(block, generator="MkDocs", plugins=("markdown-exec",))
    assert markdown == f"```py\nrun()\n```\n\n{gap('markdown-exec')}"
    assert body(block, generator="MkDocs") == block
