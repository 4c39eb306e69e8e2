from datetime import UTC, date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.tools.personal.test_calendars import calendar
from tools.personal.calendars.event import merged
from tools.personal.calendars.events import read_events
from tools.personal.calendars.links import addresses

DAY = date(2026, 3, 11)
TEAMS = (
    "https://teams.microsoft.com/l/meetup-join/19%3ameeting_N%40thread.v2/0?context=%7b%22Tid%22%3A%22a%22%2C%22O%22%7d"
)
ZOOM = "https://us02web.zoom.us/j/812?pwd=a.1&from=addon"


def meeting(*lines, head="X-WR-CALNAME:Ada@example.org", me=()):
    text = calendar("\n".join(["SUMMARY:Review", "DTSTART:20260311T100000Z", *lines]), head=head)
    (event,), problems = read_events(text, "a.ics", DAY, DAY, UTC, me)
    assert problems == []
    return event


def answer(word, who="ada"):
    return f"ATTENDEE;PARTSTAT={word}:MAILTO:{who}@example.org"


@pytest.mark.parametrize(
    ("lines", "state"),
    [
        ([answer("DECLINED")], (True, False, False)),
        ([answer("DECLINED", "bo"), answer("ACCEPTED")], (False, False, False)),
        ([answer("NEEDS-ACTION"), "X-MICROSOFT-CDO-BUSYSTATUS:TENTATIVE"], (False, True, False)),
        ([answer("NEEDS-ACTION"), "ORGANIZER:mailto:ada@example.org"], (False, False, False)),
        ([answer("TENTATIVE")], (False, False, True)),
        (["ATTENDEE;RSVP=TRUE:mailto:ada@example.org", "X-MICROSOFT-CDO-BUSYSTATUS:TENTATIVE"], (False, False, True)),
        (["ATTENDEE;EMAIL=ada@example.org;PARTSTAT=DECLINED:/aMTk/principal/"], (True, False, False)),
    ],
)
def test_the_users_own_answer_counts(lines, state):
    event = meeting(*lines)
    assert (event.declined, event.unanswered, event.tentative) == state
    assert event.busy != event.declined


def test_who_the_user_is():
    assert meeting(answer("DECLINED"), head='X-OWNER;CN="Ada":mailto:ada@example.org').declined
    assert not meeting(answer("DECLINED"), head="X-WR-CALNAME:Work").declined
    assert meeting(answer("DECLINED"), head="X-WR-CALNAME:Work", me=["ADA@example.org"]).declined
    assert not meeting(answer("DECLINED"), me=["bo@example.org"]).declined


@pytest.mark.parametrize(("others", "declined"), [("bcde", True), ("bbbb", False)])
def test_the_one_address_on_every_invitation_is_the_owners(others, declined):
    events = [f"DTSTART:20260311T100000Z\n{answer('DECLINED')}\n{answer('ACCEPTED', other)}" for other in others]
    found, _ = read_events(calendar(*events), "a.ics", DAY, DAY, UTC)
    assert [event.declined for event in found] == [declined] * 4


def test_people_are_the_others_without_rooms():
    event = meeting(
        'ORGANIZER;CN="Lund, Bo":mailto:bo@example.org',
        "ATTENDEE;CN=bo@example.org:mailto:bo@example.org",
        "ATTENDEE;CUTYPE=ROOM;CN=Attic:mailto:attic@example.org",
        answer("DECLINED", "cy"),
        answer("ACCEPTED"),
    )
    assert (event.people, event.absent) == (("Lund, Bo", "cy@example.org"), ("cy@example.org",))


@pytest.mark.parametrize(
    ("lines", "link"),
    [
        ([f"DESCRIPTION:Need help?<https://aka.ms/JoinTeamsMeeting>\\nJoin now<{TEAMS}>\\nID: 1"], TEAMS),
        ([f"X-MICROSOFT-SKYPETEAMSMEETINGURL:{TEAMS}"], TEAMS),
        (["X-GOOGLE-CONFERENCE:https://meet.google.com/a-b", f"DESCRIPTION:Was {ZOOM}"], "https://meet.google.com/a-b"),
        (
            [f'DESCRIPTION:<a href="https://d.example/1">Plan</a><br><a href="{ZOOM.replace("&", "&amp;")}">In</a>'],
            ZOOM,
        ),
        ([f"LOCATION:Attic ({ZOOM})."], ZOOM),
        (["DESCRIPTION:Read https://d.example/1 and https://d.example/2"], ""),
        (["CONFERENCE;VALUE=URI:javascript:alert(1)"], ""),
    ],
)
def test_the_join_link_is_whole(lines, link):
    assert meeting(*lines).link == link


def test_a_description_in_html_becomes_text():
    assert meeting("DESCRIPTION:<b>Bring</b> maps<br>Tea &amp; cake").description == "Bring maps\nTea & cake"


def test_a_meeting_declined_in_only_one_calendar_stands():
    copies = [[meeting(answer("DECLINED"))], [meeting()]]
    assert [event.declined for event in merged(copies) + merged(copies[::-1])] == [False, False]


@given(st.from_regex(r"https://[a-z]{1,9}\.org/[\w%=&?/.-]{0,40}[a-z0-9]", fullmatch=True), st.sampled_from("(<[ "))
def test_an_address_is_found_whole_in_any_brackets(address, opening):
    closing = {"(": ").", "<": ">", "[": "],", " ": ". Bye"}[opening]
    assert addresses(f"Join{opening}{address}{closing}") == [address]
