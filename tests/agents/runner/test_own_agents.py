import json
import re
import signal
import subprocess
import sys
from datetime import date
from pathlib import Path

import psutil
import pytest

from memory import interactions, load_memory
from tests.support import sample_day
from tests.support.routine import HOSTILE

DOCS = Path(__file__).parents[3] / "docs" / "own-agents.md"
WEDNESDAY = date(2027, 3, 17)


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


def example_under(heading):
    example = re.search(rf"## {heading}\n.*?```python\n(.*?)```", DOCS.read_text(), re.DOTALL)[1]
    assert len(example.splitlines()) < 30
    return example


def test_the_weekly_review_in_the_docs(script, cli, home):
    sample_day.set_out(home, WEDNESDAY)
    calendar = home / "calendar.ics"
    meeting = "SUMMARY:Onboarding review\nDTSTART:20270323T100000\nDURATION:PT1H\nATTENDEE:mailto:support@example.net"
    calendar.write_text(
        calendar.read_text().replace("END:VCALENDAR", f"BEGIN:VEVENT\n{meeting}\nEND:VEVENT\nEND:VCALENDAR")
    )
    script(example_under("A weekly review"))
    result = cli("run", "mine", "--json", "--date", "2027-03-19")
    assert (result.code, result.json["hints"]) == (0, [])
    assert result.json["text"] == (
        "Since Monday: **3.2 hours** of meetings. Mails sent: **0**.\n"
        "## To finish by 28 March\n\n| Task | Project | Due |\n|---|---|---|\n"
        "| Renew passport | Home | Fri 05 Mar (late) |\n"
        "| Send the quarterly report | Launch | Wed 17 Mar (late) |\n"
        "| Book the launch venue | Launch | Sun 21 Mar  |\n"
        "| Service the bike | Home | Tue 23 Mar  |\n"
        "## Next week\n- **Tuesday** Onboarding review\n  - To read first: 2027-03-05 Onboarding review.md\n"
    )
    assert "<td>Renew passport</td>" in (home / "output/today.html").read_text()


def test_the_page_watcher_in_the_docs(script, scripted, site, cli):
    example = example_under("Watching a page")
    news = "The pool is closed on Monday for repairs to the roof."
    page = site.add("/pool", f"<html><body><article><p>{news}</p></article></body></html>")
    script(re.sub(r"https://[^\"]+", page, example))
    scripted.reply({"sentence": "The pool opens at 6 on Sundays."})
    text = cli("run", "mine", "--json").json["text"]
    assert news in text and "Sundays" not in text
    assert "No change" in cli("run", "mine", "--json").json["text"]


@pytest.mark.parametrize("name", ["../escape", "digest", "edition", "two words", ""])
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


def test_threads_use_the_model_that_the_settings_name(script, scripted, cli, home):
    (home / "daybreak.toml").write_text('[models]\nmine = "other"')
    script(IN_THREADS)
    scripted.reply("Hello.")
    assert cli("run", "mine", "--json").json["model"]["name"] == "other"
    assert {json.loads(visit.body).get("model") for visit in scripted.site.requests if visit.body} == {"other"}


LEFT_RUNNING = """
import sys, threading, time
from concurrent.futures import ThreadPoolExecutor
from memory import save_memory
from tools import today

def late(name):
    time.sleep(0.1)
    print(name, today())
    save_memory('mine', {'n': 1})

def chatter():
    while True:
        sys.stdout.write('.')
        save_memory('mine', {'n': 2})
        time.sleep(0.005)

pool = ThreadPoolExecutor(1)
pool.submit(late, 'first')
pool.submit(lambda: threading.Thread(target=late, args=['second']).start())
threading.Thread(target=chatter, daemon=True).start()
sys.exit()
"""


def test_no_thread_outlives_the_run(script):
    script(LEFT_RUNNING)
    printed = subprocess.check_output(
        [sys.executable, "-m", "daybreak", "run", "mine", "--json", "--date", "2030-01-02"]
    )
    assert json.loads(printed)["text"].replace(".", "") == "first 2030-01-02\nsecond 2030-01-02\n"
    assert load_memory("mine") == {}


POOLS_LATER = """
import threading, time
from concurrent.futures import ThreadPoolExecutor

def search():
    time.sleep(0.1)
    with ThreadPoolExecutor(1) as pool:
        print(pool.submit(str, 'found').result())

ThreadPoolExecutor(1).submit(lambda: (search(), threading.Thread(target=search).start()))
"""


def test_work_that_outlasts_the_scripts_last_line_can_use_pools(script, cli):
    script(POOLS_LATER)
    assert cli("run", "mine", "--json").json["text"] == "found\nfound\n"


IN_PROCESSES = """
import multiprocessing

def square(number):
    return number * number

if __name__ == '__main__':
    for method in ('fork', 'spawn'):
        with multiprocessing.get_context(method).Pool(1) as pool:
            print(*pool.map(square, [3]))
"""


def test_a_script_can_use_worker_processes(script, cli, home):
    script(IN_PROCESSES)
    assert cli("run", "mine", "--json").json["text"] == "9\n9\n"
    assert "mine.py" not in (home / "logs" / "daybreak.log").read_text()


def test_a_script_changes_nothing_in_the_runners_process(script, cli, home):
    script("import os, sys\nos.chdir('/')\nos.environ['DAYBREAK_HOME'] = 'gone'\nprint('Café')\nsys.stdout.close()")
    folder = Path.cwd()
    report = cli("run", "mine", "--json").json
    assert (report["text"], Path(report["file"]).parent, Path.cwd()) == ("Café\n", home / "output", folder)


WAITS = """
import os, sys, time
try:
    print(os.getpid(), file=sys.stderr)
    time.sleep(600)
finally:
    print('tidied', file=sys.stderr)
"""


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_the_scripts_process_ends_with_the_runner(script, stop):
    script(WAITS)
    with subprocess.Popen([sys.executable, "-m", "daybreak", "run", "mine"], stderr=subprocess.PIPE) as runner:
        child = psutil.Process(int(runner.stderr.readline()))
        assert child.ppid() == runner.pid
        runner.send_signal(stop)
        runner.wait()
        said = runner.communicate(timeout=60)[1]  # The pipe is open for as long as the child lives.
    assert (b"tidied" in said, b"Traceback" in said) == (stop == signal.SIGINT, False)


def test_a_thread_that_fails_is_named(script, cli):
    script("import threading\nthreading.Thread(target=lambda: 1 / 0).start()\nprint('Gathered')")
    result = cli("run", "mine", "--json")
    assert (result.code, result.json["text"]) == (3, "Gathered\n")
    assert "mine.py, line 2: ZeroDivisionError" in result.json["warnings"][0]


def test_markdown_is_markup_only_where_the_script_says_so(script, cli):
    outside = f"**loud** [here](https://example.org/trap) | {HOSTILE}"
    script(f"""
from tools import Link, print_markdown
print({outside!r})
print_markdown('''
    | What | Where |
    |---|---|''')
print_markdown("| **{{}}** | {{link}} |", {outside + "."!r}, link=Link("A [good] page", "https://example.org/a (b)"))
print("- plain")
print_markdown("{{braces}} ![chart](https://example.org/c.png) [bad](javascript:alert(1)) <b>")
""")
    report = cli("run", "mine", "--json").json
    document = interactions.get(report["id"]).document
    assert re.findall(r'href="(.*?)"', document) == ["https://example.org/a%20%28b%29", "https://example.org/c.png"]
    assert (document.count("**loud**"), document.count("<td>"), re.findall("<(?:img|b)[ >]", document)) == (2, 2, [])
    assert "| What | Where |\n|---|---|\n| **" in Path(report["file"]).read_text()
    assert "\0" not in report["text"]


def test_the_users_data_follows_the_date(script, cli, home):
    sample_day.set_out(home, WEDNESDAY)
    script("""
from tools import *
print(today(), open_tasks()[0].title, [event.title for event in events()], len(events("2027-03-17", today())))
print([mail.subject for mail in recent_mail(4)], recent_mail(3))
print(search_documents("how much may the venue cost?")[0].text, search_documents("quantum chromodynamics"))
""")
    for options in ([], ["--no-model"]):
        day, mail, found = cli("run", "mine", "--json", "--date", "2027-03-20", *options).json["text"].splitlines()
        assert day == "2027-03-20 Renew passport ['Dentist', 'Stand-up'] 7"
        assert mail == "['Your enquiry', 'Top five questions'] []"
        assert "4,000 at most" in found and found.endswith("[]")


def test_the_users_data_outside_a_run(home, capsys):
    from tools import events, open_tasks

    sample_day.set_out(home, WEDNESDAY)
    (home / "calendar.ics").unlink()
    assert (len(open_tasks()), events()) == (7, [])
    assert "calendar.ics does not exist" in capsys.readouterr().err


def test_a_source_that_fails_is_a_warning_and_one_that_is_not_set_a_note(script, cli, home):
    (home / "daybreak.toml").write_text('[briefing]\ncalendars = ["gone.ics"]\n[documents]\nfolders = ["gone"]')
    script("from tools import *\nprint(events(), open_tasks(), recent_mail(), search_documents('rent'))")
    result = cli("run", "mine", "--json")
    assert (result.code, result.json["text"]) == (3, "[] [] [] []\n")
    assert (len(result.json["warnings"]), len(result.json["hints"])) == (2, 2)
    assert "`tasks` under [briefing]" in result.json["hints"][0]


@pytest.mark.parametrize(
    "call",
    [
        "events('tomorrow')",
        "events('2027-03-02', '2027-03-01')",
        "events('1950-01-01', '2950-01-01')",
        "recent_mail(365)",
        "search_documents(' ')",
        "print_markdown('{} {}', 1)",
    ],
)
def test_a_wrong_call_is_explained_with_its_line(script, cli, call):
    script(f"from tools import *\n{call}")
    result = cli("run", "mine")
    assert result.code == 1 and f"line 2: DaybreakError: {call.partition('(')[0]}()" in result.err
