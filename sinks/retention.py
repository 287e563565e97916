"""Having ClickHouse delete old rows."""

from schemas.settings.retention import RetentionSettings
from schemas.table import Table
from schemas.tables import all_tables
from sinks.ddl import columns, data_table
from sinks.store import Store

RAW_TABLES = {"events": "ts", "dead_letters": "at"}
CURRENT_TABLES = {"models", "enjoyment"}
"""Dated, but each row is the newest word on its subject."""


def apply_retention(store: Store, settings: RetentionSettings) -> None:
    """Ages are by the wall clock, so this is for a live store: an archive would vanish."""
    notes = store.notes()
    for table in all_tables():
        days = settings.events_days if table.name in RAW_TABLES else settings.results_days
        column = _age_column(table)
        rule = f"toDateTime(`{column}`) + INTERVAL {days} DAY" if column and days else ""
        note = f"retention/{table.name}"
        if notes.get(note, "") != rule:
            change = f"MODIFY TTL {rule}" if rule else "REMOVE TTL"
            store.execute(f"ALTER TABLE {data_table(table)} {change}")
            store.note(note, rule)


def _age_column(table: Table) -> str | None:
    if table.name in CURRENT_TABLES:
        return None
    times = {column.name for column in columns(table) if column.type.startswith("DateTime")}
    return next((name for name in (RAW_TABLES.get(table.name), "end", "at") if name in times), None)
