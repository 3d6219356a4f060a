"""Commands with their output below them."""

import re
from pathlib import Path

from .project import BookError
from .shell import execute


def steady(output: str) -> str:
    """Takes out what differs between runs. An address keeps its offset in its page."""
    pages: dict[str, int] = {}

    def renumber(address: re.Match[str]) -> str:
        return f"0x7f{pages.setdefault(address[1], len(pages) + 1):07x}{address[2]}"

    output = re.sub(r"\b0x([0-9a-f]{9})([0-9a-f]{3})\b", renumber, output)
    output = re.sub(r"(registers point into the old space:).*", r"\1 ...", output)
    output = re.sub(r"(time to safepoint) \d+\.\d us", r"\1 ... us", output)
    return re.sub(r" +\d+\.\d+ ms\b", " ... ms", output)


def transcript(block: list[str], last_fails: bool, folder: Path) -> list[str]:
    commands = [line[2:] for line in block if line.startswith("$ ")]
    if not commands:
        raise BookError('the block has no line that starts with "$ "')
    lines = []
    for number, command in enumerate(commands, 1):
        status, output = execute(command, folder)
        if (status != 0) != (last_fails and number == len(commands)):
            raise BookError(f"unexpected exit status {status} from `{command}`\n{output}")
        printed = [line.rstrip() for line in steady(output).rstrip().splitlines()]
        if any(line.startswith(("$ ", "```")) for line in printed):
            raise BookError(f"the output of `{command}` would be read back as part of the page")
        lines += [f"$ {command}", *printed]
    return ["```console", *lines, "```"]
