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


STATEMENT = """Date,Details,Paid out,Paid in,Balance
2026-02-27,CARD GREENMART 12,20.00,,1085.00
2026-02-27,CARD FUELSTOP,45.00,,1105.00
2026-02-20,NORTHERN WATER,60.00,,1150.00
2026-02-10,CARD GREENMART 12,50.00,,1210.00
2026-02-02,WAGES,,900.00,1260.00
2026-01-20,BAKERY,,0.00,360.00
2026-01-12,CARD GREENMART 12,40.00,,360.00
"""


@pytest.fixture
def query(cli, tmp_path, says):
    """The report, with a guided model that takes these options and then says `text`."""

    def run(question, *picks, text="", file="bills.csv", data=None, **replies):
        (tmp_path / file).write_bytes(data or BILLS.encode())
        says(picks=["a fact", *picks], text=text, **replies)
        return cli("ask", question, "--documents", tmp_path / file, "--date", "2026-03-02", "--json").json

    return run


def test_a_guided_model_queries_one_table_and_states_the_result(query):
    data = query("sum of all my bills", "total:", "amount", text="They come to £3,250.50.")
    assert (data["answer"], data["sources"][0]["title"]) == ("They come to £3,250.50.", "bills.csv")
    assert data["tool_calls"][1]["arguments"] == {"sql": "SELECT sum(amount) AS `total in GBP` FROM bills"}


@pytest.mark.parametrize("said", ["They come to £6,501.", "The bills of Cedar Works come to £3,250.50."])
def test_a_total_or_a_name_that_the_result_does_not_have_is_no_answer(query, said):
    assert query("sum of all my Cedar Works bills", "total:", "amount", text=said)["answer"] is None


@pytest.mark.parametrize(
    ("question", "kind", "result"),
    [
        ("total spent at greenmart", "total:", ["110"]),
        ("total spent at green mart in feb", "total:", ["70"]),
        ("total spent at greenmart before february", "total:", ["40"]),
        ("total spent since 20 february", "total:", ["125"]),
        ("who got the most in total in february", "top:", ["GREENMART", "70"]),
        ("whats the biggest payment in the statement", "biggest:", ["NORTHERN WATER"]),
        ("whats the latest balance in the statement", "balance:", ["1085"]),
        ("how many times did i pay greenmart in total", "count:", ["3"]),
        ("which was the last of all greenmart payments", "last_date:", ["2026-02-27"]),
        ("which is the oldest of all rows in the statement", "oldest:", ["2025-12-01"]),
    ],
)
def test_code_writes_the_query_for_the_models_choices(query, question, kind, result):
    rows = STATEMENT + "".join(f"2025-12-{day:02},INTEREST,,1.00,400.00\n" for day in range(30, 0, -1))
    data = query(question, kind, "paid out", text="Here it is.", file="statement.csv", data=rows.encode())
    assert all(part in data["findings"][0]["quote"] for part in result), data["tool_calls"]


def test_a_table_is_offered_though_other_rows_crowd_its_own_out_of_the_search(cli, papers, says):
    rows = "".join(f"2026-02-{day:02},CARD GREENMART 12 HIGH STREET,{day}.00\n" for day in range(1, 21))
    (papers / "bank.csv").write_text(f"Date,Details,Amount\n2026-01-01,FEE,1.00\n{rows}")
    (papers / "february.csv").write_text("Plant,Pots\n" + "".join(f"Herb{at},{at}\n" for at in range(8)))
    says(picks=["a fact", "total:", "bank"], text="It is 210.")
    asked = cli("ask", "total spent at greenmart in february", "--documents", papers, "--date", "2026-03-02", "--json")
    assert asked.json["answer"] == "It is 210."


def test_a_count_of_rows_does_not_pass_for_a_columns_figure(query):
    rows = "Orchard,Apples\n" + "".join(f"Plot{number},{100 + number}\n" for number in range(40))
    data = query("how many apples did Plot7 have", "count:", text="It had 1.", file="crop.csv", data=rows.encode())
    assert data["answer"] is None


@pytest.mark.parametrize(("more", "answer"), [("", "Plot7 had 107 apples."), ("Plot7,5\n", None)])
def test_a_cell_of_a_long_table_is_read_if_one_row_is_meant(query, more, answer):
    rows = "Orchard,Apples\n" + "".join(f"Plot{number},{100 + number}\n" for number in range(40)) + more
    said = {"Answer": {"answer": "Plot7 had 107 apples."}}
    data = query("how many apples did Plot7 have", "count:", file="crop.csv", data=rows.encode(), **said)
    assert data["answer"] == answer


@pytest.mark.parametrize(("left_out", "answer"), [(["rent", "gas"], "It is 65."), (["rent"], None)])
def test_rows_that_the_question_leaves_out(query, scripted, left_out, answer):
    scripted.word = lambda question, _: "exclude" if any(f"“{word}”" in question for word in left_out) else "include"
    rows = b"Item,Amount\nRent,900\nGas,80\nMilk,5\nShoes,60\n"
    data = query(
        "total of my costs except rent and gas", "total:", "amount", text="It is 65.", file="costs.csv", data=rows
    )
    assert data["answer"] == answer


def test_a_model_that_finds_an_answer_in_any_text_gives_none(query, scripted):
    scripted.can_decline = False
    data = query("sum of all my bills", "total:", "amount", text="They come to £3,250.50.")
    assert data["answer"] is None and "gives no answers from your files" in data["hints"][0]


def test_two_periods_give_no_total_of_one(query):
    said = {"text": "It is 70.", "file": "statement.csv", "data": STATEMENT.encode()}
    assert query("total spent at greenmart in february and january", "total:", "paid out", **said)["answer"] is None


def test_the_model_sets_a_condition_on_a_number_of_the_question(query):
    sql = {"sql": "SELECT * FROM bills WHERE amount < 900"}
    data = query("total of my bills under 900", "total:", "amount", text="They come to £1,100.", Query=sql)
    assert data["answer"] == "They come to £1,100."


@pytest.mark.parametrize(("cell", "cause"), [("ask Birch", "ask Birch"), ("€300", "mixes")])
def test_a_cell_that_would_falsify_a_total_is_named(query, cell, cause):
    data = query("sum of all my bills", "total:", "amount", data=BILLS.replace("£300", cell).encode())
    assert data["answer"] is None and cause in data["hints"][0]


def test_a_table_over_two_pages_of_a_pdf(query):
    said, pdf = "There were 1,924 apples.", make_pdf(ORCHARDS)
    assert query("total of all apples", "total:", "apples", text=said, file="orchards.pdf", data=pdf)["answer"] == said


def test_without_a_model_a_row_is_found_by_its_words(cli, shared_data):
    folder = shared_data / "documents"
    row = next(row for row in json.loads((folder / "expected.json").read_text()) if "Finland" in row["question"])
    data = cli("ask", "area of Finland", "--documents", folder / row["file"], "--no-model", "--json").json
    assert row["answer_substring"] in data["answer"]
