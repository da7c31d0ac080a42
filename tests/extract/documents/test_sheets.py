"""CSV, TSV and workbooks."""

import csv
import io
import random

import pytest
from markdown_it import MarkdownIt

from sitefold._extract.tree import parse_html
from sitefold._model.errors import ExtractionError
from sitefold._model.reasons import Reason
from tests.support.documents import open_document, read, sheet_data, xlsx

YIELDS = "| Bed | Oats | Rye |\n| --- | --- | --- |\n| Süd | 4 | 6 |\n"


def cells(markdown):
    page = parse_html(MarkdownIt().enable("table").render(markdown))
    return [[cell.text for cell in row.select("th, td")] for row in page.select("tr")]


@pytest.mark.parametrize(
    "saved",
    [
        "Bed,Oats,Rye\nSüd,4,6",
        "\ufeffBed;Oats;Rye\r\n;;\r\nSüd;4;6\r\n\r\n",
        'sep=|\r\n"Bed"|"Oats"|"Rye"\r\nSüd|4|6\r\n',
        "Bed , Oats , Rye,\rSüd, 4, 6,\r",
        "Bed\tOats\tRye\nSüd\t4\t6\n".encode("utf-16"),
        "Bed,Oats,Rye\nSüd,4,6\n".encode("cp1252"),
    ],
)
def test_a_table_is_the_same_however_it_is_saved(saved):
    assert read("a.csv", saved).markdown == YIELDS


@pytest.mark.parametrize(
    ("saved", "head"),
    [
        ("Bed,2023,2024\nSouth,4,6\n", ["Bed", "2023", "2024"]),
        ("Yields,,\n\nBed,Oats,Rye\nSouth,4,6\n", ["Bed", "Oats", "Rye"]),
        ("Saved,today\nBed,Oats,Rye,Peas\nSouth,4,6,7\n", ["Bed", "Oats", "Rye", "Peas"]),
        (",Oats\nSouth,4\n", ["", "Oats"]),
        ("Depth,10,20,30\nSouth,4,6,7\n", ["Depth", "10", "20", "30"]),
        (
            ",2023,,2024,\nBed,A,B,A,B\nSouth,1,2,4,6\n",
            ["Bed", "2023 A", "2023 B", "2024 A", "2024 B"],
        ),
        ("North,3,9\nSouth,4,6\n", ["", "", ""]),
        ("Sown,1998\nPicked,2004\n", ["", ""]),
        ("Bed;Kilos\nSouth;1,5\nNorth;2,5\n", ["Bed", "Kilos"]),
    ],
)
def test_the_head_is_found(saved, head):
    document = read("a.csv", saved)
    assert cells(document.markdown)[0] == head
    assert all(word in document.text for word in saved.replace(";", ",").replace(",", " ").split())


def test_an_xls_that_is_really_html():
    saved = "<table><tr><th>Bed<th>Oats<th>Rye<tr><td>Süd<td>4<td>6</table>"
    assert read("a.xls", saved).markdown == YIELDS


def test_a_quotation_mark_never_swallows_rows():
    assert cells(read("a.tsv", 'Pipe\tCount\n"3 inch\t4\nsmall\t6\n').markdown)[1] == [
        '"3 inch',
        "4",
    ]
    with pytest.raises(ExtractionError, match="line 2"):
        read("a.csv", 'Pipe,Count\n"3 inch,4\nsmall,6\n')


@pytest.mark.parametrize("count", [30, 7000], ids=["small", "large"])
def test_any_text_comes_back_from_its_cell(count):
    rng = random.Random(count)
    pieces = [*'ab|*_`[]()<>&\\~$#-",;:!', " c ", "&amp;", "1. d"]
    rows = [["One", "Two", "Three"]]
    rows += [[f"x{''.join(rng.choices(pieces, k=4))}x" for _ in range(3)] for _ in range(30)]
    csv.writer(file := io.StringIO()).writerows(rows + [["a", "b", "c"]] * (count - 30))
    markdown = "\n".join(read("a.csv", file.getvalue()).markdown.split("\n")[:32])
    assert cells(markdown) == [[" ".join(text.split()) for text in row] for row in rows]


def test_a_sheet_keeps_formats_links_merges_and_raised_text():
    rows = [
        ["Bed", "Share", "Sown", "Guide"],
        ["North", ' s="1"><v>0.256</v>', ' s="2"><v>45352</v>', "Read it"],
        [None, 0.1 + 0.2, "><f>C2+7</f>", ' t="s"><v>0</v>'],
    ]
    after = (
        '<mergeCells><mergeCell ref="A2:A3"/>'
        '</mergeCells><hyperlinks><hyperlink ref="D2" r:id="h"/></hyperlinks>'
    )
    shared = (
        '<r><t>10</t></r><r><rPr><vertAlign val="superscript"/>'
        "</rPr><t>5</t></r><rPh><t>ju</t></rPh>"
    )
    links = [("h", "hyperlink", "https://example.org/hoe")]
    document = read("a.xlsx", xlsx({"Plan A": sheet_data(rows) + after}, shared, links))
    assert document.markdown.splitlines()[-2:] == [
        "| North | 25.60% | 2024-03-01 | [Read it](https://example.org/hoe) |",
        "| North | 0.3 | =C2+7 | 10<sup>5</sup> |",
    ]
    assert document.headings[0].anchor == "sheet=Plan A"


def test_a_checkbox_stands_in_its_cell():
    vml = (
        '<v:shape><div>Paid<br></div><x:ClientData ObjectType="Checkbox">'
        "<x:Anchor>1, 5, 1, 2, 2, 0, 2, 0"
        "</x:Anchor><x:Checked>1</x:Checked></x:ClientData></v:shape>"
    )
    sheets = {"S": sheet_data([["Plot", "Rent"], ["North"]])}
    book = xlsx(sheets, related=[("v", "vmlDrawing", "v.vml")], more={"xl/v.vml": vml})
    assert "| North | ☒ Paid |" in read("a.xlsx", book).markdown


def test_hidden_sheets_rows_and_columns_are_left_out():
    rows = [["Bed", "SECRET", "Oats", "Rye"], ["SECRET"], ["Süd", "SECRET", 4, 6]]
    sheet = sheet_data(rows).replace('<row r="2"', '<row r="2" hidden="1"')
    sheets = {"S": f'<cols><col min="2" max="2" hidden="1"/></cols>{sheet}', ".x": sheet_data(rows)}
    document = read("a.xlsx", xlsx(sheets))
    assert (document.markdown, document.warning_codes) == (f"## S\n\n{YIELDS}", ("hidden_text",))


def test_the_same_in_open_document():
    def row(*texts, shown="visible"):
        inner = "".join(
            f"<table:table-cell><text:p>{text}</text:p></table:table-cell>" for text in texts
        )
        return f'<table:table-row table:visibility="{shown}">{inner}</table:table-row>'

    columns = (
        '<table:table-column table:number-columns-repeated="3"/>'
        '<table:table-column table:visibility="collapse"/>'
    )
    rows = row("Bed", "Oats", "Rye", "SECRET") + row("SECRET", shown="collapse") + row("Süd", 4, 6)
    book = open_document(
        "spreadsheet", f'<table:table table:name="S">{columns}{rows}</table:table>'
    )
    assert read("a.ods", book).markdown.endswith(YIELDS)


def test_an_empty_row_starts_a_new_table_only_above_a_new_head():
    rows = [["Bed", "Oats"], ["North", 4], [], ["South", 6], [], ["Tool", "Price"], ["Hoe", 12]]
    markdown = read("a.xlsx", xlsx({"S": sheet_data(rows)})).markdown
    assert "| North | 4 |\n| South | 6 |\n\n| Tool | Price |\n| --- | --- |\n" in markdown


def test_a_text_that_many_cells_share_is_not_copied_without_end():
    sheets = {"S": sheet_data([[' t="s"><v>0</v>']] * 1000)}
    assert read("a.xlsx", xlsx(sheets, f"<t>{'word ' * 200}</t>")).markdown.count("word") == 200_000
    with pytest.raises(ExtractionError, match="once unpacked") as raised:
        read("a.xlsx", xlsx(sheets, f"<t>{'word ' * 6000}</t>"))
    assert raised.value.reason is Reason.TOO_LARGE


def test_short_rows_under_a_wide_one_count_as_cells():
    with pytest.raises(ExtractionError, match="cells") as raised:
        read("a.csv", "a," * 3000 + "\n" + "b,c\n" * 1000)
    assert raised.value.reason is Reason.TOO_LARGE


def test_signs_symbols_and_struck_values_keep_their_meaning():
    runs = '<r><t>5 </t></r><r><rPr><rFont val="Symbol"/></rPr><t>m</t></r><r><t>g </t></r>'
    runs += "<r><rPr><strike/></rPr><t>twice</t></r>"
    row = [' s="3"><v>-5</v>', ' s="3"><v>-0.01</v>', ' s="1"><v>-1</v>', ' s="4"><v>0.5</v>']
    book = xlsx({"A": sheet_data([list("abcde"), [*row, ' t="s"><v>0</v>']])}, shared=runs)
    assert (
        "| -5.0 | 0.0 | -100.00% | ~~50.00%~~ | 5 μg ~~twice~~ |" in read("a.xlsx", book).markdown
    )


def test_a_text_box_follows_its_sheet_s_rows():
    box = '<sp><nvSpPr><cNvPr hidden="{}"/></nvSpPr><p><r><t>{}</t></r></p></sp>'.format
    book = xlsx(
        {"A": sheet_data([["Tool", "Price"], ["Hoe", 4]])},
        related=[("d", "drawing", "d.xml")],
        more={"xl/d.xml": f"<wsDr>{box(0, 'Without tax')}{box(1, 'SECRET')}</wsDr>"},
    )
    assert cells(read("a.xlsx", book).markdown)[1:] == [["Hoe", "4"], ["Without tax", ""]]
