-- By level and class, the mean efficiency and success of each segment, over complete levels.
SELECT
    server,
    level,
    class,
    segment,
    count() AS players,
    avg(r.efficiency) AS efficiency,
    avg(r.success) AS success
FROM level_roles AS r
WHERE complete
GROUP BY server, level, class, segment
