"""The Markdown of MDX and of the generators that extend it."""

import random

import pytest

from sitefold._extract.kinds import read_document
from sitefold._formats.commonmark import find_spans
from sitefold._model.document import ExtractOptions
from sitefold._model.errors import ExtractionError
from sitefold._model.snapshot import Snapshot
from sitefold._model.surroundings import Surroundings


def read(markdown, name="a.md", **around):
    page = Snapshot(
        url=f"https://example.com/{name}",
        body=f"# T\n\n{markdown}\n".encode(),
        content_type="text/markdown",
        surroundings=Surroundings(**around),
    )
    return read_document(page, ExtractOptions())


def body(markdown, name="a.md", **around):
    return read(markdown, name, **around).markdown.removeprefix("# T\n\n").rstrip("\n")


@pytest.mark.parametrize(
    "callout",
    [
        ":::warning\nMind the gap.\n:::",
        "::: warning\n\nMind the gap.\n\n:::",
        "!!! warning\n\n    Mind the gap.",
        '???+ warning "Warning"\n\tMind the gap.',
        "/// warning\nMind the gap.\n///",
        "/// admonition\n    type: warning\n\nMind the gap.\n///",
        "!> Mind the gap.",
        "```{warning}\nMind the gap.\n```",
        ":::{warning} Mind the gap.\n:::",
        '{% hint style="warning" %}\nMind the gap.\n{% endhint %}',
        "{{< warning >}}Mind the gap.{{< /warning >}}",
        "<Warning>Mind the gap.</Warning>",
        '<Callout type="warning">\n    Mind the gap.\n</Callout>',
    ],
)
def test_a_callout_becomes_an_alert(callout):
    assert body(f"Before.\n{callout}\n\nAfter.") == (
        "Before.\n\n> [!WARNING]\n> Mind the gap.\n\nAfter."
    )
    for code in (f"````\n{callout}\n````", "    " + callout.replace("\n", "\n    ")):
        assert body(code) == code


@pytest.mark.parametrize(
    "callout",
    [
        ":::tip[Go on]\nA\n:::",
        ":::tip Go on\nA\n:::",
        '!!! tip inline "Go on"\n    A',
        "/// tip | Go on\nA\n///",
        '<Tip title="Go on">A</Tip>',
    ],
)
def test_a_callout_keeps_its_title(callout):
    assert body(callout) == "> [!TIP]\n> **Go on**\n>\n> A"


def test_callouts_nest_and_stay_in_their_list():
    markdown = "1. Step\n\n    !!! note\n        A\n\n        !!! tip\n            B\n\n2. Next"
    assert body(markdown) == (
        "1. Step\n\n    > [!NOTE]\n    > A\n    >\n    > > [!TIP]\n    > > B\n\n2. Next"
    )


@pytest.mark.parametrize(
    "tabs",
    [
        '=== "npm"\n\n    ```sh\n    a\n      b\n    ```\n\n=== "pip"\n    C',
        '<Tabs>\n  <TabItem value="x" label="npm">\n    ```sh\n    a\n      b\n    ```\n'
        '  </TabItem>\n  <TabItem value="pip">C</TabItem>\n</Tabs>',
        "<Tabs items={['npm', 'pip']}><Tab>\n```sh\na\n  b\n```\n</Tab><Tab>C</Tab></Tabs>",
        '{% tabs %}\n{% tab title="npm" %}\n```sh\na\n  b\n```\n{% endtab %}\n'
        '{% tab title="pip" %}\nC\n{% endtab %}\n{% endtabs %}',
    ],
)
def test_tabs_keep_their_labels_and_their_code(tabs):
    assert body(tabs) == "**npm**\n\n```sh\na\n  b\n```\n\n**pip**\n\nC"


@pytest.mark.parametrize(
    ("mdx", "markdown"),
    [
        ("import A from 'a';\nimport {\n  B,\n} from \"b\"\n\nText.", "Text."),
        ("export const a = {\n  b: 1,\n\n  c: 2,\n}\n\nText.{/* no */}", "Text."),
        ('<Steps>\n<Step title="One">\n\t\tA\n\n\t\t\t\tB\n</Step>\n</Steps>', "**One**\n\nA\n\nB"),
        ('<Card title="Go" href="b.md">A</Card>', "**[Go](https://example.com/b.md)**\n\nA"),
        ('<ParamField path="n" type="int" required>A</ParamField>', "`n` (int, required)\n\nA"),
        ('A <Highlight color={{a: ">"}}>green</Highlight> word.', "A green word."),
        ('<Only plan="team" seats={5}>\nA\n</Only>', "plan: team, seats: 5\n\nA"),
        ('It costs <Price currency="EUR">10</Price>.', "It costs 10 (currency: EUR)."),
        ('<Stack direction="row" gap="2" mt={4} onClick={go}>\nA\n</Stack>', "A"),
        ("| a |\n| - |\n| <Check /> |", "| a |\n| - |\n| ✓ |"),
        ("<Table rows={[{a: 'Says a thing.'}]} />", "```js\n[{a: 'Says a thing.'}]\n```"),
        ("<details><summary>More</summary>\n\n    A\n\n</details>", "**More**\n\nA"),
    ],
)
def test_mdx_loses_its_program_and_keeps_its_content(mdx, markdown):
    assert body(mdx, "a.mdx") == markdown


@pytest.mark.parametrize(
    "markdown",
    [
        "Give <Token> and a List<String>, or `<Tabs></Tabs>`.",
        "import the data from the old server.\n\nexport const is a keyword.",
        "{% if a %}b{% endif %}",
    ],
)
def test_what_only_looks_like_a_dialect_stays(markdown):
    assert body(markdown) == markdown


@pytest.mark.parametrize(
    ("vue", "markdown"),
    [
        ("<script setup>\nconst v = '1.2'\n</script>\n\nUse {{ v }}.", "Use 1.2."),
        ("It is {{ now() }}.", "It is [Missing here: what `now()` makes when the site is built.]."),
        ("Write `{{ a }}` or <span v-pre>{{ a }}</span>.", None),
        ("::: v-pre\n{{ a }}\n:::", "{{ a }}"),
        ("So $x^{{2}}$.", None),
    ],
)
def test_vue_s_expressions_are_filled_in_or_marked(vue, markdown):
    assert body(vue, generator="VitePress").strip() == (markdown or vue)


def test_a_shortcode_whose_template_is_empty_is_a_comment():
    text = 'A{{< rem "not for readers" >}}'
    assert body(text, generator="Hugo", included={"{rem}": ""}) == "A"


def test_a_hidden_element_stays_out_whatever_holds_it():
    assert body("<div>\n\n<Note>A<span hidden>B</span></Note>\n\n<p hidden>C</p>\n</div>") == (
        "> [!NOTE]\n> A"
    )


def test_an_included_file_is_read_or_else_named():
    document = read('```py\n--8<-- "a.py"\n```\n\n{{#include b.md}}', included={"a.py": "x = 1"})
    assert "```py\nx = 1\n```" in document.markdown
    assert document.warnings == ("unread_parts: the page draws on what could not be read: b.md",)


@pytest.mark.parametrize(
    ("markdown", "included"),
    [("<Ab>" * 200 + "</Ab>" * 200, {}), ("```{include} a\n```", {"a": "```{include} a\n```"})],
)
def test_endless_nesting_is_refused(markdown, included):
    with pytest.raises(ExtractionError, match="levels"):
        read(markdown, included=included)


def test_fenced_code_is_the_same_in_any_nest_of_containers():
    rng = random.Random(0)
    lines = ["<Tabs>", "</Note>", ":::", "!!! note", "  [a](b)", "<!-- c -->", "", "{/* d */}"]
    lines += ["import a from 'b'", "\tx", "# e", "///"]
    wraps = [
        lambda text: f":::tip\n{text}\n:::",
        lambda text: f"<Note>\n{text}\n</Note>",
        lambda text: '<Step title="S">\n' + indented(text, "  ") + "\n</Step>",
        lambda text: "!!! note\n" + indented(text, "    "),
        lambda text: "- Item\n\n" + indented(text, "  "),
    ]

    def indented(text, margin):
        return "\n".join(line and margin + line for line in text.split("\n"))

    for _ in range(300):
        code = "\n".join(["first", *rng.choices(lines, k=4), "last"])
        text = f"```text\n{code}\n```"
        for wrap in rng.choices(wraps, k=rng.randrange(4)):
            text = wrap(text)
        markdown = read(text, rng.choice(["a.md", "a.mdx"])).markdown
        block = next(find_spans(markdown, "CodeBlock"))
        inside = (one for one in find_spans(markdown, "Text") if one.start > block.start)
        assert "".join(one.detail for one in inside) == f"{code}\n", text
