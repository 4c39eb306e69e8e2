-- A user's older scripts may have made this table already, with these six columns.
CREATE TABLE IF NOT EXISTS interactions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    agent TEXT,
    timestamp TEXT,
    input TEXT,
    output TEXT,
    approved INTEGER DEFAULT 0
);
ALTER TABLE interactions ADD COLUMN status TEXT NOT NULL DEFAULT 'noted';
ALTER TABLE interactions ADD COLUMN day TEXT;
ALTER TABLE interactions ADD COLUMN rehearsal INTEGER NOT NULL DEFAULT 0;
ALTER TABLE interactions ADD COLUMN seconds REAL NOT NULL DEFAULT 0;
ALTER TABLE interactions ADD COLUMN file TEXT;
ALTER TABLE interactions ADD COLUMN warnings TEXT NOT NULL DEFAULT '[]';
ALTER TABLE interactions ADD COLUMN data TEXT;
ALTER TABLE interactions ADD COLUMN document TEXT;
CREATE INDEX interactions_by_agent ON interactions (agent, id);
CREATE INDEX interactions_by_day ON interactions (day);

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
CREATE INDEX model_calls_by_run ON model_calls (run);
-- A trigger, since an older script's table may have no key for a foreign key to point at.
CREATE TRIGGER forget_model_calls AFTER DELETE ON interactions
BEGIN
    DELETE FROM model_calls WHERE run = old.id;
END;

CREATE TABLE agent_state (agent TEXT PRIMARY KEY, data TEXT NOT NULL);

-- Every version that Daybreak wrote of a file: any other content is the user's edit.
CREATE TABLE outputs (
    path TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    agent TEXT NOT NULL,
    UNIQUE (path, fingerprint)
);

CREATE TABLE embeddings (key BLOB NOT NULL UNIQUE, vector BLOB NOT NULL);
