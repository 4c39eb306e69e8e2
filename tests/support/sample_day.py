"""A home with something for each part of the day's page. docs/today.png shows it."""

import json
from datetime import UTC, datetime, time, timedelta
from email.utils import format_datetime

JOIN = "https://meet.example.org/j/4417?pwd=" + "x7Kq" * 20
STORIES = [
    (
        "Night trains return to the coast line",
        "The first night train in eleven years leaves the harbour station on Friday evening. It runs three times a "
        "week, and has berths for 120 people and room for bicycles.",
    ),
    ("Library opens on Sundays", "The central library will open from ten to four on Sundays, starting this month."),
    ("Comet visible at dusk", "A comet can be seen low in the west for the next ten evenings, soon after sunset."),
    ("Island ferry switches to batteries", "The island ferry made its first crossing on battery power yesterday."),
    ("Old mill becomes a school", "Sixty pupils will start in the restored flour mill when the autumn term begins."),
    ("Otters seen in the canal", "A family of otters has settled below the second lock, the wildlife trust reports."),
    ("Bridge tolls end in June", "Drivers will cross the estuary free of charge now that the loan has been repaid."),
    ("Orchard plants its thousandth tree", "Volunteers marked the day with a pear that was first grown here in 1850."),
    ("Choir wins national prize", "The forty singers took first place with a programme of sea shanties and hymns."),
    ("Swimming pool gets a new roof", "Builders expect to finish by Easter, and lessons move to the lido until then."),
    ("Michigan’s café owners welcome the night market", "Stalls will fill the main street once a month until October."),
    ("Bakers revive a rye loaf", "Three bakeries now sell the dark bread from a recipe found in the town archive."),
]
SETTINGS = """
me = ["me@example.org"]
[briefing]
tasks = ["notes"]
calendars = ["calendar.ics"]
[mail]
accounts = ["mail"]
[digest]
feeds = ["feed.json"]
[market]
tickers = ["AAA", "BBB"]
prices = "prices"
[research]
sources = "web"
"""
NOTES = {
    "Launch.md": "- [ ] Finish the onboarding slides ⏳ {0}\n- [ ] Send the quarterly report ⏫ 📅 {0}\n"
    "- [ ] Book the launch venue 📅 {4}\n",
    "Home.md": "- [ ] Renew passport 🔼 📅 {late}\n- [ ] Pick up the parcel ⏳ {0}\n- [ ] Service the bike 📅 {6}\n",
    "{late} Onboarding review.md": "# Onboarding review\n## Decisions\n- cut the sign-up to two steps\n"
    "- no video on the first screen\n## Actions\n- [ ] Ask support for the top five questions\n",
    "{late} Budget call.md": "# Budget call\nThe venue may cost 4,000 at most. Travel is frozen until the audit.\n",
}
MAIL = [
    ("Support", "Top five questions", "Could you tell me by noon which product you need them for?"),
    ("Harbour Hall", "Your enquiry", "Would the small hall on the 14th suit you?"),
]


def write_feed(home, stories, day, first=0):
    items = [
        {"id": title, "title": title, "content_text": text, "date_published": f"{day}T05:{59 - number:02}:00Z"}
        | {"url": f"https://gazette.example/{number or first}"}
        for number, (title, text) in enumerate(stories)
    ]
    (home / "feed.json").write_text(json.dumps({"title": "Harbour Gazette", "items": items}))
    return home / "feed.json"


def set_out(home, day):
    days, late = [day + timedelta(ahead) for ahead in range(7)], day - timedelta(12)
    files = {f"notes/{name.format(late=late)}": text.format(*days, late=late) for name, text in NOTES.items()}
    events = [
        ("Stand-up", day, "0900", "15M", "RRULE:FREQ=DAILY"),
        ("Onboarding review", day, "1100", "90M", f"LOCATION:{JOIN}"),
        ("Budget call", day, "1500", "1H", "STATUS:TENTATIVE"),
        ("Dentist", days[3], "0830", "30M", "LOCATION:Quay Street"),
    ]
    entries = "".join(
        f"BEGIN:VEVENT\nUID:{at}\nSUMMARY:{title}\nDTSTART:{on:%Y%m%d}T{at}00\nDURATION:PT{length}\n{more}\nEND:VEVENT\n"
        for title, on, at, length, more in events
    )
    files |= {"calendar.ics": f"BEGIN:VCALENDAR\n{entries}END:VCALENDAR\n", "daybreak.toml": SETTINGS}
    sent = format_datetime(datetime.combine(day - timedelta(1), time(15), UTC))
    for number, (who, subject, text) in enumerate(MAIL):
        head = f"From: {who} <{number}@example.net>\nTo: me@example.org\nMessage-ID: <{number}@example.net>"
        files[f"mail/Inbox/{number}.eml"] = f"{head}\nDate: {sent}\nSubject: {subject}\n\n{text}\n"
    earlier = format_datetime(datetime.combine(day - timedelta(6), time(9), UTC))
    head = f"From: me@example.org\nTo: Print Shop <print@example.net>\nMessage-ID: <0@example.org>\nDate: {earlier}"
    files["mail/Sent/0.eml"] = f"{head}\nSubject: Launch posters\n\nCan you send me a quote for forty posters?\n"
    for ticker, step in (("AAA", 3), ("BBB", 5)):
        closes = "".join(f"{day - timedelta(back)},{100 + back * step % 7},12345678\n" for back in range(12, 0, -1))
        files[f"prices/{ticker}.csv"] = f"Date,Close,Volume\n{closes}"
    for name, text in files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text, encoding="utf-8")
    write_feed(home, STORIES, day)
