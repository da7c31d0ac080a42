"""reStructuredText, notebooks, office files, and what is none of these."""

import json
import textwrap
from pathlib import Path

import pytest

from sitefold._extract.kinds import read_document
from sitefold._model.document import ExtractOptions
from sitefold._model.errors import ExtractionError
from sitefold._model.reasons import Reason
from sitefold._sources.arguments import read_local
from tests.support import documents
from tests.support.builds import build, corpus
from tests.support.prose import prose
from tests.support.site import Reply, page


def read(name, content):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_document(read_local(name, None, 1 << 20), ExtractOptions())


def docx(text, title=""):
    heading = title and documents.paragraph(title, properties='<w:outlineLvl w:val="0"/>')
    return documents.docx(heading + documents.paragraph(text))


@pytest.mark.parametrize(
    ("rst", "markdown"),
    [
        ("Run ``a <b>``::\n\n    push <job>", "Run `a <b>`:\n\n```\npush <job>\n```"),
        (".. code-block:: py\n   :caption: One\n\n   a = 1", "**One**\n\n```py\na = 1\n```"),
        (".. warning::\n   :collapsible:\n\n   Hot.", "> [!WARNING]\n> Hot."),
        (".. code:: c\n   :emphasize-lines: 1,\n      2\n\n   a", "```c\na\n```"),
        (".. code:: rst\n\n   .. class:: Pot", "```rst\n.. class:: Pot\n```"),
        (
            "::\n\n  a\n\n.. highlight:: c\n\n::\n\n  b\n\n.. highlight:: sh\n\n::\n\n  c",
            "```\na\n```\n\n```c\nb\n```\n\n```sh\nc\n```",
        ),
        (".. change::\n   :version: 2\n   :class: wide\n\n   Fixed.", "version: 2\n\nFixed."),
        (".. changelog_imports::\n\n   .. include:: old.rst\n\nNew.", "New."),
        (".. card:: Go\n   :link: https://a.example/", "**[Go](https://a.example/)**"),
        (":file:`~/.a/b.lua`, :command:`./run`", "`~/.a/b.lua`, `./run`"),
        (":samp:`git switch <name>`, :meth:`.Pot.fill`", "`git switch <name>`, `Pot.fill`"),
        (".. http:put:: /pots\n\n   Fills.", "`PUT /pots`\n\nFills."),
        (".. function:: f(a)\n              f(a, b)\n\n   Adds.", "`f(a)`\n\n`f(a, b)`\n\nAdds."),
        (".. warning:: Mind :func:`~os.stat`.", "> [!WARNING]\n> Mind `stat`."),
        (".. versionadded:: 2.0\n   The *flag*.", "*Added in version 2.0.*\n\nThe *flag*."),
        (".. tabs::\n\n   .. tab:: Unix\n\n      Use ``ls``.", "**Unix**\n\nUse `ls`."),
        (".. unknown::\n\n   Kept text.\n\n.. index:: gone", "Kept text."),
    ],
)
def test_rst_becomes_markdown(rst, markdown):
    assert (
        read("a.rst", f":orphan:\n\nUsage\n=====\n\n{rst}\n").markdown == f"# Usage\n\n{markdown}\n"
    )


@pytest.mark.parametrize(
    ("name", "text"), [("a.rst", ":orphan:\r\n\r\nHot.\r\n"), ("a.txt", "Hot.\n   \n")]
)
def test_line_ends_and_a_last_line_of_spaces_change_nothing(name, text):
    assert read(name, text).markdown == "Hot.\n"


def test_rst_defines_what_sphinx_describes():
    document = read("a.rst", "API\n===\n\n.. class:: Queue(path)\n\n   Holds jobs.\n")
    assert document.markdown == "# API\n\n`Queue(path)`\n\nHolds jobs.\n"
    assert [definition.anchor for definition in document.definitions] == ["Queue"]


@pytest.mark.parametrize(
    "directive",
    [
        ".. include:: secret.svg",
        ".. literalinclude:: secret.svg",
        ".. raw:: html\n   :file: secret.svg",
        ".. csv-table::\n   :file: secret.svg",
        ".. image:: secret.svg\n   :loading: embed",
    ],
)
def test_rst_reads_no_other_file(directive):
    Path("secret.svg").write_text("<svg><text>HUSH</text></svg>")
    assert "HUSH" not in read("a.rst", f"Usage\n=====\n\nText.\n\n{directive}\n").markdown


def test_a_notebook_gives_its_prose_its_code_and_what_was_printed():
    outputs = [{"text": ["\x1b[1mdone\x1b[0m\n"]}, {"data": {"text/plain": "<Figure size 4x3>"}}]
    cells = [
        {"cell_type": "markdown", "source": ["# Tour\n", "Push a job."]},
        {"cell_type": "code", "source": "q[0](1)  # ```", "outputs": outputs},
        {"cell_type": "code", "source": []},
    ]
    notebook = {"cells": cells, "metadata": {"kernelspec": {"language": "python"}}}
    assert read("a.ipynb", "\ufeff" + json.dumps(notebook)).markdown == (
        "# Tour\n\nPush a job.\n\n````python\nq[0](1)  # ```\n````\n\n```output\ndone\n```\n"
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_csv_becomes_a_table(encoding):
    document = read("a.csv", "code,sens\r\nE1,fermé\r\n  \r\nE2,ouvert\r\n".encode(encoding))
    assert "| E1 | fermé |\n| E2 | ouvert |" in document.markdown


@pytest.mark.parametrize(
    ("name", "content", "reason", "word"),
    [
        ("a.py", "if a <b> c: pass", Reason.UNSUPPORTED_TYPE, "text/x-python"),
        ("a.adoc", "= Title", Reason.UNSUPPORTED_TYPE, "adoc"),
        ("a.json", '{"a": "<p>b</p>"}', Reason.UNSUPPORTED_TYPE, "json|yaml"),
        ("a.rst", "-==" * 4000, Reason.TOO_LARGE, "in one line"),
        ("a.rst", "a *b\n" * 11_000, Reason.TOO_LARGE, "in one paragraph"),
        ("a.ipynb", '{"cells": 1}', Reason.EXTRACTION_FAILED, "notebook"),
    ],
    ids=lambda value: value if isinstance(value, str) and value.startswith("a.") else "",
)
def test_what_cannot_be_read_is_refused_by_name(name, content, reason, word):
    with pytest.raises(ExtractionError, match=word) as raised:
        read(name, content)
    assert raised.value.reason is reason


LONG = "ab" * 4000
DOUBLINGS = "".join(f".. |s{n}| replace:: |s{n + 1}| |s{n + 1}|\n" for n in range(40))


@pytest.mark.parametrize(
    "rst",
    [
        f".. |Far| replace:: {LONG}" + "\n\n|far|" * 500,
        f".. |far| image:: /{LONG}" + "\n\n|far|" * 500,
        f".. _far: /{LONG}\n.. _near: far_" + "\n\nnear_" * 500,
        f"{DOUBLINGS}.. |s40| replace:: a\n\n|s0|",
    ],
    ids=["text", "image", "link", "nested"],
)
def test_rst_does_not_copy_what_it_names_without_end(rst):
    with pytest.raises(ExtractionError, match="substitutions and links") as raised:
        read("a.rst", rst)
    assert raised.value.reason is Reason.TOO_LARGE


def test_rst_may_use_a_substitution_and_a_target_thousands_of_times():
    names = ".. |y| replace:: supported\n.. _faq: https://example.com/questions\n\n"
    markdown = read("a.rst", names + "- |y| faq_\n" * 2000).markdown
    assert markdown.count("- supported [faq](https://example.com/questions)\n") == 2000


def test_rst_that_is_broken_keeps_its_words_and_gains_no_message():
    rst = "A\n=\n\n.. |a| replace:: |b|\n.. |b| replace:: |a|\n\nSee gone_, |none| and *open."
    assert read("a.rst", rst).markdown.replace("\\", "") == "# A\n\nSee gone_, |none| and *open.\n"


def test_a_long_table_or_code_block_in_rst_is_no_paragraph():
    rows = "".join(f"{number:<8} {'a' * 50}\n" for number in range(1000))
    rule = f"{'=' * 8} {'=' * 50}\n"
    rst = f"{rule}{rows}{rule}\n::\n\n{textwrap.indent(rows, '  ')}"
    assert read("a.rst", rst).markdown.count("a" * 50) == 2000


def test_a_crawl_reads_linked_files_however_they_are_labelled(serve):
    files = {
        "/a.docx": Reply(docx("Page the owner."), content_type="application/octet-stream"),
        "/b.rst": Reply("Format\n======\n\nA <length> first.\n", content_type="text/plain"),
        "/c.csv": Reply("a,b\nE17,locked\n", content_type="application/vnd.ms-excel"),
        "/d.json": Reply("{}", content_type="application/json"),
    }
    site = serve({"/": page("Home", links=files), **files})
    assert build(site.url()).skipped == {"unsupported_type": 1}
    texts = {url.removeprefix(site.origin): record["text"] for url, record in corpus().items()}
    assert texts["/a.docx"] == "# a\n\nPage the owner.\n"
    assert texts["/b.rst"] == "# Format\n\nA \\<length> first.\n"
    assert "| E17 | locked |" in texts["/c.csv"]


def test_a_short_document_replaces_a_long_one_but_a_notice_does_not(serve):
    site = serve({"/": page("Home", links=["/a.docx"])})
    for file in (docx(prose("rules"), "Rules"), docx("Page the owner.", "Policy")):
        site.routes["/a.docx"] = Reply(file, content_type="application/msword")
        assert build(site.url()).complete
    site.routes["/a.docx"] = page("Back soon", "<p>We are painting the servers.</p>")
    assert not build(site.url()).complete
    assert "Page the owner." in corpus()[site.url("/a.docx")]["text"]


def test_a_folder_s_documents_are_pages_unless_they_are_its_figures():
    Path("papers/images").mkdir(parents=True)
    for name in ("rules.docx", "~$rules.docx", "images/chart.docx"):
        Path("papers", name).write_bytes(docx(f"The text of {name}."))
    assert "not_found" not in build("papers").skipped
    assert list(corpus()) == ["rules.docx"]


def test_rst_inside_markdown_counts_towards_what_the_page_includes(monkeypatch):
    monkeypatch.setattr("sitefold._extract.kinds.dialects.rewriter.MAX_INCLUDED_CHARACTERS", 10**5)
    block = f"```{{eval-rst}}\n.. |far| replace:: {LONG}\n\n{'|far| ' * 10}\n```\n\n"
    assert read("a.md", block).markdown.count(LONG) == 10
    with pytest.raises(ExtractionError, match="nests or includes"):
        read("a.md", block * 2)
