"""Small PDF and Office files, made from their source so that each shows one thing."""

import io
import textwrap
import zipfile

from sitefold._extract.kinds import read_document
from sitefold._model.document import ExtractOptions
from sitefold._model.kinds import KINDS, kind_named
from sitefold._model.snapshot import Snapshot


def read(name, body, url=""):
    body = body.encode() if isinstance(body, str) else body
    file = Snapshot(url=url, body=body, content_type=KINDS[kind_named(name)].media_types[0])
    return read_document(file, ExtractOptions())


# PDF. The font T is fixed-pitch, which neither its name nor its flags say.

_FONT = "<</Type/Font/Subtype/Type1/BaseFont/{}{}>>".format
_LATIN = "/Encoding/WinAnsiEncoding"
_EVEN = (
    f"/FirstChar 32/LastChar 126/Widths[{'600 ' * 95}]/FontDescriptor<</Type/FontDescriptor"
    "/FontName/F7/Flags 32/Ascent 600/Descent -200/FontBBox[0 -200 600 700]>>"
)
_JAPANESE = (
    "<</Type/Font/Subtype/Type0/BaseFont/Absent/Encoding/UniJIS-UCS2-H/DescendantFonts[<</Type/Font"
    "/Subtype/CIDFontType0/BaseFont/Absent/CIDSystemInfo<</Registry(Adobe)/Ordering(Japan1)>>>>]>>"
)
_FONTS = (
    f"<</R{_FONT('Helvetica', _LATIN)}/B{_FONT('Helvetica-Bold', _LATIN)}"
    f"/T{_FONT('F7', _LATIN + _EVEN)}/S{_FONT('Symbol', '')}/J{_JAPANESE}>>"
)


def text(x, y, words, size=10, font="R", turn="1 0 0 1"):
    escaped = str(words).replace("\\", "\\\\").replace("(", "\\(").replace(")", "\\)")
    return f"BT /{font} {size} Tf {turn} {x} {y} Tm ({escaped}) Tj ET\n"


def lines(y, rows, x=72, font="R"):
    rows = textwrap.wrap(rows, 88) if isinstance(rows, str) else rows
    return "".join(text(x, y - 12 * n, row, font=font) for n, row in enumerate(rows) if row)


def rule(x1, y1, x2, y2):
    return f"{x1} {y1} m {x2} {y2} l S\n"


def grid(y, edges, rows, across=None, walls=True):
    """Rows 16 points apart, with a rule above each of `across`, or else around every row."""
    cells = (
        text(x + 4, y - 16 * n - 12, cell)
        for n, row in enumerate(rows)
        for x, cell in zip(edges, row, strict=False)
        if cell
    )
    across = range(len(rows) + 1) if across is None else across
    horizontals = (rule(edges[0], y - 16 * n, edges[-1], y - 16 * n) for n in across)
    verticals = (rule(x, y, x, y - 16 * len(rows)) for x in edges if walls)
    return "".join([*cells, *horizontals, *verticals])


def pdf_file(*pages, outline=(), annotations=(), picture=(1, 1, b"\xff"), page="", trailer=""):
    """`outline` has (title, page). Annotations are the first page's. /Im draws the picture."""
    # /Faint is a transparent graphics state, and /On and /Off are layers.
    width, height, pixels = picture
    first_page, first_note = 5, 5 + 2 * len(pages)
    first_entry = first_note + len(annotations)
    kids = " ".join(f"{first_page + 2 * n} 0 R" for n in range(len(pages)))
    notes = " ".join(f"{first_note + n} 0 R" for n in range(len(annotations)))
    objects = [
        f"<</Type/Catalog/Pages 2 0 R/Outlines 4 0 R/AcroForm<</Fields[{notes}]>>"
        "/OCProperties<</OCGs[4 0 R]/D<</OFF[4 0 R]>>>>>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        f"<</Subtype/Image/Width {width}/Height {height}/ColorSpace/DeviceGray/BitsPerComponent 8"
        f"/Length {len(pixels)}>>\nstream\n{pixels.decode('latin-1')}\nendstream",
        f"<</First {first_entry} 0 R>>" if outline else "<</Type/OCG>>",
    ]
    for number, drawn in enumerate(pages):
        drawn = drawn.encode("cp1252").decode("latin-1")
        objects += (
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]{page}/Annots[{notes * (not number)}]"
            f"/Resources<</Font{_FONTS}/XObject<</Im 3 0 R>>/ExtGState<</Faint<</ca 0.3>>>>"
            "/Properties<</Off 4 0 R/On<</Type/OCG>>>>>>"
            f"/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(drawn)}>>\nstream\n{drawn}\nendstream",
        )
    objects += annotations
    for number, (title, target) in enumerate(outline, 1):
        after = f"/Next {first_entry + number} 0 R" * (number < len(outline))
        objects.append(f"<</Title({title})/Dest[{first_page + 2 * target - 2} 0 R/Fit]{after}>>")
    parts, table, offset = ["%PDF-1.4\n"], [], 9
    for number, content in enumerate(objects, 1):
        table.append(f"{offset:010} 00000 n \n")
        parts.append(f"{number} 0 obj\n{content}\nendobj\n")
        offset += len(parts[-1])
    size = len(objects) + 1
    return (
        f"{''.join(parts)}xref\n0 {size}\n0000000000 65535 f \n{''.join(table)}"
        f"trailer\n<</Size {size}/Root 1 0 R{trailer}>>\nstartxref\n{offset}\n%%EOF"
    ).encode("latin-1")


# Office

_SCHEMAS = "http://schemas.openxmlformats.org"
_RELATED = f"{_SCHEMAS}/officeDocument/2006/relationships"
_WORD = f'xmlns:w="{_SCHEMAS}/wordprocessingml/2006/main" xmlns:r="{_RELATED}"'
_SLIDES = (
    f'xmlns:p="{_SCHEMAS}/presentationml/2006/main" xmlns:a="{_SCHEMAS}/drawingml/2006/main"'
    f' xmlns:r="{_RELATED}"'
)
_SHEETS = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main" xmlns:r="{_RELATED}"'


def zipped(parts):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def _relationships(entries):
    """Each is (id, type, target)."""
    outside = ' TargetMode="External"'
    listed = "".join(
        f'<Relationship Id="{name}" Type="{_RELATED}/{kind}" Target="{to}"{outside * (":" in to)}/>'
        for name, kind, to in entries
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{listed}</Relationships>'


def run(words, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{words}</w:t></w:r>'


def paragraph(*runs, properties=""):
    inner = "".join(one if one.startswith("<") else run(one) for one in runs)
    return f"<w:p><w:pPr>{properties}</w:pPr>{inner}</w:p>"


def docx(body, **parts):
    """`parts` are the inner XML of styles, numbering, footnotes, header or footer."""
    roots = {name: {"header": "hdr", "footer": "ftr"}.get(name, name) for name in parts}
    return zipped(
        {
            "word/document.xml": f"<w:document {_WORD}><w:body>{body}</w:body></w:document>",
            "word/_rels/document.xml.rels": _relationships((n, n, f"{n}.xml") for n in parts),
            **{f"word/{n}.xml": f"<w:{r} {_WORD}>{parts[n]}</w:{r}>" for n, r in roots.items()},
        }
    )


def shape(words, x=1, y=2, role="", hidden=0, fill=""):
    runs = words if words.startswith("<") else f"<a:r><a:t>{words}</a:t></a:r>"
    holder = f'<p:ph type="{role}"/>' if role else ""
    return (
        f'<p:sp><p:nvSpPr><p:cNvPr id="2" name="" hidden="{hidden}"/><p:nvPr>{holder}</p:nvPr>'
        f'</p:nvSpPr><p:spPr><a:xfrm><a:off x="{x * 1000}" y="{y * 1000}"/>'
        f'<a:ext cx="900" cy="900"/></a:xfrm>{fill}</p:spPr>'
        f"<p:txBody><a:p>{runs}</a:p></p:txBody></p:sp>"
    )


def pptx(*slides, hidden=(), notes=None, background=""):
    numbers = range(1, len(slides) + 1)
    listed = "".join(f'<p:sldId id="{255 + n}" r:id="s{n}"/>' for n in numbers)
    parts = {
        "ppt/presentation.xml": f"<p:presentation {_SLIDES}><p:sldIdLst>{listed}</p:sldIdLst>"
        "</p:presentation>",
        "ppt/_rels/presentation.xml.rels": _relationships(
            (f"s{n}", "slide", f"{n}.xml") for n in numbers
        ),
    }
    ground = f"<p:bg><p:bgPr>{background}</p:bgPr></p:bg>"
    tree = f"<p:cSld>{ground}<p:spTree>{{}}</p:spTree></p:cSld>".format
    for n, shapes in enumerate(slides, 1):
        parts[f"ppt/{n}.xml"] = (
            f'<p:sld {_SLIDES} show="{n not in hidden:d}">{tree(shapes)}</p:sld>'
        )
    for n, words in (notes or {}).items():
        parts[f"ppt/_rels/{n}.xml.rels"] = _relationships([("n", "notesSlide", f"notes{n}.xml")])
        parts[f"ppt/notes{n}.xml"] = (
            f"<p:notes {_SLIDES}>{tree(shape(words, role='body'))}</p:notes>"
        )
    return zipped(parts)


def sheet_data(rows):
    """A cell is text, a number, None, or the XML that follows its place."""

    def cell(place, held):
        if not isinstance(held, str):
            return "" if held is None else f'<c r="{place}"><v>{held}</v></c>'
        inner = held if held.endswith(">") else f' t="str"><v>{held}</v>'
        return f'<c r="{place}"{inner}</c>'

    cells = (
        f'<row r="{y}">{"".join(cell(f"{chr(65 + x)}{y}", one) for x, one in enumerate(row))}</row>'
        for y, row in enumerate(rows, 1)
    )
    return f"<sheetData>{''.join(cells)}</sheetData>"


def xlsx(sheets, shared="", related=(), more=None):
    """A sheet whose name starts with "." is hidden.

    Styles from 1: 0.00%, a date, red if negative, a struck 0.00%, white, and white on a fill.
    """
    listed = "".join(
        f'<sheet name="{name}" r:id="s{n}" state="{"hidden" if name[0] == "." else "visible"}"/>'
        for n, name in enumerate(sheets)
    )
    entries = [(f"s{n}", "worksheet", f"{n}.xml") for n in range(len(sheets))]
    formats = "".join(f'<xf numFmtId="{number}"/>' for number in (0, 10, 14, 164))
    styles = (
        '<numFmts><numFmt numFmtId="164" formatCode="0.0;[Red]0.0"/></numFmts>'
        '<fonts><font/><font><strike/></font><font><color rgb="FFFFFFFF"/></font></fonts>'
        f'<cellXfs>{formats}<xf numFmtId="10" fontId="1"/>'
        '<xf fontId="2"/><xf fontId="2" fillId="2"/></cellXfs>'
    )
    parts = {
        "xl/workbook.xml": f"<workbook {_SHEETS}><sheets>{listed}</sheets></workbook>",
        "xl/_rels/workbook.xml.rels": _relationships(
            [*entries, ("t", "sharedStrings", "t.xml"), ("y", "styles", "y.xml")]
        ),
        "xl/t.xml": f"<sst {_SHEETS}><si>{shared}</si></sst>",
        "xl/y.xml": f"<styleSheet {_SHEETS}>{styles}</styleSheet>",
        "xl/_rels/0.xml.rels": _relationships(related),
    }
    for n, inner in enumerate(sheets.values()):
        parts[f"xl/{n}.xml"] = f"<worksheet {_SHEETS}>{inner}</worksheet>"
    return zipped(parts | (more or {}))


def open_document(kind, body, styles=""):
    spaces = {"draw": "drawing", "fo": "xsl-fo-compatible"} | {
        n: n for n in ("office", "text", "style", "table", "presentation")
    }
    declared = " ".join(
        f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for prefix, name in spaces.items()
    )
    content = (
        f"<office:document-content {declared}><office:automatic-styles>{styles}"
        f"</office:automatic-styles><office:body><office:{kind}>{body}</office:{kind}>"
        "</office:body></office:document-content>"
    )
    return zipped(
        {"mimetype": f"application/vnd.oasis.opendocument.{kind}", "content.xml": content}
    )


def epub(*chapters, more=None):
    numbers = range(1, len(chapters) + 1)
    items = "".join(f'<item id="c{n}" href="text/part%20{n}.xhtml"/>' for n in numbers)
    spine = "".join(f'<itemref idref="c{n}"/>' for n in numbers)
    parts = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container><rootfiles><rootfile full-path="book/a.opf"/>'
        "</rootfiles></container>",
        "book/a.opf": "<package><metadata><title>Bees</title></metadata>"
        f"<manifest>{items}</manifest><spine>{spine}</spine></package>",
    }
    for n, body in enumerate(chapters, 1):
        parts[f"book/text/part {n}.xhtml"] = (
            f"<html><head><title/></head><body>{body}</body></html>"
        )
    return zipped(parts | (more or {}))
