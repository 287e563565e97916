-- For each challenge, rounded, and each group size: how many tasks, at what mean level, and how they went.
SELECT
    server,
    toInt64(floor(assumeNotNull(g.challenge) + 0.5)) AS challenge,
    size,
    count() AS tasks,
    avg(g.mean_level) AS mean_level,
    avg(g.seconds) AS seconds,
    avg(g.efficiency) AS efficiency,
    avg(g.success) AS success
FROM group_tasks AS g
WHERE g.challenge IS NOT NULL
GROUP BY server, challenge, size
