"""Writes plain PDFs, for the benchmarks and tests."""

from collections.abc import Sequence

Placed = tuple[float, float, str]
"""Points from the left, points from the top, and the text that starts there."""


def lines(*texts: str) -> list[Placed]:
    """The texts placed one below the other from the top of a page."""
    return [(60, 60 + 14 * at, text) for at, text in enumerate(texts)]


def make_pdf(pages: Sequence[Sequence[Placed]]) -> bytes:
    """A PDF of A4 pages with these placed texts, in 10-point Helvetica."""
    kids = " ".join(f"{4 + 2 * at} 0 R" for at in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
    ]
    for page in pages:
        stream = "".join(f"BT /F 10 Tf {x} {842 - y} Td <{text.encode('cp1252').hex()}> Tj ET\n" for x, y, text in page)
        resources = "/MediaBox [0 0 595 842] /Resources << /Font << /F 3 0 R >> >>"
        objects.append(f"<< /Type /Page /Parent 2 0 R {resources} /Contents {len(objects) + 2} 0 R >>")
        objects.append(f"<< /Length {len(stream)} >>\nstream\n{stream}endstream")
    parts, offsets, size = ["%PDF-1.4\n"], [], 0
    for number, body in enumerate(objects, 1):
        size += len(parts[-1])
        offsets.append(f"{size:010} 00000 n \n")
        parts.append(f"{number} 0 obj\n{body}\nendobj\n")
    table = f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n{''.join(offsets)}"
    trailer = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R >>\nstartxref\n{size + len(parts[-1])}\n%%EOF\n"
    return "".join([*parts, table, trailer]).encode("ascii")
