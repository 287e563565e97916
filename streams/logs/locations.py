"""From what the user typed to the files that it means."""

import glob
import os
import re
from pathlib import Path

from schemas.errors import PlaypulseError

_LOG_NAME = re.compile(
    r"(\.(jsonl?|ndjson|csv|tsv|log|parquet)|\.(gz|zst|bz2|xz)|\A[^.]+)\Z", re.IGNORECASE
)
_ABOUT_LOGS = re.compile(r"[._]|~\$|(README|LICENSE)\b")


def files_at(location: str) -> list[str]:
    """A file; the logs in a folder and below it; or what a pattern matches. In name order."""
    if location == "-":
        return [location]
    path = os.path.expanduser(location)  # noqa: PTH111
    if os.path.exists(path):  # noqa: PTH110
        matches = [path]
    elif re.search(r"[*?\[]", location):
        matches = glob.glob(path, recursive=True)  # noqa: PTH207
        if not matches:
            raise PlaypulseError(f"no file matches {location}")
    else:
        raise PlaypulseError(f"cannot read {location}: there is no such file")
    files = {file for match in matches for file in _files_under(match)}
    if not files:
        raise PlaypulseError(
            f"{location} holds no logs: no JSON, CSV, TSV, Parquet or packed files. "
            "To read files with other names, give a pattern such as 'FOLDER/*.txt'"
        )
    for file in files:
        if not os.access(file, os.R_OK):
            raise PlaypulseError(f"cannot read {file}: permission denied")
    return sorted(files, key=_counting_order)


def _files_under(match: str) -> list[str]:
    if not Path(match).is_dir():
        return [match]
    return [
        str(path)
        for path in Path(match).rglob("*")
        if path.is_file()
        and _LOG_NAME.search(path.name)
        and not any(map(_ABOUT_LOGS.match, path.relative_to(match).parts))
    ]


def _counting_order(name: str) -> tuple[str, str]:
    """Puts day-2 before day-10."""
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), name), name
