"""Small Word and OpenDocument files, made from their XML."""

import io
import zipfile

_WORD = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006" '
    'xmlns:w14="http://schemas.microsoft.com/office/word/2010/wordml"'
)
_RELATION = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_OPEN = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for name in ("office", "text", "style", "table", "draw", "form", "field", "loext")
)


def zipped(parts):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return data.getvalue()


def docx(body, **parts):
    """Each further part is named as its file is, such as `styles` or `footer2`, and that is its id too."""

    def relations(targets):
        listed = "".join(
            f'<Relationship Id="{key}" Type="{_RELATION}/{key.rstrip("123")}" Target="{target}"/>'
            for key, target in targets.items()
        )
        return f'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">{listed}</Relationships>'

    files = {
        "_rels/.rels": relations({"officeDocument": "word/document.xml"}),
        "word/_rels/document.xml.rels": relations({name: f"{name}.xml" for name in parts}),
        "word/document.xml": f"<w:document {_WORD}><w:body>{body}</w:body></w:document>",
    }
    for name, content in parts.items():
        root = {"header": "hdr", "footer": "ftr"}.get(name[:-1], name)
        files[f"word/{name}.xml"] = f"<w:{root} {_WORD}>{content}</w:{root}>"
    return zipped(files)


def run(text):
    return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(text, properties="", after=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{run(text)}{after}</w:p>"


def odt(body, styles=""):
    content = f"<office:body><office:text>{body}</office:text></office:body>"
    return zipped(
        {
            "content.xml": f"<office:document-content {_OPEN}>{content}</office:document-content>",
            "styles.xml": f"<office:document-styles {_OPEN}>{styles}</office:document-styles>",
        }
    )
