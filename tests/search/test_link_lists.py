import string

import pytest

from sitefold._search.parsed_page import ParsedPage
from tests.support.mirrors import make_page

WORDS = ["flour", "sugar", "butter", "eggs", "milk", "salt", "almonds", "cocoa"]


def lines(template, count):
    return "".join(template.format(f"[Part {n}](/{n})") + "\n" for n in range(count))


def dropped(body, stem="guide"):
    page = make_page(stem, body)
    return [page.markdown[start:end] for start, end in ParsedPage(page).link_lists]


def test_a_section_that_is_only_links_goes_with_its_heading():
    section = f"## Contents\n\n{lines('- {}', 8)}\n"
    assert dropped(f"Words.\n\n{section}## Use\n\nMore words.") == [section]


@pytest.mark.parametrize(
    ("line", "is_dropped"),
    [
        ("- [![Part {0}](/{0}.png)](/{0})", True),
        ('- [Part {0}](/{0} "A title")', True),
        ("![Part {0}](/{0}.png)", False),
        ("- `[Part {0}](/{0})`", False),
    ],
)
def test_the_parser_says_what_is_a_link(line, is_dropped):
    section = "## Contents\n\n" + "".join(line.format(n) + "\n" for n in range(8))
    assert bool(dropped(f"Wörter.\n\n{section}\n## Use\n\nMore words.")) is is_dropped


def test_a_long_list_goes_from_between_sentences():
    links = lines("  1. {}", 30) + "\n"
    assert dropped(f"Before.\n\n{links}After.") == [links]


@pytest.mark.parametrize(
    "body",
    [
        f"These functions are gone:\n\n{lines('- {}', 12)}",
        lines("- {}: what it is for, in a few words", 120),
        f"| Package | Size |\n| - | - |\n{lines('| {} | 12 |', 120)}",
        f"```\n{lines('- {}', 40)}```",
        lines("- {}", 3),
        f"The stable ones:\n\n{lines('- {}', 40)}- One without a page\n{lines('- {}', 40)}",
        "## Ingredients\n\n" + "".join(f"- [{w}](/{w})\n" for w in WORDS),
        "".join(f"- [No more {w}{v} logins](/issues/1)\n" for w in WORDS for v in WORDS),
        lines("- {}", 40).replace("(/", "(https://elsewhere.example/"),
        "".join(
            f"- {c}{w}: a kind of cake [1](/a)\n" for c in string.ascii_lowercase for w in WORDS
        ),
    ],
    ids=[
        "introduced",
        "described",
        "table",
        "code",
        "few",
        "mixed",
        "fact",
        "own",
        "away",
        "glossary",
    ],
)
def test_links_that_say_something_stay(body):
    assert dropped(body) == []


def test_an_index_is_known_by_its_name_or_by_its_terms_from_a_to_z():
    terms = [f"- {c}term{n}, [1](/a), [2](/b)\n" for c in string.ascii_lowercase for n in range(3)]
    assert dropped("".join(terms), "words")[0].startswith("# words")
    assert dropped("".join(reversed(terms)), "words") == []
    assert dropped(lines("- {}: a summary of it", 10), "py-modindex")[0].startswith("# py-mod")
    assert dropped("Words on it.\n\n" * 40 + lines("See {} too.", 10), "genindex") == []
