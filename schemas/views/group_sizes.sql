-- Outcomes by group size, beside solo play: its success on the same tasks, its efficiency at the same levels.
SELECT
    g.server AS server,
    size,
    count() AS tasks,
    avg(g.efficiency) AS efficiency,
    avg(g.efficiency / size) AS member_efficiency,
    avg(if(g.efficiency IS NULL, NULL, by_level.efficiency)) AS solo_efficiency,
    avg(g.success) AS success,
    avg(if(g.success IS NULL, NULL, by_task.success)) AS solo_success
FROM group_tasks AS g
LEFT JOIN (
    SELECT server, task, toNullable(avg(outcome = 'success')) AS success
    FROM events
    WHERE type = 'task' AND outcome IN ('success', 'failure')
        AND ifNull(group_size <= 1, `group` IS NULL)
    GROUP BY server, task
) AS by_task ON by_task.server = g.server AND ifNull(by_task.task, '') = ifNull(g.task, '')
LEFT JOIN (
    SELECT
        server,
        level,
        60 * sum(l.xp - grouped_xp) / nullIf(sum(l.seconds - grouped_seconds), 0) AS efficiency
    FROM levels AS l
    WHERE l.efficiency IS NOT NULL AND l.tasks > grouped_tasks
    GROUP BY server, level
) AS by_level ON by_level.server = g.server AND by_level.level = toInt64(floor(mean_level + 0.5))
GROUP BY g.server, size
