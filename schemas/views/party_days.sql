-- A roster's history: its tasks and mean indices on each game day.
SELECT
    server,
    party,
    toDate32(0) + g.day AS date,
    count() AS tasks,
    sum(g.deaths) AS deaths,
    avg(g.efficiency) AS efficiency,
    avg(g.success) AS success,
    avg(g.mean_level) AS mean_level,
    avg(g.familiarity2) AS familiarity2
FROM group_tasks AS g
WHERE size > 1
GROUP BY server, party, g.day
