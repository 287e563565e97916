"""Cutting a report into groups by a tag."""

from collections.abc import Mapping
from typing import NamedTuple

from playpulse.reports.people import STORED_PEOPLE
from schemas.errors import SettingsError

MAX_VALUES = 12
ALL, UNTAGGED, OTHER = "all", "none", "other"
"""Every other group is called `name:value`, so no tag's value can be taken for one of these."""


class Breakdown(NamedTuple):
    """Its SQL names the parameter `breakdown`, which is the `tag`. With none, all are one group."""

    tag: str = ""
    current: bool = False

    @classmethod
    def parse(cls, given: str | None) -> "Breakdown":
        if not given:
            return cls()
        when, _, tag = given.partition(":")
        if when not in ("first", "current") or not tag:
            raise SettingsError(
                f"breakdown is {given!r:.80}; give first:TAG or current:TAG, such as first:source"
            )
        return cls(tag, when == "current")

    def value(self, tags: str = "tags") -> str:
        """SQL for a row's own value. Where it is empty, the person's first stands."""
        return f"{tags}[%(breakdown)s]" if self.current else "''"

    def grouped(self, rows: str, counts: str = "true") -> str:
        """Repeats rows that have `who` and `value`, for the `group` of all and for their own.

        The values with most people of whom `counts` is true have groups of their own. A row whose
        value is NULL is only in all.
        """
        if not self.tag:
            return f"SELECT *, '{ALL}' AS group FROM ({rows})"
        own = f"""multiIf(known = '', '{UNTAGGED}', place > {MAX_VALUES}, '{OTHER}',
            concat(%(breakdown)s, ':', known))"""
        return f"""
            SELECT * EXCEPT (known, size, place),
                arrayJoin(if(value IS NULL, ['{ALL}'], ['{ALL}', {own}])) AS group
            FROM (
                SELECT *, dense_rank() OVER (ORDER BY known = '', size DESC, known) AS place
                FROM (
                    SELECT * EXCEPT first_value,
                        uniqExactIf(who, {counts}) OVER (PARTITION BY known) AS size,
                        ifNull(if(value = '', first_value, value), '') AS known
                    FROM ({rows}) AS valued LEFT JOIN (
                        SELECT person AS who, first_tags[%(breakdown)s] AS first_value
                        FROM {STORED_PEOPLE}
                    ) AS firsts USING who
                )
            )
        """


def in_order(sizes: Mapping[str, float]) -> list[str]:
    """All, then the values from the largest, then the rest. Empty groups are left out."""
    values = sorted(sizes.keys() - {ALL, OTHER, UNTAGGED}, key=lambda name: (-sizes[name], name))
    return [ALL, *(name for name in (*values, OTHER, UNTAGGED) if sizes.get(name))]
