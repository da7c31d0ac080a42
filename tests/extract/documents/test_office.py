"""Word, slides, OpenDocument, RTF and EPUB."""

import gzip
import random
import sys
from pathlib import Path

import pytest

from sitefold._model.errors import ExtractionError
from sitefold._model.reasons import Reason
from tests.support.documents import docx, epub, open_document, paragraph, pptx, read, run, shape

RAISED = '<w:vertAlign w:val="superscript"/>'
STYLES = (
    f'<w:style w:styleId="Up"><w:rPr>{RAISED}</w:rPr></w:style>'
    '<w:style w:styleId="Unseen"><w:rPr><w:vanish/></w:rPr></w:style>'
    '<w:style w:styleId="Aside"><w:basedOn w:val="Unseen"/></w:style>'
)
LEVEL = (
    '<w:lvl w:ilvl="{}"><w:start w:val="1"/><w:numFmt w:val="{}"/><w:lvlText w:val="{}"/></w:lvl>'
)
NUMBERING = (
    f'<w:abstractNum w:abstractNumId="1">{LEVEL.format(0, "decimal", "%1.")}'
    f"{LEVEL.format(1, 'lowerRoman', '%2.')}</w:abstractNum>"
    '<w:num w:numId="1"><w:abstractNumId w:val="1"/></w:num>'
    '<w:num w:numId="2"><w:abstractNumId w:val="1"/><w:lvlOverride w:ilvl="0">'
    '<w:startOverride w:val="1"/></w:lvlOverride></w:num>'
)
FIELD = (
    '<w:r><w:fldChar w:fldCharType="begin"><w:ffData><w:checkBox>{}</w:checkBox></w:ffData>'
    '</w:fldChar></w:r><w:r><w:fldChar w:fldCharType="end"/></w:r>'
)


def word(body, **parts):
    return read("a.docx", docx(body, **parts))


def item(words, level=0, number=1):
    place = f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{number}"/></w:numPr>'
    return paragraph(words, properties=place)


@pytest.mark.parametrize(
    ("middle", "markdown"),
    [
        (run("-", RAISED) + run("5", RAISED), "<sup>-5</sup>"),
        (run("5", '<w:rStyle w:val="Up"/>'), "<sup>5</sup>"),
        (run("2", '<w:vertAlign w:val="subscript"/>'), "<sub>2</sub>"),
        ("<w:r><w:noBreakHyphen/></w:r>", "-"),
        ('<w:r><w:sym w:font="Symbol" w:char="F0B3"/></w:r>', "≥"),
        ('<w:r><w:sym w:font="Wingdings" w:char="F0FC"/></w:r>', "✓"),
        ('<w:r><w:sym w:font="Runes" w:char="F041"/></w:r>', "\ufffd"),
        (run("m", '<w:rFonts w:ascii="Symbol"/>'), "μ"),
        (
            f"<w:ins>{run('5', RAISED)}</w:ins><w:del><w:r><w:delText>4</w:delText></w:r></w:del>",
            "<sup>5</sup>",
        ),
        (run("5", '<w:position w:val="6"/>'), "<sup>5</sup>"),
        (run("\uf06d", '<w:rFonts w:hAnsi="Symbol"/>'), "μ"),
        ("<w:r><w:ptab/></w:r>", " "),
        (
            f"<w:r><w:ruby><w:rt>{run('ri')}</w:rt><w:rubyBase>{run('里')}</w:rubyBase></w:ruby></w:r>",
            "里",
        ),
        (FIELD.format("<w:checked/>"), "☒"),
        (FIELD.format('<w:default w:val="1"/><w:checked w:val="0"/>'), "☐"),
        (run(" *a* &lt;b&gt; "), " \\*a\\* \\<b> "),
    ],
)
def test_what_stands_between_two_figures_stays(middle, markdown):
    assert word(paragraph("10", middle, "6"), styles=STYLES).markdown == f"10{markdown}6\n"


def test_hidden_text_is_left_out_however_it_is_hidden():
    shown = run(" shown", '<w:rStyle w:val="Unseen"/><w:vanish w:val="0"/>')
    body = paragraph(
        "It is", run("SECRET", "<w:vanish/>"), shown, run("SECRET", '<w:rStyle w:val="Aside"/>')
    )
    document = word(
        body + paragraph("SECRET", properties='<w:pStyle w:val="Aside"/>'), styles=STYLES
    )
    assert (document.markdown, document.warning_codes) == ("It is shown\n", ("hidden_text",))


def test_lists_are_numbered_as_word_shows_them():
    first = item("Dig") + item("deep", 1) + item("wide", 1) + item("Rake")
    body = first + paragraph("Later:") + item("Pick", number=2) + item("Wash")
    assert word(body, numbering=NUMBERING).markdown == (
        "1. Dig\n   - i. deep\n   - ii. wide\n2. Rake\n\nLater:\n\n1. Pick\n2. Wash\n"
    )


def test_lettered_items_keep_their_labels():
    numbering = NUMBERING.replace("lowerRoman", "upperLetter")
    body = item("Dig") + item("deep", 1) + item("wide", 1)
    assert word(body, numbering=numbering).markdown == "1. Dig\n   - A. deep\n   - B. wide\n"


def test_a_title_row_stands_above_its_table():
    rows = [["Prices", "", ""], ["Tool", "2023", "2024"], ["Hoe", "4", "5"]]
    cells = ("".join(f"<w:tc>{paragraph(text)}</w:tc>" for text in row) for row in rows)
    table = f"<w:tbl><w:tr>{'</w:tr><w:tr>'.join(cells)}</w:tr></w:tbl>"
    assert word(table).markdown.startswith("Prices\n\n| Tool | 2023 | 2024 |\n| --- |")


def test_footnotes_are_mended_too():
    words = paragraph("In m", run("2", RAISED), run("x", "<w:vanish/>"))
    mark = f'<w:r><w:rPr>{RAISED}</w:rPr><w:footnoteReference w:id="7"/></w:r>'
    note = f'<w:footnote w:id="7">{words}</w:footnote>'
    found = word(paragraph("Area", mark), footnotes=note).markdown
    assert found == "Area[^1]\n\n[^1]: In m<sup>2</sup>\n"


def test_a_footer_s_words_are_kept_once_without_the_page_number():
    number = f'<w:fldSimple w:instr="PAGE">{run("3")}</w:fldSimple>'
    section = '<w:sectPr><w:footerReference w:type="default" r:id="footer"/></w:sectPr>'
    unused = '<w:sectPr><w:headerReference w:type="first" r:id="header"/></w:sectPr>'
    body = paragraph("Terms.", properties=section) + paragraph(properties=unused) + section
    parts = {"footer": paragraph("Policy 4471 | Page ", number), "header": paragraph("Old draft")}
    assert word(body, **parts).markdown == "Terms.\n\nPolicy 4471\n"


@pytest.mark.parametrize(("settings", "rest"), [("", ""), ("<w:evenAndOddHeaders/>", "\nLeft\n")])
def test_an_even_page_s_header_counts_only_if_it_is_switched_on(settings, rest):
    section = '<w:sectPr><w:headerReference w:type="even" r:id="header"/></w:sectPr>'
    found = word(paragraph("Terms.") + section, header=paragraph("Left"), settings=settings)
    assert found.markdown == f"Terms.\n{rest}"


def test_paragraphs_in_a_fixed_pitch_font_are_code_unless_all_are():
    code = "".join(
        paragraph(run(line, '<w:rFonts w:ascii="Consolas"/>')) for line in ("if a:", "  b")
    )
    assert word(paragraph("Run:") + code).markdown == "Run:\n\n```\nif a:\n  b\n```\n"
    assert "```" not in word(code).markdown


def test_slides_have_headings_and_keep_their_numbers():
    first = shape("Ferment", y=5) + shape("Cider", y=0, role="title") + shape("Press", y=2)
    last = shape("Bottle") + shape("SECRET", hidden=1)
    notes = {2: "SECRET", 3: "Say this."}
    document = read("a.pptx", pptx(first, shape("SECRET"), last, hidden=[2], notes=notes))
    assert (
        document.markdown == "# Cider\n\nPress\n\nFerment\n\n## Slide 3\n\nBottle\n\n> Say this.\n"
    )
    assert [heading.anchor for heading in document.headings] == ["slide=1", "slide=3"]
    assert document.warning_codes == ("hidden_text",)


@pytest.mark.parametrize("order", ["abcd", "acbd"])
def test_shapes_that_were_drawn_by_rows_or_by_columns_stay_so(order):
    places = {"a": (1, 1), "b": (3, 1), "c": (1, 3), "d": (3, 3)}
    slide = "".join(shape(name, *places[name]) for name in order)
    assert read("a.pptx", pptx(slide)).markdown.split()[3:] == list(order)


def test_raised_text_on_a_slide():
    runs = '<a:r><a:t>10</a:t></a:r><a:r><a:rPr baseline="30000"/><a:t>5</a:t></a:r>'
    assert "10<sup>5</sup>" in read("a.pptx", pptx(shape(runs))).markdown


def test_open_document_text_and_slides():
    style = '<style:style style:name="{}"><style:{}/></style:style>'.format
    styles = (
        style("Up", 'text-properties style:text-position="super 58%"')
        + style("Unseen", 'text-properties text:display="none"')
        + style("Off", 'drawing-page-properties presentation:visibility="hidden"')
    )
    span = '<text:span text:style-name="{}">{}</text:span>'.format
    line = f"<text:p>10{span('Up', 5)}{span('Unseen', 'SECRET')} cells</text:p>"
    line = line.replace(
        " cells", " <office:annotation><text:p>No</text:p></office:annotation>cells"
    )
    assert read("a.odt", open_document("text", line, styles)).markdown == "10<sup>5</sup> cells\n"
    slide = (
        '<draw:page draw:style-name="{}"><draw:frame>'
        "<draw:text-box>{}</draw:text-box></draw:frame></draw:page>"
    )
    deck = open_document(
        "presentation", slide.format("Off", line) + slide.format("On", line), styles
    )
    assert read("a.odp", deck).markdown == "## Slide 2\n\n10<sup>5</sup> cells\n"


def test_rtf():
    rtf = (
        r"{\rtf1{\fonttbl{\f0\froman Times;}{\f1\ftech\fcharset2 Symbol;}}"
        r"\f0 10{\super 5} in H\sub 2\nosupersub O, {\v SECRET }{\deleted\v0 50}5 "
        r"{\f1 m}g{\pict\bin2 {\}{\shp{\*\shpinst{\shptxt\v SECRET}}}\par}"
    )
    assert read("a.rtf", rtf).markdown == "10<sup>5</sup> in H<sub>2</sub>O, 5 μg\n"


def test_an_epub_s_chapters_keep_their_own_notes_and_link_to_each_other():
    chapter = (
        '<h2 id="top">{0}</h2><p>See <a href="part%202.xhtml#top">this</a>.'
        '<a epub:type="noteref" href="#n1">1</a></p><aside id="n1">Note on {0}.</aside>'
    ).format
    document = read("a.epub", epub(chapter("Hives"), chapter("Swarms")))
    assert document.markdown == (
        "# Bees\n\n## Hives\n\nSee [this](#c2-top).[^1]\n\n## Swarms\n\nSee [this](#c2-top).[^2]\n"
        "\n[^1]: Note on Hives.\n\n[^2]: Note on Swarms.\n"
    )
    assert document.headings[2].anchor == "c2-top"


LOCKED = '<encryption><CipherReference URI="book/text/part%201.xhtml"/></encryption>'
ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))


@pytest.mark.parametrize(
    ("name", "body", "reason", "words"),
    [
        ("cut.docx", docx(paragraph("Cut"))[:60], Reason.EXTRACTION_FAILED, "Word"),
        ("open.docx", docx("<w:p>"), Reason.EXTRACTION_FAILED, "Word"),
        ("deep.docx", docx("<w:sdt>" * 5000 + "</w:sdt>" * 5000), Reason.TOO_LARGE, "nest"),
        (
            "drm.epub",
            epub("", more={"META-INF/encryption.xml": LOCKED}),
            Reason.ACCESS_DENIED,
            "DRM",
        ),
        (
            "entities.epub",
            epub("", more={"book/a.opf": f'<!DOCTYPE a [<!ENTITY e0 "ha">{ENTITIES}]><a>&e9;</a>'}),
            Reason.EXTRACTION_FAILED,
            "entit",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) and "." in value else "",
)
def test_what_cannot_be_read_is_refused_by_name(name, body, reason, words):
    with pytest.raises(ExtractionError, match=words) as raised:
        read(name, body)
    assert raised.value.reason is reason


def test_a_file_that_unpacks_to_too_much_is_refused_before_it_is_parsed():
    with pytest.raises(ExtractionError, match="once unpacked") as raised:
        word("<" * (49 << 20))
    assert raised.value.reason is Reason.TOO_LARGE


def test_without_the_extra_the_remedy_is_named_but_csv_is_read(monkeypatch):
    monkeypatch.setitem(sys.modules, "anydoc", None)
    with pytest.raises(ExtractionError, match="documents extra"):
        word(paragraph("Text"))
    assert "| 1 | 2 |" in read("a.csv", "a,b\n1,2\n").markdown


def test_code_keeps_its_indentation_on_a_slide_and_in_a_list():
    typed = '<a:r><a:rPr><a:latin typeface="Consolas"/></a:rPr><a:t>{}</a:t></a:r>'.format
    deck = pptx(shape(f"{typed('if wet:')}</a:p><a:p>{typed('  wait()')}"))
    assert "```\nif wet:\n  wait()\n```" in read("a.pptx", deck).markdown
    font = '<w:rFonts w:ascii="Consolas"/>'
    code = run("if wet:", font) + "<w:r><w:br/></w:r>" + run("  wait()", font)
    found = word(item("Dig") + item(code) + item(run("sow()", font)), numbering=NUMBERING).markdown
    assert "   if wet:\n     wait()\n   ```\n\n3. sow()" in found


@pytest.mark.parametrize(
    ("name", "markdown", "warnings"),
    [
        (
            "mended.doc",
            "Give 5 μg of H<sub>2</sub>O to 10<sup>5</sup> cells.\n\nBoxed\n",
            ("hidden_text",),
        ),
        ("headed.doc", "Fire slowly.\n\nValid until June\n\nKiln works\n", ()),
        ("mended.ppt", "10<sup>5</sup> cells\n\nLast\n", ("hidden_text",)),
        ("raised.xls", "| Dose | 10<sup>5</sup> |\n", ()),
    ],
)
def test_the_old_binary_formats_are_mended(name, markdown, warnings):
    document = read(name, saved(name))
    assert document.markdown.endswith(markdown) and "SECRET" not in document.markdown
    assert document.warning_codes == warnings


@pytest.mark.parametrize("name", ["mended.doc", "mended.ppt", "raised.xls"])
def test_a_damaged_old_file_is_read_or_refused(name):
    chance, whole = random.Random(name), saved(name)
    places = [at for at, byte in enumerate(whole) if byte not in (0, 255)]
    for _ in range(25):
        body = bytearray(whole)
        for at in chance.sample(places, 20):
            body[at] = chance.randrange(256)
        try:
            assert read(name, bytes(body)).markdown is not None
        except ExtractionError as error:
            assert error.reason in (
                Reason.EXTRACTION_FAILED,
                Reason.TOO_LARGE,
                Reason.ACCESS_DENIED,
            )


def saved(name):
    """LibreOffice saved these. Each SECRET is hidden, directly or by a style, or is deleted."""
    return gzip.decompress((Path(__file__).parent / f"{name}.gz").read_bytes())
