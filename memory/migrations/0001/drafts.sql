-- What was last read from a draft's file. The draft itself and its verdict are its row in interactions.
CREATE TABLE draft_reviews (
    run INTEGER PRIMARY KEY,
    ticked INTEGER NOT NULL,
    edited TEXT NOT NULL
);
CREATE TRIGGER forget_draft_reviews AFTER DELETE ON interactions
BEGIN
    DELETE FROM draft_reviews WHERE run = old.id;
END;
