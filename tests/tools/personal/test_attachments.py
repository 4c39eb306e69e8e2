"""Attached documents: what is read of them, what is named as unread, and how the assistant finds them."""

import json
from datetime import UTC, datetime
from email import message_from_bytes, policy
from io import BytesIO
from zipfile import ZipFile

import pytest

from tests.support.mail import letter, mbox
from tests.support.routine import add_agent
from tools.formats import attachments
from tools.personal.mail.parsing import read_mail

DUE = "The amount due for the boiler is 412.50 euros."


def pdf(*pages):
    font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    for text in pages:
        drawn = f"BT /F 12 Tf 50 700 Td ({text}) Tj ET"
        objects.append(f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]{font}/Contents {len(objects) + 2} 0 R>>")
        objects.append(f"<</Length {len(drawn)}>>stream\n{drawn}\nendstream")
    body = "".join(f"{number} 0 obj\n{text}\nendobj\n" for number, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()


def docx(text):
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    body = f"<w:body><w:p><w:r><w:t>{text}</w:t></w:r></w:p></w:body>"
    with ZipFile(file := BytesIO(), "w") as archive:
        archive.writestr("word/document.xml", f'<w:document xmlns:w="{space}">{body}</w:document>')
    return file.getvalue()


def with_files(files, content_type="application/octet-stream", **headers):
    message = message_from_bytes(letter("Your papers", "See attached.", **headers), policy=policy.default)
    for name, data in files.items():
        message.add_attachment(data, *content_type.split("/"), filename=name)
    return message.as_bytes()


def read(files, role="inbox", **options):
    mail = read_mail(with_files(files, **options), datetime.now(UTC), role)
    assert mail.text == "See attached."
    return mail.attachments


def test_documents_are_read_and_other_files_are_not_listed():
    documents = {"Rechnung März.PDF": pdf(DUE), "scan": pdf(DUE), "form.docx": docx(DUE), "a.txt": DUE.encode()}
    found = read(documents | {"logo.png": b"x", "a.HEIC": b"x", "bo.vcf": b"x", "smime.p7s": b"x"})
    assert found == tuple((name, DUE, "") for name in documents)
    assert read({None: pdf(DUE)}, content_type="application/pdf") == (("unnamed.pdf", DUE, ""),)


def test_nothing_of_spam_is_read():
    assert read({"a.pdf": pdf(DUE)}, "unwanted") == read({"a.pdf": pdf(DUE)}, X_Spam_Flag="YES") == ()


def test_what_is_unread_is_named(monkeypatch):
    monkeypatch.setattr(attachments, "LARGEST_BYTES", 1_000_000)
    files = {
        "damaged.pdf": (b"%PDF-1.4", "damaged"),
        "damaged.docx": (b"PK", "damaged"),
        "old.doc": (b"x", "type"),
        "large.pdf": (bytes(1_000_001), "larger than 1 MB"),
        "long.pdf": (pdf(*[DUE] * 10, "Later."), "first 10 pages"),
        "long.txt": (DUE.encode() * 500, "first 20,000 characters"),
        "scan.pdf": (pdf(""), "scanned"),
    }
    files |= {f"{number}.txt": (b"Fine.", "") for number in range(3)} | {"last.txt": (b"x", "only 10 files")}
    found = {file.name: file for file in read({name: data for name, (data, _) in files.items()})}
    for name, (_, said) in files.items():
        assert said in found[name].problem and bool(said) == bool(found[name].problem), name
    assert found["long.pdf"].text.split("\n") == [DUE] * 10 and len(found["long.txt"].text) == 20_000


@pytest.mark.parametrize(("program", "said"), [("import os; os._exit(9)", "failed"), ("input(); input()", "seconds")])
def test_a_reader_that_dies_or_hangs_costs_only_that_file(monkeypatch, program, said):
    start = attachments.subprocess.Popen
    attachments._READER.stop()
    with monkeypatch.context() as patch:
        patch.setattr(attachments, "SECONDS_A_MESSAGE", 0.3 if said == "seconds" else 30)
        patch.setattr(
            attachments.subprocess, "Popen", lambda command, **more: start([command[0], "-c", program], **more)
        )
        assert said in read({"a.txt": b"x"})[0].problem
    assert read({"a.pdf": pdf(DUE)}) == (("a.pdf", DUE, ""),)


def ask(cli, home, account, question="What is the amount due for the boiler?"):
    (home / "daybreak.toml").write_text(f"[mail]\naccounts = [{json.dumps(str(account))}]\n")
    return cli("ask", question, "--no-model", "--json")


def test_the_assistant_names_the_mail_and_the_file(cli, home, tmp_path):
    (tmp_path / "Inbox").write_bytes(mbox(with_files({"bill.pdf": pdf(DUE)})))
    report = ask(cli, home, tmp_path / "Inbox").json
    assert "412.50" in report["answer"]
    assert "Mail from Bo Lund: Your papers (attached: bill.pdf)" in json.dumps(report)


def test_the_assistant_names_a_likely_file_that_is_unread(cli, home, tmp_path):
    (tmp_path / "Inbox").write_bytes(mbox(with_files({"boiler.doc": b"x"})))
    assert "boiler.doc) was not searched in full" in " ".join(ask(cli, home, tmp_path / "Inbox").json["hints"])


def test_a_failed_account_is_a_warning_on_the_answer(cli, home, tmp_path):
    result = ask(cli, home, tmp_path / "gone")
    assert result.code == 3 and "gone" in result.json["warnings"][0]


def test_a_saved_mails_attachment_is_among_the_documents(cli, tmp_path):
    (tmp_path / "saved.eml").write_bytes(with_files({"bill.pdf": pdf(DUE)}))
    question = "What is the amount due for the boiler?"
    assert (
        "412.50" in cli("ask", question, "--documents", tmp_path / "saved.eml", "--no-model", "--json").json["answer"]
    )


@pytest.mark.parametrize("quoted", ["mail.forwarded", "mail.attachments[0].text"])
def test_forgetting_the_inbox_takes_a_run_that_quoted_only_a_forward_or_an_attachment(cli, home, quoted):
    message = message_from_bytes(letter("Fwd: Papers", "> The zebra contract ends in spring."), policy=policy.default)
    message.add_attachment(DUE, filename="bill.txt")
    (home / "Inbox").write_bytes(mbox(message.as_bytes()))
    (home / "daybreak.toml").write_text('[mail]\naccounts = ["Inbox"]')
    add_agent(home, "post", f"from tools import recent_mail\nmail = recent_mail()[0]\nprint({quoted})")
    assert cli("run", "post").code == 0
    assert "Also forgot 1 run of post" in cli("forget", "--agent", "inbox").out
