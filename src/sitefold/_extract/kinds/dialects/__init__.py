"""The Markdown of MDX, MkDocs, VitePress, Docsify, GitBook and MyST, rewritten as CommonMark.

No CommonMark parser can find these constructs, since it takes their indented content for code. So
they are found in a copy of the text with the code blanked out, and each content is read in turn.
"""
