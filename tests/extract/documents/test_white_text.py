"""White text is dropped from a blank page, and kept wherever something could be behind it."""

import pytest

from tests.support.documents import (
    docx,
    open_document,
    paragraph,
    pptx,
    read,
    run,
    shape,
    sheet_data,
    xlsx,
)

WHITE = '<w:color w:val="FFFFFF"/>'
NAVY = '<w:shd w:val="clear" w:fill="000080"/>'
BANDED = (
    f'<w:style w:styleId="Banded"><w:tblStylePr><w:tcPr>{NAVY}</w:tcPr></w:tblStylePr></w:style>'
)
SOLID = '<a:solidFill><a:srgbClr val="{}"/></a:solidFill>'.format


def word(on_run="", on_paragraph="", on_table=None, before=""):
    body = paragraph("Sow", run("pale", WHITE + on_run), "seed", properties=on_paragraph)
    if on_table is not None:
        body = f"<w:tbl><w:tblPr>{on_table}</w:tblPr><w:tr><w:tc>{body}</w:tc></w:tr></w:tbl>"
    return "a.docx", docx(before + body, styles=BANDED)


def slide(fill="", behind="", background="FFFFFF"):
    white = f"<a:r><a:rPr>{SOLID('FFFFFF')}</a:rPr><a:t>pale</a:t></a:r>"
    shapes = behind + shape(white, fill=fill) + shape("Sow seed", y=5)
    return "a.pptx", pptx(shapes, background=SOLID(background))


def sheet(style=5, after=""):
    rows = [["Sow seed", f' s="{style}" t="str"><v>pale</v>']]
    return "a.xlsx", xlsx({"Beds": sheet_data(rows) + after})


def open_text(fill="transparent", before=""):
    style = '<style:style style:name="{}"><style:text-properties fo:{}="{}"/></style:style>'.format
    styles = style("W", "color", "#ffffff") + style("P", "background-color", fill)
    line = (
        '<text:p text:style-name="P">Sow'
        '<text:span text:style-name="W">pale</text:span>seed</text:p>'
    )
    return "a.odt", open_document("text", before + line, styles)


def rich_text(shading=""):
    colours = r"{\colortbl;\red0\green0\blue128;\red255\green255\blue255;}"
    return "a.rtf", rf"{{\rtf1{colours}{shading} Sow \cf2 pale \cf1 seed\par}}"


UNSEEN = {
    "Word": word(),
    "Word, a plain table": word(on_table=""),
    "a slide": slide(),
    "a slide, beside a fill": slide(behind=shape("", x=9, fill=SOLID("000080"))),
    "a sheet": sheet(),
    "OpenDocument": open_text(),
    "RTF": rich_text(),
}
SEEN = {
    "highlighted": word(on_run='<w:highlight w:val="blue"/>'),
    "outlined": word(on_run="<w:outline/>"),
    "a shaded paragraph": word(on_paragraph=NAVY),
    "a shaded table": word(on_table=NAVY),
    "a table's style": word(on_table='<w:tblStyle w:val="Banded"/>'),
    "a cover picture": word(before=paragraph("<w:r><w:pict/></w:r>")),
    "a filled shape": slide(fill=SOLID("000080")),
    "a shape behind": slide(behind=shape("", fill=SOLID("000080"))),
    "a dark slide": slide(background="000080"),
    "a filled cell": sheet(style=6),
    "a conditional fill": sheet(after="<conditionalFormatting/>"),
    "a sheet's table style": sheet(after="<tableParts><tablePart/></tableParts>"),
    "OpenDocument, shaded": open_text("#000080"),
    "OpenDocument, a drawing": open_text(before="<draw:rect/>"),
    "RTF, shaded": rich_text(r"\cbpat1"),
}


@pytest.mark.parametrize("case", UNSEEN)
def test_white_on_white_is_dropped(case):
    document = read(*UNSEEN[case])
    assert "Sow seed" in document.markdown and "pale" not in document.markdown
    assert document.warning_codes == ("hidden_text",)


@pytest.mark.parametrize("case", SEEN)
def test_white_on_a_colour_stays(case):
    document = read(*SEEN[case])
    assert ("pale" in document.markdown, document.warnings) == (True, ())
