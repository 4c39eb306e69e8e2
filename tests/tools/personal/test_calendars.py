import json
from datetime import date
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.briefing.agenda import clock
from tools.personal.calendars import events as reader
from tools.personal.calendars.events import read_events


def calendar(*events, head=""):
    body = "".join(f"BEGIN:VEVENT\n{event}\nEND:VEVENT\n" for event in events)
    return f"BEGIN:VCALENDAR\n{head}\n{body}END:VCALENDAR\n"


def on(day, text, zone="UTC"):
    events, problems = read_events(text, "a.ics", date.fromisoformat(day), date.fromisoformat(day), ZoneInfo(zone))
    return sorted((event.title, clock(event)) for event in events), problems


def briefing(cli, *options):
    return cli("briefing", "--no-model", "--json", "--date", "2026-03-11", *options)


def test_public_calendars(shared_data):
    for case in json.loads((shared_data / "calendars/expected.json").read_bytes()):
        text = (shared_data / "calendars" / case["file"]).read_text(encoding="utf-8")
        expected = sorted((event["title"], event["start"]) for event in case["events"])
        assert on(case["day"], text, case["tz"]) == (expected, []), case


@pytest.mark.parametrize(
    ("zone", "start"),
    [
        ("Europe/Berlin", "10:00"),
        ("W. Europe Standard Time", "10:00"),
        ("/mozilla.org/20050126_1/Europe/Berlin", "10:00"),
        ('"(UTC+01:00) Amsterdam, Berlin, Bern"', "10:00"),
        ("(UTC-05:00) Eastern Time (US & Canada)", "16:00"),
        ('"(GMT) Greenwich Mean Time : Dublin, Edinburgh, Lisbon, London"', "11:00"),
        ('"GMT+05:30"', "06:30"),
    ],
)
def test_names_of_zones_in_summer(zone, start):
    assert on("2026-07-01", calendar(f"SUMMARY:A\nDTSTART;TZID={zone}:20260701T120000")) == ([("A", start)], [])


def test_two_files_may_define_one_zone_name_differently():
    for offset, start in (("+0200", "10:00"), ("-0300", "15:00")):
        rule = f"BEGIN:STANDARD\nDTSTART:16010101T000000\nTZOFFSETFROM:{offset}\nTZOFFSETTO:{offset}\nEND:STANDARD"
        head = f"BEGIN:VTIMEZONE\nTZID:Customized Time Zone\n{rule}\nEND:VTIMEZONE"
        text = calendar("SUMMARY:A\nDTSTART;TZID=Customized Time Zone:20260701T120000", head=head)
        assert on("2026-07-01", text) == ([("A", start)], [])


@pytest.mark.parametrize(
    ("start", "until"),
    [(";VALUE=DATE:20260701", "20260714T230000Z"), (";TZID=America/Denver:20260701T090000", "20260715")],
)
def test_a_series_keeps_its_last_repeat(start, until):
    text = calendar(f"SUMMARY:A\nDTSTART{start}\nRRULE:FREQ=DAILY;UNTIL={until}", head="PRODID:Microsoft Exchange")
    assert [len(on(day, text)[0]) for day in ("2026-07-15", "2026-07-16")] == [1, 0]


@pytest.mark.parametrize(
    "broken",
    [
        "DTSTART:tomorrow",
        "LOCATION:Nowhere",
        "DTSTART;TZID=Middle Earth:20260701T120000",
        "DTSTART:20260101T120000Z\nRRULE:FREQ=SOMETIMES",
        "DTSTART:20200101T120000Z\nRRULE:FREQ=SECONDLY",
        "DTSTART:20260101T120000Z\nRRULE:FREQ=DAILY;INTERVAL=0",
        "DTSTART:20260101T120000Z\nRRULE:FREQ=HOURLY;BYSETPOS=2",
        "DTSTART:20260101T120000Z\nRRULE:FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30;COUNT=3",
        "DTSTART:20260101T120000Z\nRRULE:FREQ=DAILY;INTERVAL=7;BYDAY=MO",
        "DTSTART:20260101T120000Z\nRRULE:FREQ=HOURLY;BYMINUTE=0,10,20,30,40,50",
        "DTSTART:16010101T120000Z\nRRULE:FREQ=HOURLY",
    ],
)
def test_a_broken_event_is_named_and_spoils_no_other(broken):
    events, [problem] = on("2026-07-01", calendar(f"SUMMARY:Bad\n{broken}", "SUMMARY:Good\nDTSTART:20260701T090000Z"))
    assert events == [("Good", "09:00")]
    assert str(problem).startswith("a.ics, line 3: “Bad”")


@given(
    st.dates(date(2026, 5, 20), date(2026, 7, 10)),
    st.sampled_from(["DURATION:PT1H", "DURATION:P3W", "DURATION:PT99H", "DTEND:20260703T000000Z"]),
    st.sampled_from(["", "RRULE:FREQ=DAILY;UNTIL=20260620", "RRULE:FREQ=WEEKLY;COUNT=3", "RDATE:20260701T090000Z"]),
)
def test_skipping_far_events_unparsed_changes_nothing(day, length, rule):
    text = calendar(f"SUMMARY:A\nDTSTART:{day:%Y%m%d}T230000Z\n{length}\n{rule}")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(reader, "_is_outside_span", lambda *_: False)
        thorough = on("2026-07-01", text, "Pacific/Auckland")
    assert on("2026-07-01", text, "Pacific/Auckland") == thorough


def test_agenda_with_clashes_and_free_stretches(cli, tmp_path):
    text = calendar(
        "SUMMARY:Night shift\nDTSTART:20260310T220000\nDTEND:20260311T060000",
        "SUMMARY:Review\nDTSTART:20260311T100000\nDTEND:20260311T120000",
        "SUMMARY:Dentist\nDTSTART:20260311T113000\nDTEND:20260311T123000",
        "SUMMARY:Café\nDTSTART:20260311T123000\nDTEND:20260311T130000",
        "SUMMARY:Focus\nDTSTART:20260311T090000\nDTEND:20260311T180000\nTRANSP:TRANSPARENT",
    )
    (tmp_path / "a.ics").write_bytes(text.encode().replace(b"\xc3", b"\xc3\r\n "))
    (tmp_path / "b.ics").write_text(text, encoding="utf-8")
    report = briefing(cli, "--calendar", tmp_path / "a.ics", "--calendar", tmp_path / "b.ics").json
    assert [(event["title"], event["clashes_with"]) for event in report["events"]] == [
        *(("Night shift", []), ("Focus", []), ("Review", ["Dentist"]), ("Dentist", ["Review"]), ("Café", []))
    ]
    assert report["events"][0]["started_on"] == "2026-03-10"
    assert [(free["start"], free["end"]) for free in report["free"]] == [("09:00", "10:00"), ("13:00", "18:00")]


@pytest.mark.parametrize(("body", "status"), [("down", 404), ("<html>Sign in</html>", 200)])
def test_the_last_good_copy_is_used_and_dated_and_the_address_kept_secret(cli, site, home, body, status):
    path = "/private-0123456789abcdef/basic.ics"
    site.add(path, calendar("SUMMARY:Dentist\nDTSTART:20260311T113000"))
    assert briefing(cli, "--calendar", site.url + path).code == 0
    site.add(path, body, status=status)
    for _ in range(2):
        result = briefing(cli, "--calendar", site.url + path)
        assert (result.code, result.json["events"][0]["title"]) == (3, "Dentist")
        assert "Its copy of 20" in result.json["warnings"][0]
    assert not [file for file in home.rglob("*") if file.is_file() and b"0123456789abcdef/" in file.read_bytes()]


def test_a_missing_calendar_is_not_a_clear_day(cli, tmp_path):
    result = briefing(cli, "--calendar", tmp_path / "gone.ics")
    assert result.code == 3
    assert "gone.ics" in result.json["warnings"][0]
    assert "calendar could not be" in result.json["summary"]


@pytest.mark.parametrize(
    ("start", "rule"),
    [
        ("20160229", "YEARLY"),
        ("20170101", "YEARLY;BYMONTH=2;BYMONTHDAY=29;BYDAY=MO"),
        ("20440101", "MONTHLY;BYMONTHDAY=-1"),
    ],
)
def test_a_rare_repeat_is_no_bad_rule(start, rule):
    text = calendar(f"SUMMARY:A\nDTSTART:{start}T090000Z\nRRULE:FREQ={rule}")
    assert on("2044-02-29", text) == ([("A", "09:00")], [])


@pytest.mark.parametrize(("end", "hours"), [("T000000", 5), ("T013000", 6.5), ("T180000", 0), ("", 5)])
def test_an_end_before_the_start_leaves_the_start_alone(end, hours):
    text = calendar(f"SUMMARY:A\nDTSTART:20260310T190000\nDTEND:20260310{end}")
    [event], _ = read_events(text, "a.ics", date(2026, 3, 10), date(2026, 3, 10), ZoneInfo("UTC"))
    assert (clock(event), (event.end - event.start).total_seconds()) == ("19:00", hours * 3600)


def test_a_folder_of_calendars_is_read_without_its_old_versions(cli, tmp_path):
    (tmp_path / "c/.stversions").mkdir(parents=True)
    for name, hour in (("a.ics", 10), ("a (conflicted copy).ics", 11), (".stversions/a.ics", 12)):
        (tmp_path / "c" / name).write_text(calendar(f"SUMMARY:A\nDTSTART:20260311T{hour}0000"))
    assert [event["start"] for event in briefing(cli, "--calendar", tmp_path / "c").json["events"]] == ["10:00"]
