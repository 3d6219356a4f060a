"""Finds the marked blocks of each page, and makes them again."""

import difflib
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from .commands import run_commands
from .figures import figure
from .listings import listing
from .project import TUTORIALS, BookError, all_pages, links_of, shown
from .shell import scratch_folder
from .transcripts import transcript

MARKER = re.compile(r"<!-- (listing|run|figure)(?:: (.*?))? -->")
IMAGE = re.compile(r"!\[.*\]\((.+\.svg)\)")


@dataclass
class Refreshed:
    files: dict[Path, str] = field(default_factory=dict)  # What the page and its figures should be.
    errors: list[str] = field(default_factory=list)


def block_at(lines: list[str], start: int) -> list[str]:
    """The fenced block that opens at this line, or else the line alone."""
    if start < len(lines) and lines[start].startswith("```") and "```" in lines[start + 1 :]:
        return lines[start : lines.index("```", start + 1) + 1]
    return lines[start : start + 1]


def refresh_block(
    marker: re.Match[str], block: list[str], page: Path, folder: Path, result: Refreshed
) -> list[str]:
    kind, arguments = marker[1], marker[2] or ""
    if kind == "figure" and arguments and (image := IMAGE.fullmatch(block[0])):
        path = (page.parent / image[1]).resolve()
        result.files[path] = figure(arguments, path, folder)
        return block
    if kind == "listing" and arguments and len(block) > 1:
        return listing(arguments)
    if kind == "run" and arguments in ("", "fails") and len(block) > 1:
        return transcript(block, arguments == "fails", folder)
    raise BookError("this comment, or the block below it, is malformed; see docs/book.md")


def refresh(page: Path, with_commands: bool) -> Refreshed:
    result = Refreshed()
    lines = page.read_text(encoding="utf-8").splitlines()
    fresh: list[str] = []
    marker: re.Match[str] | None = None
    at = 0
    with scratch_folder(page) as folder:
        while block := block_at(lines, at):
            try:
                if with_commands and block[0] == "```sh" and page.parent != TUTORIALS:
                    run_commands(block, folder)
                fresh += refresh_block(marker, block, page, folder, result) if marker else block
            except (BookError, OSError, subprocess.TimeoutExpired) as error:
                result.errors.append(f"{shown(page)}:{at}: error: {error}")
                fresh += block
            marker = MARKER.fullmatch(block[0])
            at += len(block)
    result.files[page] = "\n".join(fresh) + "\n"
    result.errors += [
        f"{shown(page)}: error: the link to {shown(target)} leads nowhere"
        for target in links_of(page)
        if not target.exists() and target not in result.files
    ]
    return result


def update(pages: list[Path], check_only: bool, with_commands: bool) -> bool:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda page: refresh(page, with_commands), pages or all_pages()))
    errors = [error for result in results for error in result.errors]
    files = {path: text for result in results for path, text in result.files.items()}
    if not pages and not errors:
        unused = sorted(set(TUTORIALS.glob("figures/*")) - set(files))
        errors += [f"{shown(path)}: error: no page draws this figure" for path in unused]

    for path, text in files.items():
        old = path.read_text(encoding="utf-8") if path.exists() else ""
        if text == old:
            continue
        if check_only:
            errors.append(f"{shown(path)}: error: out of date; run scripts/book and read the diff")
            if path.suffix == ".md":
                errors += difflib.unified_diff(
                    old.splitlines(), text.splitlines(), n=1, lineterm=""
                )
        else:
            path.parent.mkdir(exist_ok=True)
            path.write_text(text, encoding="utf-8")
            print(f"refreshed {shown(path)}")
    for error in errors:
        print(error, file=sys.stderr)
    return not errors
