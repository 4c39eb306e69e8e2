"""One message as different programs write it: its own text, what it forwards, its kind and its charsets."""

import base64
import struct
from datetime import UTC, datetime
from email import message_from_bytes, policy

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.mail import letter
from tools.personal.mail import parsing
from tools.personal.mail.quoting import Envelope, split_message, text_of_html

ASKS, OLD, CODE = "Could you send the plan?", "Could you bring the keys?", "The code is 4719."
ADA, BO, SHOP = "Ada Berg <ada@example.org>", "Bo Lund <bo@example.com>", "Cabins <stay@cabins.example>"
REPLY = {"Subject": "Re: Keys", "In_Reply_To": "<earlier@test>"}


def read(data):
    return parsing.read_mail(data, datetime.now(UTC))


def draft(text="", **headers):
    return message_from_bytes(letter("Keys", text, **headers), policy=policy.default)


def as_html(html, **headers):
    message = draft(**headers)
    message.set_content(html, subtype="html")
    return message.as_bytes()


def escaped(text):
    return text.replace("<", "&lt;").replace("\n", "<br>")


HEADER_BLOCKS = [
    "From: {0}\nSent: Friday, March 6, 2026 2:02 PM\nTo: {1}\nSubject: Keys",
    "Lähettäjä: {0}\nLähetetty: perjantai 6. maaliskuuta 2026 14.02\nVastaanottaja: {1}\nAihe: Keys",
    "Feladó: {0}\nElküldve: 2026. március 6., péntek 14:02\nCímzett: {1};\nPia <pia@example.com>\nTárgy: RE: Keys",
    "De : {0}\nEnvoyé : vendredi 6 mars 2026 14 h 02\nÀ : {1}\nObjet : Another subject",
    "发件人：{0}\n发送时间：2026年3月6日 14:02\n收件人：{1}\n主题：Keys",
    "보낸 사람: {0}\n보낸 날짜: 2026년 3월 6일 금요일 오후 2:02\n받는 사람: {1}\n제목: Keys",
    "\u200fمن: {0}\nتم الإرسال: ٦ مارس ٢٠٢٦ ١٤:٠٢\nإلى: {1}\nالموضوع: Keys",
    "*Από:* {0}\n*Στάλθηκε:* Παρασκευή, 6 Μαρτίου 2026 2:02 μμ\n*Προς:* {1}\n*Θέμα:* Keys",
    "Kimden: {0}\n\nGönderildi: 6 Mart 2026 Cuma 14:02\n\nKime: {1}\n\nKonu: Keys",
    "________________________________\nOd: {0}\nWysłane: 06.03.2026 14:02\nDo: {1}\nTemat: Keys",
    "-------- Ursprüngliche Nachricht --------\nBetreff: Keys\nDatum: 06.03.26 14:02\nVon: {0}\nAn: {1}",
    "---------- Mensagem encaminhada ---------\nDe: {0}\nDate: sex., 6 de mar. de 2026 às 14:02\nSubject: Keys",
]


@pytest.mark.parametrize("block", HEADER_BLOCKS)
@pytest.mark.parametrize("people", [(ADA, BO), ("Berg, Ada", "Bo Lund")])
@pytest.mark.parametrize("own", [f"Yes.\n\nPS: {ASKS}", ""])
def test_a_reply_ends_at_a_header_block(block, people, own):
    text = f"{own}\n\n{block.format(*people)}\n\n{OLD}"
    headers = REPLY | {"Subject": "VS: Keys"}
    for mail in map(read, (letter("Keys", text, **headers), as_html(escaped(text), **headers))):
        assert (mail.text.split(), mail.forwarded) == (own.split(), "")


@pytest.mark.parametrize("block", HEADER_BLOCKS)
@pytest.mark.parametrize("prefix", ["Fwd", "WG", "VS", "Edl"])
@pytest.mark.parametrize("note", ["Please look at this:", ""])
def test_a_forward_is_kept_apart_from_its_note(block, prefix, note):
    text = f"{note}\n\n{block.format(SHOP, BO)}\n\n{CODE}"
    headers = REPLY | {"Subject": f"{prefix}: Keys"}
    for mail in map(read, (letter("Keys", text, **headers), as_html(escaped(text), **headers))):
        assert mail.text == note and mail.forwarded.endswith(CODE) and "stay@cabins.example" in mail.forwarded


def test_the_answers_in_a_forwarded_reply_are_not_the_senders():
    mail = read(letter("Keys", f"FYI\n\n{HEADER_BLOCKS[1].format(SHOP, BO)}\n\n> Code?\n{CODE}", Subject="Fwd: Keys"))
    assert mail.text == "FYI" and mail.forwarded.endswith(CODE)


APPLE = f"Von: {SHOP}\nBetreff: Keys\nDatum: 8. März 2026 um 10:15:00 MEZ\nAn: bo@example.com\n\n{CODE}"
TITLE = "Anfang der weitergeleiteten Nachricht:"


@pytest.mark.parametrize("note", [ASKS, ""])
@pytest.mark.parametrize("subject", ["Fwd: Keys", "Keys"])
@pytest.mark.parametrize(
    "body",
    [
        "> " + f"{TITLE}\n\n{APPLE}".replace("\n", "\n> "),
        f"{TITLE}\n\n> " + APPLE.replace("\n", "\n> "),
        f"<div>{TITLE}</div><blockquote type=cite>{escaped(APPLE)}</blockquote>",
        f"<blockquote type=cite><div>{TITLE}</div>{escaped(APPLE)}</blockquote>",
    ],
)
def test_a_quoted_forward(note, subject, body):
    text = f"{note}\n\n{body}"
    mail = read(as_html(text, Subject=subject) if body[0] == "<" else letter("Keys", text, Subject=subject))
    assert mail.text == note and mail.forwarded.endswith(CODE)


@pytest.mark.parametrize("packing", ["message", "encoded", "file"])
def test_a_forward_as_an_attachment(packing):
    inner, message = draft(CODE, sender=SHOP), draft(ASKS)
    inner.add_attachment("Bring towels.", filename="list.txt")
    if packing == "message":
        message.add_attachment(inner)
    else:
        message.add_attachment(inner.as_bytes(), "application", "octet-stream", filename="booking.eml")
    data = message.as_bytes()
    mail = read(data.replace(b"application/octet-stream", b"message/rfc822") if packing == "encoded" else data)
    assert mail.text == ASKS and CODE in mail.forwarded and SHOP in mail.forwarded
    assert mail.attachments == (("list.txt", "Bring towels.", ""),)


WROTE = "Den 6 mars 2026 kl. 14:02 skrev Ada Berg &lt;ada@example.org&gt;:"


@pytest.mark.parametrize(
    "html",
    [
        f"Yes.<div class=moz-cite-prefix>{WROTE}</div><blockquote type=cite>{OLD}</blockquote><p>{ASKS}</p>",
        f"Yes.<div class=gmail_quote><div>{WROTE}</div><blockquote class=gmail_quote>{OLD}</blockquote>{ASKS}</div>",
        f"<blockquote>{WROTE}<blockquote>A</blockquote>{OLD}</blockquote>Yes.<BLOCKQUOTE>A</BLOCKQUOTE>{ASKS}",
        f"<div>{WROTE}</div><div>&gt; {OLD}</div><div>Yes.</div><div>&gt; And?</div><div>{ASKS}</div>",
        f'Yes.<blockquote style="margin:0 0 0 40px;border:none">{ASKS}</blockquote><blockquote>{OLD}</blockquote>',
        f"Yes.<hr>{ASKS}<div class=yahoo_quoted><div>{WROTE}</div><div>{OLD}</div></div>",
        f"Yes.<br>{ASKS}<hr><div id=divRplyFwdMsg>{escaped(HEADER_BLOCKS[1].format(ADA, BO))}</div>{OLD}",
    ],
)
def test_an_html_reply_keeps_all_that_is_new(html):
    mail = read(as_html(html, **REPLY))
    assert (mail.text.split(), mail.forwarded) == (["Yes.", *ASKS.split()], "")


@pytest.mark.parametrize(
    "text",
    [
        f"Yes.\n\nAda Berg kirjoitti:\n> {OLD}\n\n{ASKS}",
        f"{HEADER_BLOCKS[1].format(ADA, BO)}\n\n> {OLD}\nYes.\n> And?\n{ASKS}",
        f"Yes.\n-- \nBo Lund, builder\n\n{ADA} skrev:\n> {OLD}\n{ASKS}",
        f"Yes.\n{ASKS}\n\n2026年3月6日(金) 14:02 {ADA}:\n\n{OLD}",
    ],
)
def test_a_plain_reply_keeps_all_that_is_new(text):
    assert read(letter("Keys", text, **REPLY)).text.split() == ["Yes.", *ASKS.split()]


@pytest.mark.parametrize("headers", [{}, REPLY])
@pytest.mark.parametrize(
    "middle",
    [
        *(
            f"{rule}\n\nThe band plays.\n{rule}"
            for rule in ("_" * 32, "-" * 40, "=" * 9, "* * *", "--", "--- Food ---")
        ),
        "________________________________\nDate: 14 March 2026 14:00\nPlace: the hall\nBring: cake",
        "From: Berlin\nTo: Paris\nDate: 14 March 2026 14:00",
        "Event: the fair\nDate: 14 March 2026 14:00\nPlace: the hall\nContact: pia@example.com",
        "Name: Bo Lund\nDate: 14 March 2026 14:00\nEmail: bo@example.com\nGuests: 4",
        ">From the station it is a short walk.",
        "The fair is on 14 March 2026 at 14:00, and these come:",
    ],
)
def test_a_message_goes_on_below_what_only_looks_like_a_quote(middle, headers):
    text = f"The field is booked.\n\n{middle}\n\n{ASKS}"
    for mail in map(read, (letter("Keys", text, **headers), as_html(escaped(text), **headers))):
        assert mail.text.endswith(ASKS) and not mail.forwarded


@pytest.mark.parametrize(
    ("plain", "shown"),
    [
        ("Diese Nachricht ist im HTML-Format.", ASKS),
        ("Could you open this in a browser? https://example.com/" + "x" * 2000, ASKS),
        (" ", ASKS),
        (f"*{ASKS}*", f"*{ASKS}*"),
    ],
)
def test_a_placeholder_gives_way_to_the_html(plain, shown):
    message = draft(plain)
    message.add_alternative(f"<b>{ASKS}</b>", subtype="html")
    assert read(message.as_bytes()).text == shown


def test_html_without_text_gives_way_to_the_plain_part():
    message = draft(ASKS)
    message.add_alternative("<img src=cid:1>", subtype="html")
    assert read(message.as_bytes()).text == ASKS


@pytest.mark.parametrize(
    "below", [{"disposition": "inline"}, {"disposition": "inline", "subtype": "html"}, {"filename": "ATT00001.txt"}]
)
def test_text_below_a_photo(below):
    message = draft("Look.")
    message.add_attachment(bytes(400_000), "image", "jpeg", filename="gutter.jpeg")
    message.add_attachment(ASKS, **below)
    mail = read(message.as_bytes())
    assert (mail.text.split(), mail.attachments, mail.problem) == (["Look.", *ASKS.split()], (), "")


def test_a_message_past_a_limit_says_so(monkeypatch):
    assert read(letter("Keys", "Some news.\n" * 1_000 + ASKS)).text.endswith(ASKS)
    assert "20,000 characters" in read(letter("Keys", "Some news.\n" * 2_000)).problem
    monkeypatch.setattr(parsing, "MESSAGE_BYTES", 1_000_000)
    assert "first 1 MB" in read(letter("Keys", "Some news.\n" * 100_000)[:1_000_000]).problem


@pytest.mark.parametrize("headers", [{"sender": "noreply@bank.example"}, {"List_Unsubscribe": "<https://a.example>"}])
def test_a_due_date_far_down_in_bulk_mail_is_kept(headers):
    due = "Pay by 17 May 2027."
    assert read(letter("Bill", "Some news.\n" * 1_000 + due, **headers)).text.endswith(due)
    assert "characters" in read(letter("Bill", "Some news.\n" * 3_000, **headers)).problem


def test_a_long_forward_says_that_it_was_cut():
    text = f"FYI\n\n{HEADER_BLOCKS[0].format(SHOP, BO)}\n\n" + "Some news.\n" * 2_000
    assert "of what it forwards" in read(letter("Keys", text, Subject="Fwd: Keys")).problem


@pytest.mark.parametrize(
    "rest",
    [
        b"--b\n\nx\n" * 300_000,
        b"--b\nContent-Type: message/rfc822\n\nSubject: a\n\nx\n" * 20_000,
        b"--b\nContent-Type: a/b\n\n" + b"\n" * 8_000_000,
        b"--b\nContent-Type: text/plain\n\n" + b"word " * 2_000_000,
    ],
    ids=["parts", "messages", "lines", "text"],
)
def test_only_the_beginning_of_an_excessive_message_is_read(rest):
    mail = read(b"From: bo@example.com\nContent-Type: multipart/mixed; boundary=b\n\n--b\n\nHello.\n" + rest)
    assert mail.text.startswith("Hello.") and mail.problem.startswith(("it has too many", "only its first"))


def test_excessive_headers_are_cut():
    parents = b"".join(b"<%d>" % number for number in range(1_000))
    head = b'From: bo@example.com\nReferences: %s\nContent-Type: text/plain; a="%s\n' % (parents, b";" * 500_000)
    mail = read(head + b"A: b\n" * 9_000 + b"\nHello.")
    assert (mail.text, mail.parents[0], mail.parents[-1], len(mail.parents)) == ("Hello.", "<0>", "<999>", 51)


def test_a_picture_embedded_in_the_html_does_not_count_as_text():
    mail = read(as_html(f'<img src="data:image/png;base64,{"A" * 1_100_000}">{ASKS}'))
    assert (mail.text, mail.problem) == (ASKS, "")


def winmail(*attributes):
    """Each attribute is its level, its id and its bytes."""
    records = (struct.pack("<BII", level, name, len(data)) + data + bytes(2) for level, name, data in attributes)
    return b"\x78\x9f\x3e\x22\x01\x00" + b"".join(records)


def body_property(tag, data):
    return 1, 0x69003, struct.pack("<IHHII", 1, 0x102, tag, 1, len(data)) + data + bytes(-len(data) % 4)


def with_file(data, maintype, subtype, text="", **options):
    message = draft(text)
    message.add_attachment(data, maintype, subtype, **options)
    return read(message.as_bytes())


def test_winmail_gives_its_text_and_files():
    from compressed_rtf import compress

    file = [(2, 0x69002, bytes(14)), (2, 0x18010, b"plan.txt\0"), (2, 0x6800F, CODE.encode())]
    rtf = compress(b"{\\rtf1\\ansi %s\\par}" % ASKS.encode())
    for body in (body_property(0x1013, f"<p>{ASKS}</p>".encode()), body_property(0x1009, rtf)):
        mail = with_file(winmail(body, *file), "application", "ms-tnef", filename="winmail.dat")
        assert (mail.text, mail.attachments, mail.problem) == (ASKS, (("plan.txt", CODE, ""),), "")
    assert with_file(winmail(body), "application", "ms-tnef", text=ASKS).text == ASKS


@pytest.mark.parametrize(
    ("data", "subtype", "said"),
    [(b"junk", "ms-tnef", "winmail.dat"), (winmail(), "vnd.ms-tnef", "winmail.dat"), (b"0", "pkcs7-mime", "encrypted")],
)
def test_a_body_that_cannot_be_read_is_named(data, subtype, said):
    assert said in with_file(data, "application", subtype).problem


ADDY = {"X_AnonAddy_Original_Sender": "bo@example.com", "sender": "shop+bo=example.com@ada.anonaddy.com"}
SIMPLE = {"X_SimpleLogin_Type": "Forward", "sender": "bo_at_example_com_xk@simplelogin.co"}
FORM = {"sender": "Bakery <no-reply@bakery.co.uk>"}


@pytest.mark.parametrize(
    ("headers", "kind"),
    [
        (ADDY | {"List_Unsubscribe": "<https://app.addy.io/deactivate/1>"}, "personal"),
        (SIMPLE | {"List_Unsubscribe": "<mailto:unsubscribe@simplelogin.co?subject=1>"}, "personal"),
        ({"Veil_Original_From": BO, "List_Unsubscribe": "<https://veil.example/off>"}, "personal"),
        ({"sender": "bo=example.com@veil.example", "List_Unsubscribe": "<https://veil.example/off>"}, "personal"),
        ({"sender": '"bo@example.com" <x1@mozmail.com>', "List_Unsubscribe": "<https://firefox.com/1>"}, "personal"),
        ({"sender": '"news@shop.example" <x1@shop.example>', "List_Unsubscribe": "<https://shop.example/1>"}, "list"),
        (ADDY | {"List_Unsubscribe": "<https://news.shop.example/u>"}, "list"),
        (ADDY | {"List_Unsubscribe": "<https://app.addy.io/deactivate/1>", "List_Id": "<news.example>"}, "list"),
        ({"sender": "news=shop.example@mg.shop.example", "List_Unsubscribe": "<https://shop.example/u>"}, "list"),
        ({"X_Google_Original_From": BO, "List_Unsubscribe": "<https://example.com/u>"}, "list"),
        (SIMPLE | {"X_SimpleLogin_Original_List_Unsubscribe": "<https://news.shop.example/u>"}, "list"),
        (SIMPLE | {"sender": "noreply_at_shop_example_xk@simplelogin.co"}, "automatic"),
        (FORM | {"Reply_To": "Pia <pia@farm.co.uk>"}, "personal"),
        (FORM | {"Reply_To": "info@farm.example", "Auto_Submitted": "auto-generated"}, "personal"),
        (FORM | {"Reply_To": "pia@farm.example", "Auto_Submitted": "auto-replied"}, "automatic"),
        (FORM | {"Reply_To": "kundendienst@mail.bakery.co.uk"}, "automatic"),
        (FORM | {"Reply_To": "support@shop.example"}, "automatic"),
        (FORM | {"Reply_To": "noreply@shop.example"}, "automatic"),
    ],
)
def test_aliases_and_web_forms_carry_a_persons_mail(headers, kind):
    assert read(letter("Keys", f"E-Mail: info@farm.example\n\n{ASKS}", **headers)).kind == kind


@pytest.mark.parametrize("opening", ["", "Someone has written to you.\n\n"])
def test_a_web_forms_fields_are_its_own_text(opening):
    text = f"{opening}From: {BO}\nDate: 9 March 2026 09:12\nSubject: Keys\n\n{ASKS}"
    mail = read(letter("Keys", text, Reply_To=BO, **FORM))
    assert mail.kind == "personal" and mail.text.endswith(ASKS) and mail.reply_name == "Bo Lund"


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ("gb2312", "gbk", "會議資料"),
        ("GB2312", "gbk", "谢谢"),
        ("ks_c_5601-1987", "cp949", "똠방각하"),
        ("shift_jis", "cp932", "髙橋①"),
        ("iso-2022-jp", "iso2022_jp", "会議"),
        ("iso-8859-1", "cp1252", "Bo’s 5 €"),
        ("iso-8859-8-i", "iso8859-8", "שלום"),
        ("windows-874", "cp874", "สวัสดี"),
        ("utf-8*de", "utf-8", "Grüße"),
    ],
)
def test_charsets_as_programs_label_them(label, codec, text):
    data = text.encode(codec)
    halves = (b"=?%s?B?%s?=" % (label.encode(), base64.b64encode(half)) for half in (data[:1], data[1:]))
    encoded = b"\n ".join(halves)
    head = b"From: %s <bo@example.com>\nSubject: Re: %s\n" % (encoded, encoded)
    mail = read(head + b"Content-Type: text/plain; charset=%s\n\n%s" % (label.encode(), data))
    assert (mail.sender.name, mail.subject, mail.text) == (text, f"Re: {text}", text)


def test_a_raw_header_is_in_the_charset_of_the_body():
    data = "From: Юля <bo@example.com>\nSubject: Счёт\nContent-Type: text/plain; charset=koi8-r\n\nДа".encode("koi8-r")
    assert (read(data).sender.name, read(data).subject) == ("Юля", "Счёт")


LINES = [*HEADER_BLOCKS[0].format(ADA, BO).split("\n"), WROTE, "", ">", "> x", "--", "_" * 32, "<blockquote>", "<hr>"]


@given(st.lists(st.sampled_from(LINES) | st.text(max_size=9), max_size=20), st.booleans())
def test_an_opening_sentence_is_never_lost(lines, has_parents):
    text = "\n".join([ASKS, "", *lines])
    for body in (text, text_of_html(text.replace("\n", "<br>"))):
        assert split_message(body, Envelope(has_parents=has_parents)).own.startswith(ASKS)
