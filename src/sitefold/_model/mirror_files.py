"""The names in a mirror's folder that both a build and the mirror's readers must know."""

MANIFEST = "manifest.json"
INDEX_FILE = "llms.txt"
FULL_TEXT_FILE = "llms-full.txt"
MARKDOWN_SITEMAP = "sitemap.md"
CORPUS_FILE = "corpus.jsonl"
CHUNKS_FILE = "chunks.jsonl"
CHANGES_FILE = "changes.jsonl"
