"""Installs the last commit as a wheel, and from its git URL, and tries each outside the checkout.

Each gets a new environment, in which it must be compiled, give its version, run the demo and replay
a log. The wheel is left in dist/.
"""

import json
import subprocess
import sys
import tempfile
import tomllib
import urllib.request
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SOURCE = f"git+{ROOT.as_uri()}"
VERSION = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
PAGES = ("/", "/static/styles/theme.css", "/static/vendor/echarts/echarts.esm.min.js")


def run(*command: object, within: Path) -> str:
    done = subprocess.run([*map(str, command)], cwd=within, stdout=subprocess.PIPE, check=True)
    return done.stdout.decode()


def require(holds: bool, what: str) -> None:
    if not holds:
        sys.exit(f"FAILED: {what}")
    print(f"  {what}", flush=True)


def try_demo(playpulse: Path, folder: Path) -> None:
    command = [playpulse, "demo", "--players=60", "--days=12", "--port=0", "--exit"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as demo:
        url = demo.stdout.readline().split()[-1].rstrip("/")
        served = all(urllib.request.urlopen(url + page).read() for page in PAGES)
        findings = demo.stdout.read()
    require(served and demo.returncode == 0 and bool(findings.strip()), "the demo runs and serves")


def try_replay(playpulse: Path, folder: Path) -> None:
    run(playpulse, "simulate", "--players=60", "--days=5", "--out=game.jsonl", within=folder)
    summary = json.loads(run(playpulse, "replay", "game.jsonl", "--json", within=folder))
    stored = run(playpulse, "query", "SELECT count() FROM events", "--format=csv", within=folder)
    require(0 < summary["accepted"] == int(stored.split()[-1]), "a replay stores its events")


def try_installing(requirement: object) -> None:
    print(f"Installing {requirement}", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        venv.create(folder / "env", with_pip=True)
        programs = folder / "env" / "bin"
        run(programs / "pip", "install", "--quiet", requirement, within=folder)
        where = "from processors import engine; print(engine.__file__)"
        engine = run(programs / "python", "-c", where, within=folder).strip()
        require(engine.endswith(".so") and "site-packages" in engine, "the engine is compiled")
        named = run(programs / "playpulse", "--version", within=folder).split()[-1]
        require(named == VERSION, f"it is version {VERSION}")
        try_demo(programs / "playpulse", folder)
        try_replay(programs / "playpulse", folder)


def main() -> None:
    changelog = (ROOT / "CHANGELOG.md").read_text(encoding="utf-8")
    newest = next(line for line in changelog.splitlines() if line.startswith("## "))
    require(newest == f"## {VERSION}", f"the changelog begins with {VERSION}")
    build = ("-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir=dist", SOURCE)
    run(sys.executable, *build, within=ROOT)
    try_installing(max((ROOT / "dist").glob("*.whl"), key=lambda wheel: wheel.stat().st_mtime))
    try_installing(SOURCE)


if __name__ == "__main__":
    main()
