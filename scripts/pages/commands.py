"""The manual's `sh` blocks: commands that are shown without their output, and must succeed."""

import re
from pathlib import Path

from .project import ROOT
from .shell import output_of

SECONDS_PER_BLOCK = 900  # Some build a part of the project, or run the benchmarks.
TIMED_OUT = 124


def as_checked(line: str) -> str:
    """A line's closing comment may say that it does something other than succeed."""
    command, _, comment = line.partition(" # ")
    if f"\nstep {command.strip()}\n" in (ROOT / ".ci" / "run").read_text(encoding="utf-8"):
        return ""  # CI runs it already.
    if "until Ctrl-C" in comment:
        return f"status=0; timeout 3 {command} || status=$?; ((status == {TIMED_OUT}))"
    if failure := re.search(r"exits with (\d+)", comment):
        return f"status=0; {command} || status=$?; ((status == {failure[1]}))"
    # `set -e` alone would let all but the last command of `a && b` fail.
    return f"{command} || exit" if " && " in command else line


def run_commands(block: list[str], folder: Path) -> None:
    script = "\n".join(["set -e", *map(as_checked, block[1:-1])])
    output_of(script, folder, SECONDS_PER_BLOCK)
