"""Telling a setting that the user gave from a default that happens to equal it."""

import os

import click

from schemas.settings.load import setting_of
from schemas.toml_file import read_toml


def was_given(section: str, field: str) -> bool:
    """For a command that is running `with_settings`."""
    name, options = f"{section}.{field}", click.get_current_context().params
    return (
        any(text.partition("=")[0].strip() == name for text in options["assignments"])
        or any(setting_of(variable) == name for variable in os.environ)
        or (bool(options["config"]) and field in read_toml(options["config"]).get(section, {}))
    )
