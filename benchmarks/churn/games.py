"""The real games that churn is judged on."""

import os
from pathlib import Path

import numpy as np

from schemas.time import DAY

ROOT = Path(__file__).parents[2]
FOLDER = Path(os.environ.get("PLAYPULSE_REAL_DATA", ROOT.parent / "shared" / "data"))
ABSENT = "skipped: the real logs are absent; set PLAYPULSE_REAL_DATA to their folder"
GAMES = {
    "eve-online": (7, None),
    "forza-horizon-4": (7, "%m/%d/%Y %I:%M:%S %p"),
    "outriders": (14, None),
}
"""Each game's horizon in days, and the format of its times where that is not ISO 8601."""


def mapping_of(game: str) -> Path:
    return ROOT / "examples" / "mappings" / f"{game}.toml"


def judged_span(logins: dict[str, np.ndarray], horizon_days: int) -> tuple[int, int]:
    """It leaves out the log's first third, and its last horizon."""
    ends = np.concatenate([spans[:, 1] for spans in logins.values()])
    return int(ends.min() + np.ptp(ends) // 3), int(ends.max() - horizon_days * DAY)
