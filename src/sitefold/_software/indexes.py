"""What tools call the indexes that they generate."""

import re

_NAMES = {
    "Sphinx": r"genindex(?:-[^/]+)?|\w+-modindex",
    "DocBook": r"bookindex|theindex|ix\d\d",
    "Javadoc": r"index-all|index-files/[^/]+|all(?:classes|packages)(?:-\w+)?"
    r"|(?:overview|package)-tree|package-use|class-use/[^/]+",
}

INDEX_PATH = re.compile(rf"(?:^|/)(?:{'|'.join(_NAMES.values())})(?:\.\w+)*/?$")
