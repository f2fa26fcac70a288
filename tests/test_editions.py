"""The edition with blanks gives nothing away, and still runs."""

import re

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from lecture_utils.cli.execution import execute, read
from lecture_utils.cli.export import answers, folds
from lecture_utils.cli.export.editions import LEFT_OUT, without_answers
from lecture_utils.cli.files import LectureError
from lecture_utils.lab.outputs import mark_of
from tests.support import NOTEBOOKS, each_notebook

FOLD = "<details><summary>Answer</summary>SECRET</details>"
ASKED = f"Why? {FOLD}"
PRINTS = new_code_cell("print(1)", outputs=[new_output("stream", text="1")])
DRAWS = new_code_cell("plot()", outputs=[new_output("display_data", {"image/png": ""})])
SPOKEN = new_markdown_cell("SECRET", metadata={"slideshow": {"slide_type": "notes"}})


def tagged(tag, text):
    return new_markdown_cell(text, metadata={"tags": [tag]})


def notebook(*cells):
    return new_notebook(cells=[new_markdown_cell(c) if isinstance(c, str) else c for c in cells])


def left_of(*cells, linked=()):
    edition = without_answers(notebook(*cells), linked)
    return [cell.source.replace(folds.BOX, "□") for cell in edition.cells]


@pytest.mark.parametrize(
    "fold",
    [
        "<details><summary><b>Solution</b></summary>SECRET</details>",
        "<details>\n<summary>**Answer**</summary>\n\nSECRET\n</details>",
        '<DETAILS open class="a > b"><SUMMARY>Hint and answer</SUMMARY>SECRET</DETAILS >',
        "<details><summary>A</summary><details class='hint'>SECRET</details>SECRET</details>",
        "<details class='keep'><summary>A</summary><details>SECRET</details></details>",
        "$a<b$ <details><summary>A</summary>$c<d$ SECRET</details>",
        "<!-- SECRET -->",
    ],
)
def test_every_fold_goes_unless_it_is_a_hint(fold):
    hints = (
        "<details class='hint'>One</details><details><summary><b>Hint 2</b></summary>Two</details>"
    )
    left = folds.without_folds(f"## ★ Q\n\n{fold}\n\nafter {hints}<details>SECRET")
    assert "SECRET" not in left and f"after {hints}" in left


@pytest.mark.parametrize(
    ("cells", "left"),
    [
        (
            ["## ★ Q", tagged("keep", "a"), "> SECRET", "## Next", "b"],
            ["## ★ Q", "a", "## Next", "b"],
        ),
        (["## ★ Q", "SECRET\n```\n# SECRET\n```\n## Next\na"], ["## ★ Q", "## Next\na"]),
        (["## ★ Q", "SECRET\n\nNext\n----\na"], ["## ★ Q", "Next\n----\na"]),
        (["## ★ Q", "<details>\n\n## SECRET\n</details>\n\n## Next"], ["## ★ Q", "## Next"]),
        ([ASKED, "## Try", DRAWS, "SECRET", "## Next"], ["Why? □", "## Try", "plot()", "## Next"]),
        ([ASKED, PRINTS, "SECRET", DRAWS, "SECRET"], ["Why? □", "print(1)", "plot()"]),
        ([ASKED, DRAWS, "## B", DRAWS, "a"], ["Why? □", "plot()", "## B", "plot()", "a"]),
        ([ASKED, PRINTS, ASKED, "a"], ["Why? □", "print(1)", "Why? □", "a"]),
        ([ASKED, "## Summary\nSECRET", "SECRET", "## B"], ["Why? □", "## B"]),
        ([ASKED, new_code_cell("show_source(SECRET)"), SPOKEN], ["Why? □"]),
        ([DRAWS, "a", tagged("answer", "SECRET"), "## Summary"], ["plot()", "a", "## Summary"]),
        ([tagged("answer-notebook", "# T\nSECRET"), DRAWS, "## SECRET"], [f"# T\n\n{LEFT_OUT}"]),
    ],
)
def test_what_may_be_an_answer_goes_and_the_rest_stays(cells, left):
    assert left_of(*cells) == left


def test_a_heading_that_is_linked_or_numbered_says_why_its_text_is_gone():
    cell = tagged("answer", "### Proof\nSECRET\n### SECRET\n## Exercise 4.2\nSECRET")
    signposts = f"### Proof\n\n{LEFT_OUT}\n\n## Exercise 4.2\n\n{LEFT_OUT}"
    assert left_of(cell, linked={"Proof"}) == [signposts]


def test_code_that_holds_an_answer_runs_unseen_and_its_errors_are_not_lost(tmp_path):
    hidden = new_code_cell("%time x = 6 * 7  # SECRET é\nprint('SECRET')\n1 / y")
    cells = [new_code_cell("y = 1"), "## ★ Q", hidden, "## Next", new_code_cell("x")]
    edition = without_answers(notebook(*cells))
    done = execute(edition, tmp_path / "a.ipynb")
    assert "SECRET" not in str(done) and done.cells[-1].outputs[0].data["text/plain"] == "42"
    edition.cells[0].source = "y = 0"
    with pytest.raises(LectureError, match=r"cell 3 .*ZeroDivisionError"):
        execute(edition, tmp_path / "a.ipynb")


@each_notebook
def test_a_shipped_notebook_marks_its_answers_and_runs_without_them(path, tmp_path):
    assert list(answers.suspects(read(path))) == []
    done = execute(without_answers(read(path)), tmp_path / path.name)
    kinds = {kind for cell in done.cells for o in cell.get("outputs", []) for kind in mark_of(o)}
    assert "solution" not in kinds and ("figure" in kinds) != answers.is_withheld(read(path))


@pytest.fixture(scope="module")
def texts():
    """All that the notebooks say outside their folds, and all that the edition says."""

    def text(cells):
        shown = [o.get("data", {}) for cell in cells for o in cell.get("outputs", [])]
        sources = [folds.without_folds(cell.source) for cell in cells]
        return "\n".join(sources + [data.get("text/markdown", "") for data in shown])

    full = [read(path) for path in NOTEBOOKS]
    editions = [without_answers(each) for each in full]
    return [text([cell for each in some for cell in each.cells]) for some in (full, editions)]


@pytest.mark.parametrize(
    "answer",
    [
        r"drawn afresh from \$p",  # Blank 2
        r"r \+ \\gamma (V|\\max)|reward \+ gamma",  # 3
        r"maximum norm|proper policy",  # 4
        r"\\log p|\* score\b",  # 5
        r"\\theta - \\(hat g|nabla)|\\alpha_t\\, g_t",  # 6
        r"finite mean is almost surely finite|The fourth gives",  # 7
        r"Doob|travel far",  # 8
        r"works for every \$\\kappa",  # 9
        r"constant step wins|Constant steps follow|goes to its rest position",  # predictions
        r"most runs without a baseline blow up|jump stays at|worth trying",
        r"settle in the wrong place|sigma\^2/\(k \\varepsilon\^2\)",  # and Homework B
    ],
)
def test_an_answer_that_the_notebooks_repeat_is_on_no_page_of_the_edition(texts, answer):
    full, edition = texts
    assert re.search(answer, full)
    assert [line for line in edition.splitlines() if re.search(answer, line)] == []
