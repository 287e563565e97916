"""Running the command as a user does, in a process of its own."""

import json
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent


def command(*args):
    return [sys.executable, "-m", "playpulse", *map(str, args)]


def playpulse(*args, status=0, env=None, **options):
    """Run it, and check its exit status and that it shows no traceback."""
    done = subprocess.run(
        command(*args),
        cwd=ROOT,
        env=os.environ | (env or {}),
        capture_output=True,
        text=True,
        **options,
    )
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


def replay(*args, **options):
    return json.loads(playpulse("replay", "--json", *args, **options).stdout)


def query(store, sql):
    lines = playpulse("query", sql, "--store", store, "--format", "jsonl").stdout.splitlines()
    return [json.loads(line) for line in lines]
