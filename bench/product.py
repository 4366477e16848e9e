"""Runs the built program, and writes tables into the docs."""

import json
import re
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"

Row = dict[str, Any]


def output_of(*command: object) -> str:
    """Standard output. Exits with the command's own message if it fails."""
    run = subprocess.run(
        [str(word) for word in command], capture_output=True, text=True, check=False
    )
    if run.returncode != 0:
        sys.exit(f"{command[0]} failed: {run.stderr.strip()}")
    return run.stdout


def grouser(*words: object) -> Row:
    return dict(json.loads(output_of(BUILD / "grouser", *words, "--json")))


def markdown(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def publish(page: str, name: str, text: str) -> None:
    """Prints `text`, and puts it between the page's two `<!-- name -->` marks."""
    print(f"\n{name}\n{text}", flush=True)
    path = ROOT / "docs" / page
    mark = f"<!-- {name} -->\n"
    pattern = re.compile(f"{re.escape(mark)}.*?{re.escape(mark)}", re.DOTALL)
    updated, count = pattern.subn(lambda _: f"{mark}\n{text}\n{mark}", path.read_text("utf-8"))
    if count != 1:
        sys.exit(f"{path} has no place for {name}")
    path.write_text(updated, "utf-8")
