"""What tools call the indexes that they generate."""

import re

_NAMES = {
    "Sphinx": r"genindex(?:-[^/]+)?|\w+-modindex",
    "DocBook": r"bookindex|theindex|ix\d\d",
    "Javadoc": r"index-all|index-files/[^/]+|all(?:classes|packages)(?:-\w+)?"
    r"|(?:overview|package)-tree|package-use|class-use/[^/]+",
}

INDEX_PATH = re.compile(rf"(?:^|/)(?:{'|'.join(_NAMES.values())})(?:\.\w+)*/?$")

_VIEWS = {
    "Sphinx": r"/_modules/",
    "Javadoc": r"/src-html/|/(?:deprecated-list|constant-values|serialized-form|help-doc)\.html$",
    "Doxygen": r"(?:_8\w+_source|/(?:class|struct)\w+-members)\.html$",
    "rustdoc": r"/src/.+\.rs\.html$",
    "DokuWiki": r"[?&]id=(?:[\w:]+:)?sidebar$",
    "Static hosts": r"/404\.html$|//[^/]+/404/?$",
}

GENERATED_PATH = re.compile("|".join((INDEX_PATH.pattern, *_VIEWS.values())))
"""Those indexes, source listings, and other pages that no author wrote."""
