import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.made_pdf import lines, make_pdf
from memory import documents, model_calls
from tests.agents.research.pages import BRIDGE, QUESTION
from tools.personal.documents import indexing
from tools.personal.documents.reading import read_sections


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
def ask(cli, papers):
    return lambda question, *options: cli("ask", question, "--documents", papers, "--json", *options)


def embedded(scripted):
    texts = [text for visit in scripted.site.requests if visit.path == "/api/embed" for text in visit.json["input"]]
    scripted.site.requests.clear()
    return [text for text in texts if "\n" in text]  # Passages follow their heading's line; questions have none.


def test_quotes_file_and_page(ask, papers, scripted):
    (papers / "manual.pdf").write_bytes(make_pdf([lines("Keep it dry."), lines("The pump weighs 14 kilograms.")]))
    scripted.reply({"answer": (said := "The pump weighs 14 kilograms."), "source": 1})
    data = ask("How much does the pump weigh?").json
    assert data["answer"] == said
    assert data["findings"] == [{"text": said, "quote": said, "sources": [1], "supporting": []}]
    assert data["sources"] == [{"n": 1, "title": "manual.pdf", "file": str(papers / "manual.pdf"), "page": 2}]


def test_a_made_up_answer_gives_way_to_the_quote(ask, scripted):
    scripted.reply({"answer": "The monthly rent is 1,500 euros.", "source": 1})
    data = ask("What is the monthly rent?").json
    assert "940" in data["answer"]
    assert "1,500" not in data["answer"]
    assert (data["model"]["kept"], data["model"]["replaced"]) == (0, 1)


def test_a_question_that_speaks_of_halves_and_numbers_is_no_sum(ask, papers):
    (papers / "pump.txt").write_text("With half of the 12 valves open at 3 bar, the average flow is 40 litres in 5 s.")
    data = ask("What is the average flow with half of the 12 valves open at 3 bar?", "--no-model").json
    assert [call["name"] for call in data["tool_calls"]] == ["search_documents"]


def test_arithmetic_on_what_was_found(ask):
    assert ask("What is twice the monthly rent?", "--no-model").json["answer"].endswith("940 * 2 = 1880")
    assert ask("Area of the bedroom minus the kitchen?", "--no-model").json["answer"].endswith("18 - 12 = 6")


def test_the_model_reads_a_passage_in_other_words_under_its_title_and_heading(ask, papers, scripted):
    (papers / "house_rules.md").write_text("# Animals\nTenants may keep one cat or one small dog.")
    scripted.reply({"answer": "Tenants may keep one cat or one small dog.", "source": 1})
    assert ask("Which pets are allowed?").json["sources"][0]["title"] == "house_rules.md"
    assert "[1] house rules: Animals\nTenants may keep" in scripted.requests[0]["prompt"]


def test_a_passage_on_the_subject_that_does_not_answer_is_no_answer(ask, scripted):
    scripted.reply({"answer": "Not found", "source": 0})
    assert ask("To which bank is the monthly rent paid?").json["answer"] is None


def test_without_a_model_the_best_match_is_called_so(ask):
    answer = ask("What is the monthly rent?", "--no-model").json["answer"]
    assert answer == "Best match, which no model has read: “The monthly rent is 940 euros.”"


def test_an_index_of_an_earlier_reader_is_made_again(ask, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(indexing, "READER", "2")
        earlier.setattr(indexing, "terms", lambda text: ["otherstems"])
        assert ask("What is the monthly rent?", "--no-model").json["answer"] is None
    assert "940" in ask("What is the monthly rent?", "--no-model").json["answer"]


def test_says_not_found(cli, papers):
    result = cli("ask", "Who painted the ceiling of the chapel?", "--documents", papers, "--no-model")
    assert (result.code, result.out.splitlines()[0]) == (0, "Not found in your documents.")


@pytest.mark.parametrize(
    ("question", "start", "page"),
    [
        ("How many cherries did North East have?", "North East – Sweet Cherries: 80", 1),
        ("What is the total number of apples in South?", "South – Apples: 640", 1),
        ("What was the total of North?", "North – Total: 1,235", 1),
        ("How many apples did West harvest?", "West – Apples: 75", 2),
        ("Which orchard had the most cherries?", "North East – Sweet Cherries: 80", 1),
        ("How many apples did North and South have?", "North – Apples: 1,200. South – Apples: 640", 1),
        ("How many apples did South harvest in 2019?", None, None),
        ("How many apples did North East have?", "North East – Apples: left empty", 1),
    ],
)
@pytest.mark.parametrize("options", [["--no-model"], []])
def test_finds_a_cell_by_row_and_column(ask, papers, scripted, options, question, start, page):
    scripted.reply({"answer": "Not found", "source": 0, "column": "none", "tool": "search_documents"})
    (papers / "orchards.pdf").write_bytes(make_pdf(ORCHARDS))
    data = ask(question, *options).json
    assert sorted((data["answer"] or "").split(" (in ")[0].split(". ")) == sorted((start or "").split(". "))
    assert [source["page"] for source in data["sources"]] == ([page] if page else [])


def test_the_model_picks_the_column_that_no_word_names(ask, scripted):
    scripted.reply(lambda body: {"column": "Area (m2)", "answer": "", "source": 0})
    assert ask("How big is the bedroom?").json["answer"].startswith("Bedroom – Area (m2): 18")


def test_a_column_that_has_nothing_to_do_with_the_question_is_no_answer(ask, scripted):
    scripted.reply({"column": "Windows", "answer": "", "source": 0})
    assert ask("Who painted the bedroom?").json["answer"] is None


def test_the_ranker_tells_a_question_about_cells_from_one_that_shares_their_words(ask, scripted):
    scripted.reply({"answer": "Not found", "source": 0})
    assert ask("Who cleans the kitchen windows?").json["answer"] is None
    assert ask("Which room has the largest area?").json["answer"].startswith("Bedroom – Area (m2): 18")


def test_reads_html_with_its_tables_and_without_its_scripts():
    page = b"""<title>Bill</title><script>var x = 1</script><!-- unseen\n --><p>Pay by\nFriday.</p>
        <table><tr><th>Item</th><th>Price</th></tr><tr><td>Tea | cup</td><td>3.50</td></tr></table>"""
    section = read_sections(page, ".html")[-1]
    assert (section.heading, section.prose) == ("Bill", "Pay by Friday.")
    assert [row.cells for row in section.rows] == [[("Item", "Tea | cup"), ("Price", "3.50")]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_text_reads_alike_however_it_was_saved(encoding, end):
    text = f"# Café{end}The café on the corner opens at seven, and it closes{end}at six.{end}- closed on Sundays{end}"
    section = read_sections(text.encode(encoding), ".md")[-1]
    assert section.heading == "Café"
    assert section.prose == "The café on the corner opens at seven, and it closes at six.\n- closed on Sundays"


@given(st.lists(st.lists(st.from_regex(r"[a-z0-9]{1,5}", fullmatch=True), min_size=3, max_size=3), min_size=2))
def test_every_cell_of_a_markdown_table_keeps_its_header(table):
    header, *body = table
    text = "\n".join(["|".join(header), "--|--|--", *(f"| {' | '.join(row)} |" for row in body)])
    [section] = read_sections(text.encode(), ".md")
    assert [row.cells for row in section.rows] == [list(zip(header, row, strict=True)) for row in body]


def test_only_changed_files_are_indexed_again_and_deleted_ones_leave(ask, papers, scripted):
    note = papers / "note.txt"
    note.write_text("# Gate\nThe gate code is 1111.")
    ask("What is the gate code?")
    assert len(embedded(scripted)) > 3
    (papers / "lease.md").touch()
    before = note.stat()
    note.write_text("# Gate\nThe gate code is 2222.")
    os.utime(note, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "2222" in ask("What is the gate code?").json["answer"]
    assert embedded(scripted) == ["Gate\nThe gate code is 2222."]
    note.unlink()
    assert ask("What is the gate code?").json["answer"] is None
    assert list(documents.known()) == [str(papers / "lease.md")]


def test_another_embedding_model_rebuilds_the_vectors(ask, scripted, monkeypatch):
    ask("What is the rent?")
    first = embedded(scripted)
    ask("What is the rent?")
    assert first
    assert embedded(scripted) == []
    monkeypatch.setenv("OLLAMA_EMBED_MODEL", "other")
    ask("What is the rent?")
    assert embedded(scripted) == first
    scripted.site.add("/api/embed", lambda visit: {"embeddings": [[1.0, 2.0] for _ in visit.json["input"]]})
    assert "940" in ask("What is the monthly rent?").json["answer"]
    assert embedded(scripted) == first


def test_searches_only_what_was_named(cli, ask, tmp_path, papers):
    ask("What is the monthly rent?", "--no-model")
    (other := tmp_path / "other").mkdir()
    (other / "note.txt").write_text("Nothing much.")
    (other / "link.md").symlink_to(papers / "lease.md")
    assert cli("ask", "What is the monthly rent?", "--documents", other, "--no-model", "--json").json["answer"] is None


def test_a_dead_model_leaves_the_search_by_words(ask):
    result = ask("What is the monthly rent?")
    assert (result.code, "940" in result.json["answer"]) == (3, True)


def test_query_syntax_is_only_text(ask):
    assert ask('What is "rent" NEAR(x) OR * -deposit: ^?', "--no-model").code == 0


def test_names_what_it_cannot_read(cli, shared_data, papers):
    (papers / "broken.pdf").write_bytes(b"%PDF-1.4 nothing")
    (word := papers / "letter.docx").write_bytes(b"PK")
    files = [
        shared_data / "documents/scanned_no_text.pdf",
        shared_data / "documents/password_protected.pdf",
        papers,
        word,
    ]
    for _ in range(2):
        result = cli(
            "ask", "What is the monthly rent?", *(f"--documents={file}" for file in files), "--no-model", "--json"
        )
        scanned, locked, broken, unread = result.json["warnings"]
        assert (result.code, "940" in result.json["answer"]) == (3, True)
        assert "scan" in scanned.partition(".pdf")[2]
        assert "locked" in locked
        assert "broken.pdf" in broken
        assert "letter.docx has nothing to search" in unread


def test_names_a_file_whose_name_cannot_be_stored(ask, papers):
    (papers / os.fsdecode(b"caf\xe9.txt")).write_text("Closed.")
    result = ask("What is the monthly rent?", "--no-model")
    assert ("940" in result.json["answer"], "Rename it" in result.json["warnings"][0]) == (True, True)


def test_a_missing_path_is_a_failure(cli, tmp_path):
    result = cli("ask", "Anything?", "--documents", tmp_path / "gone.pdf")
    assert (result.code, "gone.pdf does not exist" in result.err) == (1, True)


@pytest.mark.parametrize("options", [["--no-model"], []])
def test_real_tables(cli, shared_data, options):
    folder = shared_data / "documents"
    for row in json.loads((folder / "expected.json").read_text()):
        if row["file"].startswith("table"):
            data = cli("ask", row["question"], "--documents", folder / row["file"], *options, "--json").json
            assert row["answer_substring"] in data["answer"]
            assert data["sources"][0]["page"] in row["pages"]


def test_with_a_real_model(ask, ollama):
    result = ask("Find the monthly rent, then multiply it by 3")
    assert (result.code, result.json["answer"].endswith("940 * 3 = 2820")) == (0, True)


def test_a_real_model_reads_the_answer_itself(ask, ollama, papers):
    (papers / "lease.md").unlink()
    (papers / "Marlow Bridge.txt").write_text(BRIDGE)
    data = ask(QUESTION).json
    assert "1932" in data["answer"] and "1932" in model_calls.of_run(data["id"])[0].reply


def test_sentences_that_differ_only_in_the_figure_are_both_shown(ask, papers, scripted):
    clause = "The parking fee for the underground garage, payable on each first working day, is {} euros."
    for name, fee in (("old", 45), ("new", 60)):
        (papers / f"{name}.txt").write_text(clause.format(fee))
    scripted.reply({"answer": "The parking fee for the garage is 45 euros.", "source": 1})
    answer = ask("How much is the parking fee for the garage?").json["answer"]
    assert answer.startswith("Your documents differ") and clause.format(45) in answer and clause.format(60) in answer
