"""The book and the manual as a site.

Its sources keep the project's layout, so that every relative link still works.
"""

import html
import re
import shlex
import shutil
from pathlib import Path
from urllib.parse import quote

from .project import EXAMPLES, TUTORIALS, BookError, all_pages, links_of, shown
from .shell import output_of, scratch_folder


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
    text = page.read_text(encoding="utf-8")
    examples = [path for path in sorted(EXAMPLES.glob("*.ll")) if f" {path.name}" in text]
    if page.parent == TUTORIALS and examples:
        links = ", ".join(f"[{path.name}](examples/{path.stem}.html)" for path in examples)
        text += f"\n---\n\nOpen in the explorer: {links}.\n"
    return text


def draw_explorer(example: Path, source: Path, folder: Path) -> None:
    """An example's first lines may ask for options; one that is wrong on purpose isn't run."""
    text = example.read_text(encoding="utf-8")
    asked = re.search(r"(?m)^; explore with: (.*)", text)
    options = asked[1] if asked else "--run" if "@main(" in text else ""
    page = source / shown(example.with_suffix(".html"))
    page.parent.mkdir(parents=True, exist_ok=True)
    output_of(f"rootwalk viz {example.name} {options} -o {shlex.quote(str(page))}", folder)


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
    if not shutil.which("mdbook"):
        raise BookError("the site needs mdBook on the PATH; see docs/book.md")
    # mdBook empties the folder that it builds in, so it never gets the user's.
    with scratch_folder(TUTORIALS / "README.md") as folder:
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
        for example in sorted(EXAMPLES.glob("*.ll")):
            draw_explorer(example, source, folder)
        (source / "SUMMARY.md").write_text(contents(), encoding="utf-8")
        shutil.copytree(TUTORIALS / "site", folder, dirs_exist_ok=True)
        output_of("mdbook build", folder)
        shutil.copytree(folder / "book", destination, dirs_exist_ok=True)
    # mdBook's own index is a copy of the first page, whose relative links are wrong from there.
    redirect = '<!doctype html><meta http-equiv="refresh" content="0; url=tutorials/README.html">\n'
    (destination / "index.html").write_text(redirect, encoding="utf-8")
    print(f"the site starts at {destination / 'index.html'}")
