-- By level and class, how many players mentored and how many were apprentices.
SELECT
    server,
    level,
    class,
    count() AS players,
    countIf(segment IN ('mentor', 'both')) AS mentors,
    countIf(segment IN ('apprentice', 'both')) AS apprentices,
    mentors / players AS mentor_share,
    apprentices / players AS apprentice_share
FROM level_roles
GROUP BY server, level, class
