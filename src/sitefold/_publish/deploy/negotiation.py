"""Who is given Markdown at a page's URL.

The rule is written as regular expressions so that `serve`, Apache and nginx run the same one.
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

_MAX_ACCEPT_LENGTH = 1000


def wants_markdown(accept: str, user_agent: str) -> bool:
    """Yes if Accept ranks Markdown no lower than HTML, or an AI agent names neither."""
    accept = accept[:_MAX_ACCEPT_LENGTH]
    if not re.search(NAMES_EITHER, accept, re.I):
        return bool(re.search(AGENTS, user_agent, re.I))
    named = re.search(NAMES_MARKDOWN, accept, re.I)
    return bool(named) and not re.search(RANKS_HTML_HIGHER, accept + WEIGHT_SCALE, re.I)
