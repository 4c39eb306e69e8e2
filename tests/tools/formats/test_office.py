import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.errors import DaybreakError
from tests.support.office import docx, odt, paragraph, run, zipped
from tools.formats.office import Level, ListCounter
from tools.formats.sections import read_document


def lines(data, name="a.docx", **options):
    return [line for section in read_document(data, name, **options) for line in section.text.splitlines()]


def level(depth, style, template, more=""):
    return (
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="1"/><w:numFmt w:val="{style}"/>{more}'
        f'<w:lvlText w:val="{template}"/></w:lvl>'
    )


def numbered(list_id, depth=0):
    return f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{list_id}"/></w:numPr>'


def numbering(*levels, more=""):
    definition = f'<w:abstractNum w:abstractNumId="0">{"".join(levels)}</w:abstractNum>'
    return f'{definition}<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>{more}'


def field(data, code, result=""):
    begin = f'<w:r><w:fldChar w:fldCharType="begin"><w:ffData>{data}</w:ffData></w:fldChar></w:r>'
    shown = result and f'<w:r><w:fldChar w:fldCharType="separate"/></w:r>{run(result)}'
    return f'{begin}<w:r><w:instrText> {code} </w:instrText></w:r>{shown}<w:r><w:fldChar w:fldCharType="end"/></w:r>'


def control(properties, content):
    return f"<w:sdt><w:sdtPr>{properties}</w:sdtPr><w:sdtContent>{content}</w:sdtContent></w:sdt>"


CLAUSES = numbering(
    level(0, "decimal", "%1."),
    level(1, "decimal", "%1.%2."),
    level(2, "lowerLetter", "(%3)"),
    level(3, "lowerRoman", "(%4)"),
    more='<w:num w:numId="2"><w:abstractNumId w:val="0"/></w:num><w:num w:numId="3"><w:abstractNumId w:val="0"/>'
    '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride></w:num>',
)
LEASE = docx(
    "".join(paragraph("x", numbered(1, depth)) for depth in (0, 1, 1, 2, 2, 3, 3, 0, 1, 2))
    + "".join(paragraph("x", numbered(list_id)) for list_id in (0, 2, 3, 3)),
    numbering=CLAUSES,
)
ARTICLES = docx(
    "".join(
        paragraph(text, f'<w:pStyle w:val="{style}"/>')
        for style, text in [("a", "Rent"), ("b", "It is due."), ("c", "Pets"), ("b", "None are kept.")]
    ),
    styles='<w:style w:type="paragraph" w:styleId="a"><w:name w:val="heading 1"/>'
    '<w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>'
    f'<w:style w:type="paragraph" w:styleId="b"><w:name w:val="heading 2"/><w:pPr>{numbered(1, 1)}</w:pPr></w:style>'
    '<w:style w:type="paragraph" w:styleId="c"><w:name w:val="Mine"/><w:basedOn w:val="a"/></w:style>',
    numbering=numbering(
        level(0, "upperRoman", "Article %1", '<w:pStyle w:val="a"/>'),
        level(1, "decimalZero", "%1.%2", '<w:pStyle w:val="b"/><w:isLgl/>'),
    ),
)
ENTRIES = '<w:listEntry w:val="monthly"/><w:listEntry w:val="yearly"/>'
FIELDS = {
    field(f'<w:ddList><w:result w:val="1"/>{ENTRIES}</w:ddList>', "FORMDROPDOWN"): "yearly",
    field(f"<w:ddList>{ENTRIES}</w:ddList>", "FORMDROPDOWN", "monthly"): "monthly",
    field('<w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox>', "FORMCHECKBOX"): "☒",
    field('<w:checkBox><w:default w:val="1"/><w:checked w:val="0"/></w:checkBox>', "FORMCHECKBOX"): "☐",
    field('<w:checkBox><w:default w:val="1"/></w:checkBox>', "FORMCHECKBOX"): "☒",
    field("<w:textInput/>", "FORMTEXT", "Ada &lt;b&gt;"): "Ada <b>",
    control('<w14:checkbox><w14:checked w14:val="1"/></w14:checkbox>', run("☒")): "☒",
    control('<w:dropDownList><w:listItem w:value="no"/></w:dropDownList>', run("yes")): "yes",
    control("<w:showingPlcHdr/>", run("Click here")): "",
    '<w:r><w:sym w:font="Wingdings" w:char="F0FE"/></w:r>': "☒",
    f"<w:del><w:r><w:delText>9</w:delText></w:r></w:del><w:ins>{run('7')}</w:ins>": "7",
    f"<w:moveFrom>{run('9')}</w:moveFrom><w:r><w:rPr><w:vanish/></w:rPr><w:t>8</w:t></w:r>": "",
}


def letter(switches="<w:titlePg/>", settings="<w:evenAndOddHeaders/>"):
    references = (
        '<w:headerReference w:type="first" r:id="header1"/><w:headerReference w:type="even" r:id="header2"/>'
        '<w:footerReference w:type="default" r:id="footer1"/>'
    )
    return docx(
        paragraph("One.", f"<w:sectPr>{references}{switches}</w:sectPr>") + paragraph("Two.") + "<w:sectPr/>",
        header1=paragraph("First"),
        header2=paragraph("Even"),
        footer1=paragraph("IBAN DE02") + paragraph("", after=field("", "PAGE", "3")),
        settings=settings,
    )


def test_each_header_and_footer_that_is_shown_is_read_once():
    assert lines(letter()) == ["First", "Even", "One.", "Two.", "IBAN DE02"]
    assert lines(letter("", "")) == ["One.", "Two.", "IBAN DE02"]


def test_the_body_alone_has_no_margins_or_numbers():
    assert lines(letter(), body_only=True) == ["One.", "Two."]
    assert set(lines(LEASE, body_only=True)) == {"x"}


def test_footnotes_and_text_boxes_follow_their_paragraph_once():
    box = f"<w:pict><w:txbxContent>{paragraph('In the box.')}</w:txbxContent></w:pict>"
    drawing = f"<mc:AlternateContent><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></mc:AlternateContent>"
    after = f'<w:r><w:footnoteReference w:id="2"/>{drawing}</w:r>{run(" is due.")}'
    notes = f'<w:footnote w:id="2">{paragraph("With heating.")}</w:footnote>'
    assert lines(docx(paragraph("Rent", after=after), footnotes=notes)) == [
        "Rent is due.",
        "With heating.",
        "In the box.",
    ]


@pytest.mark.parametrize(("markup", "shown"), FIELDS.items(), ids=range(len(FIELDS)))
def test_a_field_reads_as_it_is_shown(markup, shown):
    assert lines(docx(paragraph("Choice: ", after=markup))) == [f"Choice: {shown}".strip()]


def test_clauses_are_numbered_as_people_cite_them():
    labels = [line.removesuffix("x").strip() for line in lines(LEASE)]
    assert labels[:10] == ["1.", "1.1", "1.2", "1.2(a)", "1.2(b)", "1.2(b)(i)", "1.2(b)(ii)", "2.", "2.1", "2.1(a)"]
    assert labels[10:] == ["", "3.", "1.", "2."]


def test_styles_number_headings_and_a_clause_in_a_headings_style_stays_prose():
    assert [(section.heading, section.prose) for section in read_document(ARTICLES, "a.docx")][1:] == [
        ("Article I Rent", "1.01 It is due."),
        ("Article II Pets", "2.01 None are kept."),
    ]


def test_a_deleted_clause_takes_no_number():
    deleted = f"<w:p><w:pPr>{numbered(1)}<w:rPr><w:del/></w:rPr></w:pPr><w:del><w:r><w:delText/></w:r></w:del></w:p>"
    assert lines(docx(deleted + paragraph("Rent", numbered(1)), numbering=CLAUSES)) == ["1. Rent"]


@pytest.mark.parametrize(
    ("style", "number", "label"), [("I", 1949, "MCMXLIX"), ("i", 14, "xiv"), ("a", 28, "bb"), ("A", 10**9, str(10**9))]
)
def test_letters_and_roman_numbers(style, number, label):
    assert ListCounter().next_label({0: Level("%1", style, number)}, 0) == label


@given(st.lists(st.integers(0, 3)))
def test_no_two_clauses_share_a_number(depths):
    counter, levels = ListCounter(), {depth: Level(f"(%{depth + 1})") for depth in range(4)}
    top_first = [min(depth, at) for at, depth in enumerate(depths)]
    for at in range(1, len(top_first)):
        top_first[at] = min(top_first[at], top_first[at - 1] + 1)
    assert len({counter.next_label(levels, depth) for depth in top_first}) == len(depths)


def word_table(*rows):
    def cell(text):
        merge = {"Top": '<w:vMerge w:val="restart"/>', "": "<w:vMerge/>"}.get(text, "")
        return f"<w:tc><w:tcPr>{merge}</w:tcPr>{paragraph(text)}</w:tc>"

    return docx("<w:tbl>" + "".join(f"<w:tr>{''.join(map(cell, row))}</w:tr>" for row in rows) + "</w:tbl>")


def test_a_tables_values_stay_beside_their_labels():
    assert lines(word_table(["Interval", "yearly"], ["Fee", "9"])) == ["Interval yearly", "Fee 9"]
    assert lines(word_table(["Floor", "Room", "Area"], ["Top", "Bath", "7"], ["", "Study", "11"])) == [
        "Floor: Top; Room: Bath; Area: 7",
        "Floor: Top; Room: Study; Area: 11",
    ]


def test_a_long_table_in_a_content_control_is_read_whole_without_its_prompts():
    def row(*texts, after=""):
        return "<w:tr>" + "".join(f"<w:tc>{paragraph(text)}</w:tc>" for text in texts) + f"{after}</w:tr>"

    prompt = control("<w:showingPlcHdr/>", f"<w:tc>{paragraph('Click here')}</w:tc>")
    rows = row("Flat", "Rent", "Note") + "".join(row(number, 900, after=prompt) for number in range(60))
    found = lines(docx(control("", f"<w:tbl>{rows}</w:tbl>") + paragraph("Signed.")))
    assert found == ["Signed.", *(f"Flat: {number}; Rent: 900" for number in range(60))]


ODT_STYLES = """<office:styles><text:list-style style:name="L">
<text:list-level-style-number text:level="1" style:num-format="1" style:num-suffix="."/>
<text:list-level-style-number text:level="2" style:num-format="1" text:display-levels="2"/>
<text:list-level-style-number text:level="3" style:num-format="a" style:num-prefix="(" style:num-suffix=")"/>
</text:list-style><style:style style:name="Plain" style:list-style-name=""/>
<text:outline-style style:name="Outline"><text:outline-level-style text:level="1" style:num-format="I"/>
</text:outline-style></office:styles>"""


def items(*contents, attributes=""):
    listed = "".join(f"<text:list-item>{content}</text:list-item>" for content in contents)
    return f"<text:list {attributes}>{listed}</text:list>"


def test_opendocument_lists_nest_go_on_and_restart():
    text, style = "<text:p>x</text:p>", 'text:style-name="L"'
    body = [
        items(text, text + items(text, text + items(text, text)), attributes=f'{style} xml:id="first"'),
        items(items(text), text + text, attributes=f'{style} text:continue-numbering="true"'),
        items(text, attributes=style),
        items(text, attributes=f'{style} text:continue-list="first"'),
        f'<text:list {style}><text:list-item text:start-value="7">{text}</text:list-item></text:list>',
    ]
    labels = [line.removesuffix("x").strip() for line in lines(odt("".join(body), ODT_STYLES), "a.odt")]
    assert labels == ["1.", "2.", "2.1", "2.2", "2.2(a)", "2.2(b)", "2.3", "3.", "", "1.", "4.", "7."]


def test_opendocument_headings_are_numbered_by_the_outline():
    body = '<text:h>Rent</text:h><text:h text:style-name="Plain">Aside</text:h><text:h>Pets</text:h>'
    assert [part.heading for part in read_document(odt(body, ODT_STYLES), "a.odt")] == [
        "",
        "I Rent",
        "Aside",
        "II Pets",
    ]


def test_opendocument_margins_notes_frames_and_forms():
    pages = """<office:master-styles><style:master-page><style:header-first><text:p>First</text:p></style:header-first>
    <style:footer><text:p>IBAN<text:page-number>3</text:page-number></text:p></style:footer>
    <style:footer-left style:display="false"><text:p>Old</text:p></style:footer-left>
    </style:master-page></office:master-styles>"""
    body = """<office:forms><form:form><form:checkbox form:id="a" form:label="Pets" form:current-state="checked"/>
    <form:listbox form:id="b"><form:option form:label="monthly" form:selected="true"/>
    <form:option form:label="yearly" form:current-selected="true"/></form:listbox></form:form></office:forms>
    <text:p>Rent<text:note><text:note-citation>1</text:note-citation><text:note-body><text:p>With heating.</text:p>
    </text:note-body></text:note><draw:frame><draw:text-box><text:p>Box.</text:p></draw:text-box></draw:frame> is
    paid<draw:control draw:control="b"/></text:p><text:p><draw:control draw:control="a"/></text:p>"""
    assert lines(odt(body, pages), "a.odt") == [
        "First",
        "Rent is paid yearly",
        "With heating.",
        "Box.",
        "☒ Pets",
        "IBAN",
    ]


@pytest.mark.parametrize("name", ["a.docx", "a.odt"])
@pytest.mark.parametrize("data", [b"\r", zipped({}), docx("<w:p>"), odt("<text:p>"), LEASE[:-40]], ids=range(5))
def test_a_damaged_file_is_named_so(name, data):
    with pytest.raises(DaybreakError, match="damaged"):
        read_document(data, name)


@pytest.mark.parametrize("name", ["a.docx", "a.pdf", "a.xlsx"])
def test_an_empty_file_is_named_so(name):
    with pytest.raises(DaybreakError, match="it is empty"):
        read_document(b"", name)


def test_the_shared_letters_forms_and_contracts_are_answered(cli, shared_data):
    cases = json.loads((shared_data / "misread/cases.json").read_text())
    for case in (case for case in cases if case["file"].endswith(("docx", "odt"))):
        arguments = [shared_data / "misread" / case["file"] if word == "{}" else word for word in case["args"]]
        assert case["expect"]["answer"] in cli(*arguments, "--no-model", "--json").json["answer"]
