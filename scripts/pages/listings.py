"""Cuts definitions out of source files.

The source is formatted by clang-format, so its layout is enough to find a definition.
"""

import re
import textwrap
from pathlib import Path

from .project import ROOT, BookError

LANGUAGES = {".ll": ("llvm", ";"), ".txt": ("cmake", "#")}  # With how their comments start.


def cut_cpp(lines: list[str], name: str) -> tuple[int, int]:
    word = re.escape(name)
    opening = re.compile(
        rf"\s*(?:(?:struct|class|enum class) {word}\b[^;]*\{{|using {word} ="
        rf'|(?!return |else |case )(?:[\w:<>,*&\[\]"]+ )+{word}(?:\(|\[\] =))'
    )
    first = only_match(lines, opening, name)
    depth = 0
    for last in range(first, len(lines)):
        code = re.sub(r""""(\\.|[^"\\])*"|'(\\.|[^'\\])'|//.*""", "", lines[last]).rstrip()
        depth += sum(map(code.count, "({")) - sum(map(code.count, ")}"))
        if depth == 0 and code.endswith((";", "}")):
            return first, last
    raise BookError(f"the definition of {name} has no end")


def cut_ir(lines: list[str], name: str) -> tuple[int, int]:
    first = only_match(lines, re.compile(rf"define .*{re.escape(name)}\("), name)
    return first, lines.index("}", first)


def only_match(lines: list[str], pattern: re.Pattern[str], name: str) -> int:
    found = [number for number, line in enumerate(lines) if pattern.match(line)]
    if len(found) != 1:
        raise BookError(f"expected one definition of {name}, and found {len(found)}")
    return found[0]


def listing(arguments: str) -> list[str]:
    file, *names = arguments.split()
    lines = (ROOT / file).read_text(encoding="utf-8").splitlines()
    language, comment = LANGUAGES.get(Path(file).suffix, ("cpp", "//"))
    cut = cut_ir if language == "llvm" else cut_cpp
    pieces = [] if names else ["\n".join(lines)]
    for name in names:
        first, last = cut(lines, name)
        while first > 0 and lines[first - 1].lstrip().startswith((comment, "template ")):
            first -= 1
        pieces.append(textwrap.dedent("\n".join(lines[first : last + 1])))
    return [f"```{language}", f"{comment} {file}", *"\n\n".join(pieces).splitlines(), "```"]
