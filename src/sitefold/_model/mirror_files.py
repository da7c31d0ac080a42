"""The names in a mirror's folder that both a build and the mirror's readers must know."""

MANIFEST = "manifest.json"
INDEX_FILE = "llms.txt"
FULL_TEXT_FILE = "llms-full.txt"
MARKDOWN_SITEMAP = "sitemap.md"
CORPUS_FILE = "corpus.jsonl"
CHUNKS_FILE = "chunks.jsonl"
CHANGES_FILE = "changes.jsonl"
NOT_FOUND_PAGE = "404.html"
# Not ".md", so that it is not mistaken for a twin.
NOT_FOUND_MARKDOWN = "404.markdown"
STYLE_PATH = "mirror.css"
EDITABLE_FILES = (
    "robots.txt",
    ".htaccess",
    ".nojekyll",
    NOT_FOUND_PAGE,
    NOT_FOUND_MARKDOWN,
    STYLE_PATH,
)
"""Once the user has edited one of these, builds leave it alone."""
