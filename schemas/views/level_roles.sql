-- Each player's level with its mentoring segment: neither, mentor, apprentice or both.
SELECT
    l.server AS server,
    l.player AS player,
    l.level AS level,
    class,
    multiIf(mentor AND apprentice, 'both', mentor, 'mentor', apprentice, 'apprentice', 'neither')
        AS segment,
    efficiency,
    success,
    complete
FROM levels AS l
LEFT JOIN (
    SELECT server, player, level, max(role = 'mentor') AS mentor, max(role = 'apprentice') AS apprentice
    FROM mentoring_levels
    GROUP BY server, player, level
) AS m ON m.server = l.server AND m.player = l.player AND m.level = l.level
