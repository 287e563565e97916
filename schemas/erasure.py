"""The order to forget a player, which the engine gives to the store among its rows."""

from schemas.table import Row

ERASED = "(erased)"
"""Stands for an erased player in rows that are about others too."""


class Erasure(Row):
    """It has no table: the store carries it out, and keeps only a keyed hash of the id."""

    server: str
    player: str
    at: int
    version: int
    """Later rows are of a player who has come back, and stay."""
