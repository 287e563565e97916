"""Answers computed in batch from the definitions, sharing no code with the product."""


def sessions_by_definition(spans, idle=30 * 60_000, longest=12 * 3_600_000):
    """(player, start, end) of each session, from the same of each activity, in milliseconds."""
    sessions = []
    for player, start, end in sorted(spans, key=lambda span: (span[0], span[2])):
        start = max(start, end - longest)
        if sessions and sessions[-1][0] == player and start - sessions[-1][2] <= idle:
            sessions[-1] = (player, sessions[-1][1], end)
        else:
            sessions.append((player, start, end))
    return sessions
