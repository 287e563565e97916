"""Readers: from files and other archives to records in playpulse's own schema."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain

from schemas.errors import SettingsError
from schemas.mapping import Mapping
from schemas.settings import Settings
from sinks.location import is_store
from streams.logs.archive import Archive
from streams.logs.entries import Log
from streams.logs.formats import open_file
from streams.logs.locations import files_at, split_sheet
from streams.logs.mapped import MappedLog
from streams.logs.period import ALWAYS, Period
from streams.logs.source import Source
from streams.logs.zips import members_of
from streams.mappings.load import mappings

_URL = re.compile(r"[a-z][a-z0-9_+]+://", re.IGNORECASE)


def open_logs(
    locations: Sequence[str],
    mapping: str | None = None,
    period: Period = ALWAYS,
    settings: Settings | None = None,
) -> list[Log]:
    """The logs at these locations, read through a mapping file or a preset.

    `settings` hold the login of a topic that needs one.
    """
    return list(find_logs(locations, mapping, period, settings))


def find_logs(
    locations: Sequence[str],
    mapping: str | None,
    period: Period = ALWAYS,
    settings: Settings | None = None,
) -> Iterator[MappedLog]:
    """As `open_logs`, for a caller that also wants the records as they were."""
    if locations.count("-") > 1:
        raise SettingsError("standard input (-) can be read only once")
    mapping_for = mappings(mapping)
    for location in locations:
        if is_topic(location):
            from streams.logs.topic import parse_address
            from streams.logs.topic_logs import topic_logs

            address = parse_address(location, settings)
            yield from topic_logs(address, mapping_for(address.topic), period)
        elif _URL.match(location) or is_store(location):
            yield _database(location, mapping_for(location), period)
        else:
            files, sheet = split_sheet(location)
            for archive in chain.from_iterable(map(members_of, map(Archive, files_at(files)))):
                name = archive.name if sheet is None else f"{archive.name}#{sheet}"
                chosen = mapping_for(name, archive.name, archive.file)
                source = partial(open_file, archive, chosen, sheet)
                yield MappedLog(name, source, chosen, period, archive=archive)


def is_topic(location: str) -> bool:
    return location.lower().startswith("kafka://")


def _database(location: str, mapping: Mapping, period: Period) -> MappedLog:
    rows: Source
    scheme = location.partition(":")[0].lower()
    if is_store(location):
        from streams.logs.stored import StoredEvents

        rows = StoredEvents(location)
    elif scheme in ("http", "https", "s3", "gs", "ftp", "file"):
        raise SettingsError(f"playpulse doesn't fetch {scheme}:// logs: name a file, or pipe to -")
    else:
        from streams.logs.sql import SqlRows

        rows = SqlRows(location, mapping.input)
    return MappedLog(rows.name, lambda: rows, mapping, period)
