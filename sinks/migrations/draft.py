"""`python -m sinks.migrations.draft TOPIC` writes a migration for the newly declared tables."""

import sys
from pathlib import Path

from schemas.tables import all_tables
from sinks.ddl import create_table, data_table
from sinks.migrations import all_migrations


def draft(topic: str) -> Path:
    folder = Path(__file__).parent
    created = "".join(statement for each in all_migrations().values() for statement in each)
    tables = [table for table in all_tables() if f" {data_table(table)} (" not in created]
    if not tables:
        raise SystemExit("every declared table has a migration")
    path = folder / f"{len(all_migrations()) + 1:04}_{topic}.sql"
    path.write_text("\n".join(f"{create_table(table)};\n" for table in tables))
    return path


if __name__ == "__main__":
    print(draft(sys.argv[1]))
