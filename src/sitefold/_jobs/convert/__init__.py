"""Bulk conversion: folders of HTML and WARC files to sharded JSONL."""
