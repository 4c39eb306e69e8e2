-- When each account was last read whole, and whether no attempt has failed since.
CREATE TABLE mail_accounts (account TEXT PRIMARY KEY, read_at TEXT NOT NULL, is_current INTEGER NOT NULL);
INSERT INTO mail_accounts SELECT account, min(read_at), 0 FROM mail_folders GROUP BY account;

-- A row for each copy of a message. `folder` and `account` are hashes, and `role` is the folder's. `place` is the copy's
-- UID or file, behind a slash once it has left. `saved` is the folder's own time for it, which may be that of a move.
-- A row without its text has either `needs_fetch`, or in `judged_with` the strength of the models that were done with it.
CREATE TABLE mail_copies (
    folder TEXT NOT NULL,
    place TEXT NOT NULL,
    account TEXT NOT NULL,
    role TEXT NOT NULL,
    id TEXT NOT NULL,
    sent TEXT NOT NULL,
    saved TEXT NOT NULL,
    answered INTEGER NOT NULL,
    needs_fetch INTEGER NOT NULL,
    judged_with INTEGER,
    data TEXT NOT NULL,
    PRIMARY KEY (folder, place)
);

-- Format 3 held only part of each message, so all are fetched again. Until then they serve as they are.
INSERT INTO mail_copies
SELECT
    folder, place, account,
    CASE
        WHEN json_extract(data, '$.outgoing') THEN 'sent'
        WHEN NOT json_extract(data, '$.archived') THEN 'inbox'
        WHEN place LIKE '/%' AND folder IN (
            SELECT folder FROM mail WHERE NOT json_extract(data, '$.archived') AND NOT json_extract(data, '$.outgoing')
        ) THEN 'inbox'
        ELSE 'archive'
    END,
    json_extract(data, '$.id'), sent, sent, answered, 1, NULL, data
FROM mail JOIN mail_folders USING (folder);
DROP TABLE mail;
ALTER TABLE mail_copies RENAME TO mail;
CREATE INDEX mail_by_id ON mail (id);

-- For a file, a stamp that changes with it. It is empty until the folder has been read whole.
CREATE TABLE mail_stamps (folder TEXT PRIMARY KEY, account TEXT NOT NULL, stamp TEXT NOT NULL);
INSERT INTO mail_stamps SELECT folder, account, '' FROM mail_folders;
DROP TABLE mail_folders;
ALTER TABLE mail_stamps RENAME TO mail_folders;

-- The messages that are still open, which are kept however old they get, and when a run last found them so.
CREATE TABLE mail_held (id TEXT PRIMARY KEY, confirmed TEXT NOT NULL);

-- The message that a verdict is about, and the version of the chat model that gave it.
ALTER TABLE mail_verdicts ADD COLUMN id TEXT NOT NULL DEFAULT '';
ALTER TABLE mail_verdicts ADD COLUMN model TEXT NOT NULL DEFAULT '';
