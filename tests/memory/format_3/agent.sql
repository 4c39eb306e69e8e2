BEGIN TRANSACTION;
CREATE TABLE agent_state (agent TEXT PRIMARY KEY, data TEXT NOT NULL);
INSERT INTO "agent_state" VALUES('.output','{"folder": "@HOME@/output", "real": "@HOME@/output"}');
INSERT INTO "agent_state" VALUES('.feed','{"home": "file://@HOME@"}');
INSERT INTO "agent_state" VALUES('.upkeep','{"pruned": "2024-05-07"}');
CREATE TABLE applied_ticks (file TEXT NOT NULL, box TEXT NOT NULL, PRIMARY KEY (file, box)) WITHOUT ROWID;
CREATE TABLE chat_turns (run INTEGER PRIMARY KEY, chat INTEGER NOT NULL, data TEXT NOT NULL);
CREATE TABLE digest_journal (part TEXT PRIMARY KEY, content BLOB NOT NULL);
CREATE TABLE documents (
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL UNIQUE,
    stamp TEXT NOT NULL,    -- size and times: while they stand, the file is not opened
    digest TEXT NOT NULL,
    problem TEXT NOT NULL,  -- what could not be read, if anything
    embedder TEXT           -- the model behind its passages' vectors
);
CREATE TABLE draft_reviews (
    run INTEGER PRIMARY KEY,
    ticked INTEGER NOT NULL,
    edited TEXT NOT NULL
);
CREATE TABLE embeddings (key BLOB NOT NULL UNIQUE, vector BLOB NOT NULL);
CREATE TABLE facts (id INTEGER PRIMARY KEY, text TEXT NOT NULL UNIQUE);
CREATE TABLE http_cache (
    key TEXT PRIMARY KEY,  -- a hash: a calendar's URL is a secret
    moved_to TEXT NOT NULL,
    headers TEXT NOT NULL,
    checked_at TEXT NOT NULL,
    size INTEGER NOT NULL,
    body BLOB NOT NULL  -- zlib
);
CREATE TABLE interactions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    agent TEXT,
    timestamp TEXT,
    input TEXT,
    output TEXT,
    approved INTEGER DEFAULT 0
, status TEXT NOT NULL DEFAULT 'noted', day TEXT, rehearsal INTEGER NOT NULL DEFAULT 0, seconds REAL NOT NULL DEFAULT 0, file TEXT, warnings TEXT NOT NULL DEFAULT '[]', data TEXT, document TEXT);
INSERT INTO "interactions" VALUES(1,'inbox','2024-05-06T08:00:02+00:00','{}','# Inbox — Monday, 6 May 2024

Of 6 messages in the last 30 days, 3 need you.

## Needs you (3)

### Bo Lund: plan

> Can you send me the plan?

*bo@example.com · since 2 May*

- [ ] done <!-- done:56ddeca01893 -->
- [ ] never this sender <!-- mute:3f9d4db600c5 -->

### Bo Lund: ticked

> Can you send me the plan?

*bo@example.com · since 3 May*

- [ ] done <!-- done:2be58db35444 -->
- [ ] never this sender <!-- mute:3f9d4db600c5 -->

### Cy Moss: muted

> Can you send me the plan?

*cy@example.com · since 4 May*

- [ ] done <!-- done:43033d22fde8 -->
- [ ] never this sender <!-- mute:5e9a5bb08973 -->

*scripted · 1 token · 1.9 s*
',0,'complete','2024-05-06',0,1.86212182044982910156e+00,'@HOME@/output/inbox_20240506.md','[]','{"date": "2024-05-06", "accounts": "522f45bb3ec31ce0", "messages": 6, "needs_reply": [{"id": "<plan@test>", "who": "Bo Lund", "address": "bo@example.com", "subject": "plan", "quote": "Can you send me the plan?", "since": "2024-05-02", "due": null, "namesake": false}, {"id": "<ticked@test>", "who": "Bo Lund", "address": "bo@example.com", "subject": "ticked", "quote": "Can you send me the plan?", "since": "2024-05-03", "due": null, "namesake": false}, {"id": "<muted@test>", "who": "Cy Moss", "address": "cy@example.com", "subject": "muted", "quote": "Can you send me the plan?", "since": "2024-05-04", "due": null, "namesake": false}], "waiting": [], "dated": [], "unsolicited": [], "muted": 0, "id": 1, "file": "@HOME@/output/inbox_20240506.md", "warnings": [], "hints": [], "model": {"name": "scripted", "calls": 1, "tokens": 1, "kept": 0, "replaced": 0, "schema_calls": 0, "repairs": 0, "seconds": 0.011}}','<h1>Inbox — Monday, 6 May 2024</h1>
<p>Of 6 messages in the last 30 days, 3 need you.</p>
<h2>Needs you (3)</h2>
<h3>Bo Lund: plan</h3>
<blockquote>Can you send me the plan?</blockquote>
<p><em>bo@example.com · since 2 May</em></p>
<h3>Bo Lund: ticked</h3>
<blockquote>Can you send me the plan?</blockquote>
<p><em>bo@example.com · since 3 May</em></p>
<h3>Cy Moss: muted</h3>
<blockquote>Can you send me the plan?</blockquote>
<p><em>cy@example.com · since 4 May</em></p>
<p><em>scripted · 1 token · 1.9 s</em></p>');
INSERT INTO "interactions" VALUES(2,'inbox','2024-05-07T08:00:01+00:00','{}','# Inbox — Tuesday, 7 May 2024

Of 6 messages in the last 30 days, 1 needs you.

## Needs you (1)

### Bo Lund: plan

> Can you send me the plan?

*bo@example.com · since 2 May*

- [ ] done <!-- done:56ddeca01893 -->
- [ ] never this sender <!-- mute:3f9d4db600c5 -->

*Left out: 1 muted sender. To bring one back: daybreak inbox --unmute ADDRESS*

*Written without a language model · 0.0 s*
',0,'complete','2024-05-07',0,4.9219608306884765625e-02,'@HOME@/output/inbox_20240507.md','[]','{"date": "2024-05-07", "accounts": "522f45bb3ec31ce0", "messages": 6, "needs_reply": [{"id": "<plan@test>", "who": "Bo Lund", "address": "bo@example.com", "subject": "plan", "quote": "Can you send me the plan?", "since": "2024-05-02", "due": null, "namesake": false}], "waiting": [], "dated": [], "unsolicited": [], "muted": 1, "id": 2, "file": "@HOME@/output/inbox_20240507.md", "warnings": [], "hints": [], "model": {"name": "scripted", "calls": 0, "tokens": 0, "kept": 0, "replaced": 0, "schema_calls": 0, "repairs": 0, "seconds": 0}}','<h1>Inbox — Tuesday, 7 May 2024</h1>
<p>Of 6 messages in the last 30 days, 1 needs you.</p>
<h2>Needs you (1)</h2>
<h3>Bo Lund: plan</h3>
<blockquote>Can you send me the plan?</blockquote>
<p><em>bo@example.com · since 2 May</em></p>
<p><em>Left out: 1 muted sender. To bring one back: daybreak inbox --unmute ADDRESS</em></p>
<p><em>Written without a language model · 0.0 s</em></p>');
CREATE TABLE mail (
    folder TEXT NOT NULL,
    place TEXT NOT NULL,
    sent TEXT NOT NULL,
    answered INTEGER NOT NULL,
    data TEXT NOT NULL,
    PRIMARY KEY (folder, place)
);
INSERT INTO "mail" VALUES('@INBOX@','3642807a33b7faf7','2024-05-05T09:00:00+00:00',0,'{"id": "<form@test>", "sent": "2024-05-05 09:00:00+00:00", "sender": ["Bakery", "noreply@bakery.example"], "to": [["Ada Berg", "ada@example.org"]], "cc": [], "reply_to": "di@example.net", "subject": "form", "text": "Could you send me a quote for a cake?", "parents": [], "kind": "automatic", "outgoing": false, "answered": false, "archived": false}');
INSERT INTO "mail" VALUES('@INBOX@','19610f349159273f','2024-05-04T09:00:00+00:00',0,'{"id": "<muted@test>", "sent": "2024-05-04 09:00:00+00:00", "sender": ["Cy Moss", "cy@example.com"], "to": [["Ada Berg", "ada@example.org"]], "cc": [], "reply_to": "", "subject": "muted", "text": "Can you send me the plan?", "parents": [], "kind": "personal", "outgoing": false, "answered": false, "archived": false}');
INSERT INTO "mail" VALUES('@INBOX@','/f5ac5300c7ddf1ad','2024-05-03T09:00:00+00:00',0,'{"id":"<price@test>","sent":"2024-05-03 09:00:00+00:00","sender":["Bo Lund","bo@example.com"],"to":[["Ada Berg","ada@example.org"]],"cc":[],"reply_to":"","subject":"price","text":"","parents":["<quote@test>"],"kind":"personal","outgoing":false,"answered":false,"archived":true}');
INSERT INTO "mail" VALUES('@INBOX@','6cb478e8196cb3a4','2024-05-03T09:00:00+00:00',0,'{"id": "<ticked@test>", "sent": "2024-05-03 09:00:00+00:00", "sender": ["Bo Lund", "bo@example.com"], "to": [["Ada Berg", "ada@example.org"]], "cc": [], "reply_to": "", "subject": "ticked", "text": "Can you send me the plan?", "parents": [], "kind": "personal", "outgoing": false, "answered": false, "archived": false}');
INSERT INTO "mail" VALUES('@INBOX@','203a2b4a224a0638','2024-05-02T09:00:00+00:00',0,'{"id": "<plan@test>", "sent": "2024-05-02 09:00:00+00:00", "sender": ["Bo Lund", "bo@example.com"], "to": [["Ada Berg", "ada@example.org"]], "cc": [], "reply_to": "", "subject": "plan", "text": "Can you send me the plan?", "parents": [], "kind": "personal", "outgoing": false, "answered": false, "archived": false}');
INSERT INTO "mail" VALUES('@SENT@','7511389f3107d2f6','2024-05-01T09:00:00+00:00',0,'{"id": "<quote@test>", "sent": "2024-05-01 09:00:00+00:00", "sender": ["Ada Berg", "ada@example.org"], "to": [["Bo Lund", "bo@example.com"]], "cc": [], "reply_to": "", "subject": "quote", "text": "Could you tell me what it would cost?", "parents": [], "kind": "personal", "outgoing": true, "answered": false, "archived": false}');
CREATE TABLE mail_folders (folder TEXT PRIMARY KEY, account TEXT NOT NULL, stamp TEXT NOT NULL, read_at TEXT NOT NULL);
INSERT INTO "mail_folders" VALUES('@INBOX@','@ACCOUNT@','','2024-05-07T08:00:01+00:00');
INSERT INTO "mail_folders" VALUES('@SENT@','@ACCOUNT@','','2024-05-07T08:00:01+00:00');
CREATE TABLE mail_marks (key TEXT NOT NULL, file TEXT NOT NULL, holds INTEGER NOT NULL, PRIMARY KEY (key, file));
INSERT INTO "mail_marks" VALUES('done:2be58db35444','inbox_20240506.md',1);
INSERT INTO "mail_marks" VALUES('mute:5e9a5bb08973','inbox_20240506.md',1);
CREATE TABLE mail_verdicts (key TEXT PRIMARY KEY, sent TEXT NOT NULL, verdict TEXT NOT NULL);
INSERT INTO "mail_verdicts" VALUES('e71e7667098fce2b','2024-05-04T09:00:00+00:00','Can you send me the plan?');
INSERT INTO "mail_verdicts" VALUES('0852be7beabf0761','2024-05-04T09:00:00+00:00','');
INSERT INTO "mail_verdicts" VALUES('7dd50008a7998d3b','2024-05-03T09:00:00+00:00','');
INSERT INTO "mail_verdicts" VALUES('64db5d22b9111c1d','2024-05-03T09:00:00+00:00','Can you send me the plan?');
INSERT INTO "mail_verdicts" VALUES('6a125e5b7f8bfd07','2024-05-02T09:00:00+00:00','Can you send me the plan?');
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
INSERT INTO "model_calls" VALUES(1,1,'scripted','An email from cy@example.com:
"""
muted. Can you send me the plan?
"""
Is this email a sales pitch, an advertisement or a scam? Answer Yes or No.','No',0,1,1.06074810028076171875e-02,NULL);
CREATE TABLE outputs (
    path TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    agent TEXT NOT NULL,
    UNIQUE (path, fingerprint)
);
INSERT INTO "outputs" VALUES('@HOME@/output/inbox_20240506.md','58a1d812639b142beb98341249748d39b281008f086a4d2525c34070ce7d2e6d','inbox');
INSERT INTO "outputs" VALUES('@HOME@/output/inbox_20240507.md','f54990d2ccf98b8695ecbd356a8e8f159d1a3fed8cc0b445f5126d1a124acd13','inbox');
INSERT INTO "outputs" VALUES('@HOME@/output/today.html','e8ff7e885d844641694d5711436cf95caabd13b6052584ffe8c3190cacce5724','edition');
INSERT INTO "outputs" VALUES('@HOME@/output/editions.atom','4bd9c52d34fb8d454e050afe1eed15da99c0a281158b5738ceb85538c1bbb95d','edition');
PRAGMA writable_schema=ON;
INSERT INTO sqlite_master(type,name,tbl_name,rootpage,sql)VALUES('table','passage_terms','passage_terms',0,'CREATE VIRTUAL TABLE passage_terms USING fts5 (terms, tokenize = ''unicode61 remove_diacritics 0'')');
CREATE TABLE 'passage_terms_config'(k PRIMARY KEY, v) WITHOUT ROWID;
INSERT INTO "passage_terms_config" VALUES('version',4);
CREATE TABLE 'passage_terms_content'(id INTEGER PRIMARY KEY, c0);
CREATE TABLE 'passage_terms_data'(id INTEGER PRIMARY KEY, block BLOB);
INSERT INTO "passage_terms_data" VALUES(1,X'');
INSERT INTO "passage_terms_data" VALUES(10,X'00000000000000');
CREATE TABLE 'passage_terms_docsize'(id INTEGER PRIMARY KEY, sz BLOB);
CREATE TABLE 'passage_terms_idx'(segid, term, pgno, PRIMARY KEY(segid, term)) WITHOUT ROWID;
CREATE TABLE passage_vectors (
    passage INTEGER PRIMARY KEY REFERENCES passages ON DELETE CASCADE,
    document INTEGER NOT NULL,
    vector BLOB NOT NULL
);
CREATE TABLE passages (
    id INTEGER PRIMARY KEY,
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    page INTEGER NOT NULL,
    heading TEXT NOT NULL,
    text TEXT NOT NULL,
    table_row TEXT          -- JSON: (header, value) for each cell
);
CREATE TABLE ratings (
    subject TEXT NOT NULL,  -- a link without its tracking parameters, or the key of a story that has no link
    kind TEXT NOT NULL CHECK (kind IN ('more', 'less', 'follow')),
    title TEXT NOT NULL,
    url TEXT NOT NULL,
    gist TEXT NOT NULL,
    day TEXT NOT NULL,
    PRIMARY KEY (subject, kind)
);
CREATE TABLE readings (path BLOB PRIMARY KEY, stamp TEXT NOT NULL, reading TEXT NOT NULL);
CREATE TABLE receipts (
    message INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
    target TEXT NOT NULL,  -- a hash: the address is a secret
    PRIMARY KEY (message, target)
) WITHOUT ROWID;
CREATE TABLE rejected_topics (topic TEXT PRIMARY KEY);
CREATE TABLE research_stages (
    run INTEGER NOT NULL,
    stage TEXT NOT NULL,
    request TEXT NOT NULL,
    saved_at TEXT NOT NULL,
    state BLOB NOT NULL,
    UNIQUE (run, stage)
);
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
CREATE TABLE troubles (
    id INTEGER PRIMARY KEY,
    agent TEXT NOT NULL,
    kind TEXT NOT NULL,
    at TEXT NOT NULL,
    cause TEXT NOT NULL,
    run INTEGER,
    told_by INTEGER  -- the briefing that reported it
);
CREATE TABLE watches (agent TEXT PRIMARY KEY, times TEXT NOT NULL, since TEXT NOT NULL);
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
PRAGMA writable_schema=OFF;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('interactions',2);
COMMIT;
PRAGMA application_id = 1147238722;
PRAGMA user_version = 3;
