"""Are questions about PDFs answered rightly and with the right page, and does the index stay quick when large?

python -m benchmarks.documents [--only answers|scale|word] [--questions FILE] [--pages N] [--against CHECKOUT]
"""

import argparse
import io
import json
import random
import resource
import sqlite3
import subprocess
import sys
import textwrap
import time
import zipfile
from collections.abc import Callable
from contextlib import closing
from datetime import datetime
from pathlib import Path

from agents.ask.toolbox.search import EVIDENCE_TOKENS_PER_CANDIDATE
from agents.assistant import AGENT
from agents.runner.catalog import load_settings
from benchmarks.common import SHARED, print_table, read_rows, scratch_home
from benchmarks.made_pdf import lines, make_pdf
from tools.evidence.ranking import rank
from tools.formats.sections import read_document
from tools.model.client import Model
from tools.model.provider import FLOOR
from tools.personal.documents.index import DocumentIndex, as_passages
from tools.personal.documents.indexing import index_meaning, index_words
from tools.run import Run
from tools.text import sentences

FOLDER = SHARED / "data" / "documents"
PAGES_A_FILE, SENTENCES_A_PAGE = 20, 18
INDEX_TABLES = ("passages", "passage_vectors")
SEARCHES = 10
CANDIDATES_OF_A_WAY = FLOOR.evidence // EVIDENCE_TOKENS_PER_CANDIDATE
WORD_PARTS = 5000
Rows = list[list[object]]

WORD_NAMESPACE = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
NUMBERED = '<w:pPr><w:numPr><w:ilvl w:val="0"/><w:numId w:val="1"/></w:numPr></w:pPr>'
NUMBERING = f"""<w:numbering {WORD_NAMESPACE}><w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0"><w:start w:val="1"/>
<w:lvlText w:val="%1."/></w:lvl></w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num></w:numbering>"""


def answers(questions: Path) -> Rows:
    """How many answers and first cited pages are right, when each question is asked of all the PDFs at once."""
    rows, pages, right = json.loads(questions.read_text("utf-8")), 0, 0
    with scratch_home():
        for row in rows:
            data = AGENT.run(question=row["question"], documents=list(map(str, sorted(FOLDER.glob("*.pdf"))))).data
            cited = [(Path(source["file"]).name, source["page"]) for source in data["sources"]]
            page_is_right = bool(cited) and cited[0][0] == row["file"] and cited[0][1] in row["pages"]
            answer_is_right = row["answer_substring"].casefold() in (data["answer"] or "").casefold()
            pages, right = pages + page_is_right, right + answer_is_right
            mark = "ok  " if page_is_right and answer_is_right else "MISS"
            print(f"{mark} {row['question']} {data['answer']} {cited}", flush=True)
    return [
        ["right page cited", "≥ 90%", f"{pages} of {len(rows)}"],
        ["right answer", "≥ 90%", f"{right} of {len(rows)}"],
    ]


def write_pages(folder: Path, count: int) -> list[str]:
    """Write PDFs of full pages, each of sentences drawn from Wikipedia. Returns each page's first sentence."""
    corpus = read_rows(SHARED / "data/qa/wiki/corpus.jsonl")
    found = sorted(
        {text for row in corpus for text in sentences(row["text"]) if text.isascii() and 70 < len(text) < 200}
    )
    chance = random.Random(0)
    texts = [chance.sample(found, SENTENCES_A_PAGE) for _ in range(count)]
    folder.mkdir()
    for start in range(0, count, PAGES_A_FILE):
        pages = [lines(*textwrap.wrap(" ".join(page), 95)) for page in texts[start : start + PAGES_A_FILE]]
        (folder / f"{start:05}.pdf").write_bytes(make_pdf(pages))
    return [page[0] for page in texts]


def first_indexing(checkout: Path, count: int) -> float:
    """Seconds of `ask`, without a chat model, until every passage has its vector."""
    with scratch_home(OLLAMA_MODEL="none", PYTHONPATH=str(checkout)) as home:
        write_pages(home / "papers", count)
        command = [sys.executable, str(checkout / "agents/assistant.py"), "When was the abbey founded?"]
        started = time.perf_counter()
        while b"Each request indexes more" in (
            subprocess.run([*command, "--documents", home / "papers", "--json"], capture_output=True).stdout
        ):
            pass
        seconds = time.perf_counter() - started
        with closing(sqlite3.connect(home / "agent.db")) as db:
            passages, vectors = (db.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for name in INDEX_TABLES)
    if not 0 < passages == vectors:
        raise SystemExit(f"{checkout} embedded {vectors:,} of {passages:,} passages.")
    return seconds


def against(checkout: Path, count: int) -> Rows:
    """How many times as fast as the other checkout this one first indexes that many pages."""
    ours, theirs = (first_indexing(root.resolve(), count) for root in (Path(__file__).parents[1], checkout))
    return [[f"first indexing of {count:,} pages", "3 times", f"{theirs / ours:.1f} ({ours:.0f} s; {theirs:.0f} s)"]]


def timed(work: Callable[[], object], clock: Callable[[], float] = time.perf_counter) -> float:
    started = clock()
    work()
    return clock() - started


def new_run() -> Run:
    settings = load_settings()
    return Run("ask", 0, settings, datetime.now(settings.zone), Model("ask", settings, private=True))


def scale(count: int) -> Rows:
    """The time of a search and of a re-index beside that of first indexing so many pages, and the peak memory."""
    with scratch_home() as home:
        texts, run = write_pages(home / "papers", count), new_run()

        def index() -> None:
            index_meaning(run, DocumentIndex(run, [home / "papers"]).documents)

        first, again = timed(index), timed(index)
        library, hits, seconds = DocumentIndex(run, [home / "papers"]), 0, []
        for text in random.Random(1).sample(texts, SEARCHES):
            started = time.perf_counter()
            query = " ".join(text.split()[2:-2])
            found = list(rank(query, as_passages(library.gather(query, CANDIDATES_OF_A_WAY)), run.model))[:5]
            seconds.append(time.perf_counter() - started)
            hits += any(text in " ".join(passage.text.split()) for passage in found)
        size = sum(file.stat().st_size for file in home.glob("agent.db*")) / 1e6
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    search = sum(seconds) / len(seconds)
    return [
        [f"first indexing of {count:,} pages", "", f"{first:.0f} s"],
        ["a search", "< 1% of that", f"{search / first:.2%} ({search:.2f} s; {hits} of {SEARCHES} found their page)"],
        ["a re-index with nothing changed", "< 1% of that", f"{again / first:.2%} ({again:.2f} s)"],
        ["peak memory", "< 500 MB", f"{memory:.0f} MB (agent.db: {size:.0f} MB)"],
    ]


def word_bodies(count: int) -> dict[str, str]:
    """The XML of a Word file's body with that many parts, for each kind of part."""

    def paragraph(text: object, properties: str = "") -> str:
        return f"<w:p>{properties}<w:r><w:rPr><w:b/></w:rPr><w:t>{text}</w:t></w:r></w:p>"

    texts = [f"The tenant of flat {number} pays the rent on the first day of each month." for number in range(count)]
    cells = [("Flat", "Tenant", "Rent"), *((number, "Ada Holm", f"{number}.50") for number in range(count))]
    rows = ("".join(f"<w:tc>{paragraph(cell)}</w:tc>" for cell in row) for row in cells)
    paragraphs = "".join(map(paragraph, texts))
    return {
        "paragraphs": paragraphs,
        "paragraphs in one content control": f"<w:sdt><w:sdtContent>{paragraphs}</w:sdtContent></w:sdt>",
        "table rows": "<w:tbl>" + "".join(f"<w:tr>{row}</w:tr>" for row in rows) + "</w:tbl>",
        "list items": "".join(paragraph(text, NUMBERED) for text in texts),
    }


def word_seconds(body: str) -> tuple[float, float]:
    """Processor seconds to read a Word file with that body, and to read it and index its words."""
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("word/document.xml", f"<w:document {WORD_NAMESPACE}><w:body>{body}</w:body></w:document>")
        archive.writestr("word/numbering.xml", NUMBERING)
    with scratch_home() as home:
        (file := home / "long.docx").write_bytes(data.getvalue())
        run = new_run()
        reading = timed(lambda: read_document(data.getvalue(), file.name), time.process_time)
        return reading, timed(lambda: index_words(run, [file]), time.process_time)


def word_files(count: int) -> Rows:
    """How many times as long a Word file takes with four times the parts. Linear time gives 4."""
    word_seconds(word_bodies(3)["table rows"])  # so that imports are not timed
    rows: Rows = []
    for (kind, short), long in zip(word_bodies(count).items(), word_bodies(4 * count).values(), strict=True):
        for step, once, fourfold in zip(("reading", "indexing"), word_seconds(short), word_seconds(long), strict=True):
            ratio = f"{fourfold / once:.1f} ({fourfold:.2f} s; {once:.2f} s)"
            rows.append([f"{step} {4 * count:,} {kind} against {count:,}", "< 5 times", ratio])
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["answers", "scale", "word"])
    parser.add_argument("--questions", type=Path, default=FOLDER / "expected.json")
    parser.add_argument("--pages", type=int, default=5000)
    parser.add_argument("--against", type=Path, help="time only the first indexing, beside this other Daybreak")
    args = parser.parse_args()
    table: Rows = [["measure", "target", "measured"]]
    if args.against:
        table += against(args.against, args.pages)
    else:
        table += scale(args.pages) if args.only in (None, "scale") else []
        table += word_files(WORD_PARTS) if args.only in (None, "word") else []
        table += answers(args.questions) if args.only in (None, "answers") else []
    print_table(table)


if __name__ == "__main__":
    main()
