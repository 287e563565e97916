-- The mentoring network: an edge from each mentor to each apprentice, whichever side reported it.
SELECT
    server,
    if(role = 'mentor', player, assumeNotNull(partner)) AS mentor,
    if(role = 'mentor', assumeNotNull(partner), player) AS apprentice,
    -- Both sides may report the same task.
    greatest(countIf(role = 'mentor'), countIf(role = 'apprentice')) AS tasks,
    min(ts) AS first,
    max(ts) AS last,
    avg(if(role = 'mentor', level - partner_level, partner_level - level)) AS level_gap
FROM events
WHERE type = 'task' AND role IS NOT NULL AND partner IS NOT NULL
GROUP BY server, mentor, apprentice
