"""Make a cell's links and images work on the site, or say which cannot."""

import os
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from urllib.parse import unquote, urlsplit, urlunsplit

from bs4 import BeautifulSoup, Tag
from nbformat import NotebookNode

HEADINGS = "h1, h2, h3, h4, h5, h6"


def anchor(heading: Tag) -> str:
    """As Jupyter names it."""
    return heading.get_text().strip().replace(" ", "-")


def anchors(page: BeautifulSoup) -> set[str]:
    """All that a link may point at."""
    named = {str(tag.get("id") or tag["name"]) for tag in page.select("[id], a[name]")}
    return named | set(map(anchor, page.select(HEADINGS)))


class Links:
    """`targets` holds the anchors of each notebook, by its path within `source`."""

    def __init__(self, source: Path, targets: Mapping[Path, set[str]]) -> None:
        self._source, self._targets = source.resolve(), targets
        self.linked: dict[Path, set[str]] = {name: set() for name in targets}  # anchors in use

    def mend(self, html: Tag, cell: NotebookNode, name: Path, site: Path | None) -> Iterator[str]:
        """Yields why each dead link is dead, and unlinks it. Linked files are copied to `site`."""
        for attribute in "href", "src", "data", "poster":
            for tag in html.select(f"[{attribute}]"):
                try:
                    tag[attribute] = self._address(str(tag[attribute]), cell, name, site)
                except LookupError as cause:
                    yield f"{unquote(str(tag[attribute]))} {cause}"
                    tag.unwrap()

    def _address(self, link: str, cell: NotebookNode, name: Path, site: Path | None) -> str:
        url = urlsplit(link)
        if url.scheme == "attachment":
            for kind, data in cell.get("attachments", {}).get(unquote(url.path), {}).items():
                return f"data:{kind};base64,{data}"
            raise LookupError("is not among the cell's attachments")
        if url.scheme or url.netloc or (not url.path and cell.cell_type == "code"):
            return link
        path = Path(os.path.normpath(name.parent / (unquote(url.path) or name.name)))
        file = (self._source / path).resolve()
        if path in self._targets:
            if url.fragment and unquote(url.fragment) not in self._targets[path]:
                raise LookupError("points at no heading")
            self.linked[path].add(unquote(url.fragment))
            return urlunsplit(("", "", url.path and f"{url.path[:-6]}.html", "", url.fragment))
        if path.is_absolute() or ".." in path.parts or not file.is_relative_to(self._source):
            raise LookupError("is outside the folder that is exported")
        if not file.is_file():
            raise LookupError("is not a file")
        is_page = path.suffix in (".html", ".pdf") and path.with_suffix(".ipynb") in self._targets
        if is_page or path.as_posix() in ("index.html", "handout.html", "handout.pdf"):
            raise LookupError("has the name of an exported page; rename it")
        if site:
            (site / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, site / path)
        return urlunsplit(("", "", url.path, "", url.fragment))
