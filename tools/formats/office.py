"""Word and OpenDocument text as HTML, which one reader then takes apart."""

import io
import zipfile

from lxml import etree

from memory.errors import DaybreakError
from tools.tables import MAX_BYTES, ZIP_ERRORS

_TAGS = {"h": "h2", "p": "p", "table": "table", "table-row": "tr", "table-cell": "td"}
_SPACES = ("s", "tab", "line-break")
_UNSHOWN = ("{*}tracked-changes", "{*}annotation", "{*}note-citation")


def office_html(data: bytes, suffix: str) -> str:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(part.file_size for part in archive.infolist() if part.filename.endswith("xml")) > MAX_BYTES:
                raise DaybreakError(f"its text unpacks to over {MAX_BYTES // 10**6} MB; split it")
            return _odt(archive.read("content.xml")) if suffix == ".odt" else _docx(data)
    except (*ZIP_ERRORS, LookupError, SyntaxError, AttributeError, TypeError, RecursionError):
        raise DaybreakError("it is damaged or locked; save it again, without a password") from None


def _docx(data: bytes) -> str:
    import mammoth

    html: str = mammoth.convert_to_html(io.BytesIO(data), convert_image=lambda _: [], style_map="p.Title => h1").value
    return html


def _odt(content: bytes) -> str:
    body = etree.fromstring(content, etree.XMLParser(resolve_entities=False, remove_comments=True)).find("{*}body")
    etree.strip_elements(body, *_UNSHOWN, with_tail=False)
    for element in body.iter(etree.Element):
        name = etree.QName(element).localname
        spans = {etree.QName(key).localname: value for key, value in element.attrib.items()}
        element.attrib.clear()
        element.tag = _TAGS.get(name, "span")
        element.set("colspan", spans.get("number-columns-spanned", "1"))
        element.set("rowspan", spans.get("number-rows-spanned", "1"))
        if name in _SPACES:
            element.text = " "
    return str(etree.tostring(body, encoding="unicode", method="html"))
