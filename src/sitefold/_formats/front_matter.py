"""The fields at the top of a Markdown file, in YAML, TOML or JSON."""

import re
from typing import Any

_FRONT_MATTER = re.compile(
    r"\s*(?P<rule>---|\+\+\+)[ \t]*\n\s*(?P<fields>[\w\"'#].{0,20000}?)\n(?P=rule)[ \t]*(?:\n|\Z)",
    re.DOTALL,
)
_EMPTY = re.compile(r"(---|\+\+\+)[ \t]*\n(?:[ \t]*\n)*\1[ \t]*(?:\n|\Z)")
_JSON = re.compile(
    r'(?P<rule>)(?P<fields>\{\n(?=[^{}]*"title").{0,20000}?\n\})\n(?=\s*\S)', re.DOTALL
)


def split_front_matter(markdown: str) -> tuple[dict[str, Any], str]:
    """The fields, by lower-case name, and the rest. Every scalar is a string."""
    if empty := _EMPTY.match(markdown):
        # It has no field, but tells Jekyll to run the page's Liquid.
        return {"": ""}, markdown[empty.end() :]
    found = _FRONT_MATTER.match(markdown) or _JSON.match(markdown)
    if not found:
        return {}, markdown
    # A no-break space, which is easy to type on a Mac, must not hide "draft: true".
    text = found["fields"].replace(":\xa0", ": ")
    # Every crawl imports this module, and few meet front matter.
    import tomllib

    import yaml

    try:
        if found["rule"] == "+++":
            typed = tomllib.loads(text).items()
            fields = {k: v if isinstance(v, list | dict) else str(v) for k, v in typed}
        else:
            fields = yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, tomllib.TOMLDecodeError, RecursionError):
        # Generators write "title: A: B" unquoted, which is still front matter to a reader.
        fields = dict(re.findall(r"^([\w-]+)(?::| *=) +(.*)", text, re.MULTILINE))
    if not fields or not isinstance(fields, dict):
        return {}, markdown
    return {name.lower(): value for name, value in fields.items()}, markdown[found.end() :]
