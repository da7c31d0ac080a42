"""A mirror's folder: its manifest, corpus, chunks, feed, releases and search."""
