-- By group size, the correlation of the members' own past efficiency and success with the group's.
SELECT
    server,
    size,
    pair.1 AS outcome,
    count() AS tasks,
    if(min(pair.2) < max(pair.2) AND min(pair.3) < max(pair.3), corrStable(pair.2, pair.3), NULL)
        AS correlation
FROM group_member_records
ARRAY JOIN [
    ('efficiency', members_efficiency, efficiency), ('success', members_success, success)
] AS pair
WHERE pair.2 IS NOT NULL AND pair.3 IS NOT NULL
GROUP BY server, size, outcome
