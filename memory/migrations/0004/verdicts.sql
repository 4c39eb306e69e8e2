-- The judge's verdicts, by a hash of the model's version and the question. A quote is kept as its place in the text.
CREATE TABLE verdicts (key BLOB PRIMARY KEY, verdict TEXT NOT NULL);
