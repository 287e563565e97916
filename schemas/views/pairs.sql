-- The tasks that two players shared, both ways round. Recent is the world's last 30 days of group tasks.
SELECT
    g.server AS server,
    player,
    companion,
    count() AS tasks,
    countIf(day > newest - 30) AS recent_tasks,
    min(end) AS first,
    max(end) AS last
FROM (
    SELECT server, player, companion, day, end
    FROM group_tasks
    ARRAY JOIN members AS player
    ARRAY JOIN members AS companion
    WHERE familiarity1 IS NOT NULL AND player != companion
) AS g
JOIN (SELECT server, max(day) AS newest FROM group_tasks GROUP BY server) AS w
    ON w.server = g.server
GROUP BY g.server, player, companion
