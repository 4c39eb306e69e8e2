import json

import pytest

from benchmarks.made_pdf import make_pdf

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


@pytest.fixture
def query(cli, tmp_path, says):
    """The report, with a guided model that writes these queries and then says `text`."""

    def run(question, *queries, text="", file="bills.csv", data=None):
        (tmp_path / file).write_bytes(data or BILLS.encode())
        run.model = says(text=text, Query=[{"sql": sql} for sql in queries])
        return cli("ask", question, "--documents", tmp_path / file, "--date", "2026-03-02", "--json").json

    return run


def test_a_guided_model_queries_one_table_and_states_the_result(query):
    data = query("sum of all my bills", "SELECT sum(amount) FROM bills", text="They come to £3,250.50.")
    assert (data["answer"], data["sources"][0]["title"]) == ("They come to £3,250.50.", "bills.csv")
    assert [call["name"] for call in data["tool_calls"]] == ["search_documents", "query_table"]
    assert "issued date" in query.model.requests[0]["prompt"]


def test_a_total_that_the_result_does_not_have_is_no_answer(query):
    assert query("sum of all my bills", "SELECT sum(amount) FROM bills", text="They come to £6,501.")["answer"] is None


@pytest.mark.parametrize(
    ("first", "fault"),
    [("SELECT sum(cost) FROM bills", "no such column"), ("SELECT sum(amount) FROM bills WHERE 0", "No rows")],
)
def test_a_query_that_fails_or_finds_nothing_goes_back_once(query, first, fault):
    data = query("sum of all my bills", first, "SELECT sum(amount) FROM bills", text="It is 3250.50.")
    assert data["answer"] == "It is 3250.50." and fault in query.model.requests[1]["prompt"]


@pytest.mark.parametrize(("cell", "cause"), [("ask Birch", "ask Birch"), ("€300", "mixes")])
def test_a_cell_that_would_falsify_a_total_is_named(query, cell, cause):
    data = query("sum of all my bills", "SELECT sum(amount) FROM bills", data=BILLS.replace("£300", cell).encode())
    assert data["answer"] is None and cause in data["hints"][0]


def test_a_table_over_two_pages_of_a_pdf(query):
    sql, said = "SELECT sum(apples) FROM orchards", "There were 1,924 apples."
    assert query("total of all apples", sql, text=said, file="orchards.pdf", data=make_pdf(ORCHARDS))["answer"] == said


def test_without_a_model_a_row_is_found_by_its_words(cli, shared_data):
    folder = shared_data / "documents"
    row = next(row for row in json.loads((folder / "expected.json").read_text()) if "Finland" in row["question"])
    data = cli("ask", "area of Finland", "--documents", folder / row["file"], "--no-model", "--json").json
    assert row["answer_substring"] in data["answer"]
