import os
import re
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.made_pdf import lines, make_pdf
from memory import documents, model_calls
from tests.agents.research.pages import BRIDGE, QUESTION
from tools.formats import scans
from tools.personal.documents import indexing
from tools.personal.documents.reading import read_sections


@pytest.fixture
def ask(cli, papers):
    return lambda question, *options: cli("ask", question, "--documents", papers, "--json", *options)


def embedded(scripted):
    texts = [text for visit in scripted.site.requests if visit.path == "/api/embed" for text in visit.json["input"]]
    scripted.site.requests.clear()
    return [text for text in texts if "\n" in text]  # Passages follow their heading's line; questions have none.


def test_quotes_file_and_page(ask, papers, scripted):
    (papers / "manual.pdf").write_bytes(make_pdf([lines("Keep it dry."), lines("The pump weighs 14 kilograms.")]))
    scripted.reply({"answer": (said := "The pump weighs 14 kilograms.")})
    data = ask("How much does the pump weigh?").json
    assert data["answer"] == said
    assert data["findings"] == [{"text": said, "quote": said, "sources": [1], "supporting": []}]
    assert data["sources"] == [{"n": 1, "title": "manual.pdf", "file": str(papers / "manual.pdf"), "page": 2}]


def test_a_made_up_answer_goes_back_once_and_is_not_replaced(ask, scripted):
    scripted.reply({"answer": "The monthly rent is 1,500 euros."})
    data = ask("What is the monthly rent?").json
    assert (data["answer"], len(scripted.requests), data["model"]["replaced"]) == (None, 2, 2)
    assert "do not have: 1,500" in scripted.requests[1]["prompt"]


def test_arithmetic_on_what_was_found(ask, says):
    says(picks="a fact", Answer={"answer": "The monthly rent is 940 euros."}, calculator={"expression": "940 * 3"})
    data = ask("Find the monthly rent, then multiply it by 3").json
    assert (data["answer"].endswith("940 * 3 = 2820"), data["sources"][0]["title"]) == (True, "lease.md")


def test_a_later_note_is_read_beside_the_one_that_it_overrules(ask, papers, says):
    (papers / "2026-02-01 Fete.md").write_text("- the stall budget is 600 for tables and bunting")
    (papers / "2026_03_04.md").write_text("- raised to 850 for stall, tables and bunting")
    model = says(picks="a fact", Answer={"answer": "The stall budget was raised to 850."})
    assert ask("what is the stall budget").json["answer"] == "The stall budget was raised to 850."
    prompt = model.requests[-1]["prompt"]
    assert prompt.index("1 February 2026") < prompt.index("4 March 2026")


def test_a_quote_that_does_not_state_what_was_asked_is_no_answer(ask, says):
    says(picks="a fact", Answer={"answer": "The monthly rent is 940 euros."}).agreement = 0.001
    assert ask("Which bank is the rent paid to?").json["answer"] is None


def test_a_bare_no_without_odds_is_a_no(ask, says):
    says(picks="a fact", Answer={"answer": "The monthly rent is 940 euros."}).agreement = 0.1
    assert ask("Which bank is the rent paid to?").json["answer"] is None


def test_a_word_that_opens_a_sentence_is_no_unknown_name(ask, says):
    says(picks="a fact", Answer={"answer": (said := "The monthly rent is 940 euros. Remember the rent.")})
    assert ask("What is the monthly rent?").json["answer"] == said


def test_struck_out_words_are_no_evidence(ask, papers, says):
    (papers / "doors.md").write_text("The stage door code is ~~2280~~ 6149.")
    model = says(picks="a fact", Answer={"answer": "The stage door code is 2280."})
    assert ask("What is the stage door code?").json["answer"] is None
    assert "The stage door code is 6149." in model.requests[-1]["prompt"]


def test_a_typo_still_finds_its_passage(ask, says, papers):
    (papers / "other.md").write_text("\n\n".join(f"# Part {n}\nThe flat has {n} of something." for n in range(40)))
    model = says(picks="a fact")
    ask("how much was my flat deposti")
    assert any("2,820" in request["prompt"] for request in model.requests)


def test_a_file_in_another_language_is_answered_from_and_quoted(ask, papers, says):
    quote = "Eine kostenlose Stornierung ist bis einschließlich 5. Mai 2027 möglich."
    (papers / "Hotel Leipzig.txt").write_text(quote)
    german = {"German": "Bis wann ist eine kostenlose Stornierung möglich?"}
    says(picks="a fact", Translation=german, Answer={"answer": "You can cancel it until 5 May 2027."})
    data = ask("until when can i cancel the leipzig hotel").json
    assert (data["answer"], data["findings"][0]["quote"]) == ("You can cancel it until 5 May 2027.", quote)


def test_a_summary_keeps_what_passes_the_check(cli, papers, says):
    (papers / "bridge.txt").write_text(BRIDGE)
    says(text="The Marlow Bridge opened to traffic in 1932. It cost 9 million pounds.", summarise={"path": "bridge"})
    result = cli("ask", "summarise the bridge file", "--documents", papers)
    assert ("bridge.txt, in short" in result.out, "1932" in result.out, "9 million" in result.out) == (
        True,
        True,
        False,
    )


def test_a_folder_of_task_lists_is_searched_as_notes(cli, settings, papers):
    settings(f'[briefing]\ntasks = ["{papers}"]')
    assert "940" in cli("ask", "What is the monthly rent?", "--no-model", "--json").json["answer"]


def test_the_model_reads_a_passage_in_other_words_under_its_title_and_heading(ask, papers, says):
    (papers / "house_rules.md").write_text("# Animals\nTenants may keep one cat or one small dog.")
    model = says(picks="a fact", Answer={"answer": "Tenants may keep one cat or one small dog."})
    assert ask("Which pets are allowed?").json["sources"][0]["title"] == "house_rules.md"
    assert "house rules: Animals\nTenants may keep" in model.requests[-1]["prompt"]


def test_a_passage_on_the_subject_that_does_not_answer_is_no_answer(ask, says):
    says(picks="a fact")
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
    assert (result.code, result.out.splitlines()[0]) == (0, "Not found in your files.")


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
    scripted.reply(lambda body: {"answer": "".join(re.findall(r"The gate code is \d+\.", body["prompt"])[:1])})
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


def test_another_embedding_model_rebuilds_the_vectors(ask, says, monkeypatch):
    scripted = says(picks="a fact", Answer={"answer": "The monthly rent is 940 euros."})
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


def test_not_found_names_all_that_was_passed_over(ask, shared_data, papers, monkeypatch):
    monkeypatch.setattr(scans.shutil, "which", lambda *_, **__: None)
    for name in ("scanned_no_text.pdf", "password_protected.pdf"):
        shutil.copy(shared_data / "documents" / name, papers)
    for name in ("broken.pdf", "letter.docx", "slides.pptx", os.fsdecode(b"caf\xe9.txt")):
        (papers / name).write_bytes(b"PK nothing")
    found = ask("What is the monthly rent?", "--no-model")
    assert (found.code, "940" in found.json["answer"], found.json["hints"]) == (0, True, [])
    missed = ask("Who painted the chapel?", "--no-model")
    broken, letter, locked, scanned, odd = missed.json["warnings"]
    assert missed.code == 3 and "slides.pptx" in missed.json["hints"][0]
    assert ("broken.pdf" in broken, "letter.docx: it is damaged" in letter, "locked" in locked) == (True, True, True)
    assert "install tesseract" in scanned and "Rename it" in odd


def test_a_file_that_was_named_and_not_read_is_always_told(cli, papers, tmp_path):
    (slides := tmp_path / "slides.pptx").write_bytes(b"PK")
    result = cli("ask", "What is the monthly rent?", "--documents", papers, "--documents", slides, "--no-model")
    assert (result.code, "940" in result.out, "slides.pptx was not searched" in " ".join(result.out.split())) == (
        3,
        True,
        True,
    )


@pytest.mark.skipif(not scans.tesseract() and not os.environ.get("CI"), reason="tesseract is not installed")
def test_a_scan_is_read_once_tesseract_is_there(cli, shared_data, monkeypatch):
    asking = (
        "ask",
        "path amongst the trees",
        "--documents",
        shared_data / "documents/scanned_no_text.pdf",
        "--no-model",
        "--json",
    )
    with monkeypatch.context() as before:
        before.setattr(scans.shutil, "which", lambda *_, **__: None)
        assert cli(*asking).json["answer"] is None
    assert "garden" in cli(*asking).json["answer"]


def test_a_missing_path_is_a_failure(cli, tmp_path):
    result = cli("ask", "Anything?", "--documents", tmp_path / "gone.pdf")
    assert (result.code, "gone.pdf does not exist" in result.err) == (1, True)


def test_a_real_weak_model_is_guided_and_its_words_are_not_swapped(ask, cli, ollama, papers):
    (papers / "lease.md").unlink()
    (papers / "Marlow Bridge.txt").write_text(BRIDGE)
    data = ask(QUESTION).json
    assert not data["warnings"] and "It is guided" in cli("doctor").out
    assert data["answer"] is None or any(data["answer"] in call.reply for call in model_calls.of_run(data["id"]))
