import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from memory import interactions, load_memory

DOCS = Path(__file__).parents[3] / "docs" / "own-agents.md"


@pytest.fixture
def script(home):
    def write(code):
        (home / "agents").mkdir(exist_ok=True)
        (home / "agents" / "mine.py").write_text(code)

    return write


def test_the_template_works_with_a_real_model(ollama, cli):
    assert cli("new", "journal").code == 0
    first = cli("run", "journal", "--json")
    assert first.code == 0 and first.json["model"]["calls"] >= 1
    assert re.fullmatch(r"journal_\d{8}\.md", Path(first.json["file"]).name)
    assert "Add a line to workspace/journal.txt" in Path(first.json["file"]).read_text()
    second = cli("run", "journal", "--json").json
    assert (second["text"], second["model"]["calls"]) == ("Nothing new.\n", 0)


def test_the_example_in_the_docs(script, scripted, site, cli):
    example = re.search(r"```python\n(.*?)```", DOCS.read_text(), re.DOTALL)[1]
    assert len(example.splitlines()) < 30
    news = "The pool is closed on Monday for repairs to the roof."
    page = site.add("/pool", f"<html><body><article><p>{news}</p></article></body></html>")
    script(re.sub(r"https://[^\"]+", page, example))
    scripted.reply({"sentence": "The pool opens at 6 on Sundays."})
    text = cli("run", "mine", "--json").json["text"]
    assert news in text and "Sundays" not in text
    assert "No change" in cli("run", "mine", "--json").json["text"]


@pytest.mark.parametrize("name", ["../escape", "digest", "two words", ""])
def test_unusable_names_are_refused(cli, home, name):
    assert cli("new", name).code == 2
    assert not (home / "agents").exists()


def test_new_never_replaces_a_script(script, cli, home):
    script("print('mine')")
    assert cli("new", "mine").code == 2
    assert (home / "agents" / "mine.py").read_text() == "print('mine')"
    assert "Did you mean 'mine'" in cli("run", "mien").err


def test_a_crash_is_logged_with_its_line_and_remembers_nothing(script, cli):
    script("from memory import save_memory\nsave_memory('mine', {'n': 1})\n1 / 0")
    result = cli("run", "mine")
    assert result.code == 1 and "mine.py, line 3: ZeroDivisionError" in result.err
    assert interactions.recent()[0].status == "failed" and load_memory("mine") == {}


def test_a_rehearsal_writes_its_file_and_moves_no_memory(script, cli, home):
    script("from memory import *\nsave_memory('mine', {'n': 1})\nprint(load_memory('mine'), '<img src=x>')")
    result = cli("run", "mine", "--date", "2030-01-02")
    assert result.out == f"{home / 'output' / 'mine_20300102.md'}\n"
    assert "{'n': 1} \\<img" in Path(result.out.strip()).read_text()
    assert load_memory("mine") == {}


def test_the_file_arrives_with_the_model_down(script, cli):
    script("from tools import ask_model\nprint('Gathered')\nprint(ask_model('Hi'))")
    result = cli("run", "mine", "--json")
    written = Path(result.json["file"]).read_text()
    assert result.code == 3 and written.index("does not answer") < written.index("Gathered")


def test_history_shows_prompts_and_replies_but_no_secret(script, scripted, cli, home):
    (home / ".env").write_text("MY_API_KEY=hunter2-hunter2")
    script("from tools import ask_model\nprint(ask_model('Is hunter2-hunter2 a good key?'))")
    scripted.reply("Not any more")
    shown = cli("history", cli("run", "mine", "--json").json["id"]).out
    assert "Is … a good key?" in shown and "Not any more" in shown and "5 tokens read" in shown
    assert not any(b"hunter2" in file.read_bytes() for file in home.glob("agent.db*"))


def test_a_file_that_the_script_leaves_open_is_written(home):
    (home / "agents").mkdir()
    source = f"def note(): out.write('kept')\nout = open({str(home / 'note.txt')!r}, 'w')\nnote()\n"
    (home / "agents" / "careless.py").write_text(source)
    subprocess.run([sys.executable, "-m", "daybreak", "run", "careless"], check=True, capture_output=True)
    assert (home / "note.txt").read_text() == "kept"
    assert not (home / "agent.db-wal").exists()


def test_what_a_child_process_prints_is_part_of_the_report(script):
    script("import subprocess\nprint('first')\nsubprocess.run(['echo', 'second'])\nprint('third')")
    printed = subprocess.check_output([sys.executable, "-m", "daybreak", "run", "mine", "--json"])
    assert json.loads(printed)["text"] == "first\nsecond\nthird\n"


IN_THREADS = """
import threading, time
from concurrent.futures import ThreadPoolExecutor
from memory import save_memory
from tools import ask_model
threading.Thread(target=lambda: (time.sleep(0.2), save_memory('mine', {'n': 1}))).start()
pool = ThreadPoolExecutor(1)
print(pool.submit(ask_model, 'Say hello.').exception() or 'answered')
"""


def test_a_scripts_threads_are_part_of_its_run(script, scripted, cli):
    script(IN_THREADS)
    scripted.reply("Hello.")
    cli("run", "mine", "--no-model", "--date", "2030-01-02")
    assert (scripted.site.requests, load_memory("mine")) == ([], {})
    assert cli("run", "mine", "--json").json["model"]["calls"] == 1
    assert load_memory("mine") == {"n": 1}
