import random
import re

import pytest

from sitefold._formats.robots import MAX_ROBOTS_BYTES, parse_robots
from sitefold._formats.signals import header_signals
from sitefold._model.policy import RobotsRule


def allows(rules, path, agent="sitefold"):
    return parse_robots(f"User-agent: *\n{rules}").allows(f"https://example.com{path}", agent)


@pytest.mark.parametrize(
    ("rules", "path", "expected"),
    [
        ("Disallow: /a", "/ab", False),
        ("Disallow: /a", "/A", True),
        ("Disallow:", "/a", True),
        ("Disallow: /\nAllow: /a", "/a/b", True),
        ("Disallow: /a\nAllow: /a", "/a", True),
        ("Allow: /page\nDisallow: /*.html", "/page.html", False),
        ("Disallow: /*.pdf$", "/a.pdf.pdf", False),
        ("Disallow: /*.pdf$", "/a.pdf?x", True),
        ("Disallow: /a # the rest", "/a", False),
        ("Disallow: /", "/robots.txt", True),
        ("Disallow: /ツ", "/%E3%83%84", False),
        ("Disallow: /%e3%83%84", "/ツ", False),
        ("Disallow: /%62az", "/baz", False),
        ("Disallow: /a/b", "/a%2Fb", True),
        ("Disallow: /a%2fb", "/a%2Fb", False),
        ("Disallow: /a-%2A.html", "/a-*.html", False),
        ("Disallow: /a-%2A.html", "/a-b.html", True),
        ("Disallow: /a-%24", "/a-$", False),
        ("Disallow: /go?to=https://x", "/go?to=https%3A%2F%2Fx", False),
        ("Disallow: /*to=%2F", "/go?to=%2Fa", False),
        ("Sitemap: /s.xml\nCrawl-delay: 1\nDisallow: /a", "/a", False),
    ],
)
def test_matching(rules, path, expected):
    assert allows(rules, path) is expected


def test_groups_for_an_agent_merge_and_replace_the_wildcard():
    file = parse_robots(
        "User-agent: *\nDisallow: /\n\nUser-agent: SiteFold/2\nDisallow: /a\n\n"
        "User-agent: other\nUser-agent: sitefold\nDisallow: /b\n\nUser-agent: site\nDisallow: /c"
    )
    verdicts = [file.allows(path, "sitefold/0.1 (+note)") for path in ("/a", "/b", "/c")]
    assert verdicts == [False, False, True]
    assert not file.allows("/c", "sitefold-news")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_file_as_editors_save_it_gives_the_same_rule_and_line(encoding, newline):
    body = newline.join([" USER-AGENT : *", "", "disallow:  /a  "]).encode(encoding)
    assert parse_robots(body).rules_for("x").match("/a") == RobotsRule("disallow", "/a", 3)


def test_a_rule_cut_by_the_size_limit_is_not_half_obeyed():
    start = b"User-agent: *\nDisallow: /a\n"
    padding = b"#" * (MAX_ROBOTS_BYTES - len(start) - len("\nDisallow: /"))
    file = parse_robots(start + padding + b"\nDisallow: /long")
    assert (file.allows("/a", "x"), file.allows("/b", "x")) == (False, True)


def test_a_crawl_delay_binds_only_the_agents_named_above_it():
    file = parse_robots("User-agent: slow\nCrawl-delay: 9\n\nUser-agent: *\nCrawl-delay: 0.5\n")
    assert [file.rules_for(agent).crawl_delay for agent in ("slow", "x")] == [9, 0.5]
    assert parse_robots("User-agent: *\nCrawl-delay: nan").rules_for("x").crawl_delay == 0


def test_sitemaps_are_absolute_and_listed_once():
    file = parse_robots("Sitemap: /s.xml\nsitemap: https://a.example/s.xml", "https://a.example/")
    assert file.sitemaps == ("https://a.example/s.xml",)


def test_the_longest_usage_path_wins_and_no_wins_a_conflict():
    rules = parse_robots(
        "User-agent: other\nContent-Signal: ai-input=no\nAllow: /\n"
        "User-agent: *\nContent-Signal: search=yes, ai-train=yes,use=reference\n"
        "Content-Usage: train-ai=n\nContent-Usage: /open/ train-ai=y\n"
    ).rules_for("sitefold")
    assert rules.signals("/a") == {"ai-train": "no", "search": "yes", "use": "reference"}
    assert rules.signals("/open/a")["ai-train"] == "yes"
    assert rules.usage_lines[1:] == (
        "Content-Usage: train-ai=n",
        "Content-Usage: /open/ train-ai=y",
    )


def test_headers_speak_the_same_vocabulary():
    headers = {"content-usage": "train-ai=n;why=x, search=y", "content-signal": "AI-Input = No"}
    assert header_signals(headers) == {"ai-input": "no", "ai-train": "no", "search": "yes"}


def test_wildcards_match_as_a_regular_expression_would():
    generator = random.Random(1)
    for _ in range(3000):
        pattern = "/" + "".join(generator.choices("ab/*", k=generator.randrange(6)))
        end = generator.choice(["", "$"])
        path = "/x"[: generator.randint(1, 2)] + "".join(generator.choices("ab/", k=5))
        expected = re.match(pattern.replace("*", ".*") + end, path) is None
        assert allows(f"Disallow: {pattern}{end}", path) is expected, (pattern + end, path)


def test_junk_lines_leave_the_rules_standing():
    generator = random.Random(2)
    for _ in range(300):
        junk = generator.randbytes(200)
        assert not parse_robots(b"User-agent: *\n" + junk + b"\nDisallow: /a").allows("/a", "x")
