CREATE TABLE documents (
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL UNIQUE,
    stamp TEXT NOT NULL,    -- size and times: while they stand, the file is not opened
    digest TEXT NOT NULL,
    problem TEXT NOT NULL,  -- what could not be read, if anything
    embedder TEXT           -- the model behind its passages' vectors
);

CREATE TABLE passages (
    id INTEGER PRIMARY KEY,
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    page INTEGER NOT NULL,
    heading TEXT NOT NULL,
    text TEXT NOT NULL,
    table_row TEXT          -- JSON: (header, value) for each cell
);
CREATE INDEX passages_by_document ON passages (document);

-- Apart from the text, so that a search reads nothing but vectors.
CREATE TABLE passage_vectors (
    passage INTEGER PRIMARY KEY REFERENCES passages ON DELETE CASCADE,
    document INTEGER NOT NULL,
    vector BLOB NOT NULL
);
CREATE INDEX passage_vectors_by_document ON passage_vectors (document);

CREATE VIRTUAL TABLE passage_terms USING fts5 (terms, tokenize = 'unicode61 remove_diacritics 0');
CREATE TRIGGER forget_passage_terms AFTER DELETE ON passages
BEGIN
    DELETE FROM passage_terms WHERE rowid = old.id;
END;

CREATE TABLE chat_turns (run INTEGER PRIMARY KEY, chat INTEGER NOT NULL, data TEXT NOT NULL);
CREATE INDEX chat_turns_by_chat ON chat_turns (chat);
CREATE TRIGGER forget_chat_turns AFTER DELETE ON interactions
BEGIN
    DELETE FROM chat_turns WHERE run = old.id;
END;

CREATE TABLE facts (id INTEGER PRIMARY KEY, text TEXT NOT NULL UNIQUE);
