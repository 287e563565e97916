-- Each class at each level: median efficiency and busyness, success, grouping and tasks by kind.
SELECT
    server,
    class,
    level,
    count() AS players,
    sum(l.seconds) AS seconds,
    sum(l.tasks) AS tasks,
    quantileExactInclusive(0.5)(l.efficiency) AS efficiency,
    quantileExactInclusive(0.5)(l.busyness) AS busyness,
    sum(successes) / nullIf(sum(successes + failures), 0) AS success,
    sum(grouped_tasks) / nullIf(sum(l.tasks), 0) AS grouped,
    sumMap(CAST(l.tasks_by_kind, 'Map(String, Int64)')) AS tasks_by_kind
FROM levels AS l
WHERE class IS NOT NULL
GROUP BY server, class, level
