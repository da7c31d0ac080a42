"""A mirror's folder: its manifest, corpus, chunks, feed, staging and releases."""
