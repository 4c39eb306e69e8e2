import pytest

from benchmarks.made_pdf import lines, make_pdf
from memory import database
from memory.errors import DaybreakError
from tools import read_file, write_file
from tools.workspace import versions


def test_writes_and_reads_in_the_workspace(home):
    assert write_file("notes/today.md", "héllo") == home / "workspace/notes/today.md"
    assert read_file("notes/today.md") == "héllo"


def test_reads_documents_but_never_writes_them(home, papers):
    (home / "daybreak.toml").write_text(f'[documents]\nfolders = ["{papers}"]')
    (papers / "a.pdf").write_bytes(make_pdf([lines("One page.")]))
    assert read_file("a.pdf") == "One page."
    assert "940" in read_file(papers / "lease.md")
    with pytest.raises(DaybreakError, match="may not be written"):
        write_file(papers / "lease.md", "gone")


@pytest.mark.parametrize("name", ["../tasks.json", "../../outside.txt", "link.txt", "folder/outside.txt", ".hidden"])
def test_stays_inside(home, tmp_path, name):
    write_file("first.txt", "x")
    for file in (tmp_path / "outside.txt", home / "tasks.json", home / "workspace/.hidden"):
        file.write_text("kept")
    (home / "workspace/link.txt").symlink_to(tmp_path / "outside.txt")
    (home / "workspace/folder").symlink_to(tmp_path)
    with pytest.raises(DaybreakError, match="may not be read"):
        read_file(name)
    with pytest.raises(DaybreakError, match="may not be written"):
        write_file(name, "changed")
    assert (tmp_path / "outside.txt").read_text() == "kept"


@pytest.mark.parametrize("name", [".env", "agent.db", "agent.db-wal", "daybreak.toml", "hard.txt", "soft.txt"])
def test_secrets_stay_unseen_even_with_the_home_as_a_document_folder(home, name):
    (home / "daybreak.toml").write_text('[documents]\nfolders = ["."]')
    database.connection()
    (home / ".env").write_text("TAVILY_API_KEY=secret")
    (home / "hard.txt").hardlink_to(home / ".env")
    (home / "soft.txt").symlink_to(home / ".env")
    with pytest.raises(DaybreakError, match=r"may not be read|There is no file"):
        read_file(name)


@pytest.mark.parametrize("name", ["", "a\0b", "x" * 300, ".", "first.txt/below", "loop"])
def test_a_bad_name_gets_a_message(home, name):
    write_file("first.txt", "x")
    (home / "workspace/loop").symlink_to("loop")
    with pytest.raises(DaybreakError):
        read_file(name)
    with pytest.raises(DaybreakError):
        write_file(name, "x")


def test_the_first_and_the_latest_replaced_versions_are_kept(home):
    file = write_file("notes/plan.md", "")
    file.write_bytes(b"caf\xe9")
    for number in range(30):
        write_file(file, f"draft {number}.")
        write_file(file, f"draft {number}. More")  # Adding loses nothing, so it needs no copy.
    first, *later = (path.read_bytes() for path in versions(file))
    assert (first, later) == (b"caf\xe9", [b"draft %d. More" % number for number in range(10, 29)])
    with pytest.raises(DaybreakError, match="may not be written"):
        write_file(versions(file)[0], "gone")


def test_a_file_is_not_replaced_unless_it_can_be_kept(home):
    file = write_file("plan.md", "mine")
    (home / "workspace/.replaced").write_text("in the way")
    with pytest.raises(DaybreakError):
        write_file(file, "other")
    assert file.read_text() == "mine"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        *((name, None) for name in ("a.odt", "a.DOCX", "a.xlsx", "a.rtf", "a.pdf", "a.png", "a.txt.gz")),
        ("letter.odt", b"PK\3\4\0\0"),
        ("letter", b"PK\3\4\x14\0\0\0\x08\0\xb7\xac\xce\x34" + bytes(range(256))),
        ("letter.txt", rb"{\rtf1 Dear Ada}"),
        ("scan.dat", b"%PDF-1.4"),
    ],
)
def test_text_is_never_written_to_a_file_of_another_kind(home, name, content):
    file = write_file("first.txt", "x").with_name(name)
    if content:
        file.write_bytes(content)
    with pytest.raises(DaybreakError, match="no plain text file"):
        write_file(name, "Thanks.")
    assert (file.read_bytes() if file.exists() else None) == content


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_a_long_text_file_in_any_encoding_may_be_written(home, encoding):
    file = write_file("list.csv", "")
    file.write_bytes(("thé, " * 20_000).encode(encoding))
    assert write_file("list.csv", "tea").read_text() == "tea"
