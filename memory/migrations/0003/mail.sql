-- Recent mail, without quotes and attachments. `folder` names its source by a hash; `place` is its UID or file there,
-- behind a slash once it has left.
CREATE TABLE mail (
    folder TEXT NOT NULL,
    place TEXT NOT NULL,
    sent TEXT NOT NULL,
    answered INTEGER NOT NULL,
    data TEXT NOT NULL,
    PRIMARY KEY (folder, place)
);

-- When each folder was last read whole, and for a file a stamp that changes with it.
CREATE TABLE mail_folders (folder TEXT PRIMARY KEY, account TEXT NOT NULL, stamp TEXT NOT NULL, read_at TEXT NOT NULL);

-- What the models made of a message, by a hash of what they were shown.
CREATE TABLE mail_verdicts (key TEXT PRIMARY KEY, sent TEXT NOT NULL, verdict TEXT NOT NULL);

-- The boxes that the user ticked, by their keys, which are hashes. `file` is empty for a button in the reader.
CREATE TABLE mail_marks (key TEXT NOT NULL, file TEXT NOT NULL, holds INTEGER NOT NULL, PRIMARY KEY (key, file));
