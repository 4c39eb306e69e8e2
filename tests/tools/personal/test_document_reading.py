import io
import zipfile

import pypdfium2 as pdfium
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.made_pdf import lines, make_pdf
from memory import documents
from tools.formats.sections import read_document
from tools.personal.documents import indexing
from tools.personal.documents.reading import read_sections


def rows_of(text, suffix=".html"):
    return [(row.title, row.labelled) for section in read_sections(text.encode(), suffix) for row in section.rows]


def prose_of(text, suffix=".md"):
    return [(section.heading, section.prose) for section in read_sections(text.encode(), suffix) if section.prose]


@pytest.mark.parametrize(
    ("table", "rows"),
    [
        (
            "<tr><th>Floor<th>Room<th>Area<tr><td rowspan=2>Top<td>Bath<td>7<tr><td>Study<td>11",
            ["Floor: Top; Room: Bath; Area: 7", "Floor: Top; Room: Study; Area: 11"],
        ),
        (
            "<tr><th>Shop<th>Sat<th>Sun<th>Staff<tr><td>East<td colspan=2>closed<td>3<tr><td colspan=3>Total<td>9",
            ["Shop: East; Sat: closed; Sun: closed; Staff: 3", "Shop: Total; Staff: 9"],
        ),
        (
            "<tr><th rowspan=2>Room<th colspan=2>Size<tr><th>Width<th>Length<tr><td>Hall<td>2<td>5",
            ["Room: Hall; Size Width: 2; Size Length: 5"],
        ),
        (
            "<tr><td><th colspan=2>Size<tr><td>Room<th>Width<th>Length<tr><td>Hall<td>2<td>5",
            ["Room: Hall; Size Width: 2; Size Length: 5"],
        ),
        ("<tr><th colspan=2>Flat<tr><th>Room<th>Area<tr><td>Hall<td><p>2</p><p>m2</p>", ["Room: Hall; Area: 2 m2"]),
        ("<tr><th>Rent<td>940<tr><th>Deposit<td>1,880", []),
    ],
)
def test_merged_cells_keep_every_value_under_its_header(table, rows):
    assert [row for _, row in rows_of(f"<table>{table}</table>")] == rows


def test_a_table_inside_a_layout_table_has_its_caption():
    inner = "<table><caption>Fees</caption><tr><th>Item<th>Fee<tr><td>Key<td>9</table>"
    page = f"<table><tr><td>Dear Ada,<td>{inner}<td>Bye<tr><td>a<td>b<td>c</table>"
    assert rows_of(page) == [("Fees", "Item: Key; Fee: 9")]
    assert prose_of(page, ".html") == [("", "Dear Ada,\nBye\na b c")]


@given(st.lists(st.sampled_from(["<tr>", "<td>x", "<th colspan=99999>y", "<td rowspan=0>z", "<table>", "</table>"])))
def test_any_table_gives_rows_of_bounded_width(pieces):
    sections = read_sections("".join(["<table><tr>", *pieces]).encode(), ".html")
    assert all(len(row.cells) <= 60 + len(pieces) for section in sections for row in section.rows)


def test_markdown_headings_are_those_that_a_viewer_shows():
    text = "Boiler\n======\nRun this:\n```sh\n# not a heading\n```\n## The *valve* ##\nTurn it.\n"
    assert prose_of(text) == [("Boiler", "Run this:\n```sh\n# not a heading\n```"), ("The valve", "Turn it.")]


def test_a_line_over_dashes_stays_in_the_text():
    assert "Tea 3.50" in prose_of("Tea 3.50\n--------\nTotal 3.50", ".txt")[0][1]


def test_markdown_cells_lose_their_markup_and_a_line_below_stays_prose():
    text = "**Fees**\n| Item | Fee |\n|---|--:|\n| **Key** \\| fob | [9](https://example.org) |\nPay by Friday.\n"
    assert rows_of(text, ".md") == [("Fees", "Item: Key | fob; Fee: 9")]
    assert prose_of(text) == [("", "**Fees**\nPay by Friday.")]


def form(labels, *notes):
    """PDFium mends the offsets that the insertions shift."""
    numbers = " ".join(f"{10 + at} 0 R" for at in range(len(notes)))
    objects = "".join(f"{10 + at} 0 obj\n<< /Type /Annot {note} >>\nendobj\n" for at, note in enumerate(notes))
    pdf = make_pdf([labels]).decode().replace("/Catalog", f"/Catalog /AcroForm << /Fields [{numbers}] >>")
    pdf = pdf.replace("/Contents", f"/Annots [{numbers}] /Contents").replace("/Size 6", "/Size 99")
    return pdf.replace("xref\n0", f"{objects}xref\n0").encode()


def test_what_was_filled_in_stands_behind_its_label():
    labels = [(60, 60, "Rent:"), (260, 60, "euros"), (60, 100, "Tenant"), (300, 100, "Town"), (80, 160, "Pets")]
    pdf = form(
        [*labels, (60, 200, "Signed on")],
        "/Subtype /Widget /FT /Tx /T (a) /V (Leeds) /Rect [300 720 400 736]",
        "/Subtype /Widget /FT /Tx /T (b) /V (940) /Rect [150 778 250 794]",
        "/Subtype /Widget /FT /Tx /T (c) /V <FEFF005A006F00EB> /Rect [60 720 200 736]",
        "/Subtype /Widget /FT /Btn /T (d) /V /Off /AS /Off /Rect [60 680 72 692]",
        "/Subtype /Widget /FT /Tx /T (e) /V (hidden) /F 2 /Rect [300 680 400 692]",
        "/Subtype /FreeText /Contents (2 May) /Rect [150 638 250 654]",
    )
    [page] = read_sections(pdf, ".pdf")
    assert page.prose.split() == [
        "Rent:",
        "940",
        "euros",
        "Tenant",
        "Zoë",
        "Town",
        "Leeds",
        "☐",
        "Pets",
        "Signed",
        "on",
        "2",
        "May",
    ]


@pytest.mark.parametrize("stamp", [[], lines("Page 2 of 9")])
def test_a_scanned_page_is_named_and_a_blank_one_is_not(cli, tmp_path, stamp):
    pdf = pdfium.PdfDocument(make_pdf([lines("The boiler is serviced yearly."), stamp, []]))
    scan, page = pdfium.PdfImage.new(pdf), pdf[1]
    scan.set_bitmap(pdfium.PdfBitmap.new_native(8, 8, pdfium.raw.FPDFBitmap_Gray))
    scan.set_matrix(pdfium.PdfMatrix().scale(595, 842))
    page.insert_obj(scan)
    page.gen_content()
    pdf.save(data := io.BytesIO())
    (tmp_path / "a.pdf").write_bytes(data.getvalue())
    [warning] = cli("ask", "What is the fee?", "--documents", tmp_path / "a.pdf", "--no-model", "--json").json[
        "warnings"
    ]
    assert "page 2 is scanned" in warning


def test_what_an_older_reader_indexed_is_read_again(cli, papers, monkeypatch):
    question = ("ask", "What is the monthly rent?", "--documents", papers, "--no-model")
    with monkeypatch.context() as older:
        older.setattr(indexing, "READER", "older")
        older.setattr(indexing, "read_sections", lambda *_: [])
        assert "940" not in cli(*question).out
    assert documents.known()
    assert "940" in cli(*question).out


def zipped(name, text):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr(name, text)
    return data.getvalue()


def test_word_and_opendocument_read_alike():
    def table(row, cell, words):
        grid = [["Room", "Area", "Windows"], ["Hall", "4", "1"]]
        return "".join(f"<{row}>{''.join(f'<{cell}>{words(text)}</{cell}>' for text in line)}</{row}>" for line in grid)

    def word(text, style=""):
        return f"<w:p>{style}<w:r><w:t>{text}</w:t></w:r></w:p>"

    heading = word("Rent", '<w:pPr><w:pStyle w:val="Heading1"/></w:pPr>')
    body = f"{heading}{word('It is 940 euros.')}<w:tbl>{table('w:tr', 'w:tc', word)}</w:tbl>"
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    docx = zipped("word/document.xml", f'<w:document xmlns:w="{namespace}"><w:body>{body}</w:body></w:document>')
    cells = table("t:table-row", "t:table-cell", "<t:p>{}</t:p>".format)
    text = (
        f"<t:h>Rent</t:h><t:p>It is<t:s/>940 euros.<t:annotation>Check</t:annotation></t:p><t:table>{cells}</t:table>"
    )
    odt = zipped("content.xml", f'<t:document xmlns:t="urn:t"><t:body>{text}</t:body></t:document>')
    for data, suffix in ((docx, ".docx"), (odt, ".odt")):
        section = read_sections(data, suffix)[-1]
        assert (section.heading, section.prose) == ("Rent", "It is 940 euros.")
        assert [row.labelled for row in section.rows] == ["Room: Hall; Area: 4; Windows: 1"]


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("above", ["", "Bills\n\n", "Exported,today\n"])
def test_a_csv_reads_alike_however_it_was_saved(separator, above):
    text = (above + "Bill,Client,Amount,Paid on\n1,Acme,20,\n\n2,Birch,30,2026-01-02\n").replace(",", separator)
    [section] = read_sections(text.encode("utf-8-sig"), ".csv")
    assert [row.labelled for row in section.rows] == [
        "Bill: 1; Client: Acme; Amount: 20",
        "Bill: 2; Client: Birch; Amount: 30; Paid on: 2026-01-02",
    ]


def test_public_workbooks_and_mails_open(shared_data):
    for file in shared_data.glob("tasks/**/*.xlsx"):
        assert read_sections(file.read_bytes(), ".xlsx")[0].rows
    for file in shared_data.glob("mail/samples/*.eml"):
        assert read_sections(file.read_bytes(), ".eml")[-1].prose


def test_a_mail_stands_under_its_subject_sender_and_day():
    head = "From: a@example.org\nSubject: =?utf-8?q?Caf=C3=A9?=\nDate: Tue, 2 Mar 2027 10:00:00 +0000\n"
    section = read_sections(f"{head}Content-Type: text/html\n\n<h1>Hi</h1><p>At six.</p>".encode(), ".eml")[-1]
    assert (section.heading, section.prose) == ("Café, from a@example.org, 2027-03-02", "Hi\nAt six.")


def test_a_document_is_read_by_its_name_up_to_a_page():
    pdf = make_pdf([lines("The bill is 40 euros."), lines("Our terms follow.")])
    assert [page.text for page in read_document(pdf, "Bill 3.2.PDF", most_pages=1)] == ["The bill is 40 euros."]
