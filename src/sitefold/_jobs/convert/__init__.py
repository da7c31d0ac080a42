"""Bulk conversion: documents, HTML and WARC files to sharded JSONL."""
