-- Keys are 64-bit hashes; times are Unix seconds.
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
CREATE INDEX seen_by_link ON seen_items (link_key) WHERE link_key IS NOT NULL;
CREATE INDEX seen_by_guid ON seen_items (guid_key) WHERE guid_key IS NOT NULL;
CREATE INDEX seen_by_text ON seen_items (text_key);
CREATE INDEX seen_by_age ON seen_items (delivered, last_seen);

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
CREATE INDEX stories_by_day ON stories (place, day);

-- What a run has read and is about to write, until its memory is committed.
CREATE TABLE digest_journal (part TEXT PRIMARY KEY, content BLOB NOT NULL);

CREATE TABLE ratings (
    subject TEXT NOT NULL,  -- a link without its tracking parameters, or the key of a story that has no link
    kind TEXT NOT NULL CHECK (kind IN ('more', 'less', 'follow')),
    title TEXT NOT NULL,
    url TEXT NOT NULL,
    gist TEXT NOT NULL,
    day TEXT NOT NULL,
    PRIMARY KEY (subject, kind)
);

CREATE TABLE applied_ticks (file TEXT NOT NULL, box TEXT NOT NULL, PRIMARY KEY (file, box)) WITHOUT ROWID;
