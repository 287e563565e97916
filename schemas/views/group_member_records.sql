-- Each group task beside the mean of its members' own indices over all their earlier sessions.
SELECT
    g.server AS server,
    id,
    any(g.size) AS size,
    any(g.efficiency) AS efficiency,
    any(g.success) AS success,
    -- Sessions show a log without XP as 0.
    avg(if(g.xp IS NULL, NULL, own_efficiency)) AS members_efficiency,
    avg(own_success) AS members_success
FROM (
    SELECT server, id, size, end, xp, efficiency, success, arrayJoin(members) AS player
    FROM group_tasks
) AS g
ASOF LEFT JOIN (
    SELECT
        server,
        player,
        start,
        60 * sum(xp) OVER earlier / nullIf(sum(seconds) OVER earlier, 0) AS own_efficiency,
        sum(successes) OVER earlier / nullIf(sum(successes + failures) OVER earlier, 0) AS own_success
    FROM sessions
    WINDOW earlier AS (
        PARTITION BY server, player ORDER BY start ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
    )
) AS s ON s.server = g.server AND s.player = g.player AND s.start <= g.end
GROUP BY g.server, id
