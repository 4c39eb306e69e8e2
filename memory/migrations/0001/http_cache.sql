CREATE TABLE http_cache (
    key TEXT PRIMARY KEY,  -- a hash: a calendar's URL is a secret
    moved_to TEXT NOT NULL,
    headers TEXT NOT NULL,
    checked_at TEXT NOT NULL,
    size INTEGER NOT NULL,
    body BLOB NOT NULL  -- zlib
);
CREATE INDEX http_cache_by_age ON http_cache (checked_at, size);
