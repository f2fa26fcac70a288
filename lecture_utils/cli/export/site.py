"""The site: an index, a page and a download for each notebook, and the files that they share."""

import base64
import copy
import shutil
import tomllib
from collections.abc import Iterator, Mapping
from importlib.resources import files
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlsplit

import nbformat
from bs4 import BeautifulSoup
from jinja2 import Environment, PackageLoader
from nbformat import NotebookNode
from pygments.formatters import HtmlFormatter

from lecture_utils.cli.execution import WIDGET_STATE, place
from lecture_utils.cli.export import links, markup
from lecture_utils.cli.files import LectureError, top_level
from lecture_utils.lab.outputs import keep_stills, mark_of
from lecture_utils.ui import player
from lecture_utils.ui.off_axes import plain

HERE, INDEX = Path(__file__).with_name("templates"), Path("index.html")
TEMPLATES = Environment(loader=PackageLoader(__package__), autoescape=True)


class Site:
    """Making one checks the links in the notebooks' prose, before anything has to run."""

    def __init__(
        self,
        source: Path,
        folder: Path,
        notebooks: Mapping[Path, NotebookNode],
        *,
        drop_dead_links: bool,
    ) -> None:
        self.source, self.folder, self._drops = source, folder, drop_dead_links
        self.course = _course(source / "course.toml")
        if taken := {Path("index.ipynb"), Path("handout.ipynb")} & notebooks.keys():
            raise LectureError(f"{taken.pop()} would replace a page of the site's own; rename it")
        prose = {name: _prose(notebook) for name, notebook in notebooks.items()}
        self.notebooks = {name: notebooks[name] for name in _reading_order(prose)}
        self.lecture = top_level(self.notebooks)
        self.titles = {
            name.with_suffix(".html"): plain(h1.get_text()) if (h1 := prose[name].h1) else name.stem
            for name in self.notebooks
        }
        self.links = links.Links(source, {name: links.anchors(prose[name]) for name in prose})
        self._refuse(
            f"{place(source / name, index, notebook.cells[index])}: {cause}"
            for name, notebook in self.notebooks.items()
            for index, section in enumerate(prose[name].find_all(recursive=False))
            for cause in self.links.mend(section, notebook.cells[index], name, None)
        )

    def write_index(self, *, has_pdf: bool) -> None:
        """Write the index, the style sheets, the scripts and MathJax."""
        assets, mathjax = self.folder / "assets", files("mathjax") / "static/mathjax"
        (assets / "mathjax").mkdir(parents=True)
        for file in mathjax / "LICENSE", mathjax / "es5/tex-svg-full.js":
            (assets / "mathjax" / file.name).write_bytes(file.read_bytes())
        shutil.copyfile(HERE / "handout.js", assets / "handout.js")
        colors = HtmlFormatter(style="default").get_style_defs(".highlight")
        styles = [colors, player.STYLE, (HERE / "handout.css").read_text("utf-8")]
        (assets / "handout.css").write_text("\n".join(styles), "utf-8")
        self.write(INDEX, "index.html", has_pdf=has_pdf)

    def write_page(self, name: Path, executed: NotebookNode) -> None:
        """Write one notebook's page, its frames, and the notebook itself."""
        page, numbers = name.with_suffix(".html"), count(1)
        body = self.body(name, executed, lambda figure: self._player(figure, page, next(numbers)))
        order = [None, *self.titles, None]
        around = {"before": order[order.index(page) - 1], "after": order[order.index(page) + 1]}
        contents = [
            (quote(str(h["id"])), plain(h.get_text()[:-1]))
            for h in _anchored(body)
            if h.name == "h2"
        ]
        script = player.script(HERE / "files.js")  # inside the page: one on disk loads no module
        self.write(page, "page.html", body=body, contents=contents, player=script, **around)

        download = copy.deepcopy(executed)
        download.metadata.pop("widgets", None)
        keep_stills(download)
        for cell in download.cells:
            cell.metadata.pop("execution", None)
            for output in cell.get("outputs", []):
                mark_of(output).pop("handout", None)
        nbformat.write(download, self.folder / name)

    def body(self, name: Path, executed: NotebookNode, figure: markup.Figure) -> BeautifulSoup:
        """The cells that make sense outside Jupyter."""
        saved = executed.metadata.get("widgets", {}).get(WIDGET_STATE, {}).get("state", {})
        widgets = {model: entry["state"] for model, entry in saved.items()}
        originals = {cell.get("id"): index for index, cell in enumerate(self.notebooks[name].cells)}
        body = BeautifulSoup()
        for index, cell in enumerate(executed.cells):
            tags = cell.metadata.get("tags", [])
            if "live" in tags or (
                "answer-code" in tags and cell.metadata.get("jupyter", {}).get("source_hidden")
            ):
                continue
            where = place(self.source / name, originals.get(cell.get("id", index), index), cell)
            try:
                html = markup.of_cell(cell, widgets, figure)
            except LectureError as error:
                raise LectureError(f"{where}: {error}") from None
            self._refuse(
                f"{where}: {why}" for why in self.links.mend(html, cell, name, self.folder)
            )
            body.append(section := body.new_tag("section"))
            if any("★" in heading.get_text() for heading in html.select(links.HEADINGS)):
                section["class"] = "starred"
            section.append(html)
        return body

    def write(self, page: Path, template: str, **values: Any) -> None:
        """Fill in a template."""
        values |= {"root": "../" * (len(page.parts) - 1), "page": page, "titles": self.titles}
        (self.folder / page).parent.mkdir(parents=True, exist_ok=True)
        text = TEMPLATES.get_template(template).render(course=self.course, **values)
        (self.folder / page).write_text(text, "utf-8")

    def _player(self, figure: dict[str, Any], page: Path, number: int) -> str:
        folder, frames = self.folder / page.with_name(f"{page.stem}_frames"), {}
        folder.mkdir(parents=True, exist_ok=True)
        for index, (at, frame) in enumerate(figure["frames"].items()):
            (folder / f"{number}-{index}.webp").write_bytes(base64.b64decode(frame["image"]))
            frames[at] = frame | {"image": quote(f"{folder.name}/{number}-{index}.webp")}
        first = next(iter(figure["frames"].values()))
        shown = {"spec": figure["spec"], "frames": frames}
        return TEMPLATES.get_template("player.html").render(figure=shown, first=first)

    def _refuse(self, dead_links: Iterator[str]) -> None:
        if (lines := list(dead_links)) and not self._drops:
            advice = "Mend each link, or turn it into plain text with --drop-dead-links."
            raise LectureError("\n".join([*lines, advice]))


def _course(file: Path) -> dict[str, Any]:
    try:
        given = tomllib.loads(file.read_text("utf-8-sig")) if file.exists() else {}
    except ValueError as error:
        raise LectureError(f"{file} is not valid TOML: {error}") from None
    if unknown := given.keys() - {"title", "instructor", "date"}:
        raise LectureError(f"{file} may set title, instructor and date, but not {min(unknown)}")
    byline = " · ".join(str(given[key]) for key in ("instructor", "date") if key in given)
    return {"title": given.get("title", "Stochastic Approximation"), "byline": byline}


def _prose(notebook: NotebookNode) -> BeautifulSoup:
    """A section for each cell, which is empty unless that is Markdown."""
    prose = BeautifulSoup()
    for cell in notebook.cells:
        prose.append(section := prose.new_tag("section"))
        if cell.cell_type == "markdown":
            section.append(markup.rendered(cell.source))
    return prose


def _reading_order(prose: Mapping[Path, BeautifulSoup]) -> list[Path]:
    """The top folder goes by name; the others in the order in which its first page links them."""
    first = next(iter(prose))
    linked = [
        first.parent / unquote(urlsplit(str(a["href"])).path)
        for a in prose[first].select("a[href]")
    ]
    ranks = {name: [*linked, name].index(name) * (name.parent != first.parent) for name in prose}
    return sorted(prose, key=lambda name: (len(name.parts), name.parent, ranks[name]))


def _anchored(body: BeautifulSoup) -> Iterator[Any]:
    """Give each heading its id, and a link to itself."""
    taken = {str(tag["id"]) for tag in body.select("[id]")}
    for heading in body.select(links.HEADINGS):
        name = links.anchor(heading)
        free = (each for k in count() if (each := f"{name}-{k}" if k else name) not in taken)
        taken.add(own := str(heading.attrs.setdefault("id", next(free))))
        heading.append(
            body.new_tag("a", attrs={"class": "anchor", "href": f"#{quote(own)}"}, string="¶")
        )
        yield heading
