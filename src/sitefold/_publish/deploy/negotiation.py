"""Content negotiation: which requests for a page get its Markdown.

Apache and nginx cannot compare numbers, so for them the rule is written as regular expressions.
"""

import re

NAMES_MARKDOWN = r"text/markdown(?![^,]{0,80};\s*q=0(?:\.0*)?\s*(?:[,;]|$))"
NAMES_EITHER = r"text/(?:html|markdown)"

# Searched in Accept followed by WEIGHT_SCALE: two weights are compared by finding their first
# decimals, in order, on the scale.
WEIGHT_SCALE = ",0123456789"
RANKS_HTML_HIGHER = (
    r"^(?=.*text/markdown[^,]{0,80};\s*q=0\.(\d)).*text/html"
    r"(?:(?![^,]{0,80};\s*q=0)|[^,]{0,80};\s*q=0\.(\d).*,\d{0,9}\1\d{0,9}\2\d{0,9}$)"
)

AGENTS = (
    "Claude(?:Bot|-User|-SearchBot)|GPTBot|ChatGPT-User|OAI-SearchBot|Perplexity(?:Bot|-User)"
    "|MistralAI-User"
)

_WEIGHT = re.compile(r";\s*q=(0(?:\.\d*)?)")


def wants_markdown(accept: str, user_agent: str) -> bool:
    """Yes if Accept ranks Markdown no lower than HTML, or an AI agent names neither."""
    weights = {
        item.partition(";")[0].strip(): float(found[1]) if (found := _WEIGHT.search(item)) else 1
        for item in accept.lower().split(",")
    }
    if not weights.keys() & {"text/markdown", "text/html"}:
        return bool(re.search(AGENTS, user_agent, re.I))
    return 0 < weights.get("text/markdown", 0) >= weights.get("text/html", 0)
