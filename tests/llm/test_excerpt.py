import random

from sitefold._llm.excerpt import excerpt


def manual(sections, level="##"):
    parts = (f"{level} Part {n}\n\nStart of {n}. {'filler ' * 300}" for n in range(sections))
    return "# Title\n\nThe opening. " + "more " * 300 + "\n\n" + "\n\n".join(parts)


def test_a_short_page_goes_whole_without_link_targets():
    page = "# T\n\nSee [this](https://docs.example.com/a).\n\n```\n[x](y)\n```"
    assert excerpt(page, 100) == "# T\n\nSee [this]().\n\n```\n[x](y)\n```"


def test_a_long_page_keeps_every_heading_and_the_start_of_each_section():
    text = excerpt(manual(20), 4000)
    assert 3800 < len(text) <= 4000
    assert text.startswith("# Title\nThe opening.")
    for n in range(20):
        assert f"## Part {n}\nStart of {n}." in text


def test_the_deepest_headings_go_first():
    text = excerpt(manual(300, "###") + "\n\n## Last\n\nThe end.", 2000)
    assert text.endswith("## Last\nThe end.")
    assert "### Part 200" not in text


def test_too_many_headings_are_sampled_to_the_end_of_the_page():
    text = excerpt(manual(1000), 2000)
    assert text.startswith("# Title\nThe opening.")
    assert "## Part 99" in text[-100:] or "## Part 98" in text[-100:]


def test_a_comment_in_code_is_no_heading():
    page = "# T\n\n```sh\n" + "echo hello\n" * 200 + "# comment\n```\n\n## Real\n\nText."
    assert "# comment" not in excerpt(page, 300)


def test_the_limit_always_holds():
    chance = random.Random(1)
    lines = ["# A", "## " + "B" * 80, "###### c", "```", "text " * 30, "", "x"]
    for _ in range(500):
        page, limit = "\n".join(chance.choices(lines, k=40)), chance.randint(1, 900)
        assert len(excerpt(page, limit)) <= limit
