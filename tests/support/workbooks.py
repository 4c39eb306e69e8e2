"""Small .xlsx and .ods files, written as a spreadsheet program writes them."""

import io
import zipfile
from html import escape

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
PACKAGE = '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{}</Relationships>'
OPEN_DOCUMENT = "urn:oasis:names:tc:opendocument:xmlns"


def zipped(parts):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return data.getvalue()


def xlsx(rows, merged=()):
    """A cell is a text, a number, or (number, format). `merged` has ranges such as "A1:B2"."""
    formats = ["General", *{cell[1]: None for row in rows for cell in row if isinstance(cell, tuple)}]

    def written(cell):
        if isinstance(cell, str) and cell.startswith("#"):
            return f'<c t="e"><v>{cell}</v></c>'
        if isinstance(cell, str):
            return f'<c t="inlineStr"><is><t>{escape(cell)}</t></is></c>'
        value, code = cell if isinstance(cell, tuple) else (cell, "General")
        return f'<c s="{formats.index(code)}" t="n"><f>1+1</f><v>{value}</v></c>'

    body = "".join(f"<row>{''.join(map(written, row))}</row>" for row in rows)
    merges = "".join(f'<mergeCell ref="{cells}"/>' for cells in merged)
    codes = "".join(f'<numFmt numFmtId="{at}" formatCode="{escape(code)}"/>' for at, code in enumerate(formats, 164))
    styles = "".join(f'<xf numFmtId="{at}"/>' for at, _ in enumerate(formats, 164))
    return zipped(
        {
            "_rels/.rels": PACKAGE.format(
                f'<Relationship Id="a" Type="{LINKS}/officeDocument" Target="xl/workbook.xml"/>'
            ),
            "xl/_rels/workbook.xml.rels": PACKAGE.format(
                f'<Relationship Id="a" Type="{LINKS}/worksheet" Target="s.xml"/>'
            ),
            "xl/workbook.xml": f'<workbook xmlns="{MAIN}" xmlns:r="{LINKS}">'
            '<sheets><sheet name="S" r:id="a"/></sheets></workbook>',
            "xl/styles.xml": f'<styleSheet xmlns="{MAIN}"><numFmts>{codes}</numFmts>'
            f"<cellXfs>{styles}</cellXfs></styleSheet>",
            "xl/s.xml": f'<worksheet xmlns="{MAIN}"><sheetData>{body}</sheetData>'
            f"<mergeCells>{merges}</mergeCells></worksheet>",
        }
    )


def ods(rows):
    """A cell is a text, None under a merged cell, or (text, attributes)."""

    def written(cell):
        if cell is None:
            return "<table:covered-table-cell/>"
        text, attributes = cell if isinstance(cell, tuple) else (cell, "")
        kind = "" if "value-type" in attributes else 'office:value-type="string"'
        return f"<table:table-cell {attributes} {kind}><text:p>{text}</text:p></table:table-cell>"

    spaces = " ".join(f'xmlns:{name}="{OPEN_DOCUMENT}:{name}:1.0"' for name in ("office", "table", "text"))
    body = "".join(f"<table:table-row>{''.join(map(written, row))}</table:table-row>" for row in rows)
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": f'<manifest:manifest xmlns:manifest="{OPEN_DOCUMENT}:manifest:1.0"/>',
            "content.xml": f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="S">{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        }
    )
