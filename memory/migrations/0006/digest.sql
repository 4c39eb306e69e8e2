-- Earlier formats kept a private feed's credentials in the links of seen items. Links are now compared without them.
UPDATE seen_items SET link = (
    WITH RECURSIVE
    parts (page, query, fragment) AS (
        SELECT substr(link, 1, opens - 1), substr(link, opens + 1, ends - opens - 1), substr(link, ends)
        FROM (SELECT instr(link, '?') AS opens, instr(link || '#', '#') AS ends)
    ),
    parameters (parameter, rest) AS (
        SELECT NULL, query || '&' FROM parts
        UNION ALL
        SELECT substr(rest, 1, instr(rest, '&') - 1), substr(rest, instr(rest, '&') + 1) FROM parameters WHERE rest != ''
    ),
    credentials (pattern) AS (
        VALUES ('*token=*'), ('*secret=*'), ('*passwd=*'), ('*password=*'), ('*signature=*'), ('*credential=*'),
            ('*sessionid=*'), ('*accesscode=*'), ('*apikey=*'), ('*authkey=*'), ('*accesskey=*'), ('*feedkey=*'),
            ('*rsskey=*'), ('*userkey=*'), ('*privatekey=*'), ('*passkey=*'), ('auth=*'), ('jwt=*'), ('sig=*'),
            ('tokenhash=*'), ('key=????????????????*')
    )
    SELECT page || coalesce('?' || (
        SELECT group_concat(parameter, '&') FROM parameters WHERE NOT EXISTS (
            SELECT 1 FROM credentials
            WHERE replace(replace(replace(replace(lower(parameter), '_', ''), '-', ''), ']', ''), '%5d', '') GLOB pattern
        )
    ), '') || fragment FROM parts
)
WHERE instr(link, '?') BETWEEN 1 AND instr(link || '#', '#');
