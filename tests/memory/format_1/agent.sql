-- agent.db as Daybreak 0.1.0 (commit 87fc4f0) wrote it. Never edit or regenerate it: see ../test_released_format.py.
PRAGMA application_id = 1147238722;
PRAGMA user_version = 1;
PRAGMA journal_mode = wal;
BEGIN;
CREATE TABLE interactions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    agent TEXT,
    timestamp TEXT,
    input TEXT,
    output TEXT,
    approved INTEGER DEFAULT 0
, status TEXT NOT NULL DEFAULT 'noted', day TEXT, rehearsal INTEGER NOT NULL DEFAULT 0, seconds REAL NOT NULL DEFAULT 0, file TEXT, warnings TEXT NOT NULL DEFAULT '[]', data TEXT, document TEXT);
INSERT INTO interactions VALUES (1, 'digest', '2024-03-04T08:02:01+00:00', '{}', '# Digest for Monday, 4 March 2024

- **Note:** This run is late: it was due today 08:00, and was caught up at 08:02.

4 stories from 4 new items.

## Library opens on Sundays

> The town library will open on Sundays from April, with a reading room for children.

*New in your feeds* — [Gazette](http://127.0.0.1:43259/library)

- [ ] more like this <!-- more:a554d571466a -->
- [ ] less like this <!-- less:a554d571466a -->
- [ ] follow this story <!-- follow:a554d571466a -->

## Football final is postponed

> Heavy rain flooded the pitch, so the football final moves to next month.

*New in your feeds* — [Gazette](http://127.0.0.1:43259/football)

- [ ] more like this <!-- more:140ad2484667 -->
- [ ] less like this <!-- less:140ad2484667 -->
- [ ] follow this story <!-- follow:140ad2484667 -->

## Orchard plants pear trees

> Volunteers planted 60 pear trees in the community orchard behind the old mill.

*New in your feeds* — [Gazette](http://127.0.0.1:43259/orchard)

- [ ] more like this <!-- more:b8b2e190332b -->
- [ ] less like this <!-- less:b8b2e190332b -->
- [ ] follow this story <!-- follow:b8b2e190332b -->

## Comet visible at dusk

> A faint comet can be seen low in the western sky shortly after sunset this week.

*New in your feeds* — [Gazette](http://127.0.0.1:43259/comet)

- [ ] more like this <!-- more:3c9008c3031a -->
- [ ] less like this <!-- less:3c9008c3031a -->
- [ ] follow this story <!-- follow:3c9008c3031a -->

*Written without a language model · 1.6 s*
', 0, 'complete', '2024-03-04', 0, 1.581615701000004, '@HOME@/output/digest_20240304.md', '[]', '{"date": "2024-03-04", "time": "08:02", "items_read": 4, "items_new": 4, "stories_found": 4, "stories": [{"key": "a554d571466a", "title": "Library opens on Sundays", "summary": "The town library will open on Sundays from April, with a reading room for children.", "quote": "The town library will open on Sundays from April, with a reading room for children.", "quote_url": "http://127.0.0.1:43259/library", "why": "New in your feeds", "links": ["http://127.0.0.1:43259/library"], "articles": [{"outlet": "Gazette", "title": "Library opens on Sundays", "url": "http://127.0.0.1:43259/library"}], "continues": null}, {"key": "140ad2484667", "title": "Football final is postponed", "summary": "Heavy rain flooded the pitch, so the football final moves to next month.", "quote": "Heavy rain flooded the pitch, so the football final moves to next month.", "quote_url": "http://127.0.0.1:43259/football", "why": "New in your feeds", "links": ["http://127.0.0.1:43259/football"], "articles": [{"outlet": "Gazette", "title": "Football final is postponed", "url": "http://127.0.0.1:43259/football"}], "continues": null}, {"key": "b8b2e190332b", "title": "Orchard plants pear trees", "summary": "Volunteers planted 60 pear trees in the community orchard behind the old mill.", "quote": "Volunteers planted 60 pear trees in the community orchard behind the old mill.", "quote_url": "http://127.0.0.1:43259/orchard", "why": "New in your feeds", "links": ["http://127.0.0.1:43259/orchard"], "articles": [{"outlet": "Gazette", "title": "Orchard plants pear trees", "url": "http://127.0.0.1:43259/orchard"}], "continues": null}, {"key": "3c9008c3031a", "title": "Comet visible at dusk", "summary": "A faint comet can be seen low in the western sky shortly after sunset this week.", "quote": "A faint comet can be seen low in the western sky shortly after sunset this week.", "quote_url": "http://127.0.0.1:43259/comet", "why": "New in your feeds", "links": ["http://127.0.0.1:43259/comet"], "articles": [{"outlet": "Gazette", "title": "Comet visible at dusk", "url": "http://127.0.0.1:43259/comet"}], "continues": null}], "headlines": [], "id": 1, "file": "@HOME@/output/digest_20240304.md", "warnings": [], "hints": ["This run is late: it was due today 08:00, and was caught up at 08:02."], "model": {"name": "scripted", "calls": 0, "tokens": 0, "kept": 0, "replaced": 0, "schema_calls": 0, "repairs": 0, "seconds": 1.022}}', '<h1>Digest for Monday, 4 March 2024</h1>
<ul><li><strong>Note:</strong> This run is late: it was due today 08:00, and was caught up at 08:02.</li></ul>
<p>4 stories from 4 new items.</p>
<h2>Library opens on Sundays</h2>
<blockquote>The town library will open on Sundays from April, with a reading room for children.</blockquote>
<p><em>New in your feeds</em> — <a href="http://127.0.0.1:43259/library" rel="noopener noreferrer">Gazette</a></p>
<h2>Football final is postponed</h2>
<blockquote>Heavy rain flooded the pitch, so the football final moves to next month.</blockquote>
<p><em>New in your feeds</em> — <a href="http://127.0.0.1:43259/football" rel="noopener noreferrer">Gazette</a></p>
<h2>Orchard plants pear trees</h2>
<blockquote>Volunteers planted 60 pear trees in the community orchard behind the old mill.</blockquote>
<p><em>New in your feeds</em> — <a href="http://127.0.0.1:43259/orchard" rel="noopener noreferrer">Gazette</a></p>
<h2>Comet visible at dusk</h2>
<blockquote>A faint comet can be seen low in the western sky shortly after sunset this week.</blockquote>
<p><em>New in your feeds</em> — <a href="http://127.0.0.1:43259/comet" rel="noopener noreferrer">Gazette</a></p>
<p><em>Written without a language model · 1.6 s</em></p>');
INSERT INTO interactions VALUES (2, 'market', '2024-03-04T08:02:03+00:00', '{}', '# Markets, Monday 4 March 2024

- **Note:** This run is late: it was due today 08:00, and was caught up at 08:02.

| Ticker | Close | On | 2-day change | Since | Volume |
| --- | --- | --- | --- | --- | --- |
| AAA | 110.00 | 2024-03-01 | +10.00% | 2024-02-28 | 1,000 |

![Change in percent over the period, by ticker](market_20240304_aaa-2d.svg)

## Outlook

Over the last 2 trading days AAA rose 10.00% to 110.00. AAA ended on the period''s best close.

## Headlines

No headline of the past week names these tickers.

*Closing prices from the folder “prices”. Changes count trading days and leave dividends out.*

*Written without a language model · 0.0 s*
', 0, 'complete', '2024-03-04', 0, 0.014356683000016801, '@HOME@/output/market_20240304.md', '[]', '{"date": "2024-03-04", "days": 2, "source": "the folder “prices”", "rows": [{"ticker": "AAA", "name": "", "as_of": "2024-03-01", "price": 110.0, "currency": null, "change_percent": 10.0, "since": "2024-02-28", "volume": 1000, "stale": false, "notes": []}], "outlook": "Over the last 2 trading days AAA rose 10.00% to 110.00. AAA ended on the period''s best close.", "headlines": [], "chart": "market_20240304_aaa-2d.svg", "id": 2, "file": "@HOME@/output/market_20240304.md", "warnings": [], "hints": ["This run is late: it was due today 08:00, and was caught up at 08:02."], "model": {"name": "scripted", "calls": 0, "tokens": 0, "kept": 0, "replaced": 0, "schema_calls": 0, "repairs": 0, "seconds": 0}}', '<h1>Markets, Monday 4 March 2024</h1>
<ul><li><strong>Note:</strong> This run is late: it was due today 08:00, and was caught up at 08:02.</li></ul>
<table><tr><th>Ticker</th><th>Close</th><th>On</th><th>2-day change</th><th>Since</th><th>Volume</th></tr><tr><td>AAA</td><td>110.00</td><td>2024-03-01</td><td>+10.00%</td><td>2024-02-28</td><td>1,000</td></tr></table>
<p><a href="market_20240304_aaa-2d.svg" rel="noopener noreferrer">Change in percent over the period, by ticker</a></p>
<h2>Outlook</h2>
<p>Over the last 2 trading days AAA rose 10.00% to 110.00. AAA ended on the period&#x27;s best close.</p>
<h2>Headlines</h2>
<p>No headline of the past week names these tickers.</p>
<p><em>Closing prices from the folder “prices”. Changes count trading days and leave dividends out.</em></p>
<p><em>Written without a language model · 0.0 s</em></p>');
INSERT INTO interactions VALUES (3, 'draft', '2024-03-04T08:02:03+00:00', '{}', '# harbour bridge

- **Warning:** The model failed, so code did its part. scripted twice gave a reply that was not the JSON asked for.
- **Note:** This run is late: it was due today 08:00, and was caught up at 08:02.

> “The harbour bridge reopened in March after 14 months of repairs to its steel deck.” (127.0.0.1) [1]

> “Cyclists get a separate lane on the eastern side of the harbour bridge.” (127.0.0.1) [2]

> “Tolls on the harbour bridge will rise from 3 euros to 4 euros in the autumn.” (127.0.0.1) [2]

> “Engineers replaced 212 rusted cables on the harbour bridge during the winter closure.” (127.0.0.1) [1]

> “Shopkeepers near the harbour bridge lost a third of their trade while traffic was diverted.” (127.0.0.1) [2]

> “The harbour bridge now carries about 40,000 vehicles on an ordinary weekday.” (127.0.0.1) [1]

## Sources

- [1] [Harbour bridge reopens](http://127.0.0.1:43259/bridge), 127.0.0.1
- [2] [Harbour bridge tolls rise](http://127.0.0.1:43259/tolls), 127.0.0.1

## Your review

Checked sentences stay close to their source''s wording: make them yours before you publish. Edit this file, then tick a box, or run daybreak approve 3 or daybreak reject 3.

- [ ] Approve: learn my voice from this text, as I have edited it <!-- draft:approve -->
- [ ] Reject: don''t bring this topic back <!-- draft:reject -->

*scripted · 488 tokens · 2.4 s*
', 0, 'degraded', '2024-03-04', 0, 2.354998733000002, '@HOME@/output/draft_20240304_harbour-bridge.md', '["The model failed, so code did its part. scripted twice gave a reply that was not the JSON asked for."]', '{"topic": "harbour bridge", "format": "blog", "title": "harbour bridge", "text": "“The harbour bridge reopened in March after 14 months of repairs to its steel deck.” (127.0.0.1) [1]\n\n“Cyclists get a separate lane on the eastern side of the harbour bridge.” (127.0.0.1) [2]\n\n“Tolls on the harbour bridge will rise from 3 euros to 4 euros in the autumn.” (127.0.0.1) [2]\n\n“Engineers replaced 212 rusted cables on the harbour bridge during the winter closure.” (127.0.0.1) [1]\n\n“Shopkeepers near the harbour bridge lost a third of their trade while traffic was diverted.” (127.0.0.1) [2]\n\n“The harbour bridge now carries about 40,000 vehicles on an ordinary weekday.” (127.0.0.1) [1]", "sources": [{"n": 1, "title": "Harbour bridge reopens", "url": "http://127.0.0.1:43259/bridge", "site": "127.0.0.1", "published": null, "reliability": 0.4, "reasons": ["publisher not rated", "very short", "undated"], "copies": []}, {"n": 2, "title": "Harbour bridge tolls rise", "url": "http://127.0.0.1:43259/tolls", "site": "127.0.0.1", "published": null, "reliability": 0.4, "reasons": ["publisher not rated", "very short", "undated"], "copies": []}], "unverified": [], "id": 3, "file": "@HOME@/output/draft_20240304_harbour-bridge.md", "warnings": ["The model failed, so code did its part. scripted twice gave a reply that was not the JSON asked for."], "hints": ["This run is late: it was due today 08:00, and was caught up at 08:02."], "model": {"name": "scripted", "calls": 9, "tokens": 488, "kept": 0, "replaced": 0, "schema_calls": 1, "repairs": 1, "seconds": 2.088}}', '<h1>harbour bridge</h1>
<ul><li><strong>Warning:</strong> The model failed, so code did its part. scripted twice gave a reply that was not the JSON asked for.</li><li><strong>Note:</strong> This run is late: it was due today 08:00, and was caught up at 08:02.</li></ul>
<blockquote>“The harbour bridge reopened in March after 14 months of repairs to its steel deck.” (127.0.0.1) [1]</blockquote>
<blockquote>“Cyclists get a separate lane on the eastern side of the harbour bridge.” (127.0.0.1) [2]</blockquote>
<blockquote>“Tolls on the harbour bridge will rise from 3 euros to 4 euros in the autumn.” (127.0.0.1) [2]</blockquote>
<blockquote>“Engineers replaced 212 rusted cables on the harbour bridge during the winter closure.” (127.0.0.1) [1]</blockquote>
<blockquote>“Shopkeepers near the harbour bridge lost a third of their trade while traffic was diverted.” (127.0.0.1) [2]</blockquote>
<blockquote>“The harbour bridge now carries about 40,000 vehicles on an ordinary weekday.” (127.0.0.1) [1]</blockquote>
<h2>Sources</h2>
<ul><li>[1] <a href="http://127.0.0.1:43259/bridge" rel="noopener noreferrer">Harbour bridge reopens</a>, 127.0.0.1</li><li>[2] <a href="http://127.0.0.1:43259/tolls" rel="noopener noreferrer">Harbour bridge tolls rise</a>, 127.0.0.1</li></ul>
<h2>Your review</h2>
<p>Checked sentences stay close to their source&#x27;s wording: make them yours before you publish. Edit this file, then tick a box, or run daybreak approve 3 or daybreak reject 3.</p>
<p><em>scripted · 488 tokens · 2.4 s</em></p>');
INSERT INTO interactions VALUES (4, 'briefing', '2024-03-04T08:02:05+00:00', '{}', 'MORNING BRIEFING — 2024-03-04 08:02

  - Warning: The model failed, so code did its part. scripted twice gave a reply that was not the
    JSON asked for.
  - Note: This run is late: it was due today 08:00, and was caught up at 08:02.

SINCE THE LAST BRIEFING
  - The draft run of today 08:02 was incomplete. The model failed, so code did its part. scripted
    twice gave a reply that was not the JSON asked for.

Nothing is overdue. You have 1 task due today: “Renew the passport”. Your top priority is “Renew the
passport”.

DUE TODAY (1)
  Renew the passport

THE COMING WEEK
  Fri 8  due: Book the café

TOP STORIES
  - Library opens on Sundays <http://127.0.0.1:43259/library>
  - Football final is postponed <http://127.0.0.1:43259/football>
  - Orchard plants pear trees <http://127.0.0.1:43259/orchard>

WAITING FOR YOUR REVIEW
  - harbour bridge (draft_20240304_harbour-bridge.md)

scripted · 90 tokens · 0.0 s
', 0, 'degraded', '2024-03-04', 0, 0.038349767999989126, '@HOME@/output/briefing_20240304.txt', '["The model failed, so code did its part. scripted twice gave a reply that was not the JSON asked for."]', '{"date": "2024-03-04", "time": "08:02", "trouble": ["The draft run of today 08:02 was incomplete. The model failed, so code did its part. scripted twice gave a reply that was not the JSON asked for."], "summary": "Nothing is overdue. You have 1 task due today: “Renew the passport”. Your top priority is “Renew the passport”.", "open": 2, "overdue": [], "due_today": [{"title": "Renew the passport", "due": "2024-03-04", "priority": null, "days_late": 0}], "top": {"title": "Renew the passport", "due": "2024-03-04", "priority": null, "days_late": 0}, "events": [], "free": [], "coming_week": [{"day": "2024-03-08", "title": "Book the café", "start": null}], "changes": [], "changes_since": null, "weather": null, "unreadable": [], "stories": [{"title": "Library opens on Sundays", "url": "http://127.0.0.1:43259/library"}, {"title": "Football final is postponed", "url": "http://127.0.0.1:43259/football"}, {"title": "Orchard plants pear trees", "url": "http://127.0.0.1:43259/orchard"}], "drafts": [{"title": "harbour bridge", "file": "draft_20240304_harbour-bridge.md"}], "id": 4, "file": "@HOME@/output/briefing_20240304.txt", "warnings": ["The model failed, so code did its part. scripted twice gave a reply that was not the JSON asked for."], "hints": ["This run is late: it was due today 08:00, and was caught up at 08:02."], "model": {"name": "scripted", "calls": 2, "tokens": 90, "kept": 0, "replaced": 0, "schema_calls": 1, "repairs": 1, "seconds": 0.034}}', '<h1>MORNING BRIEFING — 2024-03-04 08:02</h1>
<ul><li><strong>Warning:</strong> The model failed, so code did its part. scripted twice gave a reply that was not the JSON asked for.</li><li><strong>Note:</strong> This run is late: it was due today 08:00, and was caught up at 08:02.</li></ul>
<h2>SINCE THE LAST BRIEFING</h2>
<ul><li>The draft run of today 08:02 was incomplete. The model failed, so code did its part. scripted twice gave a reply that was not the JSON asked for.</li></ul>
<p>Nothing is overdue. You have 1 task due today: “Renew the passport”. Your top priority is “Renew the passport”.</p>
<h2>DUE TODAY (1)</h2>
<table><tr><td>Renew the passport</td></tr></table>
<h2>THE COMING WEEK</h2>
<table><tr><td>Fri 8</td><td>due: Book the café</td></tr></table>
<h2>TOP STORIES</h2>
<ul><li><a href="http://127.0.0.1:43259/library" rel="noopener noreferrer">Library opens on Sundays</a></li><li><a href="http://127.0.0.1:43259/football" rel="noopener noreferrer">Football final is postponed</a></li><li><a href="http://127.0.0.1:43259/orchard" rel="noopener noreferrer">Orchard plants pear trees</a></li></ul>
<h2>WAITING FOR YOUR REVIEW</h2>
<ul><li>harbour bridge (draft_20240304_harbour-bridge.md)</li></ul>
<p><em>scripted · 90 tokens · 0.0 s</em></p>');
INSERT INTO interactions VALUES (5, 'garden', '2024-03-04T09:00:01+00:00', '{}', '# garden — 2024-03-04

## New notes

- The beans are sown.

## In short

The beans are sown.

*scripted · 15 tokens · 0.1 s*
', 0, 'complete', '2024-03-04', 0, 0.053415419000003794, '@HOME@/output/garden_20240304.md', '[]', '{"agent": "garden", "date": "2024-03-04", "text": "## New notes\n- The beans are sown.\n## In short\nThe beans are sown.\n", "id": 5, "file": "@HOME@/output/garden_20240304.md", "warnings": [], "hints": [], "model": {"name": "scripted", "calls": 1, "tokens": 15, "kept": 0, "replaced": 0, "schema_calls": 0, "repairs": 0, "seconds": 0.015}}', '<h1>garden — 2024-03-04</h1>
<h2>New notes</h2>
<ul><li>The beans are sown.</li></ul>
<h2>In short</h2>
<p>The beans are sown.</p>
<p><em>scripted · 15 tokens · 0.1 s</em></p>');
INSERT INTO interactions VALUES (6, 'research', '2024-03-04T09:10:00+00:00', '{"question": "How many cables were replaced on the harbour bridge?"}', '# How many cables were replaced on the harbour bridge?

## Answer

**212**. “Engineers replaced 212 rusted cables on the harbour bridge during the winter closure.” [\[1\]](http://127.0.0.1:43259/bridge#:~:text=Engineers%20replaced%20212%20rusted%20cables,bridge%20during%20the%20winter%20closure.)

## Executive summary

1 finding from 1 source. None is borne out by a second source, and none is disputed.

## Key findings

- “Engineers replaced 212 rusted cables on the harbour bridge during the winter closure.” — 127.0.0.1 [\[1\]](http://127.0.0.1:43259/bridge#:~:text=Engineers%20replaced%20212%20rusted%20cables,bridge%20during%20the%20winter%20closure.)

## Sources

| No. | Source | Publisher | Reliability |
| --- | --- | --- | --- |
| 1 | [Harbour bridge reopens](http://127.0.0.1:43259/bridge) | 127.0.0.1 | 0.40: publisher not rated, very short, undated |

## What was searched

Sources: web had results. 2 pages read. The searches:

- How many cables were replaced on the harbour bridge?

## Limitations

- No second source was found that says the same as the first finding.
- Quotes are checked against their pages. Whether a page is right is not checked.

*scripted · 37 tokens · 1 of 1 sentence passed the check · 1.0 s*
', 0, 'complete', '2024-03-04', 0, 1.0452038199999834, '@HOME@/output/report_20240304_how-many-cables-were-replaced-on-the-harbour-bridg-e8e506.md', '[]', '{"findings": [{"quote": "Engineers replaced 212 rusted cables on the harbour bridge during the winter closure.", "sources": [1], "text": "Engineers replaced 212 rusted cables on the harbour bridge during the winter closure.", "supporting": []}], "sources": [{"n": 1, "title": "Harbour bridge reopens", "url": "http://127.0.0.1:43259/bridge", "site": "127.0.0.1", "published": null, "reliability": 0.4, "reasons": ["publisher not rated", "very short", "undated"], "copies": []}], "contradictions": [], "answer": "212. “Engineers replaced 212 rusted cables on the harbour bridge during the winter closure.”", "short_answer": "212", "summary": [], "question": "How many cables were replaced on the harbour bridge?", "limitations": ["No second source was found that says the same as the first finding.", "Quotes are checked against their pages. Whether a page is right is not checked."], "searched": {"queries": ["How many cables were replaced on the harbour bridge?"], "sources": {"web": "found"}, "pages": 2, "copies": 0}, "id": 6, "file": "@HOME@/output/report_20240304_how-many-cables-were-replaced-on-the-harbour-bridg-e8e506.md", "warnings": [], "hints": [], "model": {"name": "scripted", "calls": 1, "tokens": 37, "kept": 1, "replaced": 0, "schema_calls": 1, "repairs": 0, "seconds": 0.098}}', '<h1>How many cables were replaced on the harbour bridge?</h1>
<h2>Answer</h2>
<p><strong>212</strong>. “Engineers replaced 212 rusted cables on the harbour bridge during the winter closure.” <a href="http://127.0.0.1:43259/bridge#:~:text=Engineers%20replaced%20212%20rusted%20cables,bridge%20during%20the%20winter%20closure." rel="noopener noreferrer">[1]</a></p>
<h2>Executive summary</h2>
<p>1 finding from 1 source. None is borne out by a second source, and none is disputed.</p>
<h2>Key findings</h2>
<ul><li>“Engineers replaced 212 rusted cables on the harbour bridge during the winter closure.” — 127.0.0.1 <a href="http://127.0.0.1:43259/bridge#:~:text=Engineers%20replaced%20212%20rusted%20cables,bridge%20during%20the%20winter%20closure." rel="noopener noreferrer">[1]</a></li></ul>
<h2>Sources</h2>
<table><tr><th>No.</th><th>Source</th><th>Publisher</th><th>Reliability</th></tr><tr><td>1</td><td><a href="http://127.0.0.1:43259/bridge" rel="noopener noreferrer">Harbour bridge reopens</a></td><td>127.0.0.1</td><td>0.40: publisher not rated, very short, undated</td></tr></table>
<h2>What was searched</h2>
<p>Sources: web had results. 2 pages read. The searches:</p>
<ul><li>How many cables were replaced on the harbour bridge?</li></ul>
<h2>Limitations</h2>
<ul><li>No second source was found that says the same as the first finding.</li><li>Quotes are checked against their pages. Whether a page is right is not checked.</li></ul>
<p><em>scripted · 37 tokens · 1 of 1 sentence passed the check · 1.0 s</em></p>');
INSERT INTO interactions VALUES (7, 'draft', '2024-03-04T09:20:01+00:00', '{}', '# island ferry

- **Warning:** The model failed, so code did its part. scripted twice gave a reply that was not the JSON asked for.

> “The island ferry switched to batteries in June, ending decades of diesel crossings.” (127.0.0.1) [1]

> “Charging the island ferry takes 9 minutes at the northern pier between trips.” (127.0.0.1) [1]

## Sources

- [1] [Island ferry goes electric](http://127.0.0.1:43259/ferry), 127.0.0.1

## Your review

Checked sentences stay close to their source''s wording: make them yours before you publish. Edit this file, then tick a box, or run daybreak approve 7 or daybreak reject 7.

- [ ] Approve: learn my voice from this text, as I have edited it <!-- draft:approve -->
- [ ] Reject: don''t bring this topic back <!-- draft:reject -->

*scripted · 241 tokens · 9.0 s*
', 1, 'degraded', '2024-03-04', 0, 9.031593345999994, '@HOME@/output/draft_20240304_island-ferry.md', '["The model failed, so code did its part. scripted twice gave a reply that was not the JSON asked for."]', '{"topic": "island ferry", "format": "blog", "title": "island ferry", "text": "“The island ferry switched to batteries in June, ending decades of diesel crossings.” (127.0.0.1) [1]\n\n“Charging the island ferry takes 9 minutes at the northern pier between trips.” (127.0.0.1) [1]", "sources": [{"n": 1, "title": "Island ferry goes electric", "url": "http://127.0.0.1:43259/ferry", "site": "127.0.0.1", "published": null, "reliability": 0.4, "reasons": ["publisher not rated", "very short", "undated"], "copies": []}], "unverified": [], "id": 7, "file": "@HOME@/output/draft_20240304_island-ferry.md", "warnings": ["The model failed, so code did its part. scripted twice gave a reply that was not the JSON asked for."], "hints": [], "model": {"name": "scripted", "calls": 6, "tokens": 241, "kept": 0, "replaced": 0, "schema_calls": 1, "repairs": 1, "seconds": 6.883}}', '<h1>island ferry</h1>
<ul><li><strong>Warning:</strong> The model failed, so code did its part. scripted twice gave a reply that was not the JSON asked for.</li></ul>
<blockquote>“The island ferry switched to batteries in June, ending decades of diesel crossings.” (127.0.0.1) [1]</blockquote>
<blockquote>“Charging the island ferry takes 9 minutes at the northern pier between trips.” (127.0.0.1) [1]</blockquote>
<h2>Sources</h2>
<ul><li>[1] <a href="http://127.0.0.1:43259/ferry" rel="noopener noreferrer">Island ferry goes electric</a>, 127.0.0.1</li></ul>
<h2>Your review</h2>
<p>Checked sentences stay close to their source&#x27;s wording: make them yours before you publish. Edit this file, then tick a box, or run daybreak approve 7 or daybreak reject 7.</p>
<p><em>scripted · 241 tokens · 9.0 s</em></p>');
INSERT INTO interactions VALUES (8, 'draft', '2024-03-04T09:30:00+00:00', '{}', '# bridge tolls

- **Warning:** The model failed, so code did its part. scripted twice gave a reply that was not the JSON asked for.

> “Tolls on the harbour bridge will rise from 3 euros to 4 euros in the autumn.” (127.0.0.1) [1]

> “Cyclists get a separate lane on the eastern side of the harbour bridge.” (127.0.0.1) [1]

> “Shopkeepers near the harbour bridge lost a third of their trade while traffic was diverted.” (127.0.0.1) [1]

## Sources

- [1] [Harbour bridge tolls rise](http://127.0.0.1:43259/tolls), 127.0.0.1

## Your review

Checked sentences stay close to their source''s wording: make them yours before you publish. Edit this file, then tick a box, or run daybreak approve 8 or daybreak reject 8.

- [ ] Approve: learn my voice from this text, as I have edited it <!-- draft:approve -->
- [ ] Reject: don''t bring this topic back <!-- draft:reject -->

*scripted · 313 tokens · 2.5 s*
', -1, 'degraded', '2024-03-04', 0, 2.5056580599999734, '@HOME@/output/draft_20240304_bridge-tolls.md', '["The model failed, so code did its part. scripted twice gave a reply that was not the JSON asked for."]', '{"topic": "bridge tolls", "format": "blog", "title": "bridge tolls", "text": "“Tolls on the harbour bridge will rise from 3 euros to 4 euros in the autumn.” (127.0.0.1) [1]\n\n“Cyclists get a separate lane on the eastern side of the harbour bridge.” (127.0.0.1) [1]\n\n“Shopkeepers near the harbour bridge lost a third of their trade while traffic was diverted.” (127.0.0.1) [1]", "sources": [{"n": 1, "title": "Harbour bridge tolls rise", "url": "http://127.0.0.1:43259/tolls", "site": "127.0.0.1", "published": null, "reliability": 0.4, "reasons": ["publisher not rated", "very short", "undated"], "copies": []}], "unverified": [], "id": 8, "file": "@HOME@/output/draft_20240304_bridge-tolls.md", "warnings": ["The model failed, so code did its part. scripted twice gave a reply that was not the JSON asked for."], "hints": [], "model": {"name": "scripted", "calls": 6, "tokens": 313, "kept": 0, "replaced": 0, "schema_calls": 1, "repairs": 1, "seconds": 2.041}}', '<h1>bridge tolls</h1>
<ul><li><strong>Warning:</strong> The model failed, so code did its part. scripted twice gave a reply that was not the JSON asked for.</li></ul>
<blockquote>“Tolls on the harbour bridge will rise from 3 euros to 4 euros in the autumn.” (127.0.0.1) [1]</blockquote>
<blockquote>“Cyclists get a separate lane on the eastern side of the harbour bridge.” (127.0.0.1) [1]</blockquote>
<blockquote>“Shopkeepers near the harbour bridge lost a third of their trade while traffic was diverted.” (127.0.0.1) [1]</blockquote>
<h2>Sources</h2>
<ul><li>[1] <a href="http://127.0.0.1:43259/tolls" rel="noopener noreferrer">Harbour bridge tolls rise</a>, 127.0.0.1</li></ul>
<h2>Your review</h2>
<p>Checked sentences stay close to their source&#x27;s wording: make them yours before you publish. Edit this file, then tick a box, or run daybreak approve 8 or daybreak reject 8.</p>
<p><em>scripted · 313 tokens · 2.5 s</em></p>');
INSERT INTO interactions VALUES (9, 'draft', '2024-03-04T09:40:01+00:00', '{"topic": "cyclists on the harbour bridge", "format": "social"}', '# cyclists on the harbour bridge

> “Cyclists get a separate lane on the eastern side of the harbour bridge.” (127.0.0.1) [1]

## Sources

- [1] [Harbour bridge tolls rise](http://127.0.0.1:43259/tolls), 127.0.0.1

## Your review

Checked sentences stay close to their source''s wording: make them yours before you publish. Edit this file, then tick a box, or run daybreak approve 9 or daybreak reject 9.

- [ ] Approve: learn my voice from this text, as I have edited it <!-- draft:approve -->
- [ ] Reject: don''t bring this topic back <!-- draft:reject -->

*scripted · 58 tokens · 3.4 s*
', 0, 'complete', '2024-03-04', 0, 3.3654787219999776, '@HOME@/output/draft_20240304_cyclists-on-the-harbour-bridge.md', '[]', '{"topic": "cyclists on the harbour bridge", "format": "social", "title": "cyclists on the harbour bridge", "text": "“Cyclists get a separate lane on the eastern side of the harbour bridge.” (127.0.0.1) [1]", "sources": [{"n": 1, "title": "Harbour bridge tolls rise", "url": "http://127.0.0.1:43259/tolls", "site": "127.0.0.1", "published": null, "reliability": 0.4, "reasons": ["publisher not rated", "very short", "undated"], "copies": []}], "unverified": [], "id": 9, "file": "@HOME@/output/draft_20240304_cyclists-on-the-harbour-bridge.md", "warnings": [], "hints": [], "model": {"name": "scripted", "calls": 2, "tokens": 58, "kept": 0, "replaced": 0, "schema_calls": 0, "repairs": 0, "seconds": 2.342}}', '<h1>cyclists on the harbour bridge</h1>
<blockquote>“Cyclists get a separate lane on the eastern side of the harbour bridge.” (127.0.0.1) [1]</blockquote>
<h2>Sources</h2>
<ul><li>[1] <a href="http://127.0.0.1:43259/tolls" rel="noopener noreferrer">Harbour bridge tolls rise</a>, 127.0.0.1</li></ul>
<h2>Your review</h2>
<p>Checked sentences stay close to their source&#x27;s wording: make them yours before you publish. Edit this file, then tick a box, or run daybreak approve 9 or daybreak reject 9.</p>
<p><em>scripted · 58 tokens · 3.4 s</em></p>');
INSERT INTO interactions VALUES (10, 'ask', '2024-03-04T10:00:00+00:00', '{"question": "What is the monthly rent?", "documents": ["papers"]}', '940 euros. “The monthly rent is 940 euros.” [1]

Sources
  - [1] @HOME@/papers/lease.md

scripted · 26 tokens · 1 of 1 sentence passed the check · 0.7 s
', 0, 'complete', '2024-03-04', 0, 0.6514508309999769, NULL, '[]', '{"question": "What is the monthly rent?", "answer": "940 euros. “The monthly rent is 940 euros.”", "findings": [{"text": "940 euros", "quote": "The monthly rent is 940 euros.", "sources": [1]}], "sources": [{"n": 1, "title": "lease.md", "file": "@HOME@/papers/lease.md", "page": 1}], "tool_calls": [{"name": "search_documents", "arguments": {"query": "What is the monthly rent?"}, "error": null}], "rows": [], "id": 10, "file": null, "warnings": [], "hints": [], "model": {"name": "scripted", "calls": 1, "tokens": 26, "kept": 1, "replaced": 0, "schema_calls": 1, "repairs": 0, "seconds": 0.319}}', '<p>940 euros. “The monthly rent is 940 euros.” [1]</p>
<h2>Sources</h2>
<ul><li>[1] @HOME@/papers/lease.md</li></ul>
<p><em>scripted · 26 tokens · 1 of 1 sentence passed the check · 0.7 s</em></p>');
INSERT INTO interactions VALUES (11, 'ask', '2024-03-04T10:05:00+00:00', '{"question": "Remember that my bicycle is green"}', 'I will remember: “my bicycle is green”

Written without a language model · 0.0 s
', 0, 'complete', '2024-03-04', 0, 0.009648309999988669, NULL, '[]', '{"question": "Remember that my bicycle is green", "answer": "I will remember: “my bicycle is green”", "findings": [], "sources": [], "tool_calls": [], "rows": [], "id": 11, "file": null, "warnings": [], "hints": [], "model": {"name": "scripted", "calls": 0, "tokens": 0, "kept": 0, "replaced": 0, "schema_calls": 0, "repairs": 0, "seconds": 0}}', '<p>I will remember: “my bicycle is green”</p>
<p><em>Written without a language model · 0.0 s</em></p>');
INSERT INTO interactions VALUES (12, 'chat', '2024-03-04T10:10:00+00:00', '{"question": "What is 12 * 7?"}', '12 * 7 = 84

Written without a language model · 0.0 s
', 0, 'complete', '2024-03-04', 0, 0.027895113999989007, NULL, '[]', '{"question": "What is 12 * 7?", "answer": "12 * 7 = 84", "findings": [], "sources": [], "tool_calls": [{"name": "calculator", "arguments": {"expression": "12 * 7"}, "error": null}], "rows": [], "id": 12, "file": null, "warnings": [], "hints": [], "model": {"name": "scripted", "calls": 0, "tokens": 0, "kept": 0, "replaced": 0, "schema_calls": 0, "repairs": 0, "seconds": 0}}', '<p>12 * 7 = 84 </p>
<p><em>Written without a language model · 0.0 s</em></p>');
INSERT INTO interactions VALUES (13, 'chat', '2024-03-04T10:10:00+00:00', '{"question": "Multiply that by 2"}', '84 * 2 = 168

Written without a language model · 0.1 s
', 0, 'complete', '2024-03-04', 0, 0.12291266199997608, NULL, '[]', '{"question": "Multiply that by 2", "answer": "84 * 2 = 168", "findings": [], "sources": [], "tool_calls": [{"name": "calculator", "arguments": {"expression": "84 * 2"}, "error": null}], "rows": [], "id": 13, "file": null, "warnings": [], "hints": [], "model": {"name": "scripted", "calls": 0, "tokens": 0, "kept": 0, "replaced": 0, "schema_calls": 0, "repairs": 0, "seconds": 0}}', '<p>84 * 2 = 168 </p>
<p><em>Written without a language model · 0.1 s</em></p>');
INSERT INTO interactions VALUES (14, 'digest', '2024-03-06T08:02:00+00:00', '{}', '# Digest for Wednesday, 6 March 2024

- **Note:** This run is late: it was due today 08:00, and was caught up at 08:02.

Nothing new. 4 items read, all seen before.

*Written without a language model · 0.1 s*
', 0, 'complete', '2024-03-06', 0, 0.07291901799999323, '@HOME@/output/digest_20240306.md', '[]', '{"date": "2024-03-06", "time": "08:02", "items_read": 4, "items_new": 0, "stories_found": 0, "stories": [], "headlines": [], "id": 14, "file": "@HOME@/output/digest_20240306.md", "warnings": [], "hints": ["This run is late: it was due today 08:00, and was caught up at 08:02."], "model": {"name": "scripted", "calls": 0, "tokens": 0, "kept": 0, "replaced": 0, "schema_calls": 0, "repairs": 0, "seconds": 0}}', '<h1>Digest for Wednesday, 6 March 2024</h1>
<ul><li><strong>Note:</strong> This run is late: it was due today 08:00, and was caught up at 08:02.</li></ul>
<p>Nothing new. 4 items read, all seen before.</p>
<p><em>Written without a language model · 0.1 s</em></p>');
INSERT INTO interactions VALUES (15, 'market', '2024-03-06T08:02:00+00:00', '{}', '# Markets, Wednesday 6 March 2024

- **Note:** This run is late: it was due today 08:00, and was caught up at 08:02.

| Ticker | Close | On | 2-day change | Since | Volume |
| --- | --- | --- | --- | --- | --- |
| AAA | 110.00 | 2024-03-01 | +10.00% | 2024-02-28 | 1,000 |

![Change in percent over the period, by ticker](market_20240306_aaa-2d.svg)

## Outlook

Over the last 2 trading days AAA rose 10.00% to 110.00. AAA ended on the period''s best close.

## Headlines

No headline of the past week names these tickers.

*Closing prices from the folder “prices”. Changes count trading days and leave dividends out.*

*Written without a language model · 0.0 s*
', 0, 'complete', '2024-03-06', 0, 0.01817250400000603, '@HOME@/output/market_20240306.md', '[]', '{"date": "2024-03-06", "days": 2, "source": "the folder “prices”", "rows": [{"ticker": "AAA", "name": "", "as_of": "2024-03-01", "price": 110.0, "currency": null, "change_percent": 10.0, "since": "2024-02-28", "volume": 1000, "stale": false, "notes": []}], "outlook": "Over the last 2 trading days AAA rose 10.00% to 110.00. AAA ended on the period''s best close.", "headlines": [], "chart": "market_20240306_aaa-2d.svg", "id": 15, "file": "@HOME@/output/market_20240306.md", "warnings": [], "hints": ["This run is late: it was due today 08:00, and was caught up at 08:02."], "model": {"name": "scripted", "calls": 0, "tokens": 0, "kept": 0, "replaced": 0, "schema_calls": 0, "repairs": 0, "seconds": 0}}', '<h1>Markets, Wednesday 6 March 2024</h1>
<ul><li><strong>Note:</strong> This run is late: it was due today 08:00, and was caught up at 08:02.</li></ul>
<table><tr><th>Ticker</th><th>Close</th><th>On</th><th>2-day change</th><th>Since</th><th>Volume</th></tr><tr><td>AAA</td><td>110.00</td><td>2024-03-01</td><td>+10.00%</td><td>2024-02-28</td><td>1,000</td></tr></table>
<p><a href="market_20240306_aaa-2d.svg" rel="noopener noreferrer">Change in percent over the period, by ticker</a></p>
<h2>Outlook</h2>
<p>Over the last 2 trading days AAA rose 10.00% to 110.00. AAA ended on the period&#x27;s best close.</p>
<h2>Headlines</h2>
<p>No headline of the past week names these tickers.</p>
<p><em>Closing prices from the folder “prices”. Changes count trading days and leave dividends out.</em></p>
<p><em>Written without a language model · 0.0 s</em></p>');
INSERT INTO interactions VALUES (16, 'draft', '2024-03-06T08:02:00+00:00', '{}', '# No draft on “Library opens on Sundays”

- **Warning:** The model failed, so code did its part. scripted twice gave a reply that was not the JSON asked for.
- **Note:** This run is late: it was due today 08:00, and was caught up at 08:02.

Nothing to write from was found in: web. Try other words or sources.

*scripted · 140 tokens · 0.4 s*
', 0, 'degraded', '2024-03-06', 0, 0.4157738810000069, '@HOME@/output/draft_20240306_library-opens-on-sundays.md', '["The model failed, so code did its part. scripted twice gave a reply that was not the JSON asked for."]', '{"topic": "Library opens on Sundays", "format": "blog", "title": "No draft on “Library opens on Sundays”", "text": "", "sources": [], "unverified": [], "id": 16, "file": "@HOME@/output/draft_20240306_library-opens-on-sundays.md", "warnings": ["The model failed, so code did its part. scripted twice gave a reply that was not the JSON asked for."], "hints": ["This run is late: it was due today 08:00, and was caught up at 08:02."], "model": {"name": "scripted", "calls": 4, "tokens": 140, "kept": 0, "replaced": 0, "schema_calls": 2, "repairs": 2, "seconds": 0.245}}', '<h1>No draft on “Library opens on Sundays”</h1>
<ul><li><strong>Warning:</strong> The model failed, so code did its part. scripted twice gave a reply that was not the JSON asked for.</li><li><strong>Note:</strong> This run is late: it was due today 08:00, and was caught up at 08:02.</li></ul>
<p>Nothing to write from was found in: web. Try other words or sources.</p>
<p><em>scripted · 140 tokens · 0.4 s</em></p>');
INSERT INTO interactions VALUES (17, 'briefing', '2024-03-06T08:02:01+00:00', '{}', 'MORNING BRIEFING — 2024-03-06 08:02

  - Warning: The model failed, so code did its part. scripted twice gave a reply that was not the
    JSON asked for.
  - Note: This run is late: it was due today 08:00, and was caught up at 08:02.

SINCE THE LAST BRIEFING
  - 3 draft runs were incomplete, from Mon 4 Mar 09:20 to today 08:02. The model failed, so code did
    its part. scripted twice gave a reply that was not the JSON asked for.
  - The digest run of yesterday 08:00 was missed: the machine was off or asleep, or its scheduler
    was not running.
  - The market run of yesterday 08:00 was missed: the machine was off or asleep, or its scheduler
    was not running.
  - The draft run of yesterday 08:00 was missed: the machine was off or asleep, or its scheduler was
    not running.
  - The briefing run of yesterday 08:00 was missed: the machine was off or asleep, or its scheduler
    was not running.

You have 1 task overdue: “Renew the passport”, 2 days late. Nothing is due today. Your top priority
is “Renew the passport”.

OVERDUE (1)
  2 days late  Renew the passport

THE COMING WEEK
  Fri 8  due: Book the café

WAITING FOR YOUR REVIEW
  - cyclists on the harbour bridge (draft_20240304_cyclists-on-the-harbour-bridge.md)
  - harbour bridge (draft_20240304_harbour-bridge.md)

scripted · 94 tokens · 1.0 s
', 0, 'degraded', '2024-03-06', 0, 0.9864107600000125, '@HOME@/output/briefing_20240306.txt', '["The model failed, so code did its part. scripted twice gave a reply that was not the JSON asked for."]', '{"date": "2024-03-06", "time": "08:02", "trouble": ["3 draft runs were incomplete, from Mon 4 Mar 09:20 to today 08:02. The model failed, so code did its part. scripted twice gave a reply that was not the JSON asked for.", "The digest run of yesterday 08:00 was missed: the machine was off or asleep, or its scheduler was not running.", "The market run of yesterday 08:00 was missed: the machine was off or asleep, or its scheduler was not running.", "The draft run of yesterday 08:00 was missed: the machine was off or asleep, or its scheduler was not running.", "The briefing run of yesterday 08:00 was missed: the machine was off or asleep, or its scheduler was not running."], "summary": "You have 1 task overdue: “Renew the passport”, 2 days late. Nothing is due today. Your top priority is “Renew the passport”.", "open": 2, "overdue": [{"title": "Renew the passport", "due": "2024-03-04", "priority": null, "days_late": 2}], "due_today": [], "top": {"title": "Renew the passport", "due": "2024-03-04", "priority": null, "days_late": 2}, "events": [], "free": [], "coming_week": [{"day": "2024-03-08", "title": "Book the café", "start": null}], "changes": [], "changes_since": "2024-03-04", "weather": null, "unreadable": [], "stories": [], "drafts": [{"title": "cyclists on the harbour bridge", "file": "draft_20240304_cyclists-on-the-harbour-bridge.md"}, {"title": "harbour bridge", "file": "draft_20240304_harbour-bridge.md"}], "id": 17, "file": "@HOME@/output/briefing_20240306.txt", "warnings": ["The model failed, so code did its part. scripted twice gave a reply that was not the JSON asked for."], "hints": ["This run is late: it was due today 08:00, and was caught up at 08:02."], "model": {"name": "scripted", "calls": 2, "tokens": 94, "kept": 0, "replaced": 0, "schema_calls": 1, "repairs": 1, "seconds": 0.98}}', '<h1>MORNING BRIEFING — 2024-03-06 08:02</h1>
<ul><li><strong>Warning:</strong> The model failed, so code did its part. scripted twice gave a reply that was not the JSON asked for.</li><li><strong>Note:</strong> This run is late: it was due today 08:00, and was caught up at 08:02.</li></ul>
<h2>SINCE THE LAST BRIEFING</h2>
<ul><li>3 draft runs were incomplete, from Mon 4 Mar 09:20 to today 08:02. The model failed, so code did its part. scripted twice gave a reply that was not the JSON asked for.</li><li>The digest run of yesterday 08:00 was missed: the machine was off or asleep, or its scheduler was not running.</li><li>The market run of yesterday 08:00 was missed: the machine was off or asleep, or its scheduler was not running.</li><li>The draft run of yesterday 08:00 was missed: the machine was off or asleep, or its scheduler was not running.</li><li>The briefing run of yesterday 08:00 was missed: the machine was off or asleep, or its scheduler was not running.</li></ul>
<p>You have 1 task overdue: “Renew the passport”, 2 days late. Nothing is due today. Your top priority is “Renew the passport”.</p>
<h2>OVERDUE (1)</h2>
<table><tr><td>2 days late</td><td>Renew the passport</td></tr></table>
<h2>THE COMING WEEK</h2>
<table><tr><td>Fri 8</td><td>due: Book the café</td></tr></table>
<h2>WAITING FOR YOUR REVIEW</h2>
<ul><li>cyclists on the harbour bridge (draft_20240304_cyclists-on-the-harbour-bridge.md)</li><li>harbour bridge (draft_20240304_harbour-bridge.md)</li></ul>
<p><em>scripted · 94 tokens · 1.0 s</em></p>');
INSERT INTO interactions VALUES (18, 'broken', '2024-03-06T08:30:00+00:00', '{}', '@HOME@/agents/broken.py, line 1: RuntimeError: the shed is locked', 0, 'failed', NULL, 0, 0.04124475599996913, NULL, '[]', '{}', '');
INSERT INTO interactions VALUES (19, 'digest', '2024-03-06T09:00:01+00:00', '{}', '', 0, 'running', NULL, 0, 0.0, NULL, '[]', NULL, NULL);
CREATE TABLE model_calls (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL,
    model TEXT NOT NULL,
    prompt TEXT NOT NULL,
    reply TEXT NOT NULL,
    tokens_read INTEGER NOT NULL,
    tokens_written INTEGER NOT NULL,
    seconds REAL NOT NULL,
    error TEXT
);
INSERT INTO model_calls VALUES (1, 3, 'scripted', 'Write 4 web searches of a few words, each on a different side of this question, in the question''s language.

Question: harbour bridge', '', 23, 0, 0.020516861000004383, NULL);
INSERT INTO model_calls VALUES (2, 3, 'scripted', 'Write 4 web searches of a few words, each on a different side of this question, in the question''s language.

Question: harbour bridge

Your last reply was unusable: Invalid JSON: EOF while parsing a value at line 1 column 0. Reply with short, valid JSON.', '', 45, 0, 0.012969653999988395, NULL);
INSERT INTO model_calls VALUES (3, 3, 'scripted', 'You write a blog post from notes. You use only the facts in the notes, and write in their language.

Notes:
The harbour bridge reopened in March after 14 months of repairs to its steel deck.
Cyclists get a separate lane on the eastern side of the harbour bridge.
Tolls on the harbour bridge will rise from 3 euros to 4 euros in the autumn.

Rewrite the notes as one paragraph of short, plain sentences. Keep their names, numbers and key words. Add nothing.', '', 64, 0, 0.010031300999997939, NULL);
INSERT INTO model_calls VALUES (4, 3, 'scripted', 'You write a blog post from notes. You use only the facts in the notes, and write in their language.

Notes:
The harbour bridge reopened in March after 14 months of repairs to its steel deck.
Cyclists get a separate lane on the eastern side of the harbour bridge.
Tolls on the harbour bridge will rise from 3 euros to 4 euros in the autumn.

Give a title of at most eight words, taken from the notes, for a piece on: harbour bridge', '', 63, 0, 0.0041895090000139135, NULL);
INSERT INTO model_calls VALUES (5, 3, 'scripted', 'You write a blog post from notes. You use only the facts in the notes, and write in their language.

Notes:
The harbour bridge reopened in March after 14 months of repairs to its steel deck.
Cyclists get a separate lane on the eastern side of the harbour bridge.
Tolls on the harbour bridge will rise from 3 euros to 4 euros in the autumn.

Write one short question that asks the readers for their opinion on: harbour bridge', '', 59, 0, 0.006307978000023695, NULL);
INSERT INTO model_calls VALUES (6, 3, 'scripted', 'You write a blog post from notes. You use only the facts in the notes, and write in their language.

Notes:
The harbour bridge reopened in March after 14 months of repairs to its steel deck.
Cyclists get a separate lane on the eastern side of the harbour bridge.
Tolls on the harbour bridge will rise from 3 euros to 4 euros in the autumn.

Shorten each note to one sentence of under twenty words, using its own words.', '', 59, 0, 0.010540581000014981, NULL);
INSERT INTO model_calls VALUES (7, 3, 'scripted', 'You write a blog post from notes. You use only the facts in the notes, and write in their language.

Notes:
Engineers replaced 212 rusted cables on the harbour bridge during the winter closure.
Shopkeepers near the harbour bridge lost a third of their trade while traffic was diverted.
The harbour bridge now carries about 40,000 vehicles on an ordinary weekday.

Rewrite the notes as one paragraph of short, plain sentences. Keep their names, numbers and key words. Add nothing.', '', 60, 0, 0.004621333000017103, NULL);
INSERT INTO model_calls VALUES (8, 3, 'scripted', 'You write a blog post from notes. You use only the facts in the notes, and write in their language.

Notes:
Engineers replaced 212 rusted cables on the harbour bridge during the winter closure.
Shopkeepers near the harbour bridge lost a third of their trade while traffic was diverted.
The harbour bridge now carries about 40,000 vehicles on an ordinary weekday.

Give a heading of two to four words, taken from the notes, that names what they have in common.', '', 60, 0, 0.006338864000014155, NULL);
INSERT INTO model_calls VALUES (9, 3, 'scripted', 'You write a blog post from notes. You use only the facts in the notes, and write in their language.

Notes:
Engineers replaced 212 rusted cables on the harbour bridge during the winter closure.
Shopkeepers near the harbour bridge lost a third of their trade while traffic was diverted.
The harbour bridge now carries about 40,000 vehicles on an ordinary weekday.

Shorten each note to one sentence of under twenty words, using its own words.', '', 55, 0, 0.008616992000014534, NULL);
INSERT INTO model_calls VALUES (10, 4, 'scripted', 'Write a morning briefing with one short sentence for each line below. Keep titles and numbers exactly. Add nothing.

- 1 task due today: ''Renew the passport''
- top priority is ''Renew the passport''', '', 34, 0, 0.030264539999990347, NULL);
INSERT INTO model_calls VALUES (11, 4, 'scripted', 'Write a morning briefing with one short sentence for each line below. Keep titles and numbers exactly. Add nothing.

- 1 task due today: ''Renew the passport''
- top priority is ''Renew the passport''

Your last reply was unusable: Invalid JSON: EOF while parsing a value at line 1 column 0. Reply with short, valid JSON.', '', 56, 0, 0.0039031709999903796, NULL);
INSERT INTO model_calls VALUES (12, 5, 'scripted', 'Sum up these notes in one sentence.

The beans are sown.', 'The beans are sown.', 11, 4, 0.014632613999992827, NULL);
INSERT INTO model_calls VALUES (13, 6, 'scripted', 'Harbour bridge reopens: Engineers replaced 212 rusted cables on the harbour bridge during the winter closure.

Question: How many cables were replaced on the harbour bridge?
Answer with a few words copied from the text.', '{"answer": "212"}', 35, 2, 0.008259567000010293, NULL);
INSERT INTO model_calls VALUES (14, 7, 'scripted', 'Write 4 web searches of a few words, each on a different side of this question, in the question''s language.

Question: island ferry', '', 23, 0, 3.4849495320000017, NULL);
INSERT INTO model_calls VALUES (15, 7, 'scripted', 'Write 4 web searches of a few words, each on a different side of this question, in the question''s language.

Question: island ferry

Your last reply was unusable: Invalid JSON: EOF while parsing a value at line 1 column 0. Reply with short, valid JSON.', '', 45, 0, 0.025363209000005327, NULL);
INSERT INTO model_calls VALUES (16, 7, 'scripted', 'You write a blog post from notes. You use only the facts in the notes, and write in their language.

Notes:
The island ferry switched to batteries in June, ending decades of diesel crossings.
Charging the island ferry takes 9 minutes at the northern pier between trips.

Rewrite the notes as one paragraph of short, plain sentences. Keep their names, numbers and key words. Add nothing.', '', 46, 0, 0.19761282700000038, NULL);
INSERT INTO model_calls VALUES (17, 7, 'scripted', 'You write a blog post from notes. You use only the facts in the notes, and write in their language.

Notes:
The island ferry switched to batteries in June, ending decades of diesel crossings.
Charging the island ferry takes 9 minutes at the northern pier between trips.

Give a title of at most eight words, taken from the notes, for a piece on: island ferry', '', 45, 0, 0.010009798999988107, NULL);
INSERT INTO model_calls VALUES (18, 7, 'scripted', 'You write a blog post from notes. You use only the facts in the notes, and write in their language.

Notes:
The island ferry switched to batteries in June, ending decades of diesel crossings.
Charging the island ferry takes 9 minutes at the northern pier between trips.

Write one short question that asks the readers for their opinion on: island ferry', '', 41, 0, 0.010766427999953976, NULL);
INSERT INTO model_calls VALUES (19, 7, 'scripted', 'You write a blog post from notes. You use only the facts in the notes, and write in their language.

Notes:
The island ferry switched to batteries in June, ending decades of diesel crossings.
Charging the island ferry takes 9 minutes at the northern pier between trips.

Shorten each note to one sentence of under twenty words, using its own words.', '', 41, 0, 0.006494747000033385, NULL);
INSERT INTO model_calls VALUES (20, 8, 'scripted', 'Write 4 web searches of a few words, each on a different side of this question, in the question''s language.

Question: bridge tolls', '', 23, 0, 0.18689811600000894, NULL);
INSERT INTO model_calls VALUES (21, 8, 'scripted', 'Write 4 web searches of a few words, each on a different side of this question, in the question''s language.

Question: bridge tolls

Your last reply was unusable: Invalid JSON: EOF while parsing a value at line 1 column 0. Reply with short, valid JSON.', '', 45, 0, 1.788732211000024, NULL);
INSERT INTO model_calls VALUES (22, 8, 'scripted', 'You write a blog post from notes. You use only the facts in the notes, and write in their language.

Notes:
Tolls on the harbour bridge will rise from 3 euros to 4 euros in the autumn.
Cyclists get a separate lane on the eastern side of the harbour bridge.
Shopkeepers near the harbour bridge lost a third of their trade while traffic was diverted.

Rewrite the notes as one paragraph of short, plain sentences. Keep their names, numbers and key words. Add nothing.', '', 64, 0, 0.008777551999969546, NULL);
INSERT INTO model_calls VALUES (23, 8, 'scripted', 'You write a blog post from notes. You use only the facts in the notes, and write in their language.

Notes:
Tolls on the harbour bridge will rise from 3 euros to 4 euros in the autumn.
Cyclists get a separate lane on the eastern side of the harbour bridge.
Shopkeepers near the harbour bridge lost a third of their trade while traffic was diverted.

Give a title of at most eight words, taken from the notes, for a piece on: bridge tolls', '', 63, 0, 0.007440717999998014, NULL);
INSERT INTO model_calls VALUES (24, 8, 'scripted', 'You write a blog post from notes. You use only the facts in the notes, and write in their language.

Notes:
Tolls on the harbour bridge will rise from 3 euros to 4 euros in the autumn.
Cyclists get a separate lane on the eastern side of the harbour bridge.
Shopkeepers near the harbour bridge lost a third of their trade while traffic was diverted.

Write one short question that asks the readers for their opinion on: bridge tolls', '', 59, 0, 0.007283123000036085, NULL);
INSERT INTO model_calls VALUES (25, 8, 'scripted', 'You write a blog post from notes. You use only the facts in the notes, and write in their language.

Notes:
Tolls on the harbour bridge will rise from 3 euros to 4 euros in the autumn.
Cyclists get a separate lane on the eastern side of the harbour bridge.
Shopkeepers near the harbour bridge lost a third of their trade while traffic was diverted.

Shorten each note to one sentence of under twenty words, using its own words.', '', 59, 0, 0.004639669999960461, NULL);
INSERT INTO model_calls VALUES (26, 9, 'scripted', 'You write a social media post from notes. You use only the facts in the notes, and write in their language.
Write sentences of about 15 words.
Match the tone of this sample, but take nothing from it: I like the quiet of the new boat, and I take it whenever I can.

Notes:
Cyclists get a separate lane on the eastern side of the harbour bridge.

Rewrite the note as one short, plain sentence. Keep its names and key words. Add nothing.', '', 30, 0, 0.011372273000006317, NULL);
INSERT INTO model_calls VALUES (27, 9, 'scripted', 'You write a social media post from notes. You use only the facts in the notes, and write in their language.
Write sentences of about 15 words.
Match the tone of this sample, but take nothing from it: I like the quiet of the new boat, and I take it whenever I can.

Notes:
Cyclists get a separate lane on the eastern side of the harbour bridge.

Shorten each note to one sentence of under twenty words, using its own words.', '', 28, 0, 0.007142833999978393, NULL);
INSERT INTO model_calls VALUES (28, 10, 'scripted', 'lease Rent: The monthly rent is 940 euros.

Question: What is the monthly rent?
Answer with a few words copied from the text.', '{"answer": "940 euros"}', 23, 3, 0.0037091439999699105, NULL);
INSERT INTO model_calls VALUES (29, 16, 'scripted', 'Write 4 web searches of a few words, each on a different side of this question, in the question''s language.

Question: Library opens on Sundays', '', 25, 0, 0.05615712899998471, NULL);
INSERT INTO model_calls VALUES (30, 16, 'scripted', 'Write 4 web searches of a few words, each on a different side of this question, in the question''s language.

Question: Library opens on Sundays

Your last reply was unusable: Invalid JSON: EOF while parsing a value at line 1 column 0. Reply with short, valid JSON.', '', 47, 0, 0.03895919699999695, NULL);
INSERT INTO model_calls VALUES (31, 16, 'scripted', 'Translate the main subject of this question into English, as a web search of two or three words.

Question: Library opens on Sundays', '', 23, 0, 0.0733809990000509, NULL);
INSERT INTO model_calls VALUES (32, 16, 'scripted', 'Translate the main subject of this question into English, as a web search of two or three words.

Question: Library opens on Sundays

Your last reply was unusable: Invalid JSON: EOF while parsing a value at line 1 column 0. Reply with short, valid JSON.', '', 45, 0, 0.07693370399999822, NULL);
INSERT INTO model_calls VALUES (33, 17, 'scripted', 'Write a morning briefing with one short sentence for each line below. Keep titles and numbers exactly. Add nothing.

- 1 task overdue: ''Renew the passport'', 2 days late
- top priority is ''Renew the passport''', '', 36, 0, 0.4153294390000042, NULL);
INSERT INTO model_calls VALUES (34, 17, 'scripted', 'Write a morning briefing with one short sentence for each line below. Keep titles and numbers exactly. Add nothing.

- 1 task overdue: ''Renew the passport'', 2 days late
- top priority is ''Renew the passport''

Your last reply was unusable: Invalid JSON: EOF while parsing a value at line 1 column 0. Reply with short, valid JSON.', '', 58, 0, 0.564914162999969, NULL);
CREATE TABLE agent_state (agent TEXT PRIMARY KEY, data TEXT NOT NULL);
INSERT INTO agent_state VALUES ('garden', '{"seen": ["The beans are sown."]}');
INSERT INTO agent_state VALUES ('.upkeep', '{"pruned": "2024-03-06"}');
INSERT INTO agent_state VALUES ('briefing', '{"tasks @HOME@/tasks.json": {"2024-03-04": {"open": {"Renew the passport": ["2024-03-04"], "Book the caf\u00e9": ["2024-03-08"]}, "done": {}, "cancelled": {}, "whole": true}, "2024-03-06": {"open": {"Renew the passport": ["2024-03-04"], "Book the caf\u00e9": ["2024-03-08"]}, "done": {}, "cancelled": {}, "whole": true}}}');
CREATE TABLE outputs (
    path TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    agent TEXT NOT NULL,
    UNIQUE (path, fingerprint)
);
INSERT INTO outputs VALUES ('@HOME@/output/digest_20240304.md', '00cf50560755f512ede1f729243d665b9e1f7b597c00cbada2a65e8f942aa47f', 'digest');
INSERT INTO outputs VALUES ('@HOME@/output/today.html', 'always replaced', 'edition');
INSERT INTO outputs VALUES ('@HOME@/output/editions.atom', 'always replaced', 'edition');
INSERT INTO outputs VALUES ('@HOME@/output/market_20240304_aaa-2d.svg', 'always replaced', 'attachment');
INSERT INTO outputs VALUES ('@HOME@/output/market_20240304.md', '2677f832779bd292a70fb5c5bf2f9867d6c23786fd708e81d963e353e9c32f13', 'market');
INSERT INTO outputs VALUES ('@HOME@/output/draft_20240304_harbour-bridge.md', '2f6698d346628c77007547bcccbb5ff3ac858146c59a1cfff7c502a22b980cff', 'draft');
INSERT INTO outputs VALUES ('@HOME@/output/briefing_20240304.txt', '299d5d9f81dac97322567249a1d8581775363fdc3e7fcbe6a4db118418580614', 'briefing');
INSERT INTO outputs VALUES ('@HOME@/output/garden_20240304.md', '7937c8bac5f99a0f53b283fe603deff16cabde0376c436a280f43affea27ea53', 'garden');
INSERT INTO outputs VALUES ('@HOME@/output/report_20240304_how-many-cables-were-replaced-on-the-harbour-bridg-e8e506.md', 'fa69546baa06bbb7b65d7127f7c8a91a7ac2cdaf2f15fb76bb305de68c2add17', 'research');
INSERT INTO outputs VALUES ('@HOME@/output/draft_20240304_island-ferry.md', '94a1aabe89485487eb754fad4108e7af1f625495796ce2cac48d7556a91f9175', 'draft');
INSERT INTO outputs VALUES ('@HOME@/output/draft_20240304_bridge-tolls.md', 'e83fe157818812853a022c85f556529b446fb01308d4a819a7ea1fc71f22c8be', 'draft');
INSERT INTO outputs VALUES ('@HOME@/output/draft_20240304_cyclists-on-the-harbour-bridge.md', 'ae66cda31503ba38a18b4319a9d11c7619388275603d7f3c4c7f66c9c4cb5d2e', 'draft');
INSERT INTO outputs VALUES ('@HOME@/output/digest_20240306.md', '357e64a2243111b0e3fec219ef05f580d2115a1c6fe1ea3e603871d87ed4c077', 'digest');
INSERT INTO outputs VALUES ('@HOME@/output/market_20240306_aaa-2d.svg', 'always replaced', 'attachment');
INSERT INTO outputs VALUES ('@HOME@/output/market_20240306.md', '7085cf196536427ce6764947dad178ff2711b9b940ffd8c180ab7b9a9ad9574d', 'market');
INSERT INTO outputs VALUES ('@HOME@/output/draft_20240306_library-opens-on-sundays.md', '5557fdfc938bb855de1976b65488eda35d74be75391957c39914d2dc025e8da2', 'draft');
INSERT INTO outputs VALUES ('@HOME@/output/briefing_20240306.txt', 'b56e7ca6294de248fdde4e832f2df96f516a682eb0969316f1164f6e0ad08841', 'briefing');
CREATE TABLE embeddings (key BLOB NOT NULL UNIQUE, vector BLOB NOT NULL);
INSERT INTO embeddings VALUES (X'0ea955b2c3eb330f296e83719f1ef4c9', X'00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000cdcc4c3e000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000cdcc4c3e000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000cdcc4c3e0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000cdcc4c3e00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000cdcc4c3e000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000cdcc4c3e00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000cdcccc3e00000000000000000000000000000000000000000000000000000000000000000000000000000000cdcc4c3e00000000000000000000000000000000000000000000000000000000cdcccc3e0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000cdcc4c3ecdcc4c3ecdcccc3e00000000000000000000000000000000cdcccc3e0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000');
INSERT INTO embeddings VALUES (X'f7f1f85bfb68a4765b12b24d276ec009', X'0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000a311453e0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000a311453e00000000a311453e00000000000000000000000000000000000000000000000000000000000000000000000000000000a311453e000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000a311453e0000000000000000000000000000000000000000000000000000000000000000a311453e000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000a311453e0000000000000000000000000000000000000000000000000000000000000000a311c53e000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000a311453e00000000a311c53e0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000a311c53e00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000a311453e000000000000000000000000000000000000000000000000a311453e0000000000000000000000000000000000000000a311c53e0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000a311453e00000000000000000000000000000000000000000000000000000000');
INSERT INTO embeddings VALUES (X'b1a3049d31fb2303776b21737d6b10ae', X'000000000000000000000000cd84553e0000000000000000cd84553e000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000cd84553e00000000000000000000000000000000000000000000000000000000cd84553e00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000cd84553e000000000000000000000000000000000000000000000000000000000000000000000000cd84553e00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000cd84553e00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000cd84553e000000000000000000000000000000000000000000000000cd84d53e0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000cd84553e00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000cd84553e00000000cd84d53e000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000cd84553e000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000cd84d53e00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000');
CREATE TABLE documents (
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL UNIQUE,
    stamp TEXT NOT NULL,    -- size and times: while they stand, the file is not opened
    digest TEXT NOT NULL,
    problem TEXT NOT NULL,  -- what could not be read, if anything
    embedder TEXT           -- the model behind its passages' vectors
);
INSERT INTO documents VALUES (1, '@HOME@/papers/lease.md', '143 1798775858660326867 1798775858660326867', 'c6cbf8547d62ac4780aabd3a2121d8ef556cf5be78c60f5ac09241f5e2213245', '', 'scripted-embed');
CREATE TABLE passages (
    id INTEGER PRIMARY KEY,
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    page INTEGER NOT NULL,
    heading TEXT NOT NULL,
    text TEXT NOT NULL,
    table_row TEXT          -- JSON: (header, value) for each cell
);
INSERT INTO passages VALUES (1, 1, 1, 'Lease', 'Lease', NULL);
INSERT INTO passages VALUES (2, 1, 1, 'Rent', 'The monthly rent is 940 euros.', NULL);
INSERT INTO passages VALUES (3, 1, 1, 'Rooms', 'Room: Kitchen; Area (m2): 12; Windows: 1', '[["Room", "Kitchen"], ["Area (m2)", "12"], ["Windows", "1"]]');
INSERT INTO passages VALUES (4, 1, 1, 'Rooms', 'Room: Bedroom; Area (m2): 18; Windows: 2', '[["Room", "Bedroom"], ["Area (m2)", "18"], ["Windows", "2"]]');
CREATE TABLE passage_vectors (
    passage INTEGER PRIMARY KEY REFERENCES passages ON DELETE CASCADE,
    document INTEGER NOT NULL,
    vector BLOB NOT NULL
);
INSERT INTO passage_vectors VALUES (1, 1, X'00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000003c0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000');
INSERT INTO passage_vectors VALUES (2, 1, X'0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000055350000000000000000000000000000553500000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000553555350000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000005539000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000055350000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000');
INSERT INTO passage_vectors VALUES (3, 1, X'00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000f350000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000f35000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000f350f3500000000000000000f390000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000f350000000000000000000000000000000000000000000000000000000000000000000000000000000000000f3500000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000');
INSERT INTO passage_vectors VALUES (4, 1, X'00000000000000000000000000000000000000000000000000000f3500000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000f3500000000000000000000000000000000000000000000000000000000000000000000000000000000000000000f35000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000f350f3500000000000000000f3900000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000f3500000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000');
CREATE VIRTUAL TABLE passage_terms USING fts5 (terms, tokenize = 'unicode61 remove_diacritics 0');
INSERT INTO passage_terms (rowid, terms) VALUES (1, 'leas leas leas');
INSERT INTO passage_terms (rowid, terms) VALUES (2, 'leas rent monthl rent 940 euro');
INSERT INTO passage_terms (rowid, terms) VALUES (3, 'leas room room kitche area m2 12 window 1');
INSERT INTO passage_terms (rowid, terms) VALUES (4, 'leas room room bedroo area m2 18 window 2');
CREATE TABLE chat_turns (run INTEGER PRIMARY KEY, chat INTEGER NOT NULL, data TEXT NOT NULL);
INSERT INTO chat_turns VALUES (12, 12, '{"request":"What is 12 * 7?","question":"","reply":"12 * 7 = 84","numbers":["84"],"outside":false,"private":false}');
INSERT INTO chat_turns VALUES (13, 12, '{"request":"Multiply that by 2","question":"","reply":"84 * 2 = 168","numbers":["168"],"outside":false,"private":false}');
CREATE TABLE facts (id INTEGER PRIMARY KEY, text TEXT NOT NULL UNIQUE);
INSERT INTO facts VALUES (1, 'my bicycle is green');
CREATE TABLE seen_items (
    id INTEGER PRIMARY KEY,
    link_key INTEGER,
    guid_key INTEGER,
    text_key INTEGER NOT NULL,
    feed TEXT NOT NULL,
    link TEXT NOT NULL,
    title TEXT NOT NULL,
    summary TEXT NOT NULL,
    published INTEGER,
    delivered INTEGER NOT NULL DEFAULT 0,
    last_seen INTEGER NOT NULL
);
INSERT INTO seen_items VALUES (1, 8568427161289241624, 1864509856766015610, 3335183436303548562, '49c1d6a26163e3ad', '127.0.0.1:43259/library', 'Library opens on Sundays', 'The town library will open on Sundays from April, with a reading room for children.', NULL, 1, 1709539321);
INSERT INTO seen_items VALUES (2, -3190947412260171661, 6506464783857113966, 6882591998912739237, '49c1d6a26163e3ad', '127.0.0.1:43259/orchard', 'Orchard plants pear trees', 'Volunteers planted 60 pear trees in the community orchard behind the old mill.', NULL, 1, 1709539321);
INSERT INTO seen_items VALUES (3, -7775311077622385466, 7936374915590246216, -6195818551672992278, '49c1d6a26163e3ad', '127.0.0.1:43259/football', 'Football final is postponed', 'Heavy rain flooded the pitch, so the football final moves to next month.', NULL, 1, 1709539321);
INSERT INTO seen_items VALUES (4, 2631386138316318845, 8185957149453812078, 4292760102495043831, '49c1d6a26163e3ad', '127.0.0.1:43259/comet', 'Comet visible at dusk', 'A faint comet can be seen low in the western sky shortly after sunset this week.', NULL, 1, 1709539321);
CREATE TABLE stories (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    day TEXT NOT NULL,
    added TEXT NOT NULL,
    place TEXT NOT NULL,
    title TEXT NOT NULL,
    url TEXT NOT NULL,
    summary TEXT NOT NULL,
    gist TEXT NOT NULL,
    story TEXT NOT NULL,  -- JSON, as --json prints it
    embedder TEXT NOT NULL,
    vector BLOB NOT NULL
);
INSERT INTO stories VALUES (1, 'a554d571466a', '2024-03-04', '08:02:01.554327', 'top', 'Library opens on Sundays', 'http://127.0.0.1:43259/library', 'The town library will open on Sundays from April, with a reading room for children.', 'Library opens on Sundays. The town library will open on Sundays from April, with a reading room for children.', '{"key":"a554d571466a","title":"Library opens on Sundays","summary":"The town library will open on Sundays from April, with a reading room for children.","quote":"The town library will open on Sundays from April, with a reading room for children.","quote_url":"http://127.0.0.1:43259/library","why":"New in your feeds","links":["http://127.0.0.1:43259/library"],"articles":[{"outlet":"Gazette","title":"Library opens on Sundays","url":"http://127.0.0.1:43259/library"}],"continues":null}', 'scripted-embed', X'0000000000000000000000000000000000000000000000000000000029320000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000029320000293200000000000000000000000000000000000000002932000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000293200000000000000000000000000000000293200000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000029320000000000000000000000000000000029360000000000000000000000000000000000000000000000000000000000000000000000000000000000002932000029360000000000000000000000000000000000000000000029360000000000000000000000000000000000000000000000000000000000000000000000000000000000000000293200000000000000000000000029320000000000000000000029360000000000000000000000000000000000000000000029320000000000000000000000000000');
INSERT INTO stories VALUES (2, '140ad2484667', '2024-03-04', '08:02:01.554327', 'top', 'Football final is postponed', 'http://127.0.0.1:43259/football', 'Heavy rain flooded the pitch, so the football final moves to next month.', 'Football final is postponed. Heavy rain flooded the pitch, so the football final moves to next month.', '{"key":"140ad2484667","title":"Football final is postponed","summary":"Heavy rain flooded the pitch, so the football final moves to next month.","quote":"Heavy rain flooded the pitch, so the football final moves to next month.","quote_url":"http://127.0.0.1:43259/football","why":"New in your feeds","links":["http://127.0.0.1:43259/football"],"articles":[{"outlet":"Gazette","title":"Football final is postponed","url":"http://127.0.0.1:43259/football"}],"continues":null}', 'scripted-embed', X'000000000000ac3200000000ac32000000000000000000000000000000000000000000000000000000000000ac320000000000000000000000000000ac320000000000000000000000000000000000000000000000000000000000000000000000000000ac32000000000000000000000000000000000000ac320000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000ac320000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000ac32000000000000000000000000ac3600000000000000000000000000000000000000000000000000000000ac320000000000000000000000000000000000000000000000000000000000000000000000000000000000000000ac320000ac36000000000000000000000000000000000000000000000000000000000000000000000000ac32000000000000000000000000000000000000000000000000ac360000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000');
INSERT INTO stories VALUES (3, 'b8b2e190332b', '2024-03-04', '08:02:01.554327', 'top', 'Orchard plants pear trees', 'http://127.0.0.1:43259/orchard', 'Volunteers planted 60 pear trees in the community orchard behind the old mill.', 'Orchard plants pear trees. Volunteers planted 60 pear trees in the community orchard behind the old mill.', '{"key":"b8b2e190332b","title":"Orchard plants pear trees","summary":"Volunteers planted 60 pear trees in the community orchard behind the old mill.","quote":"Volunteers planted 60 pear trees in the community orchard behind the old mill.","quote_url":"http://127.0.0.1:43259/orchard","why":"New in your feeds","links":["http://127.0.0.1:43259/orchard"],"articles":[{"outlet":"Gazette","title":"Orchard plants pear trees","url":"http://127.0.0.1:43259/orchard"}],"continues":null}', 'scripted-embed', X'0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000663200000000000000000000000000000000000000000000000000000000000066320000000000000000000000000000000000000000000000006632000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000006632000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000066320000000000000000000000000000000000000000000000006632000000000000000000000000000000000000000000000000000000000000000000000000000066360000000000000000000000000000000000000000663200000000000000000000000000006636000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000006632663266360000000000000000663600000000000000000000000000000000000000000000000000000000000000000000000000000000');
INSERT INTO stories VALUES (4, '3c9008c3031a', '2024-03-04', '08:02:01.554327', 'top', 'Comet visible at dusk', 'http://127.0.0.1:43259/comet', 'A faint comet can be seen low in the western sky shortly after sunset this week.', 'Comet visible at dusk. A faint comet can be seen low in the western sky shortly after sunset this week.', '{"key":"3c9008c3031a","title":"Comet visible at dusk","summary":"A faint comet can be seen low in the western sky shortly after sunset this week.","quote":"A faint comet can be seen low in the western sky shortly after sunset this week.","quote_url":"http://127.0.0.1:43259/comet","why":"New in your feeds","links":["http://127.0.0.1:43259/comet"],"articles":[{"outlet":"Gazette","title":"Comet visible at dusk","url":"http://127.0.0.1:43259/comet"}],"continues":null}', 'scripted-embed', X'000000000000000000000000d332000000000000000000000000d33200000000000000000000000000000000d3320000d33200000000000000000000000000000000000000000000000000000000d3320000000000000000000000000000000000000000000000000000d332000000000000000000000000d3320000000000000000d3320000d3320000000000000000000000000000000000000000d3320000000000000000000000000000000000000000d3320000000000000000000000000000d3360000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000d3320000000000000000000000000000000000000000000000000000000000000000000000000000d332000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000d3320000000000000000000000000000000000000000d332000000000000000000000000d3320000000000000000000000000000000000000000000000000000000000000000000000000000d33200000000000000000000000000000000d3320000000000000000000000000000000000000000000000000000000000000000');
CREATE TABLE digest_journal (part TEXT PRIMARY KEY, content BLOB NOT NULL);
INSERT INTO digest_journal VALUES ('items', X'5b7b226974656d223a7b227469746c65223a224e69676874207472616d207374617274732072756e6e696e67222c226c696e6b223a22687474703a2f2f3132372e302e302e313a34333235392f7472616d222c2273756d6d617279223a2241206e69676874207472616d206e6f77206c696e6b73207468652073746174696f6e20616e642074686520686f73706974616c2065766572792068616c6620686f757220756e74696c206461776e2e222c226f75746c6574223a2247617a65747465222c227075626c6973686564223a6e756c6c2c2266656564223a2234396331643661323631363365336164222c2267756964223a2267617a657474652d7472616d222c226f726967696e223a22687474703a2f2f3132372e302e302e313a34333235392f666565642e786d6c222c22746f706963223a22222c226861735f70616765223a747275657d2c226d61726b223a5b393139363935393035383239383638343434362c2d363830363937303036363336323232363232362c343838333337323737323639323035393338332c2234396331643661323631363365336164222c223132372e302e302e313a34333235392f7472616d222c224e69676874207472616d207374617274732072756e6e696e67222c2241206e69676874207472616d206e6f77206c696e6b73207468652073746174696f6e20616e642074686520686f73706974616c2065766572792068616c6620686f757220756e74696c206461776e2e222c6e756c6c5d7d5d');
INSERT INTO digest_journal VALUES ('edition', X'7b226e6f77223a22323032342d30332d30365430383a30303a30302e3030353833345a222c2273746f72696573223a5b7b226b6579223a22343230303561653861656563222c22646179223a22323032342d30332d3036222c226164646564223a2230383a30303a30302e303035383334222c22706c616365223a22746f70222c227469746c65223a224e69676874207472616d207374617274732072756e6e696e67222c2275726c223a22687474703a2f2f3132372e302e302e313a34333235392f7472616d222c2273756d6d617279223a2241206e69676874207472616d206e6f77206c696e6b73207468652073746174696f6e20616e642074686520686f73706974616c2065766572792068616c6620686f757220756e74696c206461776e2e222c2267697374223a224e69676874207472616d207374617274732072756e6e696e672e2041206e69676874207472616d206e6f77206c696e6b73207468652073746174696f6e20616e642074686520686f73706974616c2065766572792068616c6620686f757220756e74696c206461776e2e222c2273746f7279223a227b5c226b65795c223a5c223432303035616538616565635c222c5c227469746c655c223a5c224e69676874207472616d207374617274732072756e6e696e675c222c5c2273756d6d6172795c223a5c2241206e69676874207472616d206e6f77206c696e6b73207468652073746174696f6e20616e642074686520686f73706974616c2065766572792068616c6620686f757220756e74696c206461776e2e5c222c5c2271756f74655c223a5c2241206e69676874207472616d206e6f77206c696e6b73207468652073746174696f6e20616e642074686520686f73706974616c2065766572792068616c6620686f757220756e74696c206461776e2e5c222c5c2271756f74655f75726c5c223a5c22687474703a2f2f3132372e302e302e313a34333235392f7472616d5c222c5c227768795c223a5c224e657720696e20796f75722066656564735c222c5c226c696e6b735c223a5b5c22687474703a2f2f3132372e302e302e313a34333235392f7472616d5c225d2c5c2261727469636c65735c223a5b7b5c226f75746c65745c223a5c2247617a657474655c222c5c227469746c655c223a5c224e69676874207472616d207374617274732072756e6e696e675c222c5c2275726c5c223a5c22687474703a2f2f3132372e302e302e313a34333235392f7472616d5c227d5d2c5c22636f6e74696e7565735c223a6e756c6c7d222c22656d626564646572223a2273637269707465642d656d626564222c22766563746f72223a22414141414141414141414141414141414141414141414141414141414141414141414141414141414141414141414141414141414141414141414141414141415a6a494141414141414141414141414141414141414141415a6a49414141414141414141414141414141414141414141414141414141414141414141414141414141426d4d674141414141414141414141414141414141414141414141414141414141414141414141414141414141414141426d4d6741414141414141475979414141414141414141414141414141415a6a4941414141414141414141414141414141414141414141414141414141414141426d4d674141414141414141414141414141414141414141414141414141414141414141414141414141414141414141426d4d6741415a6a4941414141414141414141414141414141414141414141414141414141414141414141414141414141414141414141414141414759794141414141414141414141414141414141414141414141414141414141414141414141414141414141414141414141414141426d4e674141414141414141414141414141414141414141414141414141414141414141414141414141414141414141414141414141414141414141414141414141414141415a6a4941414141414141414141414141414141414141414141414141414141414141414141414141414141414141414141414141414141414141414141414141414141414141414141414141414141415a6a494141414141414141414141414141414141414141414141414141414141414141414141414141414141414141414141414141414141414141414147593241414141414141415a6a5941414141414141414141475979414141414141414141414141414141414141414141414141414141414141414141414141414141414141413d227d5d2c226162736f72626564223a5b5d7d');
CREATE TABLE ratings (
    subject TEXT NOT NULL,  -- a link without its tracking parameters, or the key of a story that has no link
    kind TEXT NOT NULL CHECK (kind IN ('more', 'less', 'follow')),
    title TEXT NOT NULL,
    url TEXT NOT NULL,
    gist TEXT NOT NULL,
    day TEXT NOT NULL,
    PRIMARY KEY (subject, kind)
);
INSERT INTO ratings VALUES ('127.0.0.1:43259/orchard', 'follow', 'Orchard plants pear trees', 'http://127.0.0.1:43259/orchard', 'Orchard plants pear trees. Volunteers planted 60 pear trees in the community orchard behind the old mill.', '2024-03-04');
INSERT INTO ratings VALUES ('127.0.0.1:43259/library', 'more', 'Library opens on Sundays', 'http://127.0.0.1:43259/library', 'Library opens on Sundays. The town library will open on Sundays from April, with a reading room for children.', '2024-03-04');
INSERT INTO ratings VALUES ('127.0.0.1:43259/football', 'less', 'Football final is postponed', 'http://127.0.0.1:43259/football', 'Football final is postponed. Heavy rain flooded the pitch, so the football final moves to next month.', '2024-03-04');
CREATE TABLE applied_ticks (file TEXT NOT NULL, box TEXT NOT NULL, PRIMARY KEY (file, box)) WITHOUT ROWID;
INSERT INTO applied_ticks VALUES ('20240304', 'follow:b8b2e190332b');
INSERT INTO applied_ticks VALUES ('20240304', 'more:a554d571466a');
CREATE TABLE draft_reviews (
    run INTEGER PRIMARY KEY,
    ticked INTEGER NOT NULL,
    edited TEXT NOT NULL
);
INSERT INTO draft_reviews VALUES (7, 1, 'I like the quiet of the new boat, and I take it whenever I can.');
CREATE TABLE http_cache (
    key TEXT PRIMARY KEY,  -- a hash: a calendar's URL is a secret
    moved_to TEXT NOT NULL,
    headers TEXT NOT NULL,
    checked_at TEXT NOT NULL,
    size INTEGER NOT NULL,
    body BLOB NOT NULL  -- zlib
);
INSERT INTO http_cache VALUES ('3e0caba76155c474e66c99295acc3ca6e83e946a43a82b37321b1f57bb3e62ca', '', '{"Content-Type": "text/html"}', '2024-03-04T08:02:02+00:00', 137, X'78017d8f3b0ec2300c86afe213105898ac5c818d3d8d2d3992f390eb0ebd3da5418889f97f7d3f8a578d289c28a217578e0fcb928c60686abec2e064e0c6bc6298060cd3be74da2326f3928f18caed5ff45071c467d7ad39b31dbdef7a26b85f7f26a0347061c8bdd6ad15dfa17f681696d2e814bb12d4a27ac13022862f409840e1bcf40248374d74');
INSERT INTO http_cache VALUES ('46821511a1773876685fc5864f2041ece22883d6403628cb636dd43760f53b76', '', '{"Content-Type": "text/html"}', '2024-03-04T08:02:02+00:00', 142, X'78017d8f410a02310c45af920388c57d28b877a717e84c3b3690694a2652e6f696a9882bd72f9ff782d956f69853881e8d8c93bfd1a44177909aca0652e0fe2a31ec1bbac1d18deb49e2ee31a8d1dc57982f7f961d62f58f9cc0a415e08fa211f3e1f9d1c0a2b2c2b52af1091a598600daf3a83c41a5a34514e64c1c359533baead17d23dc8872c7576f198a4e50');
INSERT INTO http_cache VALUES ('91801af3ce9d4fa94ed2599e7bdc64454cb6126c9b4a900baebbcd76b09f46d3', '', '{"Content-Type": "text/html"}', '2024-03-04T08:02:02+00:00', 136, X'78017d8fc10ac3300c437fc51f301676373e8efd86db383890c4a13165fdfb950606bbec28a4872454af85508523a1672f424f335fb81448b971813ca0dbf06e4d228619c13081c5e241c89be7f504511fffe1d3c74e2fe1fd808d738354cca2447015e8d957bdc1b04ba5df11d57619e0064dde0ed59aeb1d43270cdff230c784ebd007b54a4cd1');
INSERT INTO http_cache VALUES ('5ce7e53fdc33968fdb10204ff0c0131efb6f0441ae84f034ab3e87cbddd97f94', '', '{"Content-Type": "text/html"}', '2024-03-04T08:02:02+00:00', 139, X'7801754f4b0ac32010bdca3b41a5fb41283d899a090e311a329386dcbe12a1bb6edfff51b6b578ca1c264f2656d8bfdbca868fa8c4c20886e9d085dc20c90d696cd3e529ec26a95b283fffd93a439b7f610e520de9ce4ea1223294b9a2b41352619971b21aef15ba5cd0dc762b17c2dc21e851b56fb22cda55bc3cc86d9edcafde8d39ee3ef30502bc4ab5');
INSERT INTO http_cache VALUES ('658b6e8c00b5dda7dc4a13677010a2ff80fb40b10117750325882857988dc8f2', '', '{"Content-Type": "text/html"}', '2024-03-04T09:20:06+00:00', 189, X'78017d90416a03310c45afa20394982e03c29baed2752fe0b13563118f3cc80a21b78f92292574919dd07f5f9f2facb6b688955289686c8de269b424056652bdc1d2690035caa69c31ec04869d9f7ab9454c6a9cdd87f5f3add765dce24f25e0d7847165cb950a5887299991b247b2c0f745e803480acb0285722abeef3314d7a941d63e864be380617b5cfeaa4997076bff232c9ddd7a8495e5623e257b32d2d55115d8981426b22b918017dd7e6f86bf6a61af1a9edfba03ed966e82');
INSERT INTO http_cache VALUES ('da5052c4157511e8087dadca24612125abdf1f3abe9bc0e398c350caa6c3678e', '', '{"Content-Type": "text/html"}', '2024-03-04T09:40:01+00:00', 224, X'78017590316ec3300c45afc20314951d6414bc15e8d2ad17a025c612a2500645d7f0ed4bdb6897a6f3ff7c9f783ee9a30c3e11c6c16bd642c33bca58178151729c0884ea4cdcbc3b53efceee58e3367814cdc16e7ceaffbdb3c8cfc3672248cfc81421337ca08404785312e8aff0a8aca941bdd9fc8c591a6885ac0d9a12158814eeafdecd3bf88da7cc4456b16ac160bc4b7f0159ac1a21e058c8400cfaf781b848e6e948d6ccfb7428b52d423fec274f735d0d2a928d8ae649e1dabd745d075f947615c7163254899951365889ee11b713e97e85b953a03bfc7f0346e78a1b');
INSERT INTO http_cache VALUES ('1dd10b657c70420bfa6864b628deeb005a62ece31b36d9dbf6afd21d066d1f02', '', '{"Content-Type": "text/html"}', '2024-03-04T09:40:01+00:00', 217, X'78017d91414ec4300c45afe21310215846d9b0610f17701b7762912691ed4e35b7276d0624106267c9ffbfaf6ffb646b0e3e11c6e08d2d53784599ea263009c70b81d59c158495bc1b02ef867caaf1163c8af1dc6d3e3dfe67ed5bdfc2fb09ab052c11a49f413be77ce6c022758527a04daaf67c78be8f3c7cb8d9b69607efda817c4bb57d1035128542287fa1735503ec1b9608753924dc858291604f9c7b4bc165e1197654887c25318a5f092fb739b39ac2850e8a52434123c85808ee5d08d5480a2877e448f8d56fd0dcf7b9dc389f3b1ff00933738b6b');
INSERT INTO http_cache VALUES ('4d9dbb4c4b9a32123b64c6154ce6eb4d0809621fe7a053d48e4a4c563493d56b', '', '{"Content-Type": "application/rss+xml", "ETag": "\"5-items\""}', '2024-03-06T09:00:01+00:00', 491, X'78018d944d8fd3400c86ff8ab5e7a5d92d5f621522ad908003820388fb34e374469dd891c76908bf1eb749bb955aa42897643cceebc7af674ac919f62839327dbc5baf1eeeaab20e8e0853556ad484d517f71755b12ca6cf322ab6a7d8b7b811272370879481097ef6e4dd98cf9b53a45d1554bba7a2785cbf5f3dd8f3f8f4e6f5faed87224dc9a5bdd8a672db475f6d27b157e7d871b5f4986b899d5a95d5af80a03c10cc7b6088291d2bb828001ae1169e3b89e9de3668000782ce47da82b0851a16a8434c5e9056657129501613e225e80fb1ae88872e39d20c1d3a0115c465a43c65df243dc7ae497f73ea49d1dc9974d1c3bb870b6d88046adda8b96d7b8a6a3ecc656e3044f2c720270fad756801e46766dd386b6613c9258826cb593b26f48b0c6de6fc9b9c2fc16bd0afe8f62388339e26317b033d707551eb700f998f5fa71fccd5b5bcc76c8300847f145a260d0b103f718b0afb98e326213805dfe7dd22386b32ea4db239728df50c8d21e9c11f13ad1dc1062123dae8f270326fc0ac28047937420e2c9a46708d2d41ee295b9e06336240dc2dc0fb1eb7c132c4b590d5894daaf44436f48b100f793709a7c02d407a1124633a9c6433c5bc33f9c36905378f61e06c76da54a1dd362304971a08dc0bd884c704de0dff3b86c5f93e2aecb2aafe012f97abb5');
INSERT INTO http_cache VALUES ('b017a3bb023473e1b4f1bd9f0111dfcd22085cec2c52f6b15ed6381377cb4293', '', '{}', '2024-03-06T09:00:01+00:00', 8, X'7801030000000001');
INSERT INTO http_cache VALUES ('a86ff0a4bbbdcbe51dad6630fd3fc8ead10e4fb133e926ea58656410c3f21b07', '', '{"Content-Type": "text/html"}', '2024-03-06T09:00:01+00:00', 141, X'78017d8f510e02210c44afd21348fc6f48bc8077a882db46b610286ef6f6e292e89f9fcdbc99ce20db9a3c72a4e0d1c452f45759d8c02aadd08caa35a85d55744137017413bfe5b07b1c84dc870df9fccf3a542cfe02fa4bd7bc41127d36308e9f5f265981341c37e756c428417cc5ba03537a00e75ea1ab4982409b9ed0158feedbc0cd46eed8f406bf044e45');
CREATE TABLE research_stages (
    run INTEGER NOT NULL,
    stage TEXT NOT NULL,
    request TEXT NOT NULL,
    saved_at TEXT NOT NULL,
    state BLOB NOT NULL,
    UNIQUE (run, stage)
);
INSERT INTO research_stages VALUES (3, 'plan', '6dadcf9f5ff20df899c383078c9fa18cd88dd2a6482033db19dd60cf69dec9d8', '2024-03-04T08:02:03.406090+00:00', X'7801ab562a2c4d2dca4c2d56b28a56ca482c4aca2f2d52482aca4c494f558aad0500a9710af1');
INSERT INTO research_stages VALUES (3, 'results', '6dadcf9f5ff20df899c383078c9fa18cd88dd2a6482033db19dd60cf69dec9d8', '2024-03-04T08:02:03.509015+00:00', X'7801b592b16e02310c865fc5f27c82025755bd27e8c2d6ad62c8713e62352457c7119510ef5ee7c400aae8566589e5dff6ef4f3ee3572161cad87da077d2a722d00b0f07c25d839eb566cea8ac81b0c3b73b0908a58962c6068b044b7bd5a95b2e57eb97c593bd55d76ed6cfafcb6bc30673e4692235e5bb27b89f776d46037084ad93bd07372a09ac5a38a6a83e431a4d3439960c9ac0bc4156a20003ed3f1766229bfb7db579a2dec2247ce0f8d09629a6d207ce9e06ec6209a141a5efeaee262535bc340f11680a218370262bfa93c2ac34d10d84b93645d0df344e1cc2dc16464947d8001549f3deedf56b986a9d2b5a8ef17fd7b753c8eab49ec97986dbe1984a1c0c0c9e9c448e877a27bbcb0f7398bf82');
INSERT INTO research_stages VALUES (3, 'documents', '6dadcf9f5ff20df899c383078c9fa18cd88dd2a6482033db19dd60cf69dec9d8', '2024-03-04T08:02:03.588181+00:00', X'78019592c18e13310c865fc5cab96aa7dd22c45c1112174e700384dc8967623575464eb24355f5dd71ba0b07b62b847289f25b9f673efbe2669c28bbfeebc5558dae77a194b9df6cb6bbb7ebceceb6df3fecdebcdb1c94fd446ee50a974856f711f590aac253004a6926c95690b9b4fc0fc09ee67a889c0379d74b8dd120f4b358cd974010ee71c8030b7c421d02e0584861bb8753921232a4d19acdc89aa124e0922117a2089e86e3fa9b7c908985c852ab8a38186ab7dd8156abf230e021923104cacbdebe2acb744b1696d67588295725c3def954498bf154d980682e0aecbb55d775f0488187e7362890d4b3a09e61213a7a3cafcd08cb8fd14cb8be68a5ebea1ff24b8ab1a97dc5fd2d06e5dce6f33ffa1bf615170bc77843c2a8e9040f4055d3cdf8fef96a036a0eb1967a1233f439a4f9483437f542a8f70c9bce026809ab6f8334005ba1a2275802476af771e40116cce0f991d4a666f0f7e7c136c8663d5103645b00c5421051e8f71f10da885520b3d19ee07f6dd74bf3df57ae8a12da665eaed75fe5d60c19');
INSERT INTO research_stages VALUES (3, 'evidence', '6dadcf9f5ff20df899c383078c9fa18cd88dd2a6482033db19dd60cf69dec9d8', '2024-03-04T08:02:05.586759+00:00', X'7801c594b18edb300c865f85d01c24b62f4551af45812e9ddaadc8a058744c44915c4a3a3708eedd4b397757bb3d774a507811245ad4c79ffc2faa2567c81d82aabf5fd48fe423aa5a7deb103acd7b9f18f64ce680c0e87b7468801c7cd1dc74a0db880ce5164edec52e806f25a8d7c401a2078a014244b460b039aed54a05b9adc19ca8dcad54c49ff16e9952df7b8e8225c9764fab0998b7565eea20fe4d3890b5c014105af62778004cec4796edf352d0f37f3ac5747273a46a8274e31c8b309fdc811ca2d45bea6e7523e25465059ca4ee061abdb7b8c46a124b75469a815cd6b1b13e24c639d544a8bb255bc4fbdaf9fe88d86740879adfd24c1e1d41cb09b1c90d28f29004b23608434716f3ba6da981410730f4882cb599434ea4bb73ca45d437e6cdf941246426d150cb2046d816aba228e0113b6a9e95d50e3ccbf86a3ec3807834fa3c679b0878eb1c8b301fcf8da520e37fc0ac4d104f601d11ac76f8327aa8a547d9412011eaaadb1f8633e7986874c3ebe70832c1bf2deaa29caa4bb1298a363be2e7b7dc3088ab25b672dcc5d8d79b4d59bd5f17f295f5f6a17af76173f5ceec7d34faeaebb96cf5692f65ead0a8da256b578ad192de93a5785675b1dee61d1dbccb8ef91acde07c845c4f2377483b9f2174e275f925ce8cdbc2d1f85efae6c5fc84a45a2489a35b65dbcb57fc0b668c94a0ffc73292b93cddd444ba5666f7f40b0ccc539d');
INSERT INTO research_stages VALUES (6, 'plan', '4fc6888252b3cfd6ec223ca017e0a4003f5d881dcda07b30e64b6e9ac0702508', '2024-03-04T09:10:00.556629+00:00', X'780105c1410a80201005d0ab7ce6186dda76876831ea2705d31a1389e8eebdf7cad569894da655963a706879e0d565360c1a613cb37a06d4823b1251cdd56e7096c2ce59b6ef074736186e');
INSERT INTO research_stages VALUES (6, 'results', '4fc6888252b3cfd6ec223ca017e0a4003f5d881dcda07b30e64b6e9ac0702508', '2024-03-04T09:10:00.912172+00:00', X'7801b552bb6ec3300cfc1582b391348fa2a897ae59b2752b32c8361d09952597a2e01641febd949b21459b6e851611bc3b1d4f3ce15b267694b07ec15d9c6030e1035ad3784a301113308ddeb4d4410c2096c01a6e626668d875477ac24385d649e19f509c78c21a77df302a11470a092bccecb56d45c67ab95cad1f16777a56f576b3be7f5c7e292a2a05378e248a7cfef1e0454cfdb8007bc3ad05d30b31acb630c4203641ec8b69e3388144506f9084c84347edeba2c8abfdb6d89ca8d132b23bba70d39622c6dc78972c755887ec7d8542efc5dd558b4b79ae6e4620d1fb04ec1229e9cf1466a482ae4298b9bfc60f93f37e96859ee3001ba0cc719e7b7bb96a4ce5db4c963c84ff1d5f57218991b24ca739dc1afb9843a7c1e06438b8702c7b72387f02af7accff');
INSERT INTO research_stages VALUES (6, 'documents', '4fc6888252b3cfd6ec223ca017e0a4003f5d881dcda07b30e64b6e9ac0702508', '2024-03-04T09:10:01.468391+00:00', X'78019592c18e13310c865fc5cab96aa7dd22c45c1112174e700384dc8967623575464eb24355f5dd71ba0b07b62b847289f25b9f673efbe2669c28bbfeebc5558dae77a194b9df6cb6bbb7ebceceb6df3fecdebcdb1c94fd446ee50a974856f711f590aac253004a6926c95690b9b4fc0fc09ee67a889c0379d74b8dd120f4b358cd974010ee71c8030b7c421d02e0584861bb8753921232a4d19acdc89aa124e0922117a2089e86e3fa9b7c908985c852ab8a38186ab7dd8156abf230e021923104cacbdebe2acb744b1696d67588295725c3def954498bf154d980682e0aecbb55d775f0488187e7362890d4b3a09e61213a7a3cafcd08cb8fd14cb8be68a5ebea1ff24b8ab1a97dc5fd2d06e5dce6f33ffa1bf615170bc77843c2a8e9040f4055d3cdf8fef96a036a0eb1967a1233f439a4f9483437f542a8f70c9bce026809ab6f8334005ba1a2275802476af771e40116cce0f991d4a666f0f7e7c136c8663d5103645b00c5421051e8f71f10da885520b3d19ee07f6dd74bf3df57ae8a12da665eaed75fe5d60c19');
INSERT INTO research_stages VALUES (6, 'evidence', '4fc6888252b3cfd6ec223ca017e0a4003f5d881dcda07b30e64b6e9ac0702508', '2024-03-04T09:10:01.583067+00:00', X'7801b591516ac3300c86af62fc5cd226eb18f3fb60772865388ed6085cdb93e575250c7a90ed723dc9e414baed00c52f4612faffefd7a45f310c1876599bcda4df4a64d0463f851d0600ca8a2079eb60505ddb292a99e5eb6cef21ab18148fa0464b7d2ca47ac261076a2824ebe6ce01030329e7632e048d5ee82c830eaa56bb5d68860fbea5584929128b1bd1db7e8ae0affca48336ad5840f615f8f93f04414c10b2382ee4a53d3227b35cb6dd43b392d79af55d77ffb8bc20572e9c63bbf6a5944aef318f3068138af70b4de0d1f6e8918fdaac9a75add81c45c56caed3a44264455662961def4047954781a84ec2309785c3c584738a33958b81c90ee8182fdb64c2867c0012e772b6469d4f5f37b9e8f9f45de1abc197bf8ab558f67b4b422ac9ff008625d281');
INSERT INTO research_stages VALUES (7, 'plan', '11feeec3616f9c7cc1909ae3aa05cdcbee5c9eb410f539ee65a9694febd90776', '2024-03-04T09:20:06.302432+00:00', X'7801ab562a2c4d2dca4c2d56b28a56ca2cce49cc4b51484b2d2aaa548aad050093680a34');
INSERT INTO research_stages VALUES (7, 'results', '11feeec3616f9c7cc1909ae3aa05cdcbee5c9eb410f539ee65a9694febd90776', '2024-03-04T09:20:06.380312+00:00', X'78017590b16ec3300c447f85e02cc44dd2a2a8fea09dbb15196c89b60908922b51700ac3ff5e2a5dbc149cc83bf01e6ec3ef4a99a9a0fd422ea18f1e46caf9076f06679676df505802a1c5f78301a64405289093cc0e0dd61cd4328b2cb6ebce97d7d393ced93e5f2f2f6fdddf4f8325f2b290a8f173263806425959dc4c1e24c1d08b3cb080237cd44806287a8e137872bdd7e03482576c0ae0722a45a5725288926a760d75a541d79479e2f82f963a963a042e1a8b36d6100c0add1bde41ca6dddb58f22bdb4a6b6c7778b63aad1e36e70ed736c045ad66dff05cb996f7b');
INSERT INTO research_stages VALUES (7, 'documents', '11feeec3616f9c7cc1909ae3aa05cdcbee5c9eb410f539ee65a9694febd90776', '2024-03-04T09:20:06.563874+00:00', X'78015d8fc14ec3300c865fc5cab96ad90642cb95139cb90d84d2c66dad0537721c0d54f5ddf1764008f962fdfefcc95e5d0e1316e74fabab929c77b36af65db7db3fb677563b7f7fd83f1cbb1145be5de39434a161cf25058e708b615ab000261c546830a8905e995f8745b9f689ca8cd179ae299908bfd498d71981febaca8574300e74813ea8a290c989e1a53236801c892788388468f93242b43926186429c546a57de3a739c874c5f4bf5dc3d9b68ef0495cd5baa037861731541832a1408f7a4164b06f7269ed78e28fd18e765ea5e2f6deb8ca82c15e59b7ed07a2a96e14');
INSERT INTO research_stages VALUES (7, 'evidence', '11feeec3616f9c7cc1909ae3aa05cdcbee5c9eb410f539ee65a9694febd90776', '2024-03-04T09:20:08.222156+00:00', X'7801b552c14ec3300cfd152be76aa36308ad574e70e6867a48136fb5084e491cc634eddf718ab4011237502fe98be3e7f79e8f664bec8977d9744f47f35aa2a0e9cce388403958f6b0c5940e90f7246e440f1261b02298083310c343616c00e71ee0d159af78dc82d77b0ce052ccb9b65f98c6e45892c3cad4f68d117c97ffa32ad3149328b3b2f5a7e622ed6eb469a738c84f8d629f75f60dbc1017d19395b986b5cf888961224c30a0ec111924d1f4bba83f27f92e47ddbb7879346cba56fd240935bbfbafb9eda20ac1804ee7751a4149414b4691a95b2edbd5ede24abfb65b5faf6e36cb39ea9a13cd4b70be56682a43a0ac0b603a2e21342661203b50203998ee6ab1ae88cd916bbae7ea041c0592157dd79837ac8b34aa9d7510f633ac525c5467ebbbfe34ffb124ebc9097d76eb4f1ff67ce9d3');
INSERT INTO research_stages VALUES (8, 'plan', '267e7ca57882a93b994dfd6ce00624466fdda94df50001b6233cd95e8f4375ce', '2024-03-04T09:30:02.669541+00:00', X'7801ab562a2c4d2dca4c2d56b28a564a2aca4c494f5528c9cfc929568aad050093070a2c');
INSERT INTO research_stages VALUES (8, 'results', '267e7ca57882a93b994dfd6ce00624466fdda94df50001b6233cd95e8f4375ce', '2024-03-04T09:30:02.851970+00:00', X'7801b592bf4e03310cc65fc5f27c6ae91f84b827606163431d723ddfc5224d0ec75191aabe3bceb50308ca86b2c4f667ebf34f3ee17b2161cad8be6227dc8f049a42c8b86bd0b3d6fc09953510b6f8e4a44b45e02a144a13c58c0d160956f6aa53bb5caed60f8b3b7bab76bb59df3f2e2f6a53e5c8d3446aca174fe07f1b463d708467277b0f6e5012586de190a2fa0c6900a1c9b164b308e60db21205e869ffb6a8e3cddabeda3c526761121e39deb4658aa97481b3a71edb58426850e9a3bafb52921a9e9b9b086656209cc99afea470a1fa0d42e50c2982fea471e410e6b130483ac006a8489af7de5ebf86a9f6b9a2e510ff777d3b85ac4eeb919c66b82d0ea9c4dec0e0d149e438d63bd99d3f01ac96bebd');
INSERT INTO research_stages VALUES (8, 'documents', '267e7ca57882a93b994dfd6ce00624466fdda94df50001b6233cd95e8f4375ce', '2024-03-04T09:30:02.956000+00:00', X'78019592c18e13310c865fc5cab96aa7dd22c45c1112174e700384dc8967623575464eb24355f5dd71ba0b07b62b847289f25b9f673efbe2669c28bbfeebc5558dae77a194b9df6cb6bbb7ebceceb6df3fecdebcdb1c94fd446ee50a974856f711f590aac253004a6926c95690b9b4fc0fc09ee67a889c0379d74b8dd120f4b358cd974010ee71c8030b7c421d02e0584861bb8753921232a4d19acdc89aa124e0922117a2089e86e3fa9b7c908985c852ab8a38186ab7dd8156abf230e021923104cacbdebe2acb744b1696d67588295725c3def954498bf154d980682e0aecbb55d775f0488187e7362890d4b3a09e61213a7a3cafcd08cb8fd14cb8be68a5ebea1ff24b8ab1a97dc5fd2d06e5dce6f33ffa1bf615170bc77843c2a8e9040f4055d3cdf8fef96a036a0eb1967a1233f439a4f9483437f542a8f70c9bce026809ab6f8334005ba1a2275802476af771e40116cce0f991d4a666f0f7e7c136c8663d5103645b00c5421051e8f71f10da885520b3d19ee07f6dd74bf3df57ae8a12da665eaed75fe5d60c19');
INSERT INTO research_stages VALUES (8, 'evidence', '267e7ca57882a93b994dfd6ce00624466fdda94df50001b6233cd95e8f4375ce', '2024-03-04T09:30:02.990524+00:00', X'7801b5923d4f03310c40ff8a95b9ea3742dccac20e1bea90bbf87a166972380ea5aafadf71aed0aa886e545912c7b1f392b7372d0547619d4cf5ba37ef390a9acabc44ef13c400d2217496eb98196a26b746d892f7c094105a8e1b5800668e0924c2f27b4ac773364bde84b11999a4c71b2c2d66ab9111fc941bf4c87d1f591445dbac0ea333cc7317fb37c41e394140cb7f41f99804acee103b886d49214d64eb14b8238f65deb6d4c0d62670f4812ce8aeb2ddb8e555d4c75de329498235169c84bd652b08de06fcf94eb44990032452b623eaaf2fbe8af58fe52f11d48ab3237b134c35534f487c91f1e9d23f19dc2c02aa5999bd6674227d3599cce6f7e3a98e59b55cccef1e264366d18f06a94fdb1aea73ad0fd5a13355c8de8f0ca3275b9327d9996a3a5e96884d3114694fd90c210a9417755a431dd841ea54ba7291e086b09234b1a741f6d5615885a2113542c76aabc3172a5031e0');
INSERT INTO research_stages VALUES (9, 'plan', '17c4deec0fcb35b6f4ea97d5b28fe2d09d4453a1103ecd1093b93e4694a94a58', '2024-03-04T09:40:01.375991+00:00', X'7801ab562a2c4d2dca4c2d56b28a564aae4ccec92c2e2956c8cf5328c94855c8482c4aca2f2d52482aca4c494f558aad05008b4810dd');
INSERT INTO research_stages VALUES (9, 'results', '17c4deec0fcb35b6f4ea97d5b28fe2d09d4453a1103ecd1093b93e4694a94a58', '2024-03-04T09:40:01.561162+00:00', X'7801b592bf4e03310cc65fc5f27c6ae91f84b827606163431d7277bec6224d0ec7514155df1de7d4a108ca86b2c4f267e7f32f3ee17b2161cad8be62ffd907ce9a2145504fe09d74a90874c2c39e70d7a067adca132a6b206cf1e99b0484d2443163834582a5bdead42e97abf5c3e2ceceaadd6ed6f78fcb4bc30673e4692235e5cb8ff72ecd68008ef0eca4f7e0462581d5160e29aa379fa38926c79241139837c84a1460a0fe6d6126b2b9efabcd23751626e13dc79bb64c3195ce08781ab08d258406953eaabbab94d4f0dcdc44a029840cc299ace84f0ab3d2445710e6da5fe9c3914398dbc228e9001ba022699e7b7bb91aa6fa6bae6839c4ff1ddf5621abd3ba36a7196e8b632a71303078741239eeeb9eecce5f564ac56e');
INSERT INTO research_stages VALUES (9, 'documents', '17c4deec0fcb35b6f4ea97d5b28fe2d09d4453a1103ecd1093b93e4694a94a58', '2024-03-04T09:40:02.031985+00:00', X'78019592c18e13310c865fc5cab96aa7dd22c45c1112174e700384dc8967623575464eb24355f5dd71ba0b07b62b847289f25b9f673efbe2669c28bbfeebc5558dae77a194b9df6cb6bbb7ebceceb6df3fecdebcdb1c94fd446ee50a974856f711f590aac253004a6926c95690b9b4fc0fc09ee67a889c0379d74b8dd120f4b358cd974010ee71c8030b7c421d02e0584861bb8753921232a4d19acdc89aa124e0922117a2089e86e3fa9b7c908985c852ab8a38186ab7dd8156abf230e021923104cacbdebe2acb744b1696d67588295725c3def954498bf154d980682e0aecbb55d775f0488187e7362890d4b3a09e61213a7a3cafcd08cb8fd14cb8be68a5ebea1ff24b8ab1a97dc5fd2d06e5dce6f33ffa1bf615170bc77843c2a8e9040f4055d3cdf8fef96a036a0eb1967a1233f439a4f9483437f542a8f70c9bce026809ab6f8334005ba1a2275802476af771e40116cce0f991d4a666f0f7e7c136c8663d5103645b00c5421051e8f71f10da885520b3d19ee07f6dd74bf3df57ae8a12da665eaed75fe5d60c19');
INSERT INTO research_stages VALUES (9, 'evidence', '17c4deec0fcb35b6f4ea97d5b28fe2d09d4453a1103ecd1093b93e4694a94a58', '2024-03-04T09:40:04.036786+00:00', X'7801c594c16edb300c865f85d039486c37c3305f8701bbecb4de861c148b8e8928924749f582a0ef3eca499bbaa87b5983211787a6457dfcc9ffa45a7286dc2ea8fad749fd4e3ea2aad5d7636329c4003b8ca02160af594704ab1d8277103b04d421223b086424d68eb14ef3d627862d93d9e1522d5490bf0de6d3cbcd4245fc133ff6f8d4f79ea3004885cde3e28a70efad0d4f779dde0b06b216980242cbfe007780897d80e8617d79a433a34e311ddc2cc747d79885f9e676e4103900636f758306aab2024e228181466f2dceb19ac4d29d519d819c28068df521f12b75aaab3a372b368b772fe3f44a2246dfa3133851e287e6a603dde6cb976b3878173bc16d7333344953443892619566a00583cd7eaad80bb6db549a05fbd9f97e8fd867e51c6a7e634940d4c83b163b6273d9239244d6b256434716f373db5203830e60e80159449f12bed8ad1b979c457da3b3ce0f329bcc24c3a9c51722ac8b455114f0801d359791d50e3c8b03693ec280b837fa38657b5fbd7faa3185910db8bad549395597e258146d76c4ef13679389cbee922d443c2eb1958c2ec6be5eadcaeaf3b2905f59afefaa4f5f56636636421a9df5f9b584fab41597edd0a8da256b178ad192de92a5785475b15ce7880ede65fb7cce66703e42b6632367c8341c2174e281f922ce8c6121697c2f6d7f324561a96659ceab16f2f7ef819c3d5db2fe1fc9c8e5f26a5013e9dc97cde35f88e5539d');
INSERT INTO research_stages VALUES (16, 'plan', '4f0bfb8d0c7399c0676f8155b72d874e17dce6652a4568c3e4b07e4e7b788393', '2024-03-06T08:02:01.030486+00:00', X'7801ab562a2c4d2dca4c2d56b28a56f2c94c2a4a2caa54c82f48cd2b56c8cf53082ecd4b49ac2c568aad0500282b0e8f');
INSERT INTO research_stages VALUES (16, 'results', '4f0bfb8d0c7399c0676f8155b72d874e17dce6652a4568c3e4b07e4e7b788393', '2024-03-06T08:02:01.073445+00:00', X'7801ab562a2c4d2dca4c2d56b28a56f2c94c2a4a2caa54c82f48cd2b56c8cf53082ecd4b49ac2c568ad551cac82c01a901b28a4b124b40eaab95ca539394ac9452730b4a2a956a7594ca138bf232f3d2c1ca6a0176951ed9');
INSERT INTO research_stages VALUES (16, 'documents', '4f0bfb8d0c7399c0676f8155b72d874e17dce6652a4568c3e4b07e4e7b788393', '2024-03-06T08:02:01.073697+00:00', X'7801ab562a484c4f2d56b28a8ed5512acd2b4a4d4c51b2aaaead050065fb0860');
INSERT INTO research_stages VALUES (16, 'reworded plan', '4f0bfb8d0c7399c0676f8155b72d874e17dce6652a4568c3e4b07e4e7b788393', '2024-03-06T08:02:01.233329+00:00', X'7801ab562a2c4d2dca4c2d56b28a8ead05002760052d');
INSERT INTO research_stages VALUES (16, 'evidence', '4f0bfb8d0c7399c0676f8155b72d874e17dce6652a4568c3e4b07e4e7b788393', '2024-03-06T08:02:01.233609+00:00', X'7801ab564acbcc4bc9cc4b2f56b28a8ed5512ace2f2d4a4e857292f3f34a8a125332934b32f3f3c062b5009fa6112d');
CREATE TABLE slots (
    agent TEXT NOT NULL,
    slot TEXT NOT NULL,
    state TEXT NOT NULL,
    attempts INTEGER NOT NULL,
    retry INTEGER NOT NULL,
    late INTEGER NOT NULL,
    caught_up INTEGER NOT NULL,
    run INTEGER,
    PRIMARY KEY (agent, slot)
) WITHOUT ROWID;
INSERT INTO slots VALUES ('briefing', '2024-03-04T08:00:00', 'done', 1, 0, 1, 1, 4);
INSERT INTO slots VALUES ('briefing', '2024-03-05T08:00:00', 'missed', 0, 0, 0, 0, NULL);
INSERT INTO slots VALUES ('briefing', '2024-03-06T08:00:00', 'done', 1, 0, 1, 1, 17);
INSERT INTO slots VALUES ('digest', '2024-03-04T08:00:00', 'done', 1, 0, 1, 1, 1);
INSERT INTO slots VALUES ('digest', '2024-03-05T08:00:00', 'missed', 0, 0, 0, 0, NULL);
INSERT INTO slots VALUES ('digest', '2024-03-06T08:00:00', 'done', 1, 0, 1, 1, 14);
INSERT INTO slots VALUES ('draft', '2024-03-04T08:00:00', 'done', 1, 0, 1, 1, 3);
INSERT INTO slots VALUES ('draft', '2024-03-05T08:00:00', 'missed', 0, 0, 0, 0, NULL);
INSERT INTO slots VALUES ('draft', '2024-03-06T08:00:00', 'done', 1, 0, 1, 1, 16);
INSERT INTO slots VALUES ('market', '2024-03-04T08:00:00', 'done', 1, 0, 1, 1, 2);
INSERT INTO slots VALUES ('market', '2024-03-05T08:00:00', 'missed', 0, 0, 0, 0, NULL);
INSERT INTO slots VALUES ('market', '2024-03-06T08:00:00', 'done', 1, 0, 1, 1, 15);
CREATE TABLE watches (agent TEXT PRIMARY KEY, times TEXT NOT NULL, since TEXT NOT NULL);
INSERT INTO watches VALUES ('digest', '0 8 * * *', '2024-03-04T07:59:59');
INSERT INTO watches VALUES ('market', '0 8 * * *', '2024-03-04T07:59:59');
INSERT INTO watches VALUES ('draft', '0 8 * * *', '2024-03-04T07:59:59');
INSERT INTO watches VALUES ('briefing', '0 8 * * *', '2024-03-04T07:59:59');
CREATE TABLE troubles (
    id INTEGER PRIMARY KEY,
    agent TEXT NOT NULL,
    kind TEXT NOT NULL,
    at TEXT NOT NULL,
    cause TEXT NOT NULL,
    run INTEGER,
    told_by INTEGER  -- the briefing that reported it
);
INSERT INTO troubles VALUES (2, 'draft', 'degraded', '2024-03-04T09:20:01.024329', 'The model failed, so code did its part. scripted twice gave a reply that was not the JSON asked for.', 7, 17);
INSERT INTO troubles VALUES (3, 'draft', 'degraded', '2024-03-04T09:30:00.524778', 'The model failed, so code did its part. scripted twice gave a reply that was not the JSON asked for.', 8, 17);
INSERT INTO troubles VALUES (4, 'digest', 'missed', '2024-03-05T08:00:00', '', NULL, 17);
INSERT INTO troubles VALUES (5, 'market', 'missed', '2024-03-05T08:00:00', '', NULL, 17);
INSERT INTO troubles VALUES (6, 'draft', 'missed', '2024-03-05T08:00:00', '', NULL, 17);
INSERT INTO troubles VALUES (7, 'briefing', 'missed', '2024-03-05T08:00:00', '', NULL, 17);
INSERT INTO troubles VALUES (8, 'draft', 'degraded', '2024-03-06T08:02:00.818124', 'The model failed, so code did its part. scripted twice gave a reply that was not the JSON asked for.', 16, 17);
INSERT INTO troubles VALUES (9, 'broken', 'failed', '2024-03-06T08:30:00.580011', '@HOME@/agents/broken.py, line 1: RuntimeError: the shed is locked', 18, NULL);
CREATE TABLE messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    agent TEXT NOT NULL,
    slot TEXT NOT NULL,
    failure INTEGER NOT NULL,
    run INTEGER NOT NULL,
    queued TEXT NOT NULL,
    waiting INTEGER NOT NULL DEFAULT 1,
    attempts INTEGER NOT NULL DEFAULT 0,
    tried TEXT,
    error TEXT NOT NULL DEFAULT '',
    UNIQUE (agent, slot, failure)
);
INSERT INTO messages VALUES (1, 'digest', '2024-03-06T08:00:00', 0, 14, '2024-03-06T08:02:00.584468+00:00', 1, 2, '2024-03-06T08:30:01.428530+00:00', 'Address 2 in NOTIFY_URLS (JSON) answered HTTP 503. Check the server, and the address and its password in .env.');
INSERT INTO messages VALUES (2, 'market', '2024-03-06T08:00:00', 0, 15, '2024-03-06T08:02:00.687397+00:00', 1, 2, '2024-03-06T08:30:01.428530+00:00', 'Address 2 in NOTIFY_URLS (JSON) answered HTTP 503. Check the server, and the address and its password in .env.');
INSERT INTO messages VALUES (3, 'draft', '2024-03-06T08:00:00', 0, 16, '2024-03-06T08:02:00.818124+00:00', 1, 2, '2024-03-06T08:30:01.428530+00:00', 'Address 2 in NOTIFY_URLS (JSON) answered HTTP 503. Check the server, and the address and its password in .env.');
INSERT INTO messages VALUES (4, 'briefing', '2024-03-06T08:00:00', 0, 17, '2024-03-06T08:02:01.268485+00:00', 1, 2, '2024-03-06T08:30:01.428530+00:00', 'Address 2 in NOTIFY_URLS (JSON) answered HTTP 503. Check the server, and the address and its password in .env.');
INSERT INTO messages VALUES (5, 'broken', '2024-03-06T00:00:00', 1, 18, '2024-03-06T08:30:00.580011+00:00', 1, 1, '2024-03-06T08:30:01.428530+00:00', 'Address 2 in NOTIFY_URLS (JSON) answered HTTP 503. Check the server, and the address and its password in .env.');
CREATE TABLE receipts (
    message INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
    target TEXT NOT NULL,  -- a hash: the address is a secret
    PRIMARY KEY (message, target)
) WITHOUT ROWID;
INSERT INTO receipts VALUES (1, 'c959bd442929');
INSERT INTO receipts VALUES (2, 'c959bd442929');
INSERT INTO receipts VALUES (3, 'c959bd442929');
INSERT INTO receipts VALUES (4, 'c959bd442929');
INSERT INTO receipts VALUES (5, 'c959bd442929');
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES ('interactions', 19);
INSERT INTO sqlite_sequence VALUES ('messages', 5);
CREATE INDEX interactions_by_agent ON interactions (agent, id);
CREATE INDEX interactions_by_day ON interactions (day);
CREATE INDEX model_calls_by_run ON model_calls (run);
CREATE TRIGGER forget_model_calls AFTER DELETE ON interactions
BEGIN
    DELETE FROM model_calls WHERE run = old.id;
END;
CREATE INDEX passages_by_document ON passages (document);
CREATE INDEX passage_vectors_by_document ON passage_vectors (document);
CREATE TRIGGER forget_passage_terms AFTER DELETE ON passages
BEGIN
    DELETE FROM passage_terms WHERE rowid = old.id;
END;
CREATE INDEX chat_turns_by_chat ON chat_turns (chat);
CREATE TRIGGER forget_chat_turns AFTER DELETE ON interactions
BEGIN
    DELETE FROM chat_turns WHERE run = old.id;
END;
CREATE INDEX seen_by_link ON seen_items (link_key) WHERE link_key IS NOT NULL;
CREATE INDEX seen_by_guid ON seen_items (guid_key) WHERE guid_key IS NOT NULL;
CREATE INDEX seen_by_text ON seen_items (text_key);
CREATE INDEX seen_by_age ON seen_items (delivered, last_seen);
CREATE INDEX stories_by_day ON stories (place, day);
CREATE TRIGGER forget_draft_reviews AFTER DELETE ON interactions
BEGIN
    DELETE FROM draft_reviews WHERE run = old.id;
END;
CREATE INDEX http_cache_by_age ON http_cache (checked_at, size);
CREATE INDEX research_stages_by_request ON research_stages (request, run);
CREATE TRIGGER forget_research_stages AFTER DELETE ON interactions
BEGIN
    DELETE FROM research_stages WHERE run = old.id;
END;
CREATE INDEX slots_by_run ON slots (run);
CREATE INDEX troubles_by_teller ON troubles (told_by);
CREATE INDEX interactions_running ON interactions (agent) WHERE status = 'running';
CREATE INDEX messages_waiting ON messages (id) WHERE waiting;
CREATE TRIGGER forget_troubles_and_messages AFTER DELETE ON interactions
BEGIN
    DELETE FROM troubles WHERE run = old.id;
    UPDATE messages SET waiting = 0 WHERE waiting AND run = old.id;
END;
COMMIT;
