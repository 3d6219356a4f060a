"""The book, the manual and the playground as a site.

Its sources keep the project's layout, so that every relative link still works.
"""

import html
import os
import re
import shutil
import subprocess
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

from .project import EXAMPLES, ROOT, TUTORIALS, BookError, all_pages, links_of, shown

BUILT = ROOT / "build-playground"  # By `scripts/setup playground`, which installs mdBook too.


def contents() -> str:
    def entry(page: Path) -> str:
        title = page.read_text(encoding="utf-8").splitlines()[0]
        return f"[{re.sub(r'^# ([0-9]+[.] )?', '', title)}]({shown(page)})\n"

    front = TUTORIALS / "README.md"
    chapters = sorted(TUTORIALS.glob("[0-9]*.md"))
    others = [page for page in all_pages() if page != front and page not in chapters]
    numbered = "".join(f"- {entry(page)}" for page in chapters)
    return f"{entry(front)}\n{numbered}\n---\n\n" + "".join(map(entry, others))


def page_for_site(page: Path) -> str:
    """Under its title, a page offers what it mentions and the playground can open."""
    text = page.read_text(encoding="utf-8")
    playground = os.path.relpath(ROOT / "play", page.parent) + "/index.html"
    links = [
        f"[{path.name}]({playground}#example={path.stem})"
        for path in sorted(EXAMPLES.glob("*.ll"))
        if re.search(rf"(?:[ `]|examples/){re.escape(path.name)}", text)
    ]
    links += [
        f"[the exercise {name}]({playground}#exercise={name})"
        for name in sorted(path.parent.name for path in TUTORIALS.glob("exercises/*/start.ll"))
        if page.parent == TUTORIALS and re.search(rf"[ `]{name}(?:`|\.ll|\n)", text)
    ]
    title, rest = text.split("\n", 1)
    offer = f": {', '.join(links)}" if links else ""
    if links or page.name in ("README.md", "playground.md"):
        return f"{title}\n\n> Open [the playground]({playground}){offer}.\n{rest}"
    return text


def write_index(folder: Path, source: Path) -> None:
    """A link to a folder leads to a list of its files, as on a git host."""
    items = ""
    for path in sorted(filter(Path.is_file, folder.iterdir())):
        name = path.with_suffix(".html").name if path in all_pages() else path.name
        items += f'<li><a href="{quote(name)}">{html.escape(path.name)}</a>\n'
    title = html.escape(shown(folder))
    index = f"<!doctype html><title>{title}</title><h1>{title}/</h1>\n<ul>\n{items}</ul>\n"
    (source / shown(folder)).mkdir(parents=True, exist_ok=True)
    (source / shown(folder) / "index.html").write_text(index, encoding="utf-8")


def build_site(destination: Path) -> None:
    subprocess.run([ROOT / "scripts" / "setup", "playground"], check=True)
    # mdBook empties the folder that it builds in, so it never gets the user's.
    with TemporaryDirectory(prefix="rootwalk-site-") as name:
        folder = Path(name)
        source = folder / "src"
        pages = all_pages()
        linked = {target for page in pages for target in links_of(page)}
        for linked_folder in list(filter(Path.is_dir, linked)):
            write_index(linked_folder, source)
            linked.update(linked_folder.iterdir())
        for path in filter(Path.is_file, linked.union(pages)):
            copy = source / shown(path)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(page_for_site(path).encode() if path in pages else path.read_bytes())
        (source / "SUMMARY.md").write_text(contents(), encoding="utf-8")
        shutil.copytree(TUTORIALS / "site", folder, dirs_exist_ok=True)
        shutil.copy(BUILT / "book" / "ir.js", folder)
        shutil.copy(ROOT / "playground" / "ir.css", folder)
        subprocess.run([BUILT / "tools" / "bin" / "mdbook", "build"], cwd=folder, check=True)
        shutil.copytree(folder / "book", destination, dirs_exist_ok=True)
    shutil.copytree(BUILT / "page", destination / "play", dirs_exist_ok=True)
    # mdBook's own index is a copy of the first page, whose relative links are wrong from there.
    redirect = '<!doctype html><meta http-equiv="refresh" content="0; url=tutorials/README.html">\n'
    (destination / "index.html").write_text(redirect, encoding="utf-8")
    print(f"built the site; to see it, run: scripts/book --serve {destination}")


def serve_site(folder: Path, port: int) -> None:
    """Browsers start no worker from a local file, so the playground needs even this much."""
    if not (folder / "play" / "engine.wasm").exists():
        raise BookError(f"there is no site in {folder}; run scripts/book --site {folder}")
    SimpleHTTPRequestHandler.extensions_map[".wasm"] = "application/wasm"
    handler = partial(SimpleHTTPRequestHandler, directory=str(folder))
    with ThreadingHTTPServer(("127.0.0.1", port), handler) as server, suppress(KeyboardInterrupt):
        address = f"http://127.0.0.1:{server.server_port}/"
        print(f"the book is at {address} and the playground at {address}play/", flush=True)
        server.serve_forever()
