"""Scores how documents are read: a PDF's tables and lines, a ledger's totals, and a page's article."""

import csv
import gzip
import json
import random
import re
import textwrap
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from datetime import date, timedelta
from decimal import Decimal
from functools import cache
from html import escape
from itertools import accumulate, chain, product
from operator import itemgetter

import pypdfium2 as pdfium

from benchmarks.common import SHARED, read_rows
from benchmarks.made_pdf import Placed, make_pdf
from benchmarks.pages import shingles
from tools.formats.pdf_tables import pdf_rows
from tools.formats.sections import read_document
from tools.pdf import read_pdf, reflow
from tools.personal.documents.columns import Column, Spelling, read_column
from tools.personal.documents.ledgers import total_rows
from tools.text import one_line
from tools.web.pages import article

DATA = SHARED / "data"
# Model-labelled. By file, each table's page, its title's first words, its last columns and its row count.
SHARED_TABLES = {
    "documents/paper_two_column.pdf": [
        (3, "Table 1", "|source| (words); |summary| (words); papers", 8),
        (3, "Table 2", "Type of human evaluation; # papers; % papers", 7),
        (5, "Table 3", "Dataset; COARSE; FINE", 4),
        (7, "Table 4", "Algorithm; R@3; R@5; R@10", 8),
        (7, "Table 5", "Agree. (↑) (Fleiss); Time (secs) (↓) All; Time (secs) (↓) First 5", 3),
        (15, "Table 7", "F-κ; R-κ; all agree", 3),
        (16, "Table 8", "Best practice; # papers", 8),
        (16, "Table 9", "Type of annotator; # papers", 7),
    ],
    "documents/table_latex.pdf": [(3, "Table 1", "Population (millions); Area (km2); Capital; Official Language", 5)],
    "documents/table_nics_checks.pdf": [(1, "NICS", "Return to Seller - Private Sale *Other; Totals", 56)],
    "untidy/papers/14 Station Rd lease EXECUTED.pdf": [(2, "Reference Schedule", "Item; Particulars", 11)],
    "untidy/papers/BusinessPack_Schedule_4471902.pdf": [
        (1, "Southern Cross", "; ", 7),
        (2, "Your cover", "Section; Sum insured; Excess", 9),
        (2, "Specified portable items", "Item; Value", 2),
    ],
    "untidy/papers/Q-2291 Kalaitzis.pdf": [
        (2, "Price", "Item; Amount inc GST", 4),
        (2, "Options", "Option; Amount inc GST", 2),
        (2, "Payment", "Stage; Amount", 3),
    ],
    "untidy/papers/YHPS_Newsletter_T2_Wk2.pdf": [(3, "Canteen", "Winter menu; Price", 4)],
}
PAYEES = ("Rent", "Gas", "Office chairs", "Window cleaning", "Van hire", "Stamps", "Water rates", "Coffee", "Insurance")
Cells = tuple[tuple[str, str], ...]


@cache
def _articles() -> list[tuple[bytes, str, str]]:
    """The HTML, address and true text of each shared page."""
    expected = json.loads((DATA / "pages/expected.json").read_text("utf-8"))
    return [
        (gzip.decompress((DATA / "pages" / name).read_bytes()), row["url"], row["articleBody"])
        for name, row in expected.items()
    ]


def _made_cells(chance: random.Random) -> list[list[list[str]]]:
    """The rows of a random table, with the lines of each cell. In one table of ten, most amounts are words."""
    rows, share_of_figures = [], chance.choice([1] * 9 + [0.2])
    for _ in range(chance.choice([1, 2, 3, 5, 8, 14])):
        figures = [[str(chance.randint(100, 1899))], [f"{chance.uniform(100, 999):.2f}"]]
        item = chance.sample(PAYEES, chance.choice([1] * 8 + [2, 3]))
        remark = chance.choice([[], ["paid"], ["paid"], ["paid in", "cash"]])
        rows.append([item, *(figures if chance.random() < share_of_figures else [["few"], ["unpaid"]]), remark])
    return rows


def _made_table(chance: random.Random) -> tuple[bytes, int, dict[str, list[Cells]]]:
    """A PDF with a table in a random layout, its page count, and the true rows by their table's title."""
    pitch, margin = chance.choice([12, 14, 14, 18, 22, 28, 36]), chance.choice([40, 57, 72, 100, 130])
    gap, wrap, above = chance.choice([8, 12, 20, 40]), chance.choice([11, 12, 13, 15]), chance.choice([14, 20, 28, 40])
    header = [["Item"], ["Units"], ["Amount"], ["Remark"]][: chance.choice([3, 4])]
    tiers = chance.choice([0, 0, 0, 1, 1, 2])
    header[1:3] = ["Units", "(box)", "sold"][: tiers + 1], ["Amount", "(EUR)", "net"][: tiers + 1]
    is_header_by_line = chance.random() < 0.5  # The file has it line by line, or else cell by cell.
    lefts, repeats_header = list(accumulate([60, 90 + gap, 24 + gap, 36 + gap])), chance.random() < 0.5
    title = chance.choice([["Costs in March"], ["Table 2: Costs in March, by item, with the", "units bought."]])
    y = chance.choice([160, 300, 560, 640])
    pages: list[list[Placed]] = [[(60, 40, "Holm & Lind"), (300, 40, "Our reference")]]
    pages[0] += [(60, 54, "14 Mill Lane"), (300, 54, "4471"), (60, y - 80, "These are the figures.")]
    pages[0] += [(60, y - above - wrap * at, line) for at, line in enumerate(reversed(title))][::-1]

    def place(cells: list[list[str]]) -> Cells:
        nonlocal y
        shown = list(zip(lefts, header, cells, strict=False))
        placed = [(x, y + wrap * at, text) for x, _, cell in shown for at, text in enumerate(cell)]
        pages[-1] += sorted(placed, key=itemgetter(1)) if cells is header and is_header_by_line else placed
        y += wrap * max(len(cell) - 1 for _, _, cell in shown) + pitch
        return tuple((" ".join(name), " ".join(cell)) for _, name, cell in shown if cell)

    place(header)
    tables: dict[str, list[Cells]] = {" ".join(title): []}
    for cells in _made_cells(chance):
        if y + wrap > 842 - margin:
            pages, y = [*pages, []], margin
            if repeats_header:
                place(header)
        tables[" ".join(title)].append(place(cells))
    if y < 600 and chance.random() < 0.3:  # a like table on a page of its own
        pages, y = [*pages, [(60, margin, "Costs in April")]], margin + above
        place(header)
        tables["Costs in April"] = list(map(place, _made_cells(chance)))
    return make_pdf(pages), len(pages), tables


@cache
def _made_tables() -> list[tuple[bytes, int, dict[str, list[Cells]]]]:
    chance = random.Random(0)
    return [_made_table(chance) for _ in range(200)]


@cache
def _shared_pdf(name: str) -> tuple[bytes, int]:
    data = (DATA / name).read_bytes()
    return data, len(read_pdf(data).pages)


def pdf_tables() -> float:
    """For each table, its share of right rows less twice that of wrong ones, and a quarter for the right title."""
    score = 0.0
    for name, tables in SHARED_TABLES.items():
        found = [(number, row) for number, rows in enumerate(pdf_rows(*_shared_pdf(name)), 1) for row in rows]
        strays = len(found)
        for page, title, last_names, count in tables:
            rows = [
                row for at, row in found if at == page and "; ".join(name for name, _ in row.cells).endswith(last_names)
            ]
            rows = [row for row in rows if sum(bool(value) for _, value in row.cells) > len(row.cells) / 2][:count]
            score += len(rows) / count + any(row.title.startswith(title) for row in rows) / 4
            strays -= len(rows)
        score -= 2 * strays / 8  # as if in a table of the usual length
    for data, page_count, made in _made_tables():
        rows = [row for page in pdf_rows(data, page_count) for row in page]
        read, true = (
            Counter(tuple(cell for cell in row.cells if cell[1]) for row in rows),
            Counter(chain(*made.values())),
        )
        score += ((read & true).total() - 2 * (read - true).total()) / true.total() * len(made)
        score += ({row.title for row in rows} == set(made)) / 4 * len(made)
    return score


@cache
def _texts() -> list[list[str]]:
    """The paragraphs of the shared articles, guides and contracts, and the rows of the shared tables and of a bill."""
    texts = [text for _, _, text in _articles()]
    texts += [file.read_text("utf-8") for file in sorted(DATA.glob("everyday/papers/*.md"))]
    for file in [*sorted(DATA.glob("everyday/papers/*.docx")), *sorted(DATA.glob("untidy/papers/*.docx"))]:
        texts.append("\n".join(f"{part.heading}\n{part.prose}" for part in read_document(file.read_bytes(), ".docx")))
    for file in [*sorted(DATA.glob("everyday/papers/*.csv")), *sorted(DATA.glob("untidy/papers/*.csv"))]:
        rows = csv.reader(file.read_text("utf-8-sig", errors="replace").splitlines()[:80])
        texts.append("\n".join(map(" ".join, rows)))
    texts.append("\n".join(f"{name.lower()} {len(name)} 4.50 {4.5 * len(name):.2f}" for name in PAYEES))
    return [list(filter(None, map(one_line, text.splitlines()))) for text in texts]


@cache
def _printed_pages() -> list[tuple[str, list[str]]]:
    """The text of each page of the untidy person's PDFs, and its paragraphs, as the space between lines shows them."""
    pages = []
    for file in sorted(DATA.glob("untidy/papers/*[!)].pdf")):
        for page in pdfium.PdfDocument(file):
            text, paragraphs, bottom = page.get_textpage(), [""], 0.0
            for line in re.finditer(r"\S[^\r\n]*", printed := text.get_text_range()):
                _, low, _, high = text.get_charbox(line.start(), loose=True)
                paragraphs += [""] if abs(bottom - high) > (high - low) / 2 else []
                paragraphs[-1], bottom = paragraphs[-1] + line[0], low
            pages.append((printed, paragraphs[1:]))
    return pages


def laid_out(*layouts: tuple[int, str]) -> Iterator[tuple[str, list[str]]]:
    """Each text in each layout, which is a line's width and what parts two paragraphs, beside its paragraphs."""
    for paragraphs, (width, parting) in product(_texts(), layouts):
        wrapped = (textwrap.fill(text, width, break_on_hyphens=False, break_long_words=False) for text in paragraphs)
        yield parting.join(wrapped), paragraphs


def line_end_score(unwrap: Callable[[str], str], texts: Iterable[tuple[str, list[str]]]) -> float:
    score = 0
    for text, paragraphs in texts:
        both = (paragraphs, unwrap(text).splitlines())
        true, read = (set(accumulate(len("".join(line.split())) for line in lines)) for lines in both)
        score -= 2 * len(true - read) + len(read - true)
    return score


def pdf_lines() -> float:
    """Less 2 for each two paragraphs or rows of a PDF that are run together, and 1 for each break in a paragraph."""
    made = line_end_score(reflow, laid_out((45, "\n"), (72, "\n"), (95, "\n"))) / 3
    return made + line_end_score(reflow, _printed_pages())


@cache
def _ledgers() -> list[tuple[list[Column], set[int]]]:
    """Random lists of payments as columns, with the indexes of their rows of totals."""
    chance, ledgers = random.Random(0), []
    for _ in range(3000):
        step, most = chance.choice([("1", 6), ("1", 40), ("5", 20), ("50", 20), ("0.01", 20_000)])
        amounts = [Decimal(step) * chance.randint(1, most) for _ in range(chance.randint(3, 9))]
        rows = [
            (str(date(2026, 3, 1) + timedelta(3 * at)), chance.choice(PAYEES), amount)
            for at, amount in enumerate(amounts)
        ]
        total, average = sum(amounts, Decimal()), round(sum(amounts, Decimal()) / len(amounts), 2)
        endings = [[], [], [], [("Total", total)], [("Spent", total)], [("Total", total), ("Average", average)]]
        # A typed total may be rounded, or lack the last row.
        endings += [[("Total", round(total, 0))], [("Total", total - amounts[-1])]]
        endings += [[("Total", round(total, 0)), ("Average", average)]]
        ending = [("", label, amount) for label, amount in chance.choice(endings)]
        if not ending and chance.random() < 0.2:
            rows.insert(
                chance.randint(2, len(rows)), (rows[-1][0], chance.choice(["Total Fitness", "Total"]), amounts[0])
            )
        cells = [list(map(str, column)) for column in zip(*rows, *ending, strict=True)][chance.choice([0, 1]) :]
        ledgers.append(
            ([read_column("", column, Spelling()) for column in cells], set(range(len(rows), len(rows + ending))))
        )
    return ledgers


def totals() -> float:
    """Less 1 for each ledger whose sum is wrong, as a total is counted or a payment is left out."""
    return -sum(total_rows(columns) != true for columns, true in _ledgers())


def _short_pages() -> Iterator[tuple[bytes, str, str]]:
    """Notices of 60 to 600 characters from Wikipedia, each between a menu and a footer."""
    chance = random.Random(0)
    for row in read_rows(DATA / "qa/wiki/corpus.jsonl")[:30]:
        text, tag = textwrap.shorten(row["text"], chance.randint(60, 600)), chance.choice(["article", "main", "div"])
        markup = chance.choice(["{}", "<p>{}</p>"]).format(escape(text))
        if chance.random() < 0.5:  # with a price list
            prices = [(name, chance.randint(1, 99)) for name in chance.sample(PAYEES, 3)]
            markup += f"<table>{''.join(f'<tr><td>{name}<td>{price}' for name, price in prices)}</table>"
            text += "".join(f" {name} {price}" for name, price in prices)
        menu = "".join(f"<li><a href='/{name}'>{name}</a></li>" for name in PAYEES)
        footer = "<footer><p>We use cookies to improve this site. All rights reserved.</p></footer>"
        body = f"<nav><ul>{menu}</ul></nav><{tag}>{markup}</{tag}>{footer}"
        yield f"<html><body>{body}</body></html>".encode(), "https://example.org/", text


def articles() -> float:
    """The sum of each page's F1, by runs of four words, against its true article."""
    pairs = [(shingles(article(html, url).text), shingles(true)) for html, url, true in [*_articles(), *_short_pages()]]
    return sum(2 * (found & true).total() / (found.total() + true.total()) for found, true in pairs)
