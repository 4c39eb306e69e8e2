"""Tables as users save them, from the file through the index to a query's result."""

import io
from datetime import date, timedelta
from types import SimpleNamespace

import pytest
import xlwt
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.made_pdf import make_pdf
from memory import documents
from memory.errors import DaybreakError
from memory.scratch import Refusal, Scratch
from tests.support.workbooks import ods, xlsx
from tools.formats.sections import read_document
from tools.personal.documents.columns import Spelling, read_column
from tools.personal.documents.indexing import index_words
from tools.personal.documents.ledgers import total_rows
from tools.personal.documents.sheets import tables_in

THREE = "Date,Payee,Amount\n2026-12-03,Shop,40.00\n2026-12-14,Rail,50.00\n2026-12-21,Market,10.00\n"
SUM = "SELECT sum(amount) FROM t"


@pytest.fixture
def sheets(tmp_path):
    def load(content, name="t.csv", **more):
        (file := tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tables_in(index_words(SimpleNamespace(track=lambda items, *_: items), [file]), None, **more)

    return load


@pytest.fixture
def query(sheets):
    def run(content, sql=SUM, name="t.csv"):
        with Scratch() as scratch:
            for sheet in sheets(content, name):
                sheet.add_to(scratch)
            return scratch.query(sql).rows

    return run


def amounts(*cells, separator=","):
    rows = [("Item", "Amount"), *((f"thing {chr(97 + at)}", f'"{cell}"') for at, cell in enumerate(cells))]
    return "\n".join(map(separator.join, rows))


def labelled(content, suffix):
    return [row.labelled for section in read_document(content, suffix) for row in section.rows]


@pytest.mark.parametrize(
    ("table", "total"),
    [
        *((THREE + row, 100) for row in [",Total spent,100.00", "Total 2026,,100", ",,100.00", ",Alles,100.00"]),
        *((THREE + row, 100) for row in ["2026-12-31,Total,100.00", ",Total,90.00", ",Average,33.33"]),
        (THREE + ",Total,100.00\n,Average,33.33\nExported on a Friday,,", 100),
        (THREE + "2026-12-22,TOTAL,60.00", 160),
        (THREE + "2026-12-22,Dentist,100.00\n2026-12-23,Shop,1.00", 201),
        *((THREE + row, 200) for row in ["2026-12-22,Dentist,100.00", "2026-12-31,Shop,100.00"]),
        (THREE.replace("10.00", "10.35") + "2026-12-22,Dentist,100.35", 200.7),
        (THREE + "2026-12-31,Spent this month,100.00", 100),
        (THREE.replace("10.00", "90.00"), 180),
        ("Group,Item,Amount\nHome,Rent,900\nHome,Gas,60\nHome Total,,960\nCar,Oil,8\nCar Total,,8\nAll,,968", 968),
        (THREE + "2026-12-22,Total Fitness,100.00\n2026-12-23,Shop,1.00", 201),
        (THREE + ",Carried forward,100.00\n,Brought forward,100.00\n2027-01-02,Shop,5.00", 105),
        (THREE + ",Cash,55.00", 155),
        (THREE + ",December,100.00\n2027-01-02,Shop,5.00\n2027-01-03,Rail,7.00\n,January,12.00\n,Year,112.00", 112),
        (THREE + ",Subtotal,100.00\n2027-01-02,Shop,5.00\n,Subtotal,5.00\n,Total,105.00", 105),
        (THREE.replace("Amount\n", "Amount\n,Total,100.00\n"), 100),
        ("Date,Payee,Amount\n2026-12-03,Gym,40.00\n,Gym,40.00", 80),
        ("Date,Payee,Amount\n2026-12-03,Shop,10\n,Rail,20\n,Market,30\n2026-12-04,Gym,7", 67),
        ("Station,Amount\nShell,50\nEsso,40\nTotal,60", 150),
        ("Item,Amount\nRent,900\nGas,60\nBoiler,700\nTotal,960", 1660),
        ("Station,Amount\nShell,50\nTotal,60\nEsso,40\nTotal,70", 220),
        ("Station,Amount\nShell,50\nEsso,40\nTotal,90\nShell,20\nTotal,35", 235),
        ("Item,Amount\nRent,900\nGas,60\nWater,30\nIn all,990", 990),
        ("Item,Amount\nRent,500\nCar,500\nHoliday,1000", 2000),
        ("Item,Amount\nTiles,100\nWork,50\nSubtotal,150\nVAT,30\nTotal,180", 180),
        ("Item,Amount\nRent,900\nGas,60\nWater,30\nTotal,990\nAverage,330", 990),
        ("Item,Amount\nRent,900.4\nGas,60.4\nTotal,961", 960.8),
        ("Posten;Amount\nMiete;900,50\nGas;60,00\nGesamtbetrag;960,50", 960.5),
        ("Item,Rating,Amount\nA,Good,10\nB,Average,20\nC,Poor,30\nD,Average,20", 80),
    ],
)
def test_totals_are_known_by_their_value(query, table, total):
    assert query(table) == [(total,)]


@given(st.lists(st.lists(st.integers(1, 50).map(lambda n: n * 5), min_size=2, max_size=6), min_size=1, max_size=5))
def test_undated_subtotals_are_found_and_dated_payments_stay(groups):
    rows = []
    for group in groups:
        rows += [(str(date(2026, 1, 1) + timedelta(len(rows))), "Shop", str(amount)) for amount in group]
        rows.append(("", "so far", str(sum(group))))
    columns = [read_column("", list(cells), Spelling()) for cells in zip(*rows, strict=True)]
    assert total_rows(columns) == {at for at, row in enumerate(rows) if not row[0]}


@pytest.mark.parametrize(
    ("table", "total"),
    [
        (amounts("40.00", "50.00", "10.00", "30.00 CR"), 70),
        (amounts("-40.00", "-50.00", "30.00 CR"), -60),
        (amounts("120.00 DR", "30.00 Cr", "0.00"), -90),
        (amounts("$(120.00)", "($8.50)", "$30.00", "5.00-"), -103.5),
        (amounts("4.00", "85p"), 4.85),
        (amounts("£4", "85p", "-"), 4.85),
        (amounts("800", "1.2k"), 2000),
        (amounts("£1.2m", "£900k", "£50k"), 2_150_000),
        (amounts("1.2m", "900k"), 2_100_000),
        (amounts("1,250", "90"), 1340),
        (amounts("1,200", "400.50"), 1600.5),
        (amounts("1.200", "0.125"), 1.325),
        (amounts("1.125", "2.375"), 3.5),
        (amounts("1.250", "90", "2.400", separator=";"), 3740),
        (amounts("1.250", "90,50", separator=";"), 1340.5),
        (amounts("1.250", "90.5", separator=";"), 91.75),
        ("Date;Text;Amount;S/H\n2026-03-02;A;120,00;S\n2026-03-05;A;30,00;H\n;Saldo;90,00;S", -90),
        ('Datum,Af Bij,Amount,Saldo\n20260302,Af,"12,00","5,00"\n20260303,Bij,"2,00","7,00"', -10),
        ("Date,Amount,Type\n2026-03-02,-12.00,debit\n2026-03-03,2.00,credit", -10),
        ("Pupil,Grade,Amount\nAl,C,55\nBo,D,45", 100),
        ("Item,Amount\n,EUR\nRent,900\nGas,60", 960),
    ],
)
def test_signs_scales_and_marks(query, table, total):
    assert query(table) == [(total,)]


def test_debits_and_credits_in_columns_of_their_own(query):
    table = "Date,Paid out,Paid in\n2026-03-02,12.50,\n2026-03-03,,100.00\n2026-03-04,7.50,\n"
    assert query(table, "SELECT sum(paid_out), sum(paid_in), sum(net) FROM t") == [(20, 100, 80)]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("Payee,Amount,Currency\nA,40.00,EUR\nB,5000,JPY", "mixes EUR and JPY"),
        ("Payee,Amount,Currency\nA,40.00,\nB,5000,jpy", "mixes amounts with no unit and jpy"),
        ("Payee,Amount,Currency\nA,40.00,Euros\nB,5000,Yen", "mixes Euros and Yen"),
        ("Payee,Amount,Währung\nA,40.00,EUR\nB,5000,XOF", "mixes EUR and XOF"),
        (amounts("£40", "$50"), r"mixes \$ and GBP"),
        (amounts("40", "50", "10 USD"), "mixes USD and"),
        (amounts("2 kg", "500 g"), "mixes g and kg"),
        (amounts("4", "85p"), "mixes amounts with no unit and p"),
        (amounts("1.125", "2.375", separator=";"), "“1.125” under “Amount” could be thousands or decimals"),
        (amounts("1.250", "90"), "could be thousands or decimals"),
        (amounts("40", "50", "about 12"), "“about 12” under “Amount” is not a number"),
        (amounts("1.250", "4.50", "2.25", "3,50"), "“1.250” under “Amount” could be thousands or decimals"),
        (amounts("$400.00", "1.200", "$0.00"), "“1.200” under “Amount” could be thousands or decimals"),
        (amounts("400,00", "1,200", separator=";"), "“1,200” under “Amount” could be thousands or decimals"),
        (amounts("12", "7", "4B"), "“4B” under “Amount” is not a number"),
        (amounts("40", "50", "12¹"), "“12¹” under “Amount” is not a number"),
        (amounts("40", "tbc"), "“tbc”"),
        (amounts("40 DR", "50 CR", "12"), "neither CR nor DR"),
    ],
)
def test_a_sum_that_could_be_wrong_is_refused(query, table, cause):
    with pytest.raises(Refusal, match=cause):
        query(table)


def test_a_failed_formula_is_no_empty_cell(query):
    with pytest.raises(Refusal, match="“#REF!” under “Amount”"):
        query(xlsx([["Item", "Amount"], ["A", 40], ["B", "#REF!"], ["C", 7]]), name="t.xlsx")


def test_currencies_are_summed_apart(query):
    sql = "SELECT amount_currency, sum(amount) FROM t GROUP BY 1"
    assert query(amounts("£40", "€50", "2 GBP"), sql) == [("EUR", 50), ("GBP", 42)]


def test_an_unreadable_date_stops_only_the_queries_that_need_it(query, sheets):
    table = THREE + "24th,Gifts,70.00"
    assert query(table) == [(170,)]
    assert "“24th” under “Date” is not a date" in sheets(table)[0].columns[0].doubt
    with pytest.raises(Refusal, match="24th"):
        query(table, f"{SUM} WHERE date LIKE '2026-12%'")


@pytest.mark.parametrize(
    ("cells", "days"),
    [
        (["46083", "46084"], ["2026-03-02", "2026-03-03"]),
        (["2 Mar 2026", "46084", "n/a"], ["2026-03-02", "2026-03-03", None]),
        (["03/04/2026", "13/04/2026 14:30"], ["2026-04-03", "2026-04-13"]),
    ],
)
def test_dates(cells, days):
    assert read_column("Date", cells, Spelling()).values == days


def test_headings_and_footers_among_dates_are_left_out(sheets):
    (sheet,) = sheets(THREE.replace("Amount\n", "Amount\nDecember,,\n") + "Exported by Bank,,")
    assert (sheet.left_out, sheet.columns[0].doubt) == (["the remark “December”", "the remark “Exported by Bank”"], "")


def test_a_sheet_describes_itself(sheets):
    table = (
        "Where,Account,Cost (€),Due,%\nHall,0123,1.50,2026-01-31 09:05,3\nLoft,0456,2.25,2026-02-01 14:30,5\n,,3.75,,"
    )
    (sheet,) = sheets(table, "Tasks.csv", taken=["tasks"])
    assert (sheet.name, sheet.left_out) == ("tasks_2", ["the row of totals “3.75”"])
    assert [(column.name, column.kind, column.unit) for column in sheet.columns] == [
        *(("where_", "text", ""), ("account", "text", ""), ("cost", "number", "EUR"), ("due", "date", "")),
        *(("percent", "number", "%"), ("due_time", "text", "")),
    ]
    assert sheet.rows[1] == ("Loft", "0456", 2.25, "2026-02-01", 5, "14:30")
    assert [row.text[:11] for row in documents.passages([1, 2]) if sheet.holds(row)] == ["Where: Hall", "Where: Loft"]


def test_each_table_of_a_file_is_a_sheet(sheets):
    note = "# Flat\n| Item | Cost |\n|-|-|\n| Rent | 900 |\n\n# Car\n| Item | Cost |\n|-|-|\n| Fuel | 60 |\n"
    assert [(sheet.name, sheet.rows) for sheet in sheets(note, "costs.md")] == [
        *(("costs_flat", [("Rent", 900)]), ("costs_car", [("Fuel", 60)]))
    ]
    stacked = "Income\nSource,Amount\nPay,2000\nRent,300\n\nCosts\nItem,Due,Cost\nGas,2026-01-02,60\n"
    assert [(sheet.name, sheet.row_count) for sheet in sheets(stacked)] == [("t_income", 2), ("t_costs", 1)]


def page(title, count, top, has_header=True):
    lines = [("Date", "Payee", "Amount")] * has_header + [("2026-03-02", "Shop", f"{at}.50") for at in range(count)]
    cells = [
        (x, top + 14 * at, text) for at, line in enumerate(lines) for x, text in zip((50, 200, 400), line, strict=True)
    ]
    return [(50, top - 20, title), *cells]


@pytest.mark.parametrize(("count", "has_header"), [(4, True), (4, False), (1, True), (2, False), (1, False)])
def test_a_table_that_runs_over_a_page_is_one_sheet(sheets, count, has_header):
    pdf = make_pdf([page("Statement", 5, 680), page("Page 2", count, 80, has_header)])
    assert [(sheet.heading, sheet.row_count) for sheet in sheets(pdf, "t.pdf")] == [("Statement", 5 + count)]


@pytest.mark.parametrize(
    "pairs",
    [
        [("Insured", "Acme Ltd"), ("Policy", "BPK-44"), ("Broker", "Helen Voigt"), ("Claims", "1800 975 709")],
        [("Kunde", "Ada Holm"), ("Nummer", "4471"), ("Tarif", "Basis"), ("Zahlweise", "monatlich")],
        [("Number", "4471"), ("Tenant", "Ada Holm"), ("Rent", "$900"), ("Agent", "Bo")],
        [("Insured:", "Acme Ltd"), ("Broker:", "Helen Voigt"), ("Cover:", "Fire")],
    ],
)
def test_each_pair_of_name_and_value_is_a_row(sheets, pairs):
    cells = [(x, 80 + 14 * at, text) for at, pair in enumerate(pairs) for x, text in zip((50, 300), pair, strict=True)]
    assert [sheet.rows for sheet in sheets(make_pdf([cells]), "t.pdf")] == [pairs]


def test_a_row_whose_first_cell_wraps_stays_in_its_table(query):
    cells = [(50, 80, "Item"), (300, 80, "Amount"), (50, 98, "Glass"), (300, 98, "10")]
    cells += [(50, 116, "Spoilt stock in"), (50, 128, "a cold"), (50, 140, "room"), (300, 116, "25")]
    cells += [(50, 158, "Theft"), (300, 158, "7")]
    rows = query(make_pdf([cells]), "SELECT * FROM t", "t.pdf")
    assert rows == [("Glass", 10), ("Spoilt stock in a cold room", 25), ("Theft", 7)]


def test_a_title_holds_no_row_of_the_table_above(sheets):
    pdf = make_pdf([page("Home", 2, 80) + page("Office", 2, 148)])
    assert [sheet.heading for sheet in sheets(pdf, "t.pdf")] == ["Home", "Office"]


def test_a_caption_below_a_table_is_no_row_of_it(sheets):
    pdf = make_pdf([[*page("Results", 3, 80), (50, 136, "Table 4:"), (100, 136, "Costs by day")]])
    assert [(sheet.heading, sheet.row_count) for sheet in sheets(pdf, "t.pdf")] == [("Table 4: Costs by day", 3)]


def test_like_tables_on_pages_of_their_own_stay_apart(sheets):
    pdf = make_pdf([page("Home", 5, 80), page("Office", 4, 80)])
    assert [sheet.name for sheet in sheets(pdf, "t.pdf")] == ["t_home", "t_office"]


def test_a_merged_amount_counts_once_and_a_merged_label_repeats(query):
    rows = [["Year", "Trip", "Who", "Amount"], [2025, "Rome", "Al", 300], ["", "", "Bo", ""], ["", "Oslo", "Al", 50]]
    sql = "SELECT year, trip, count(*), sum(amount) FROM t GROUP BY 1, 2"
    expected = [(2025, "Oslo", 1, 50), (2025, "Rome", 2, 300)]
    assert query(xlsx(rows, ["A2:A4", "B2:B3", "D2:D3"]), sql, "t.xlsx") == expected
    two, three = (f'table:number-rows-spanned="{count}"' for count in (2, 3))
    rows = [rows[0], [("2025", three), ("Rome", two), "Al", ("300", two)], [None, None, "Bo", None]]
    assert query(ods([*rows, [None, "Oslo", "Al", "50"]]), sql, "t.ods") == expected
    page = """<table><tr><th>Year<th>Trip<th>Who<th>Amount<tr><td rowspan=3>2025<td rowspan=2>Rome<td>Al
        <td rowspan=2>300<tr><td>Bo<tr><td>Oslo<td>Al<td>50</table>"""
    assert query(page, sql, "t.html") == expected


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        *((0.035, "0.0%", "3.5%"), (0.035, "0.00%", "3.50%"), (1 / 3, "0.0%", "33.3%"), (-0.07, "0%", "-7%")),
        *((0.035, "0.0\\ %", "3.5%"), (0.035, "0%;[Red]-0%", "3.5%"), (3.5, '0.0"%"', "3.5%")),
        *((1200.5, '"£"#,##0.00', "£1,200.50"), (-12, "#,##0.00\\ [$€-407];[Red]\\-#,##0.00", "-12.00 €")),
        (12.4, '_("$"* #,##0_);_("$"* \\(#,##0\\);_("$"* "-"_);_(@_)', "$12.4"),
        *((2.5, '0.0" kg"', "2.5 kg"), (1067, "00000", "01067"), (46083, "dd/mm/yyyy", "2026-03-02")),
        *((0.1 + 0.2, "General", "0.3"), (1_200_000, '0.0,,"M"', "1200000"), (1200, "#,##0.00", "1200")),
    ],
)
def test_a_cell_reads_as_the_sheet_shows_it(value, code, shown):
    assert labelled(xlsx([["Name", "Value"], ["A", (value, code)]]), ".xlsx") == [f"Name: A; Value: {shown}"]


def test_percents_and_currencies_of_an_open_document():
    rate = ("3,5 %", 'office:value-type="percentage" office:value="0.035"')
    fee = ("12,00 €", 'office:value-type="currency" office:currency="EUR" office:value="12"')
    assert labelled(ods([["Name", "Rate", "Fee"], ["A", rate, fee]]), ".ods") == ["Name: A; Rate: 3.5%; Fee: 12.00 EUR"]


def test_percents_and_currencies_of_an_old_excel_file():
    book, saved = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("Rates")
    cells = [("A", "General"), (0.035, "0.0%"), (12, '"£"#,##0.00'), (7, "General")]
    for at, (label, (value, code)) in enumerate(zip(["Name", "Rate", "Fee", "Days"], cells, strict=True), 1):
        sheet.write(1, at, label)
        sheet.write(2, at, value, xlwt.easyxf(num_format_str=code))
    book.save(saved)
    assert labelled(saved.getvalue(), ".xls") == ["Name: A; Rate: 3.5%; Fee: £12.00; Days: 7"]


GROUPED = [["Flat", 2024, "", 2025, ""], ["", "Heat", "Water", "Heat", "Water"], ["Attic", 610, 140, 655, 152]]
LOWERED = [["Costs", *[""] * 4], ["", 2024, "", 2025, ""], ["Flat", *GROUPED[1][1:]], GROUPED[2]]


@pytest.mark.parametrize(
    ("content", "suffix"),
    [
        (xlsx(GROUPED, ["A1:A2", "B1:C1", "D1:E1"]), ".xlsx"),
        (xlsx(LOWERED, ["A1:E1", "B2:C2", "D2:E2"]), ".xlsx"),
        *((xlsx(rows), ".xlsx") for rows in (GROUPED, LOWERED)),
        *(("\n".join(";".join(map(str, row)) for row in rows).encode(), ".csv") for rows in (GROUPED, LOWERED)),
        (b"Flat,2024,2024,2025,2025\n,Heat,Water,Heat,Water\nAttic,610,140,655,152", ".csv"),
    ],
    ids=range(7),
)
def test_a_header_of_two_rows(content, suffix):
    assert labelled(content, suffix) == [
        "Flat: Attic; 2024 Heat: 610; 2024 Water: 140; 2025 Heat: 655; 2025 Water: 152"
    ]


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ('09-03-2026;"Holm";-86,50\n07-03-2026;"Bus";-143,00', "Date: 09-03-2026; Description: Holm; Amount: -86,50"),
        ('"03/09/2026","-8.50","*","","Holm"', "Date: 03/09/2026; Amount: -8.50; Description: *; Description 2: Holm"),
        ("Rent;900,50\nGas;60,00", "Description: Rent; Amount: 900,50"),
        ("Rent,2000\nGas,60", "Description: Rent; Amount: 2000"),
        (
            "Bank\n2026-03-09,Holm,8,,\n2026-03-10,Bus,3,x,y\n2026-03-11,Bus,4,x,y",
            "Date: 2026-03-09; Description: Holm; Amount: 8",
        ),
        (
            "Konto;123\nDatum;Text;Betrag;Saldo\n01.03.2026;Holm;8;9",
            "Datum: 01.03.2026; Text: Holm; Betrag: 8; Saldo: 9",
        ),
        ("20260309\tHolm\t-8,50\n20260307\tBus\t-3,00", "Date: 20260309; Description: Holm; Amount: -8,50"),
        ("Nr:;D1\nVon:;1.3.2026\nBis:;9.3.2026\n\nTag;Text;Betrag\n2.3.2026;A;8", "Tag: 2.3.2026; Text: A; Betrag: 8"),
        ("Item,2024,2025\nRent,900,950", "Item: Rent; 2024: 900; 2025: 950"),
        (",2024,2025\nRent,900,950", "Rent; 2024: 900; 2025: 950"),
        ("Item,2025\nRent,900", "Item: Rent; 2025: 900"),
        ("Week,1,2,3\nAl,4,0,7", "Week: Al; 1: 4; 2: 0; 3: 7"),
        ("Item,2026-01-31\nRent,900", "Item: Rent; 2026-01-31: 900"),
        ("Name,Phone,,\nAl,home,7,x\nBo,work,8,y", "Name: Al; Phone: home; 7; x"),
        ("Name,Mon,Tue,Wed,\nAl,x,x,x,late\nBo,x,,x,", "Name: Al; Mon: x; Tue: x; Wed: x; late"),
        ("x;y\n1,5;2,5\n3,5;4,5", "x: 1,5; y: 2,5"),
        ("Name,Age,Tags\nAl,30,a;b\nBo,40,c;d", "Name: Al; Age: 30; Tags: a;b"),
    ],
)
def test_the_first_row_is_a_header_only_if_it_is_unlike_the_rest(text, first):
    assert labelled(text.encode(), ".csv")[0] == first


@pytest.mark.parametrize("row", ['Gas,"60', '"Gas" bill,"60'])
def test_a_quote_that_swallows_the_later_rows_is_named(row):
    with pytest.raises(DaybreakError, match="line 3: a quotation mark is never closed"):
        read_document(f"Item,Amount\nRent,900\n{row}\nWater,30\n".encode(), ".csv")


def test_a_merged_header_cell_takes_no_row_of_data():
    content = xlsx([["Name", "Contact", ""], ["Al", "home", "al@example.org"], ["Bo", "work", ""]], ["B1:C1"])
    assert len(labelled(content, ".xlsx")) == 2


def test_the_lines_above_a_header_can_be_searched():
    assert read_document(b"Counted by Joy,,\n\nItem,Where,Left\nTape,Hall,3", ".csv")[0].prose == "Counted by Joy"
