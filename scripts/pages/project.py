"""Where the project keeps its pages, and the one way to fail."""

import os
import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TUTORIALS = ROOT / "tutorials"
EXAMPLES = TUTORIALS / "examples"
TOOL = Path(os.environ.get("ROOTWALK", ROOT / "build" / "rootwalk")).absolute()

LINK = re.compile(r"\]\((?![a-z]+:)([^)#\s]+)(?:#[^)]*)?\)")


class BookError(Exception):
    """A page asks for something that can't be had."""


def shown(path: Path) -> str:
    return os.path.relpath(path, ROOT)


def links_of(page: Path) -> list[Path]:
    prose = re.sub(r"(?ms)^```.*?^```$|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
    return [(page.parent / target).resolve() for target in LINK.findall(prose)]


def all_pages() -> list[Path]:
    return [
        *sorted(ROOT.glob("*.md")),
        *sorted(TUTORIALS.glob("*.md")),
        *sorted(ROOT.glob("docs/*.md")),
    ]
