"""Runs a page's commands as a reader would, in a folder and a home of their own."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .project import EXAMPLES, ROOT, TOOL, TUTORIALS, BookError

SECONDS_PER_COMMAND = 60

# A page may install the Debian package and remove it again. For real, that would need root and
# would take away a rootwalk that was there before; in those cases apt only plans what it would do.
SUDO = """#!/bin/sh
if [ "$(id -u)" = 0 ] && [ {is_installed} = False ]; then exec "$@"; fi
if [ "$1 $2" = "apt-get install" ]; then exec "$@" --simulate; fi
[ "$1 $2" = "apt-get remove" ]
"""


@contextmanager
def scratch_folder(page: Path) -> Iterator[Path]:
    """It looks like the folder that the page's reader is told to be in."""
    with tempfile.TemporaryDirectory(prefix="rootwalk-book-") as name:
        folder = Path(name, "work")
        folder.mkdir()
        for entry in (EXAMPLES if page.parent == TUTORIALS else ROOT).iterdir():
            if entry.name == "docs":  # A command may redraw one of the manual's pictures.
                shutil.copytree(entry, folder / entry.name)
            elif entry.is_dir():
                (folder / entry.name).symlink_to(entry)
            else:
                shutil.copy(entry, folder)
        sudo = Path(name, "bin", "sudo")
        sudo.parent.mkdir()
        sudo.write_text(SUDO.format(is_installed=Path("/usr/bin/rootwalk").exists()))
        sudo.chmod(0o755)
        yield folder


def execute(command: str, folder: Path, seconds: int = SECONDS_PER_COMMAND) -> tuple[int, str]:
    """The folder is one that scratch_folder gave."""
    home = folder.parent
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith("ROOTWALK_GC_")
    }
    path = os.pathsep.join([str(TOOL.parent), str(home / "bin"), os.environ["PATH"]])
    result = subprocess.run(
        ["bash", "-o", "pipefail", "-c", f"ulimit -S -s 8192; {command}"],
        cwd=folder,
        env=environment | {"PATH": path, "HOME": str(home), "LC_ALL": "C.UTF-8"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=seconds,
        check=False,
    )
    return result.returncode, result.stdout


def output_of(command: str, folder: Path, seconds: int = SECONDS_PER_COMMAND) -> str:
    status, output = execute(command, folder, seconds)
    if status != 0:
        raise BookError(f"exit status {status} from `{command}`\n{output}")
    return output
