"""Pictures that the tool draws.

Each version of Graphviz lays a graph out differently, so an SVG is stamped with the hash of its DOT
source, and is current as long as that is.
"""

import hashlib
import re
from pathlib import Path

from .shell import output_of
from .transcripts import steady


def figure(arguments: str, path: Path, folder: Path) -> str:
    output_of(f"rootwalk viz {arguments} -o figure.dot", folder)
    source = steady((folder / "figure.dot").read_text(encoding="utf-8"))
    digest = hashlib.sha256(source.encode()).hexdigest()
    stamp = f"<!-- drawn from DOT with SHA-256 {digest} -->\n"
    if path.exists() and (current := path.read_text(encoding="utf-8")).endswith(stamp):
        return current
    output_of(f"rootwalk viz {arguments} -o figure.svg", folder)
    drawing = steady((folder / "figure.svg").read_text(encoding="utf-8"))
    return re.sub(r"(?s)<!--.*?-->\n", "", drawing) + stamp
