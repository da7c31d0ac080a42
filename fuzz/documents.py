"""The pieces that growth.py repeats to make PDF and Office files, and how each file is packed."""

import itertools
import re
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))
from tests.support import documents as files


def encoded(*pieces: str) -> list[bytes]:
    return [piece.encode() for piece in pieces]


# Each X and Y becomes a new place on the page. PAGE starts another page or slide.
PDF_TEXTS = encoded(
    *(
        f"BT /{font} Tf 1 0 0 1 {x} Y Tm ({words}) Tj ET\n"
        for font in ("R 3", "B 4", "T 3")
        for x in ("72", "300", "X")
        for words in ("NUMBER", "a-", "• a", "Some words and more", "1.", ". . . . 1")
    )
)
PDF_OTHERS = encoded(
    *("72 Y m 500 Y l S\n", "X Y m 500 Y l S\n", "X 20 m X 770 l S\n", "X Y 50 9 re S\n", " PAGE "),
    *("BT /R 3 Tf 0 1 -1 0 X Y Tm (a) Tj ET\n", "BT /R 9 Tf 72 99 Td (a) Tj ET\n"),
)
PDF_OPENINGS = encoded("BT /B 20 Tf 72 760 Td (LONG) Tj ET\n", "72 770 m 500 770 l S\n")

_ITEM = '<w:numPr><w:ilvl w:val="0"/><w:numId w:val="NUMBER"/></w:numPr>'
_HEADING = '<w:outlineLvl w:val="1"/>'
WORD_PARTS = encoded(
    *(
        files.paragraph(files.run("a NUMBER", style), properties=place)
        for style in ("<w:vanish/>", "<w:b/>", '<w:rFonts w:ascii="Courier"/>')
        for place in ("", _ITEM, _HEADING, "<w:sectPr/>")
    ),
    f"<w:tbl><w:tr><w:tc>{files.paragraph('a')}</w:tc><w:tc/></w:tr></w:tbl>",
    '<w:p><w:bookmarkStart w:name="bNUMBER"/><w:hyperlink w:anchor="b1"/></w:p>',
)
WORD_OPENINGS = encoded(files.paragraph("LONG", properties=_HEADING))

SLIDE_PARTS = encoded(*(files.shape("a", role=role) for role in ("", "title", "body")), "PAGE")
SLIDE_OPENINGS = encoded(files.shape("LONG", role="title"))

SHEET_PARTS = encoded(
    *(f"<row><c {held}</c></row>" for held in ('t="s"><v>0</v>', 's="2"><v>NUMBER</v>')),
    *('<row r="NUMBER"><c r="XFD1"><v>1</v></c></row>', "<row/>", '<row hidden="1"/>'),
    *('<mergeCell ref="A1:B999999"/>', '<hyperlink ref="A1:A9"/>'),
    '<col min="1" max="16384" hidden="1"/>',
)
SHEET_OPENINGS = encoded('<row><c t="str"><v>LONG</v></c></row>')

RTF_PARTS = encoded(
    *(rf"\{word} " for word in ("super", "v", "plain", "par", "f1", "cell", "row")),
    *("{", "}", " ", "a", r"\u956?", r"\'b5", r"{\f1\a"),
)


def as_pdf(drawn: bytes) -> bytes:
    steps = itertools.count()

    def place(axis: re.Match[str]) -> str:
        step = next(steps)
        return f"{760 - step * 3.7 % 740:.1f}" if axis[0] == "Y" else str(20 + step * 7 % 570)

    return files.pdf_file(*re.sub(r"\b[XY]\b", place, drawn.decode()).split("PAGE"))


def as_docx(body: bytes) -> bytes:
    return files.docx(body.decode())


def as_pptx(shapes: bytes) -> bytes:
    return files.pptx(*shapes.decode().split("PAGE"))


def as_xlsx(rows: bytes) -> bytes:
    return files.xlsx({"a": rows.decode()}, "<t>a</t>")


def as_epub(body: bytes) -> bytes:
    return files.epub(body.decode(errors="replace"))


def as_rtf(text: bytes) -> bytes:
    return b"{\\rtf1 %b}" % text
