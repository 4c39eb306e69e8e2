-- The state of a research run after each stage, as compressed JSON.
CREATE TABLE research_stages (
    run INTEGER NOT NULL,
    stage TEXT NOT NULL,
    request TEXT NOT NULL,
    saved_at TEXT NOT NULL,
    state BLOB NOT NULL,
    UNIQUE (run, stage)
);
CREATE INDEX research_stages_by_request ON research_stages (request, run);
CREATE TRIGGER forget_research_stages AFTER DELETE ON interactions
BEGIN
    DELETE FROM research_stages WHERE run = old.id;
END;
