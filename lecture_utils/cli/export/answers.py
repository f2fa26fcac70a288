"""Where a notebook may hold answers that its author has not marked."""

import re
from collections.abc import Iterator

from bs4 import Tag
from nbformat import NotebookNode

from lecture_utils.cli.export.folds import BOX, without_folds
from lecture_utils.cli.export.links import HEADINGS
from lecture_utils.cli.export.markup import rendered
from lecture_utils.lab.outputs import mark_of

MARKS = {"keep", "answer", "answer-code"}


def suspects(executed: NotebookNode) -> Iterator[int]:
    """The index of each unmarked cell that stands under a ★, or comments on a question's result."""
    if is_withheld(executed):
        return
    has_asked = awaits_figure = is_under_star = is_under_result = False
    for index, cell in enumerate(executed.cells):
        titles, outputs = _titles(cell), cell.get("outputs", [])
        is_prose = cell.cell_type != "code"
        asks = any("★" in t for t in titles) or (is_prose and BOX in without_folds(cell.source))
        if asks and not titles:
            is_under_result = False  # this is the next question
        is_exempt = MARKS & tags(cell) or any("exercise" in mark_of(o) for o in outputs)
        is_under = is_under_star or (is_under_result and is_prose)
        if not is_exempt and (
            (is_under and from_first_heading(cell) != cell.source.strip())
            or (has_asked and tells_all(cell))
        ):
            yield index
        if titles:
            is_under_star = "★" in titles[-1] or (has_asked and titles[-1] == "Summary")
            is_under_result = False
        is_under_result |= awaits_figure and bool(outputs)
        is_figure = any(kind.startswith("image/") for o in outputs for kind in o.get("data", {}))
        has_asked, awaits_figure = has_asked or asks, asks or (awaits_figure and not is_figure)


def is_withheld(notebook: NotebookNode) -> bool:
    """Whether the whole notebook is marked as an answer."""
    return any("answer-notebook" in tags(cell) for cell in notebook.cells)


def tells_all(cell: NotebookNode) -> bool:
    """Source on show, a speaker's notes and a summary may answer any earlier question."""
    return (
        cell.source.startswith("show_source(")
        or cell.metadata.get("slideshow", {}).get("slide_type") == "notes"
        or "Summary" in _titles(cell)
    )


def tags(cell: NotebookNode) -> set[str]:
    """Its tags."""
    return set(cell.metadata.get("tags", []))


def headings(cell: NotebookNode, end: int | None = None) -> list[Tag]:
    """The headings outside a cell's folds, up to the character `end`."""
    if cell.cell_type != "markdown":
        return []
    return rendered(cell.source[:end]).select(f":is({HEADINGS}):not(details *)")


def from_first_heading(cell: NotebookNode) -> str:
    """A cell's text, less what belongs to the section before it."""
    lines = re.finditer(r".+(\n *[-=]+ *$)?", cell.source, re.MULTILINE)  # with any underline
    starts = (line.start() for line in lines if headings(cell, line.end()))
    return cell.source[next(starts) :].strip() if headings(cell) else ""


def _titles(cell: NotebookNode) -> list[str]:
    return [heading.get_text().strip() for heading in headings(cell)]
