-- `slot` and `since` are readings of the local clock, without a zone.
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
CREATE INDEX slots_by_run ON slots (run);

-- Since when a scheduler has been expected to run the agent at these times. No earlier slot counts as missed.
CREATE TABLE watches (agent TEXT PRIMARY KEY, times TEXT NOT NULL, since TEXT NOT NULL);

CREATE TABLE troubles (
    id INTEGER PRIMARY KEY,
    agent TEXT NOT NULL,
    kind TEXT NOT NULL,
    at TEXT NOT NULL,
    cause TEXT NOT NULL,
    run INTEGER,
    told_by INTEGER  -- the briefing that reported it
);
CREATE INDEX troubles_by_teller ON troubles (told_by);
CREATE INDEX interactions_running ON interactions (agent) WHERE status = 'running';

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
CREATE INDEX messages_waiting ON messages (id) WHERE waiting;
CREATE TABLE receipts (
    message INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
    target TEXT NOT NULL,  -- a hash: the address is a secret
    PRIMARY KEY (message, target)
) WITHOUT ROWID;

CREATE TRIGGER forget_troubles_and_messages AFTER DELETE ON interactions
BEGIN
    DELETE FROM troubles WHERE run = old.id;
    UPDATE messages SET waiting = 0 WHERE waiting AND run = old.id;
END;
