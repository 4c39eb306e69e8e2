-- The briefing's snapshot of a task list inside the home is named by the list's path from there. Format 1 had the
-- whole path. A name that is not valid Unicode would be written back as damaged text, so its snapshot is dropped.
WITH home(folder) AS (
    SELECT substr(file, 1, length(file) - length('agent.db')) FROM pragma_database_list WHERE name = 'main'
)
UPDATE agent_state SET data = (
    SELECT json_group_object(replace(key, 'tasks ' || folder, 'tasks '), json(value))
    FROM json_each(data), home WHERE key NOT LIKE '%' || char(65533) || '%'
)
WHERE agent = 'briefing' AND json_valid(data);
