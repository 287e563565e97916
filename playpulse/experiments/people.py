"""SQL for the unit of an experiment: an account on all servers, else one character."""

PERSON = "if(account IS NULL, toJSONString((server, player)), toJSONString(account))"
"""For a row of `alerts`, whose account is NULL if many share it."""

CHARACTERS = f"""
    SELECT server, player, arrayJoin(arrayDistinct(
        [toJSONString((server, player)), assumeNotNull({PERSON})])) AS person
    FROM players
"""
"""Each character under its account, and under itself for alerts from before that was known."""


def millis(column: str) -> str:
    return f"toUnixTimestamp64Milli({column})"
