"""What the positions of a PDF's words and rules are taken to mean."""

import io
import random

import pypdfium2
import pytest

import sitefold
from sitefold._model.errors import ExtractionError
from sitefold._model.reasons import Reason
from sitefold._model.tessdata import find_tessdata
from tests.support.documents import grid, lines, pdf_file, read, rule, text
from tests.support.prose import prose
from tests.support.systems import MUST_HAVE_PROGRAMS

TITLE = text(72, 720, "Garden notes", 18, "B")
FULL = "The beds are dug over in the autumn, and then they are left to the frost until the"
EDGES = (72, 220, 320, 420)
SCAN = "q 612 0 0 792 0 0 cm /Im Do Q\n"


def markdown(*pages, **parts):
    return read("a.pdf", pdf_file(*pages, **parts)).markdown


def body(seed, y=680):
    return lines(y, " ".join(prose(f"{seed}{n}") for n in range(2)))


def table(*rows):
    head, *rest = (f"| {' | '.join(row)} |" for row in rows)
    return "\n".join([head, "| " + " | ".join(["---"] * len(rows[0])) + " |", *rest])


def test_the_outline_names_headings_that_look_like_any_line():
    page = TITLE + lines(680, ["See below for", "", "2.1 Sowing", "", "Sow thinly."])
    assert "\n## 2.1 Sowing\n\nSow thinly." in markdown(page, outline=[("Sowing", 1)])


def test_without_an_outline_sizes_give_the_levels():
    page = TITLE + text(72, 690, "Beds", 14) + body(1, 670) + text(72, 400, "Clay", font="B")
    headings = read("a.pdf", pdf_file(page + body(2, 380))).headings
    assert [heading[:2] for heading in headings] == [(1, "Garden notes"), (2, "Beds"), (3, "Clay")]


def test_code_keeps_its_lines_and_indentation_over_a_page_break():
    code = [
        "def mean(crates):  # of all the weights",
        "    total = sum(crates)",
        "",
        "    return 1",
    ]
    first = TITLE + body(1) + lines(120, code, 90, "T")
    found = markdown(first, lines(720, ["print(mean)"], 90, "T") + body(2))
    assert "```\n{}\nprint(mean)\n```".format("\n".join(code)) in found


def test_a_letter_that_is_typed_throughout_is_no_code():
    assert "`" not in markdown(lines(700, f"{FULL} spring comes. {FULL} thaw.", font="T"))


def test_raised_lowered_struck_and_symbol_text():
    drawn = (
        "BT /R 10 Tf 72 680 Td (Under 10) Tj /R 7 Tf 4 Ts (-5) Tj /R 10 Tf 0 Ts ( of CO) Tj"
        " /R 7 Tf -2 Ts (2) Tj /R 10 Tf 0 Ts (, or 5 ) Tj /S 10 Tf (m) Tj /R 10 Tf (g.) Tj ET\n"
    )
    struck = text(72, 640, "Forty") + rule(72, 643, 95, 643) + text(98, 640, "Thirty crowns")
    found = markdown(TITLE + drawn + struck + rule(98, 638, 123, 638)).replace("µ", "μ")
    assert "Under 10<sup>-5</sup> of CO<sub>2</sub>, or 5 μg.\n\n~~Forty~~ Thirty" in found


def test_text_that_looks_like_markup_stays_text():
    words = "Set $LC_ALL/$LANG, copy ~/.ssh~ to *.old*, and `quote` <b>it</b> as \\(x\\)."
    document = read("a.pdf", pdf_file(TITLE + lines(680, words)))
    assert words in document.text
    assert r"\$LC_ALL/\$LANG" in document.markdown
    assert r".ssh\~" in document.markdown


@pytest.mark.parametrize(
    ("stem", "rest", "elsewhere", "word"),
    [
        ("culti", "vated", "It is cultivated.", "cultivated"),
        ("well", "rotted", "It is cultivated, and well-rotted.", "well-rotted"),
        ("half", "hardy", "No other word is broken.", "half-hardy"),
        ("2", "6", "", "2-6"),
    ],
)
def test_the_file_s_own_spelling_settles_a_hyphen(stem, rest, elsewhere, word):
    page = TITLE + lines(680, [f"{FULL} {stem}-", f"{rest} soil. {elsewhere}"])
    assert f"the {word} soil." in markdown(page)


def test_lists_keep_their_numbers_and_depth():
    page = lines(680, ["3. Dig", "4. Rake"]) + lines(656, ["• twice"], 90) + lines(630, ["- 5 °C"])
    assert "3. Dig\n4. Rake\n   - twice\n\n\\- 5 °C" in markdown(TITLE + page)


def test_a_browser_s_lists_have_drawn_bullets_and_numbers_in_pieces():
    numbered = text(72, 680, "1") + text(77.6, 680, ".") + text(84, 680, "Dig")
    assert "1. Dig\n   - deep" in markdown(
        TITLE + numbered + "90 669 4 4 re f\n" + text(100, 668, "deep")
    )


@pytest.mark.parametrize("is_interleaved", [False, True])
def test_columns_are_read_one_after_the_other(is_interleaved):
    sides = [[f"{side} words of the column go on in line {n}" for n in range(9)] for side in "ab"]
    drawn = [(n, x, side[n]) for x, side in zip((72, 320), sides, strict=True) for n in range(9)]
    page = "".join(
        text(x, 680 - 12 * n, row) for n, x, row in (sorted if is_interleaved else list)(drawn)
    )
    assert " ".join(sides[0] + sides[1]) in " ".join(markdown(TITLE + page).split())


def test_a_turned_page_is_read_upright_and_a_watermark_is_dropped():
    page = f"q 0 1 -1 0 800 0 cm {TITLE}{lines(680, ['Sow in May.'])} Q\n"
    mark = text(150, 300, "DRAFT", 60, turn=".7 .7 -.7 .7")
    assert markdown(page + mark, page="/Rotate 90") == "# Garden notes\n\nSow in May.\n"


def test_an_upright_watermark_and_a_spine_s_title_are_set_aside():
    marks = text(100, 660, "DRAFT", 60) + text(40, 300, "Yearbook", 40, turn="0 1 -1 0")
    found = markdown(marks + TITLE + lines(680, [FULL, FULL.lower(), "thaw."]))
    assert found == f"# Garden notes\n\n{FULL} {FULL.lower()} thaw.\n\nDRAFT Yearbook\n"


def test_a_drop_cap_opens_its_word():
    page = text(72, 656, "T", 38) + lines(680, [FULL[1:], FULL.lower(), "thaw."], 97)
    assert f"{FULL} {FULL.lower()} thaw." in markdown(TITLE + page)


def test_running_lines_go_and_their_own_words_stay_once():
    pages = [
        text(72, 760, "Allotment Society") + body(n) + text(280, 40, f"Page {n + 7} of 12")
        for n in range(1, 6)
    ]
    found = markdown(*pages)
    assert (found.count("Allotment Society"), found.count("Page")) == (1, 0)


@pytest.mark.parametrize(
    "edge",
    [
        lambda n: text(72, 760, f"Invoice 100{n}"),
        lambda n: text(72, 60, "Total") + text(400, 60, f"{n * 37}.50"),
        lambda n: (
            text(72, 760, "Tenant") + text(400, 760, ["Ann", "Bob", "Cyd", "Dot", "Eve"][n - 1])
        ),
    ],
    ids=["counted", "total", "named"],
)
def test_a_row_that_says_something_new_on_each_page_stays(edge):
    found = markdown(*(edge(n) + body(n) for n in range(1, 6)))
    for n in range(1, 6):
        assert " ".join(part.partition(")")[0] for part in edge(n).split("(")[1:]) in found


def test_rows_that_count_on_from_the_foot_of_a_page_to_the_next_head_stay():
    def entry(y, n):
        return text(72, y, f"Plot {'abcdef'[n]}") + text(400, y, 86 + n)

    found = markdown(*(entry(740, n) + body(n) + entry(70, n + 1) for n in (0, 2, 4)))
    assert all(f"Plot {letter} {number}" in found for number, letter in enumerate("abcdef", 86))


ACCOUNTS = [
    ("Item", "2023", "2024"),
    ("Income", "9,100", "9,900"),
    ("Ticket sales", "5,200", ""),
    ("Grants", "", "(1,300)"),
    ("Costs", "7,000", "7,400"),
]


@pytest.mark.parametrize(
    "rules",
    [
        {},
        {"across": (0, 1, 2, 4, 5)},
        {"across": (0, 1, 5), "walls": False},
        {"across": (), "walls": False},
    ],
    ids=["grid", "grouped", "open", "bare"],
)
def test_each_figure_stays_in_its_row_and_column(rules):
    assert table(*ACCOUNTS) in markdown(TITLE + grid(690, EDGES, ACCOUNTS, **rules) + body(1, 560))


def test_a_table_that_is_drawn_column_by_column_keeps_its_rows():
    rows = [
        ("Bed", "Crop", "Kilos"),
        *((f"Bed by the wall {n}", "oats", f"{n * n}") for n in range(12)),
    ]
    columns = zip(EDGES, zip(*rows, strict=True), strict=False)
    assert table(*rows) in markdown(
        "".join(lines(680, cells, x) for x, cells in columns) + body(1, 400)
    )


def test_a_wrapped_cell_is_one_cell_and_a_merged_one_is_repeated():
    rows = [
        ("Bed", "Crop", "Note"),
        ("North", "Oats", "sown in"),
        ("", "", "May"),
        ("", "Rye", "late"),
    ]
    page = TITLE + grid(690, EDGES, rows, across=(0, 1, 4)) + rule(220, 642, 420, 642)
    assert table(rows[0], ("North", "Oats", "sown in May"), ("North", "Rye", "late")) in markdown(
        page
    )


@pytest.mark.parametrize("repeats_head", [False, True])
@pytest.mark.parametrize("rules", [{}, {"across": (), "walls": False}], ids=["grid", "bare"])
def test_a_table_goes_on_over_pages(repeats_head, rules):
    head, rows = ("Bed", "Crop", "Kilos"), [(f"Bed {n}", "oats", f"{n * 7}") for n in range(90)]
    parts = [[head] * (repeats_head or not n) + rows[n : n + 40] for n in (0, 40, 80)]
    pages = [grid(740, EDGES, part, **rules) + text(300, 30, n) for n, part in enumerate(parts, 1)]
    assert markdown(*pages) == table(head, *rows) + "\n"


def test_a_table_under_a_heading_of_its_own_is_another_table():
    first, second = (grid(690, EDGES, ACCOUNTS) for _ in range(2))
    assert markdown(TITLE + first, text(72, 720, "Shop", 14) + second).count(table(*ACCOUNTS)) == 2


def test_a_page_s_own_rules_make_no_table():
    frame = "".join(rule(72, y, 540, y) for y in (750, 500, 60))
    page = (
        TITLE + frame + text(72, 690, "1.2") + text(110, 690, "Beds") + body(1, 670) + body(2, 480)
    )
    assert "|" not in markdown(page)


def test_a_form_keeps_its_ticks_and_values_but_no_password():
    widget = "<</Type/Annot/Subtype/Widget/F 4/T(f{0})/Rect[{1} {0} {2} {3}]{4}>>".format
    box = "/FT/Btn/V/{0}/AS/{0}/AP<</N<</Yes 3 0 R/Off 3 0 R>>>>".format
    fields = [
        widget(678, 72, 84, 690, box("Yes")),
        widget(648, 72, 84, 660, box("Off")),
        widget(618, 110, 300, 630, "/FT/Tx/V(Ann Smith)"),
        widget(588, 110, 300, 600, "/FT/Tx/Ff 8192/V(hunter2)"),
    ]
    page = TITLE + text(92, 680, "Water") + text(92, 650, "Shed") + text(72, 620, "Name:")
    assert markdown(page, annotations=fields).endswith("☒ Water\n\n☐ Shed\n\nName: Ann Smith\n")


def test_every_chunk_cites_the_page_on_which_it_starts(tmp_path):
    rng = random.Random(1)
    words = [[f"w{page}x{rng.randrange(999)}" for _ in range(400)] for page in (1, 2, 3)]
    pages = [lines(700, " ".join(page)) for page in words]
    rows = [[(f"w{page}x{n}", "oats", f"{n * n}") for n in range(40)] for page in (4, 5)]
    code = [lines(700, [f"w{page}x{n} = sow({n})" for n in range(50)], font="T") for page in (6, 7)]
    (file := tmp_path / "a.pdf").write_bytes(
        pdf_file(*pages, *(grid(740, EDGES, r) for r in rows), *code)
    )
    chunks = sitefold.chunks(file, chunk_tokens=100)
    cited = [(chunk["url"], chunk["text"].partition("w")[2][0]) for chunk in chunks]
    assert {page for _, page in cited} == set("1234567")
    assert [url for url, _ in cited] == [f"a.pdf#page={page}" for _, page in cited]


def test_a_page_s_anchor_spans_its_text_from_the_middle_of_a_sentence():
    document = read("a.pdf", pdf_file(TITLE + lines(99, FULL), lines(700, ["thaw.", "", "Sow."])))
    spans = [document.markdown[start:end] for _, start, end in document.places.anchors]
    assert spans == [f"# Garden notes\n\n{FULL} ", "thaw.\n\nSow.\n"]


def test_scans_are_named_when_there_is_no_language_data(monkeypatch, tmp_path):
    monkeypatch.setenv("TESSDATA_PREFIX", str(tmp_path))
    stamped, slide = SCAN + text(40, 16, "ACME-0001", 8), SCAN + text(72, 400, "Harvest", 30)
    [warning] = read("a.pdf", pdf_file(body(1), SCAN, stamped, "", slide, SCAN)).warnings
    assert warning.startswith("pdf_pages_without_text: 3 of 6 pages (2-3, 6)")
    with pytest.raises(ExtractionError, match="tesseract-ocr-eng") as raised:
        read("a.pdf", pdf_file(SCAN))
    assert raised.value.reason is Reason.EMPTY


@pytest.mark.skipif(not find_tessdata() and not MUST_HAVE_PROGRAMS, reason="needs Tesseract's data")
def test_a_scan_is_read_and_marked():
    drawn = pypdfium2.PdfDocument(pdf_file(text(72, 600, "The rent is forty crowns a year.", 14)))
    image = drawn[0].render(scale=2, grayscale=True)
    picture = (image.width, image.height, bytes(image.buffer))
    document = read("a.pdf", pdf_file(TITLE + body(1), SCAN, picture=picture))
    [start] = [anchor.start for anchor in document.places.anchors if anchor.name == "page=2"]
    assert document.markdown[start:].endswith("The rent is forty crowns a year.\n")
    assert (document.extractor, document.warning_codes) == ("sitefold.pdf+ocr", ("ocr",))


@pytest.mark.parametrize("seed", range(30))
def test_no_word_is_lost_wherever_words_and_rules_stand(seed):
    rng = random.Random(seed)
    places = rng.sample([(x, y) for x in range(72, 500, 70) for y in range(150, 640, 14)], 90)
    fonts = [(10, "R"), (10, "R"), (10, "T"), (10, "B"), (7, "R"), (13, "R")]
    words = [text(x, y, f"w{n}x", *rng.choice(fonts)) for n, (x, y) in enumerate(places)]
    across = [
        rule(rng.choice((68, 208)), y + 11, 560, y + 11) for _, y in places[: rng.randrange(20)]
    ]
    down = [rule(x - 4, 140, x - 4, 660) for x, _ in places[: rng.randrange(4)]]
    found = read("a.pdf", pdf_file("".join(words + across + down))).text
    assert [n for n in range(90) if f"w{n}x" not in found] == []


BOX = "q {} g 60 490 300 30 re f Q "
PICTURE = "q 300 0 0 30 60 490 cm /Im Do Q "


@pytest.mark.parametrize("page", ["", "/Rotate 90/CropBox[30 40 600 780]"])
@pytest.mark.parametrize(
    "drawn",
    [
        "1 g " + text(72, 500, "Secret"),
        "0.99 g " + text(72, 676, "Secret", size=1),
        "1 g " + text(72, 500, "Secret", turn="0 1 -1 0"),
        "3 Tr " + text(72, 500, "Secret"),
        text(72, 500, "Secret") + BOX.format(0),
        text(72, 500, "Secret") + BOX.format(1),
        text(72, 500, "Secret") + PICTURE,
        f"/OC /Off BDC {text(72, 500, 'Secret')} EMC",
        *(text(x, y, "Secret") for x, y in [(700, 500), (-200, 500), (72, 900), (72, -50)]),
    ],
)
def test_text_that_no_reader_sees_is_dropped(drawn, page):
    found = read("a.pdf", pdf_file(TITLE + text(72, 680, "Sow thinly.") + drawn, page=page))
    assert found.markdown.strip() == "# Garden notes\n\nSow thinly."
    assert found.warnings == ("hidden_text: dropped unseen text on 1 of 1 pages (1)",)


@pytest.mark.parametrize("page", ["", "/Rotate 90/CropBox[30 40 600 780]"])
@pytest.mark.parametrize(
    "before",
    [
        BOX.format(0) + "1 g ",
        BOX.format(0.8) + "1 g ",
        PICTURE + "1 g ",
        "1 g 1 Tr ",
        SCAN + "3 Tr ",
    ],
    ids=["on black", "on grey", "on a picture", "outlined", "the OCR layer of a scan"],
)
def test_white_or_unpainted_text_stays_where_it_is_seen(before, page):
    drawn = f"q {before}{text(72, 500, 'Dig - l . deep', 18)}Q {TITLE}"
    found = read("a.pdf", pdf_file(drawn, picture=(1, 1, b"\x20"), page=page))
    assert "Dig - l . deep" in found.markdown
    assert not found.warnings


@pytest.mark.parametrize(
    ("after", "picture"),
    [
        ("/Faint gs " + PICTURE, (1, 1, b"\x80")),
        ("/Faint gs " + BOX.format(0.8), (1, 1, b"\x80")),
        ("60 490 300 30 re 62 492 296 26 re f*", (1, 1, b"\x80")),
        (PICTURE, (150, 1, b"\x00\xff" * 75)),
    ],
    ids=["a watermark", "a highlight", "a frame", "a scan above its OCR layer"],
)
def test_text_stays_where_what_is_drawn_over_it_shows_it(after, picture):
    found = read("a.pdf", pdf_file(TITLE + text(72, 500, "Dig deep") + after, picture=picture))
    assert ("Dig deep" in found.markdown, found.warnings) == (True, ())


def test_text_whose_font_is_not_installed_stays_under_a_watermark():
    drawn = TITLE + "BT /J 10 Tf 72 500 Td <65E5672C8A9E> Tj ET /Faint gs " + BOX.format(0.8)
    assert "日本語" in markdown(drawn)


def test_an_ocr_layer_below_its_scan_stays_also_as_optional_content():
    drawn = f"/OC /On BDC {text(72, 500, 'Dig deep', 18)} EMC {SCAN}"
    assert "Dig deep" in markdown(drawn, picture=(300, 1, b"\x00\xff" * 150))


def test_a_layer_that_is_switched_on_stays():
    assert "Dig deep" in markdown(f"{TITLE} /OC /On BDC {text(72, 500, 'Dig deep')} EMC")


def test_text_inside_a_form_is_judged_by_what_covers_it():
    drawn = TITLE + text(72, 600, "Dig deep") + text(72, 500, "Secret") + PICTURE
    source = pypdfium2.PdfDocument(pdf_file(drawn + "/Faint gs 0.8 g 60 590 300 30 re f"))
    outer = pypdfium2.PdfDocument.new()
    page = outer.new_page(612, 792)
    page.insert_obj(source.page_as_xobject(0, outer).as_pageobject())
    page.gen_content()
    outer.save(file := io.BytesIO())
    assert read("a.pdf", file.getvalue()).markdown.strip() == "# Garden notes\n\nDig deep"


def test_a_cover_has_one_heading_and_a_chapter_keeps_its_label():
    cover = text(72, 600, "Garden notes", 24) + text(72, 500, "Spring edition", 16)
    chapter = text(72, 740, "Chapter 1", 14) + text(72, 700, "Soil", 20) + body(1, y=660)
    headings = read("a.pdf", pdf_file(cover, chapter, body(2))).headings
    assert [heading.text for heading in headings] == ["Garden notes", "Chapter 1 Soil"]


def test_letter_spacing_is_a_space_inside_a_word_but_not_across_a_title():
    spaced = "BT /R 10 Tf 72 500 Td (he)Tj 2.8 Tc 11.1 0 Td (xd)Tj 0 Tc 13.4 0 Td (igits)Tj ET"
    assert "hex digits" in markdown(TITLE + body(1) + spaced)
    assert "HERBS" in markdown(TITLE + body(1) + "BT /R 10 Tf 72 500 Td 2 Tc (HERBS)Tj ET")


def test_tex_ligatures_are_spelt_out_only_inside_words():
    found = markdown(TITLE + body(1) + text(72, 500, "di\x0berent \x0cles, \x0bx"))
    assert "different files," in found and "ffx" not in found


@pytest.mark.parametrize(
    ("start", "rest"), [("https:", "//a.example/"), ("https://a.", "example/")]
)
def test_an_address_that_wraps_stays_whole(start, rest):
    first = text(72, 500, "Read all about the sowing of it at") + text(221, 500, start, font="T")
    second = text(72, 488, rest, font="T") + text(75 + 6 * len(rest), 488, "before you dig.")
    code = text(72, 300, "water the beds with milk", font="T")
    assert "https://a.example/" in markdown(TITLE + body(1) + first + second + code)


def test_roman_page_numbers_are_dropped():
    pages = (body(n) + text(300, 40, number) for n, number in enumerate(["iii", "iv", "v"]))
    assert not {"iii", "iv", "v"} & set(markdown(*pages).split())


def test_a_line_that_runs_off_the_page_keeps_its_end():
    code = "curl " + "--header a " * 12 + "--dry-run"
    drawn = text(72, 300, code, font="T") + text(72 + 6 * len(code), 300.01, ";", font="T")
    assert f"{code};" in markdown(TITLE + body(1) + drawn)


def test_text_beside_a_larger_number_is_not_raised():
    items = (text(72, y - 2, n, 12) + text(88, y, "Dig") for n, y in [("1.", 300), ("2.", 288)])
    assert "1. Dig\n2. Dig" in markdown(TITLE + body(1) + "".join(items))


def test_a_label_between_rules_does_not_cut_its_table():
    rows = [("Item", "Spring", "Autumn"), ("Oats", "4", "6"), ("Roots:", "", "")]
    rows += [("Beet", "7", "2"), ("Swede", "1", "9")]
    assert table(*rows) in markdown(TITLE + body(1) + grid(300, EDGES, rows, walls=False))
