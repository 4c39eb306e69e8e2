"""The thresholds of the inbox, the briefing and the task readers."""

from datetime import timedelta

from benchmarks.thresholds import morning_day, morning_mail
from benchmarks.thresholds.sweep import Measure

LIKELY, SURE = "tools.judge.verdicts.LIKELY_CHANCE", "tools.judge.verdicts.SURE_CHANCE"

MEASURES = [
    Measure(
        morning_mail.inbox_lists,
        {
            "agents.inbox.judging.POSSIBLE_REQUEST_CHANCE": [0.1, 0.3, 0.4],
            "agents.inbox.judging.REQUEST_CHANCE": [0.1, 0.3, 0.5, 0.6],
            "agents.inbox.judging.PITCH_CHANCE": [0.4, 0.6, 0.85, 0.95],
            "agents.inbox.reading.AFTERTHOUGHT_WITHIN": [timedelta(), timedelta(days=1)],
            "agents.inbox.judging.LONGEST_POSTPONEMENT_CHARACTERS": [0, 40, 100],
            LIKELY: [0.4, 0.5, 0.7, 0.85],
            SURE: [0.6, 0.75, 0.95],
        },
        noise=1.5,
    ),
    Measure(
        morning_mail.own_words,
        {
            "agents.inbox.judging.GREETING_WORDS": [0, 2, 4, 6],
            "agents.inbox.reading.FEWEST_WORDS_WITHOUT_SUBJECT": [0, 3, 9, 15],
            "agents.inbox.reading.MOST_WORDS_OF_A_NAME_LINE": [2, 5, 12, 20],
            "agents.inbox.reading.FEWEST_WORDS_OF_A_BODY": [0, 3, 8, 12],
            "agents.inbox.reading.FEWEST_MESSAGES_WITH_A_FOOTER": [2, 4],
            "agents.inbox.reading.FEWEST_WORDS_OF_A_FOOTER": [0, 6, 20],
        },
        noise=1,
    ),
    Measure(morning_mail.notices, {"agents.briefing.facts.CHANCE_WITH_TWO_SIGNS": [0.05, 0.35, 0.5]}, noise=1.5),
    Measure(
        morning_mail.replies,
        {
            "agents.inbox.replying.MOST_TERMS_FROM_THE_MAIL": [0, 2, 3, 9],
            "agents.inbox.replying.LEAST_SHARE_OF_TERMS_KEPT": [0, 0.5, 1],
        },
        noise=1,
    ),
    Measure(morning_day.days_in_titles, {SURE: [0.5, 0.7, 0.8, 0.95]}, noise=1),
    Measure(
        morning_day.meeting_notes,
        {LIKELY: [0.4, 0.5, 0.7], "agents.briefing.note_search.LEAST_SHARE_OF_BEST_SCORE": [0, 0.35, 0.65, 0.8, 1]},
        noise=1.5,
    ),
    Measure(
        morning_day.focus,
        {
            "agents.briefing.focus.URGENCY_WEIGHTS": [
                dict(enumerate(weights)) for weights in ((1, 1, 1, 1), (1, 0.9, 0.8, 0.1), (1, 0.5, 0.25, 0.1))
            ],
        },
        noise=1,
    ),
]
FIXED = {
    "tools.judge.verdicts.EVEN_CHANCE": "the model's likelier answer of two",
    "agents.briefing.timeline._NARROWEST_BAR_HOURS": "the least width at which a bar on the page can be seen",
    "agents.briefing.focus.SOON_DAYS": "the manual's policy on what is due soon",
    "agents.briefing.focus.MINUTES_A_TASK": "the manual's policy on an overfull day",
    "agents.briefing.parts.STALE_DAYS": "the manual's policy on tasks that are far behind",
    "agents.inbox.triage.PATIENCE_WORKING_DAYS": "the manual's policy on a late answer",
    "agents.inbox.triage.CHANGES_COUNT_FOR": "the manual's policy on how long a mail can give a notice",
    "agents.inbox.judging.SHORT_QUOTE_CHARACTERS": "a matter of taste: how much context a quote gets",
    "agents.inbox.judging.WHOLE_QUOTE_CHARACTERS": "a matter of taste: how long a message is quoted whole",
}
