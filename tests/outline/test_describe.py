import random

import pytest

from sitefold._model.document import Definition, Document, Heading
from sitefold._outline.describe import choose_description, describe, shared_descriptions


def page(lead="", headings=(), names=(), title="jobs", body=""):
    return Document(
        markdown=f"# {title}\n\n{body}",
        title=title,
        lead=lead,
        headings=(Heading(1, title, None), *(Heading(2, text, None) for text in headings)),
        definitions=tuple(Definition(name, None, 0) for name in names),
    )


def test_the_opening_then_headings_then_names():
    document = page(
        "The jobs module provides a queue",
        ["Introduction", "2.1. Retries", "A queue", "See also"],
        ["jobs.Worker", "jobs.Worker.stop", "jobs.run", "--dry-run", "server.port"],
    )
    expected = "Provides a queue. Covers: Retries, Worker, stop, run, --dry-run, server.port."
    assert describe(document) == expected


def test_many_names_leave_room_for_the_first_sentence_and_the_main_headings():
    first = "It runs jobs, e.g. mail, in v1.2 of the queue."
    names = [f"name{number}" for number in range(100)]
    line = describe(page(f"{first} More follows. " * 9, ["Retries and their limits"], names))
    assert line.startswith(f"{first} Covers: Retries and their limits, name0, name1, ")
    assert 285 < len(line) <= 300


@pytest.mark.parametrize(
    ("lead", "expected"),
    [
        ("One is here. Two is here. " + "Long " * 80, "One is here. Two is here."),
        ("jobs — run a queue", "Run a queue."),
        ("これは説明です。" + "長" * 400, "これは説明です。"),
        ("word " * 50 + "end, " + "word " * 50, "word " * 50 + "end…"),
    ],
)
def test_without_topics_the_lead_fills_the_line(lead, expected):
    assert describe(page(lead)) == expected


def test_a_contents_page_names_its_top_level_and_a_bare_table_has_no_line():
    entries = (
        "- [3.1. Introduction](a)",
        "- [3.2. Views](b)",
        "  - [Deep](c)",
        "- [3.3. `Keys`](d)",
    )
    assert describe(page(body="\n".join(entries))) == "Covers: Views, Keys."
    assert describe(page(body="| a | b |\n|---|---|\n")) == describe(page()) == ""
    assert describe(page(body="- [The Lark Group](a)")) == ""


def test_only_a_pages_own_meta_description_replaces_the_opening():
    own = describe(page("Some opening.", ["Retries", "Limits"]))
    everywhere, unique = "The best queue that there is.", "How limits keep a queue healthy"
    shared = shared_descriptions([everywhere, unique, everywhere, "Jobs"])
    assert choose_description(own, everywhere, shared) == own
    assert choose_description(own, "Jobs", shared) == own
    assert choose_description(own, unique, shared) == f"{unique}. Covers: Retries."


def test_a_description_is_one_short_line():
    rng = random.Random(0)

    def text(most):
        pieces = ["word", "Xy", ". ", " ", "\n", ", ", "語", "。", ":", "?", "Covers: ", "a.b"]
        return "".join(rng.choices(pieces, k=rng.randint(0, most)))

    for _ in range(500):
        own = describe(page(text(200), [text(9) for _ in range(20)], [text(5)], body=text(200)))
        for line in (own, choose_description(own, text(200), ())):
            assert len(line) <= 300
            assert "\n" not in line


def test_signatures_in_headings_are_names():
    headings = ["jobs.add(task[, delay])", "Class: Queue", "Limits (optional)", "jobs.size"]
    assert describe(page(headings=headings)) == "Covers: Limits (optional), add, Queue, size."


def test_topics_with_commas_stay_apart():
    own = describe(page(headings=["2.0, Drizzle", "1.0, Overcast"]))
    assert own == "Covers: 2.0, Drizzle; 1.0, Overcast."
    assert (
        choose_description(own, "All the releases so far.", ()) == f"All the releases so far. {own}"
    )


def test_a_sentence_in_a_callout_stands_in_for_a_paragraph():
    body = "```\nThis code is not a sentence.\n```\n\n> [!NOTE]\n> It has moved to [a new page](a)."
    assert describe(page(body=body)) == "It has moved to a new page."


def test_a_meta_description_that_was_cut_off_ends_with_its_last_whole_sentence():
    assert choose_description("", "The queue is fast. Before you...", ()) == "The queue is fast."
    assert choose_description("", "The queue is fast and...", ()) == "The queue is fast and..."


def test_a_signature_may_end_with_its_return_type():
    headings = ["append(file: File) -> None", "size(): number"]
    assert describe(page(headings=headings)) == "Covers: append, size."


def test_a_lone_topic_is_not_cut_at_its_own_commas():
    own = describe(page("Some opening.", ["Arrays, unions, and enums"]))
    meta = "What to do about arrays and unions."
    assert choose_description(own, meta, ()) == f"{meta} Covers: Arrays, unions, and enums."
