"""`python -m sinks.migrations.draft TOPIC` writes the migration that adds a topic's tables."""

import sys
from pathlib import Path

from schemas.tables import all_tables
from sinks.ddl import create_table


def draft(topic: str) -> Path:
    folder = Path(__file__).parent
    tables = [table for table in all_tables() if table.row.__module__.endswith(f".{topic}")]
    if not tables:
        raise SystemExit(f"schemas/tables/{topic}.py declares no table")
    number = len(list(folder.glob("*.sql"))) + 1
    path = next(folder.glob(f"????_{topic}.sql"), folder / f"{number:04}_{topic}.sql")
    path.write_text("\n".join(f"{create_table(table)};\n" for table in tables))
    return path


if __name__ == "__main__":
    print(draft(sys.argv[1]))
