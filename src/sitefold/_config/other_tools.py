"""The spellings of the tools that sitefold replaces, so that their configs keep working."""

from sitefold._config.keys import Key

LANGCHAIN_PROVIDERS = {"google_genai": "gemini", "google": "gemini"}
"""llmstxt-architect names its providers as LangChain does."""

WEB2LLM_OUTPUT_VARIABLE = "OUTPUT_DIR"
WEB2LLM_VARIABLES = {
    "USER_AGENT": Key("crawl", "user_agent"),
    "REQUEST_TIMEOUT": Key("crawl", "timeout_seconds"),
    "MAX_RETRIES": Key("crawl", "max_retries"),
}

# facsim ships these in every config but uses them only when its extractor finds nothing.
# Applied to every page, they would delete titles, and whole pages that sit in a form.
FACSIM_FALLBACKS = {
    Key("extract", "content_selectors"): (
        *("main", "article", "[role=main]", "#content", ".site-content", ".entry-content"),
    ),
    Key("extract", "strip_selectors"): (
        *("nav", "header", "footer", "script", "style", "noscript", "form"),
        *(".cookie", ".cookie-banner", "[aria-hidden=true]"),
    ),
}
