"""The thresholds of the market report, the readers of files and mail, the model client and the commands."""

from decimal import Decimal

from benchmarks.thresholds import readers_documents as documents
from benchmarks.thresholds import readers_market as market
from benchmarks.thresholds import readers_personal as personal
from benchmarks.thresholds import readers_texts as texts
from benchmarks.thresholds.sweep import Measure

MEASURES = [
    Measure(
        market.splits,
        {
            "agents.market.prices.SUSPECT_PRICE_FACTOR": [1.2, 1.3, 1.8, 2.2],
            "agents.market.prices.SPLIT_MARK_DAYS": [-1, 0, 3, 60],
            "agents.market.prices.NEWS_VOLUME_FACTOR": [1, 2, 4, 1000],
            "agents.market.prices.LEAST_SPLIT_IN_USUAL_MOVES": [0, 6, 14, 1000],
            "agents.market.prices.MOST_MISFIT_LOG_RATIO": [0.02, 0.035, 0.08, 0.12],
        },
        noise=2,
    ),
    Measure(market.tones, {"agents.market.headlines.LEAST_TONE_MARGIN_LOG_ODDS": [0, 1, 3, 6]}, noise=1),
    Measure(
        documents.pdf_tables,
        {
            "tools.formats.pdf_tables.WIDE_GAP_EMS": [0.3, 0.45, 0.7, 1],
            "tools.formats.pdf_tables.LEAST_SPACE_EMS": [-1, 0.4],
            "tools.formats.pdf_tables.LEAST_LEVEL_SHARE_OF_HEIGHT": [0, 0.6, 0.95],
            "tools.formats.pdf_tables.WRAP_GAP_EMS": [0, 0.2, 3],
            "tools.formats.pdf_tables.ROW_GAP_EMS": [2, 2.5, 5],
            "tools.formats.pdf_tables.MOST_WRAPPED_LINES": [0, 2, 50],
            "tools.formats.pdf_tables.LEAST_TABLE_LINES": [2, 4],
            "tools.formats.pdf_tables.MOST_HEADER_LINES": [1, 2, 50],
            "tools.formats.pdf_tables.LONGEST_HEADER_CHARACTERS": [20, 1000],
            "tools.formats.pdf_tables.PAGE_FOOT_POINTS": [0, 100, 250, 900],
        },
        noise=1,
    ),
    Measure(
        documents.pdf_lines,
        {
            "tools.pdf.LEAST_SHARE_OF_FIGURES_IN_A_ROW": [0.1, 0.2, 0.5, 2],
            "tools.pdf.LEAST_SHARE_OF_SMALL_WORDS_IN_PROSE": [0, 0.3, 0.6, 2],
            "tools.pdf.LEAST_WORDS_BEFORE_A_SMALL_LETTER": [0, 3, 5, 7],
            "tools.pdf.LEAST_WORDS_BEFORE_A_CAPITAL": [0, 5, 8, 12],
        },
        noise=2,
    ),
    Measure(
        documents.totals,
        {
            "tools.personal.documents.ledgers.LAST_ROWS": [1, 3, 10],
            "tools.personal.documents.ledgers.STALE_TOTAL_SHARE": list(map(Decimal, ["0", "0.02", "0.3", "1"])),
        },
        noise=1,
    ),
    Measure(documents.articles, {"tools.web.pages.SHORTEST_ARTICLE_CHARACTERS": [1, 150, 600, 3000]}, noise=1),
    Measure(
        personal.mail_versions,
        {
            "tools.formats.mime.SAME_TEXT_SHARE": [0, 0.5, 0.6, 0.8, 0.9, 2],
            "tools.formats.mime.LONGEST_PLACEHOLDER_CHARACTERS": [300, 100_000],
        },
        noise=1,
    ),
    Measure(personal.typed_answers, {"tools.personal.mail.quoting.SAME_WORDS_SHARE": [0, 0.3, 0.8, 0.95]}, noise=2),
    Measure(
        personal.calendar_owners,
        {
            "tools.personal.calendars.events.FEWEST_OWNERS_INVITATIONS": [1, 2, 4, 8],
            "tools.personal.calendars.events.LEAST_OWNERS_SHARE_OF_INVITATIONS": [0, 0.7, 0.8, 1],
        },
        noise=2,
    ),
    Measure(
        personal.misspelt_settings, {"tools.env.LEAST_SIMILARITY_RATIO_OF_A_TYPO": [0.7, 0.8, 0.86, 0.95]}, noise=2
    ),
    Measure(
        personal.loose_questions, {"tools.model.client.LEAST_CHANCE_OF_AN_ANSWER": [1e-9, 0.01, 0.5, 0.9]}, noise=1
    ),
    Measure(
        texts.newsletter_items,
        {
            "tools.personal.mail.parsing.MOST_WORDS_OF_A_HEADING": [8, 16, 20, 32, 99],
            "tools.personal.mail.parsing.MOST_WORDS_OF_A_BOLD_HEADING": [8, 20, 99],
            "tools.personal.mail.parsing.FEWEST_WORDS_OF_A_TITLE": [0, 2, 4, 5, 12],
            "tools.personal.mail.parsing.FEWEST_WORDS_OF_AN_ITEM": [0, 5, 6, 8, 11, 20],
        },
        noise=1.5,
    ),
    Measure(texts.newsletter_links, {"tools.personal.mail.parsing.MOST_WORDS_OF_A_BUTTON": [0, 2, 3, 6, 12]}, noise=2),
    Measure(texts.scans, {"tools.pdf.MOST_WORDS_ON_A_SCAN": [0, 5, 20, 40]}, noise=2),
    Measure(texts.wrapped_lines, {"tools.text.NARROWEST_MARGIN_CHARACTERS": [0, 60, 70, 75]}, noise=2),
    Measure(
        texts.day_lists,
        {"tools.day_lists.WEEK_DAYS": [0, 3, 14, 31], "tools.day_lists.HALF_A_MONTH_DAYS": [0, 8, 22, 31]},
        noise=2,
    ),
    Measure(texts.pronouns, {"tools.writer.piece.PRONOUN_WITHIN_WORDS": [0, 2, 4, 8]}, noise=2),
]

FIXED = {
    "agents.market.prices.CALENDAR_DAYS_PER_TRADING_DAY": "a size limit: a year has 365 days for about 250 closes",
    "agents.market.report.HEAVY_VOLUME_FACTOR": "what the manual defines as heavy trading",
    "agents.runner.execution.GRACE_SECONDS": "a time limit",
    "agents.runner.execution.LEADS_WAIT_SHARE": "a time limit, as a share of the deadline",
    "agents.runner.execution.LEAST_MODEL_SECONDS": "a time limit",
    "daybreak.commands.compare.NEGLIGIBLE_LEAD_SHARE": "a policy that the manual states: when speed decides",
    "daybreak.schedulers._LAUNCHD_PAUSE_SECONDS": "pauses between tries",
    "daybreak.setup.models.PREFERRED_BYTES": "about the size of the default model",
    "daybreak.setup.small_models.KEPT_SHARE_OF_DOWNLOAD": "follows from storing 32-bit weights in 8 bits",
    "memory.scratch._FLOAT_NOISE": "follows from the precision of a 64-bit float",
    "tools.formats.rows.MOST_HEADER_ROWS": "a size limit that the manual states",
    "tools.model.client.BARE_ANSWER_CHANCE": "a value that the manual promises to a user's own agents",
    "tools.model.client.SHARE_OF_TIME_FOR_VERDICTS": "a time limit, as a share of the deadline",
    "tools.model.ollama.LEAST_SHARE_TO_KEEP_A_STEP": "a policy that the manual states: when a budget is lowered",
    "tools.model.ollama.MOST_GROWTH_BYTES": "a limit on memory",
    "tools.model.ollama.SAMPLING": "the values that switch Ollama's penalties off",
    "tools.model.ollama_keeper.POLL_SECONDS": "a pause between checks",
    "tools.model.small.embedder.LEAST_COSINE_OF_SAME_WEIGHTS": "a tolerance for rounding the weights to 8 bits",
    "tools.personal.mail.accounts.SHARE_OF_DEADLINE": "a time limit, as a share of the deadline",
    "tools.web.http.DEADLINE_SECONDS": "a time limit",
    "tools.web.pacing.LONGEST_WAIT_SECONDS": "a time limit",
    "tools.web.pacing.POLITE": "a policy: the most requests to one host",
    "tools.web.sources.ARXIV_PACE": "the rate that arXiv's terms allow",
    "tools.web.sources.ENGINE_PACE": "a policy: the most requests to a search engine",
}
