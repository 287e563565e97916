"""Reading a settings or mapping file."""

import re
import tomllib
import unicodedata
from pathlib import Path
from typing import Any

import chardet

from schemas.errors import PlaypulseError, SettingsError

MAX_TOML_BYTES = 1024 * 1024
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")


def read_toml(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_TOML_BYTES + 1)
    except OSError as error:
        raise PlaypulseError(f"cannot read {path}: {error.strerror}") from None
    if len(content) > MAX_TOML_BYTES:
        raise SettingsError(f"{path} is over the limit of {MAX_TOML_BYTES:,} bytes")
    encoding = chardet.detect(content, include_encodings=ENCODINGS)["encoding"]
    try:
        text = re.sub(r"\r\n?", "\n", content.decode(encoding or "utf-8"))
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise SettingsError(f"{path} is not valid TOML: {error}{_lookalike(text, error)}") from None
    except ValueError as error:
        raise SettingsError(f"{path} is not valid TOML: {error}") from None
    except RecursionError:
        raise SettingsError(f"{path} is nested too deeply") from None


def _lookalike(text: str, error: tomllib.TOMLDecodeError) -> str:
    """Names a curly quote or a no-break space. The line isn't shown: it may hold a password."""
    if not (place := re.search(r"line (\d+), column (\d+)", str(error))):
        return ""
    found = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1]
    if found.isascii():
        return ""
    return f". There is a {unicodedata.name(found, 'strange character').lower()} there: retype it"
