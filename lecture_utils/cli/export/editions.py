"""The students' edition: what may be an answer is left out, unless a mark says to keep it."""

import ast
import base64
import copy
import re
from collections.abc import Collection

from nbformat import NotebookNode, v4

from lecture_utils.cli.export import answers, links
from lecture_utils.cli.export.folds import without_folds
from lecture_utils.cli.export.parameters import syntax_tree
from lecture_utils.lab.outputs import MARK, mark_of

LEFT_OUT = "*Left out of this edition, since it would give an answer away.*"
NO_SOLUTIONS = "from lecture_utils.exercises import checker\n\nchecker.offers_solutions = False"
PACKED = """# Just run this. Later cells need its code, which is packed since it holds an answer.
import base64

from IPython.utils.capture import capture_output

with capture_output():
    get_ipython().run_cell(base64.b64decode("{}").decode()).raise_error()"""


def without_answers(executed: NotebookNode, linked: Collection[str] = ()) -> NotebookNode:
    """A copy that still runs. The title stays, and so does each heading that is `linked` to."""
    notebook, kept = copy.deepcopy(executed), []
    suspects, is_withheld = set(answers.suspects(notebook)), answers.is_withheld(notebook)
    has_exercises = _unsolve([cell for cell in notebook.cells if cell.cell_type == "code"])
    for index, cell in enumerate(notebook.cells):
        tags, is_suspect = answers.tags(cell), index in suspects
        goes = is_withheld or "answer" in tags or (is_suspect and answers.tells_all(cell))
        for note in "ask", "sees":
            cell.metadata.get(MARK, {}).pop(note, None)
        if cell.cell_type != "code":
            cell.source = without_folds(cell.source)
            if goes or is_suspect:
                cell.source = _signposts(cell, linked) if goes else answers.from_first_heading(cell)
            _drop_unused_attachments(cell)
        elif goes:
            continue
        elif is_suspect or "answer-code" in tags:
            _hide(cell).source = PACKED.format(base64.b64encode(cell.source.encode()).decode())
        else:
            cell.outputs = [output for output in cell.outputs if "solution" not in mark_of(output)]
        if cell.source:
            kept.append(cell)
    notebook.cells = kept
    if has_exercises and (code := [cell for cell in kept if cell.cell_type == "code"]):
        switch = v4.new_code_cell(NO_SOLUTIONS, id="no-solutions")
        switch.metadata["slideshow"] = {"slide_type": "skip"}
        kept.insert(kept.index(code[0]), _hide(switch))
    return notebook


def _signposts(cell: NotebookNode, linked: Collection[str]) -> str:
    """What stays of a cell that is left out, so that no link dies and no number is skipped."""
    return "\n\n".join(
        f"{'#' * int(heading.name[1])} {heading.get_text().strip()}\n\n{LEFT_OUT}"
        for heading in answers.headings(cell)
        if heading.name == "h1"
        or links.anchor(heading) in linked
        or re.search(r"\d\.\d", heading.get_text())
    )


def _drop_unused_attachments(cell: NotebookNode) -> None:
    attachments = cell.pop("attachments", {}).items()
    if used := {name: file for name, file in attachments if f"attachment:{name}" in cell.source}:
        cell.attachments = used


def _hide(cell: NotebookNode) -> NotebookNode:
    cell.outputs = []
    cell.metadata["tags"] = sorted({*answers.tags(cell), "answer-code"})
    cell.metadata.setdefault("jupyter", {})["source_hidden"] = True
    return cell


def _unsolve(cells: list[NotebookNode]) -> bool:
    """Put each exercise that was worked on back to its start. True if there is any exercise."""
    solved, checked = set(), []
    for cell in cells:
        marks = [mark_of(o).get("handout", {}) for o in cell.outputs if "exercise" in mark_of(o)]
        checked += [cell] * bool(marks)
        if not any(mark.get("attempted") for mark in marks):
            continue
        tree = syntax_tree(cell.source)
        imports = [ast.unparse(s) for s in tree.body if isinstance(s, ast.Import | ast.ImportFrom)]
        calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call)]
        checks = [call for call in calls if getattr(call.func, "attr", "") == "check"]
        solved |= {getattr(argument, "id", "") for call in checks for argument in call.args}
        blanks = [
            f"{mark['starter']}\n\n\n{ast.unparse(call.func)}({mark['name']})"
            for call, mark in zip(checks, marks, strict=False)
        ]
        cell.source = "\n\n\n".join([*imports, *blanks])
        cell.outputs = [output for output in cell.outputs if "hints" in mark_of(output)]
    for cell in cells:  # an answer may stand in a cell before its check
        if cell not in checked:
            lines = cell.source.strip().split("\n")
            for statement in reversed(syntax_tree(cell.source.strip()).body):
                if isinstance(statement, ast.FunctionDef) and statement.name in solved:
                    del lines[statement.lineno - 1 : statement.end_lineno]
                    cell.source = "\n".join(lines)
    return bool(checked)
