"""A capable model gives the correct reply to varied requests, and the result must be correct."""

import json

import pytest

from tests.agents.ask.calls import NOT_FOUND, add_task, answer, calculate, query, search

DAY = "2026-03-02"  # a Monday
FILES = {
    "papers/costs.csv": "item,amount\nRent,900\nGas,60\nWater,30\nInternet,35\n",
    "papers/bills.csv": "payee,amount,status,sent\nShop,70,open,2026-01-20\nRail,1200,paid,2026-02-03\n"
    "Shop,50,open,2026-02-11\nVet,110,open,2026-02-27\nTotal spent,1430,,\n",
    "papers/grants.csv": "fund,awarded\nArts,£1.2m\nParks,£900k\nBooks,£50k\n",
    "papers/weather.md": "# Cold snap\nThe temperature in the shed fell to -5 degrees on 12/01/2026.\n",
    "papers/2026-02-02 supervision.md": "Budget for annotators: £1,800 left on the grant, pay is £15 an hour.\n",
    "papers/2026-02-16 supervision.md": "Budget is down to £1,500 because of the winter school deposit.\n",
    "papers/roof.md": "Darren Petch quoted 18,940 for the roof. The deposit is 10%.\n",
    "tasks.json": json.dumps([{"title": "Renew the passport", "due": "2026-02-20"}, {"title": "Pay camp by 6 March"}]),
    "own.ics": "BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:1\nSUMMARY:Darren - site visit\nDTSTART:20260305T171500Z\n"
    "DTEND:20260305T180000Z\nEND:VEVENT\nEND:VCALENDAR\n",
    "daybreak.toml": 'date_order = "dmy"\n[briefing]\ncalendars = ["own.ics"]\n[documents]\nfolders = ["papers"]\n'
    '[mail]\naccounts = ["mail"]\n',
    "mail/1.eml": "From: Bo Lind <bo@example.org>\nTo: ada@example.org\nSubject: Ladder\nMessage-ID: <1@example.org>\n"
    "Date: Fri, 27 Feb 2026 10:00:00 +0000\n\nI will bring the ladder back at 4pm on Sat.\n",
}
# The request, the calls before the answer, and the answer.
CASES = [
    (
        "total of my costs except rent and gas",
        [query("SELECT sum(amount) FROM costs WHERE item NOT IN ('rent', 'gas')")],
        answer("Without rent and gas, your costs are 65."),
    ),
    (
        "largest bill that is still owed",
        [query("SELECT payee, amount FROM bills WHERE status = 'open' ORDER BY amount DESC LIMIT 1")],
        answer("The largest open bill is Vet, at 110."),
    ),
    (
        "who do i owe the most in all",
        [query("SELECT payee, sum(amount) FROM bills WHERE status = 'open' GROUP BY 1 ORDER BY 2 DESC")],
        answer("You owe Shop the most: 120."),
    ),
    ("sum of my bills", [query("SELECT sum(amount) FROM bills")], answer("Your bills come to 1,430.")),
    (
        "how many bills in feb",
        [query("SELECT payee FROM bills WHERE sent LIKE '2026-02%'")],
        answer("There were three bills: Rail, Shop and Vet."),
    ),
    ("grants all together", [query("SELECT sum(awarded) FROM grants")], answer("They come to £2.15 million.")),
    (
        "bills and costs together",
        [query("SELECT (SELECT sum(amount) FROM bills) + (SELECT sum(amount) FROM costs)")],
        answer("Together they are 2,455."),
    ),
    ("how cold did the shed get", [], answer("It fell to -5 degrees on Monday 12 January.", "shed")),
    ("how much annotator budget do i have left", [], answer("You have £1,500 left, as of 16 February.", "down to")),
    (
        "how many annotator hours does the budget buy",
        [calculate("1500 / 15")],
        answer("It buys 100 hours at £15 an hour.", "an hour"),
    ),
    ("whats the roof deposit", [calculate("18940 * 10%")], answer("The deposit is 1,894.")),
    (
        "when am i seeing the guy who quoted for the roof",
        [query("SELECT day, start_time, title FROM events WHERE title LIKE '%darren%'")],
        answer("You see Darren Petch on Thursday 5 March at 5:15 pm.", "Petch"),
    ),
    ("when do i get my ladder back", [], answer("Bo will bring it on Saturday at 16:00.", "ladder")),
    (
        "who wrote to me last week",
        [query("SELECT sender, subject FROM mail WHERE day >= date('now', '-7 days')")],
        answer("Bo Lind wrote, about the ladder."),
    ),
    (
        "whats due this week",
        [query("SELECT title, due FROM tasks")],
        answer("Pay camp by 6 March. Renewing the passport has been overdue since 20 February."),
    ),
    (
        "how many days until darren comes",
        [query("SELECT julianday(day) - julianday('now') FROM events")],
        answer("Darren comes in 3 days."),
    ),
]


@pytest.fixture
def ask(cli, home):
    for name, text in FILES.items():
        (home / name).parent.mkdir(exist_ok=True)
        (home / name).write_text(text)
    return lambda request, *options: cli("ask", request, "--date", DAY, *options)


@pytest.mark.parametrize(("request_", "calls", "reply"), CASES, ids=[case[0] for case in CASES])
def test_a_correct_answer_reaches_the_user_unchanged(ask, plans, request_, calls, reply):
    plans(search(request_), *calls, reply)
    result = ask(request_, "--json")
    assert (result.json["answer"], result.code) == (reply[1]["text"], 0)
    assert [call["name"] for call in result.json["tool_calls"]] == ["search_documents", *(name for name, _ in calls)]
    assert result.json["sources"] and not any(call["error"] for call in result.json["tool_calls"])


def test_the_query_and_what_it_left_out_stand_under_the_answer(ask, plans):
    plans(search("bills"), query("SELECT sum(amount) FROM bills"), answer("Your bills come to 1,430."))
    sentence, sql, left_out, sources = ask("sum of my bills").out.split("\n\n")[:4]
    assert (sentence, sql) == ("Your bills come to 1,430.", "  | SELECT sum(amount) FROM bills")
    assert "Total spent" in left_out and "bills.csv" in sources


@pytest.mark.parametrize(
    ("request_", "call", "due"),
    [
        ("add a task to file the 2025 tax return", add_task("file the 2025 tax return"), None),
        ("add call April about the lease", add_task("call April about the lease", "April"), None),
        ("todo: plan the Black Friday sale", add_task("plan the Black Friday sale"), None),
        ("remember to call the plumber on friday", add_task("call the plumber", "on friday", "friday"), "2026-03-06"),
        ("remind me of the bins a week on fri", add_task("bins", "a week on fri", "in 11 days"), "2026-03-13"),
        ("add pay rego by Sat March 14th", add_task("pay rego", "by Sat March 14th", "saturday"), "2026-03-14"),
    ],
)
def test_a_task_gets_only_the_day_that_the_user_gave(ask, home, plans, request_, call, due):
    plans(call)
    assert ask(request_).code == 0
    assert json.loads((home / "tasks.json").read_text())[-1].get("due") == due


def test_a_day_that_the_user_did_not_give_is_refused(ask, home, plans):
    model = plans(add_task("call Bo", "tomorrow", "tomorrow"), add_task("call Bo"))
    assert ask("add a task to call Bo", "--json").json["answer"].endswith("with no date.")
    assert "no words of the request give “tomorrow”" in model.requests[-1]["prompt"]


def test_a_repeated_call_writes_once(ask, home, plans):
    plans(add_task("call Bo"), add_task("call Bo"))
    ask("add a task to call Bo")
    assert (home / "tasks.json").read_text().count("Call Bo") == 1


def test_forget_in_passing_is_no_command(ask, plans):
    ask("remember that the budget meeting is on thursday")
    plans(("get_agenda", {"show": "calendar", "when": "thursday"}))
    assert "Darren" in ask("forget the budget, what is on thursday?", "--json").json["answer"]


def test_what_it_cannot_do_it_says(ask, plans):
    plans(("cannot", {}))
    result = ask("mark the passport as done")
    assert result.out.startswith("I can't do that.") and "Not found" not in result.out


def test_files_that_do_not_tell_give_no_answer(ask, plans):
    plans(search("car"), ("get_agenda", {"show": "both", "when": "this week"}), NOT_FOUND)
    assert ask("when is the car's service", "--json").json["answer"] is None


@pytest.mark.parametrize(
    ("wrong", "missing"),
    [
        (answer("It fell to 5 degrees.", "shed"), "do not have: 5"),
        (answer("It fell to -5 degrees on 1 December.", "shed"), "December"),
        (answer("Ines says it fell to -5 degrees in Oslo.", "shed"), "Oslo"),
        (answer("It fell to -5 degrees."), "rests on no source"),
    ],
)
def test_a_refused_answer_goes_back_once_and_is_never_replaced(ask, plans, wrong, missing):
    model = plans(search("shed temperature"), wrong, answer("It fell to -5 degrees.", "shed"))
    assert ask("how cold was the shed", "--json").json["answer"] == "It fell to -5 degrees."
    assert missing in model.requests[-1]["prompt"]
    model.requests.clear()
    plans(search("shed temperature"), wrong)
    result = ask("how cold was the shed")
    assert (result.out.startswith("No answer"), "degrees" in result.out, len(model.requests)) == (True, False, 3)


def test_a_number_from_nowhere_is_refused_in_a_sum_and_in_a_query(ask, plans):
    plans(search("rent"), calculate("4711 * 2"), query("SELECT 4711 * 2"), NOT_FOUND)
    errors = [call["error"] for call in ask("what is twice my pension", "--json").json["tool_calls"][1:]]
    assert len(errors) == 2 and all("4711 is in neither" in error for error in errors)


def test_the_model_can_read_on_around_a_source(ask, home, plans):
    filler = "Nothing of note happened for a long while after that, and then nothing happened again. " * 8
    (home / "papers/saga.md").write_text(f"The boiler was fitted by a man from town. {filler}\n\nHe was called Ulf.")
    model = plans(search("who fitted the boiler"), ("read_around", {"source": 1}), answer("It was Ulf.", "Ulf"))
    assert ask("who fitted the boiler", "--json").json["answer"] == "It was Ulf."
    assert model.requests[-1]["prompt"].count("He was called Ulf") == 1


def test_the_steps_end(ask, plans):
    model = plans(search("gas"), search("more gas"))
    ask("what about gas")
    assert model.requests[6]["prompt"].endswith("one of: answer, not_found.")


def test_a_follow_up_has_the_thread(ask, chat, plans):
    model = plans(
        *(search("gas"), query("SELECT amount FROM costs WHERE item = 'gas'"), answer("Gas is 60.")),
        *(search("water"), query("SELECT amount FROM costs WHERE item = 'water'"), answer("Water is 30, against 60.")),
        calculate("60 - 30"),
    )
    turns = chat(["what is gas", "and water?", "whats the difference"], "--json").turns
    assert [turn["answer"] for turn in turns] == ["Gas is 60.", "Water is 30, against 60.", "60 - 30 = 30"]
    assert "Your reply: Gas is 60." in model.requests[3]["prompt"]
