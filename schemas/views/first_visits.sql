-- Each player's first visit to each level of each season: their play there until they first went higher. Forecasts and the level curve use these.
SELECT server, player, season, level,
    argMax(p.class, (p.end, p.part)) AS class,
    -- argMax is several times slower on a map.
    arraySort((_, end, part) -> (end, part), groupArray(p.tags), groupArray(p.end), groupArray(p.part))[-1]
        AS tags,
    min(p.start) AS start,
    arraySum(arraySort(groupArray(p.seconds))) AS seconds,
    arraySum(arraySort(groupArray(p.xp))) AS xp,
    if(count() = 1, any(p.efficiency),
        if(count(p.efficiency) > 0 AND seconds > 0, xp * 60 / seconds, NULL)) AS efficiency,
    sum(p.successes) / nullIf(sum(p.successes + p.failures), 0) AS success,
    toBool(max(p.entered) AND max(p.left)) AS complete
FROM level_parts AS p
WHERE NOT revisit
GROUP BY server, player, season, level
