-- A rejection outlasts its draft's row in interactions.
CREATE TABLE rejected_topics (topic TEXT PRIMARY KEY);
