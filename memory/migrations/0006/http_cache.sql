-- A calendar's copy from format 3 may repeat a token of its address, and would stay for as long as its server answers
-- "not modified". Without its validators it is fetched whole once more, and replaced by a copy without the token.
-- SQL can't tell a calendar by its packed body, so this is done to all but the feeds. No body is dropped.
UPDATE http_cache SET headers = json_remove(headers, '$.ETag', '$."Last-Modified"')
WHERE json_valid(headers) AND (headers LIKE '%"ETag"%' OR headers LIKE '%"Last-Modified"%')
    AND headers NOT LIKE '%xml%' AND headers NOT LIKE '%json%';
