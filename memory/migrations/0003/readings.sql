-- What each file in a folder of tasks or notes held when it was last read. A cache: any row may be dropped.
CREATE TABLE readings (path BLOB PRIMARY KEY, stamp TEXT NOT NULL, reading TEXT NOT NULL);
