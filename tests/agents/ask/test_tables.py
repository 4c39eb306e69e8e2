import json
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.made_pdf import make_pdf
from tools.personal.documents.table import Column, read_number

BILLS = """Bills,,,,

bill,client,issued,amount,status
101,Acme Ltd,2025-06-03,"£1,200.50",paid
102,Birch,2026-01-15,£300,unpaid
103,Acme Ltd,2026-02-20,£800,paid
104,Acme Ltd,2026-02-27,£950,overdue
Total,,,"£3,250.50",
"""


def placed(top, *cells):
    return [(60 + 110 * at, top, text) for at, text in enumerate(cells) if text]


ORCHARDS = [
    [
        (60, 40, "Table 2: Harvest in 2021"),
        *placed(60, "Orchard", "Apples", "Sweet Cherries", "Total"),
        *placed(74, "North", "1,200", "35", "1,235"),
        *placed(88, "North East", "", "80", "80"),
        *placed(102, "South", "640", "12", "652"),
    ],
    [
        *placed(60, "West", "75", "5", "80"),
        *placed(74, "Hill", "9", "1", "10"),
        *placed(88, "Total", "1,924", "133", "2,057"),
    ],
]


def where(column, test, value):
    return {"column": column, "test": test, "value": value}


@pytest.fixture
def query(cli, tmp_path, says):
    """The answer, with a model that names this column and these conditions."""

    def run(question, column, *conditions, place=1, test="in", file="bills.csv", data=None):
        (tmp_path / file).write_bytes(data or BILLS.encode())
        time = {"words": "", "when": "any time", "test": test, "column": "issued"}
        says(picks="a fact", Query={"column": column, "place": place}, Filter={"where": list(conditions)}, Time=time)
        return cli("ask", question, "--documents", tmp_path / file, "--date", "2026-03-02", "--json").json

    return run


def test_rows_are_listed_by_a_condition(query):
    answer = query("which bills havent been paid", "status", where("status", "is not", "paid"))["answer"]
    assert (
        answer == "2 rows where status ≠ paid: bill 102, Birch – status: unpaid; bill 104, Acme Ltd – status: overdue."
    )


def test_a_figure_that_all_rows_share_is_said_once(query):
    data = b"job,client,rate\n1,Acme,550\n2,Birch,400\n3,Acme,550\n"
    answer = query("what rate does acme pay", "rate", where("client", "is", "Acme"), data=data)["answer"]
    assert answer == "rate: 550, in all 2 rows where client = Acme."


def test_a_total_leaves_out_the_tables_own(query):
    assert query("sum of all my bills", "amount")["answer"] == "Sum of amount: £3,250.50, from 4 rows."


@pytest.mark.parametrize(
    ("time", "test", "total"), [("in february", "in", "£1,750,"), ("since june", "since", "£2,950.50,")]
)
def test_a_total_for_a_client_and_a_period(query, time, test, total):
    answer = query(f"total billed to acme {time}", "amount", where("client", "is", "Acme Ltd"), test=test)["answer"]
    assert total in answer


def test_a_condition_that_the_request_does_not_name_never_stands_alone(query):
    answer = query("total of the bills", "amount", where("status", "is", "paid"))["answer"]
    assert answer.startswith("Sum of amount: £3,250.50") and "where status = paid: £2,000.50" in answer


def test_the_second_largest(query):
    answer = query("second largest bill", "amount", place=2)["answer"]
    assert answer == "Largest amount, in place 2: £950 (bill 104, Acme Ltd)."


def test_at_least_is_compared_by_code(query):
    rooms = b"| Room | Windows |\n|-|-|\n| Hall | 1 |\n| Attic | 3 |\n"
    data = query(
        "Which room has at least 3 windows?", "Room", where("Windows", "at least", "3"), file="a.md", data=rooms
    )
    assert data["answer"] == "Attic – Windows: 3."


@pytest.mark.parametrize(("cell", "cause"), [("ask Birch", "is not a number"), ("€300", "mixes £ and €")])
def test_a_cell_that_would_falsify_a_total_is_named(query, cell, cause):
    data = query("sum of all my bills", "amount", data=BILLS.replace("£300", cell).encode())
    assert data["answer"] is None and cause in data["tool_calls"][0]["error"]


@pytest.mark.parametrize(
    ("question", "column", "answer", "page"),
    [
        ("How many cherries did North East have?", "Sweet Cherries", "North East – Sweet Cherries: 80.", 1),
        ("What was the total of North?", "Total", "North – Total: 1,235.", 1),
        ("How many apples did West harvest?", "Apples", "West – Apples: 75.", 2),
        ("Which orchard had the most cherries?", "Sweet Cherries", "Largest Sweet Cherries: 80 (North East).", 1),
        ("How many apples did North East have?", "Apples", "North East – Apples: left empty.", 1),
        ("How many apples did South harvest in 2019?", "Apples", None, None),
    ],
)
def test_a_table_over_two_pages_of_a_pdf(query, question, column, answer, page):
    data = query(question, column, file="orchards.pdf", data=make_pdf(ORCHARDS))
    assert (data["answer"], [source["page"] for source in data["sources"]]) == (answer, [page] if page else [])


def test_without_a_model_a_row_is_found_by_its_words(cli, shared_data):
    folder = shared_data / "documents"
    row = next(row for row in json.loads((folder / "expected.json").read_text()) if "Finland" in row["question"])
    data = cli("ask", "area of Finland", "--documents", folder / row["file"], "--no-model", "--json").json
    assert row["answer_substring"] in data["answer"]


@given(
    st.lists(st.decimals(-(10**7), 10**7, places=2), min_size=1),
    st.sampled_from([",.", ".,", " ,", "'."]),
    st.sampled_from(["{}", "£{}", "{} €"]),
)
def test_numbers_read_alike_in_every_spelling(numbers, marks, form):
    cells = [form.format(f"{number:,.2f}".translate(str.maketrans(",.", marks))) for number in numbers]
    assert Column("amount", cells).values == numbers


def test_exponents_and_wide_digits():
    assert list(map(read_number, ["1.20050e+03", "\uff11\uff12.\uff15", "1\u202f200,50"])) == [1200.5, 12.5, 1200.5]


def test_brackets_are_negative_and_a_date_is_no_number():
    assert (read_number("(1,200)"), read_number("1.2.2026"), read_number("0161 496 0999")) == (
        Decimal(-1200),
        None,
        None,
    )
