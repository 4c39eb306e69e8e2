from datetime import UTC, datetime, timedelta
from itertools import islice
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.runner.schedule import ledger
from agents.runner.schedule.ledger import Plan, Trigger, cron_expression, is_fresh, latest_slot, slots_after
from benchmarks import sleepy_year
from memory import incidents, slots
from memory.errors import UsageError

BERLIN = ZoneInfo("Europe/Berlin")
expressions = st.tuples(
    st.sampled_from(["0", "30", "*/15", "5,55"]),
    st.sampled_from(["*", "2", "8", "9-17/4"]),
    st.sampled_from(["*", "1", "31", "L"]),
    st.sampled_from(["*", "3,10"]),
    st.sampled_from(["*", "2,4", "sun"]),
).map(" ".join)


@given(st.lists(expressions, min_size=1, max_size=3), st.datetimes(datetime(2020, 1, 1), datetime(2040, 1, 1)))
def test_the_latest_and_the_next_slot_are_neighbours_around_the_clock(times, clock):
    latest = latest_slot(times, clock)
    first, second = islice(slots_after(times, latest), 2)
    assert latest <= clock < first < second
    assert latest_slot(times, first) == first


@given(st.text("0123456789*/,-L#@ \nmon", max_size=20))
def test_any_text_is_five_fields_or_a_clear_error(text):
    try:
        assert len(cron_expression(text, "morning").split(" ")) == 5
    except UsageError as error:
        assert "[schedule] morning" in str(error)


@pytest.mark.parametrize("text", ["08:00", "0 25 * * *", "0 8 30 2 *", "0 0 8 * * *", "0 8 * * *\n* * * * * id", ""])
def test_wrong_times_are_refused(text):
    with pytest.raises(UsageError, match="not a cron time"):
        cron_expression(text, "morning")


def test_a_friday_slot_is_stale_on_sunday_but_not_on_friday_night():
    friday = datetime(2026, 1, 2, 8)
    assert is_fresh(friday, friday + timedelta(hours=15))
    assert not is_fresh(friday, friday + timedelta(hours=42))


def runs_of(plan, start, hours):
    """Ticks through those hours, and lists each run's local time and whether it was late."""
    ledger.watch(plan, start.astimezone(BERLIN))
    started = []
    for step in range(hours * 12):
        now = (start + timedelta(minutes=5 * step)).astimezone(BERLIN)
        for agent in ledger.due(plan, now):
            slot = ledger.claim(plan, agent, now, Trigger("catch-up", now))
            ledger.finish(ledger.begin(slot, step), written=True, retry=False)
            started.append((f"{now:%d %H:%M}", slot.late))
    return started


@pytest.mark.parametrize(
    ("times", "start", "expected"),
    [
        ("30 2 * * *", datetime(2026, 3, 28, 23, tzinfo=UTC), ["29 03:00", "30 02:30"]),
        ("30 2 * * *", datetime(2026, 10, 24, 22, tzinfo=UTC), ["25 02:30", "26 02:30"]),
        ("0 9 * * *", datetime(2026, 10, 24, 3, tzinfo=UTC), ["24 09:00", "25 09:00"]),
    ],
)
def test_a_clock_change_neither_skips_repeats_nor_moves_a_slot(times, start, expected):
    assert runs_of(Plan(times={"briefing": [times]}), start, 32) == [(time, False) for time in expected]


def test_a_clock_that_was_years_ahead_does_not_block_the_schedule():
    plan = Plan(times={"briefing": ["0 8 * * *"]})
    runs_of(plan, datetime(2040, 1, 1, 7, tzinfo=UTC), 1)
    assert runs_of(plan, datetime(2026, 1, 1, 6, tzinfo=UTC), 2) == [("01 08:00", False)]
    ledger.record_misses(plan, datetime(2026, 1, 3, 6, tzinfo=BERLIN))
    assert slots.latest("briefing", datetime(2026, 1, 3)).state == "missed"


def test_a_round_that_sleeps_over_the_weekend_does_not_go_on_with_a_stale_slot():
    plan, friday = Plan(times={"draft": ["0 8 * * 5"]}), datetime(2026, 1, 2, 8, tzinfo=BERLIN)
    ledger.watch(plan, friday - timedelta(days=1))
    assert ledger.claim(plan, "draft", friday + timedelta(hours=5), Trigger("catch-up", friday)).late
    with pytest.raises(ledger.SlotFilled):
        ledger.claim(plan, "draft", friday + timedelta(hours=42), Trigger("catch-up", friday))


def test_changing_the_time_reports_no_misses_and_repeats_no_run():
    runs_of(Plan(times={"briefing": ["0 8 * * *"]}), datetime(2026, 1, 1, 6, tzinfo=UTC), 2)
    earlier, noon = Plan(times={"briefing": ["0 6,7 * * *"]}), datetime(2026, 1, 1, 12, tzinfo=BERLIN)
    ledger.watch(earlier, noon, look_back=True)
    ledger.record_misses(earlier, noon)
    assert (ledger.due(earlier, noon), incidents.untold()) == ([], [])


@pytest.mark.parametrize("zones", sleepy_year.ITINERARIES.values(), ids=sleepy_year.ITINERARIES)
def test_a_year_of_sleeps_and_power_cuts(zones):
    fates = sleepy_year.simulate(zones, timedelta(minutes=410))
    assert (fates["ran twice"], fates["unaccounted"]) == (0, 0)
    assert min(fates["ran once"], fates["missed"], fates["power cuts"]) > 10
    assert fates["longest delay, hours"] < 24
