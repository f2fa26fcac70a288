"""`lecture export` and `lecture refresh`, on an instructor's own notebooks."""

import asyncio
import base64
import os
import re
import signal
import subprocess
import time

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output, new_raw_cell
from PIL import Image

from lecture_utils.cli.execution import execute, executing, read
from lecture_utils.cli.export import pdf
from lecture_utils.cli.export.parameters import set_parameters
from lecture_utils.cli.files import LectureError
from lecture_utils.cli.refresh import refresh
from tests import lab
from tests.site import BAD_FORMULA, contents, lecture, linked_files, pdf_links, visit

PROSE = r"""```python
# not the title
```
# Steps $\alpha_t$ <b>& more</b>
![one](img/Q&A.png) <img alt="two" src="attachment:z.png"> ![three](p.png?raw=true)
[notes](notes.pdf), <a class="mine" href="#Exercises">below</a>, [next](more/b.ipynb#B)
## ★ Blank
The question, $x^2$.

<details><summary>Step 1</summary>

The derivation.

</details>

## Exercises"""
FIGURE = """from lecture_utils import Panel, controls, explore
@explore(Panel(xlim=(0, 1), ylim=(0, 1)), h=controls.slider("<i>H</i>", 0, 0, 2, 1), alt="A '\\"")
def line(ax, h):
    return f"</script>seed {SEED}, {1 / (h - POLE):.2f}" """
INTERACT = """import ipywidgets, matplotlib.pyplot as plt
@ipywidgets.interact(width=3)
def plot(width):
    plt.plot([0, width])
    plt.show()"""
SOLVED = """from lecture_utils.exercises import fixed_points
def helper(a, b, c):
    return a + c * (b - a)
def mine(a, b, c):
    return helper(a, b, c)
fixed_points.one_step.check(mine)"""


def parameters(source):
    return new_code_cell(source, metadata={"tags": ["parameters"]})


def write(path, *cells):
    path.parent.mkdir(exist_ok=True, parents=True)
    cells = [new_code_cell(cell) if isinstance(cell, str) else cell for cell in cells]
    nbformat.write(new_notebook(cells=cells), path)
    return path


@pytest.fixture
def course(tmp_path):
    source = tmp_path / "mes cours"
    write(source / "more/b.ipynb", *map(new_markdown_cell, ["# B", "## ★", "A derivation."]))
    (source / "img").mkdir()
    for name in "img/Q&A.png", "p.png", "unlinked.png":
        Image.new("RGB", (3, 3)).save(source / name)
    (source / "notes.pdf").write_text("notes")
    (source / "course.toml").write_text(
        'title = "<My> course"\ninstructor = "I"\ndate = 2027-01-05'
    )
    prose = new_markdown_cell(PROSE)
    prose.attachments = {
        "z.png": {"image/png": base64.b64encode((source / "p.png").read_bytes()).decode()}
    }
    cells = [
        prose,
        parameters("SEED = 0\nPOLE = 9"),
        FIGURE,
        INTERACT,
        new_raw_cell("a<b c"),
        SOLVED,
    ]
    path = write(source / "leçon 1.ipynb", *cells)
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes())
    return source


def export(source, *options):
    before = contents(source)
    done = lecture("export", source.with_name("out"), "--from", source, *options)
    assert contents(source) == before and "Traceback" not in done.stderr
    return done


def test_the_blanks_edition_holds_no_answer_and_still_runs(course):
    exported = export(course, "--blanks")
    assert (
        exported.returncode == 0 and "b.ipynb, cell 3 (A derivation.): left out" in exported.stdout
    )
    out = course.with_name("out")
    students = read(out / "leçon 1.ipynb")
    done = lecture("refresh", out / "leçon 1.ipynb")
    for text in (
        str(students),
        *((out / f"leçon 1.{kind}").read_text("utf-8") for kind in ("html", "ipynb")),
    ):
        assert "The question" in text and "Hint 1" in text and "sa_step" in text
        assert not re.search(r"derivation|helper|Solution|\(target - theta\)", text), done.stderr
    assert "Not attempted" in str(read(out / "leçon 1.ipynb"))


@pytest.mark.parametrize(
    ("old", "text", "new"),
    [
        ("X = 0.5  # step = size", "0.1", "X = 0.1  # step = size"),
        ("X: bool = True", "false", "X: bool = False"),
        ("é = 1; X = (0,\n  1); Y = X", "(1, 2)", "é = 1; X = (1, 2); Y = X"),
        ("%time pass\nA, X = 1, 'a'", "12", "%time pass\nA, X = 1, '12'"),
        ("X = 'a'", "'); import os #", 'X = "\'); import os #"'),
        ("X = 200", "1,000", "must be a number, with no comma"),
        ("X = True", "maybe", "must be true or false"),
        ("SEED = 0", "1", "no notebook has a parameter X; they have: SEED"),
    ],
)
def test_a_parameter_is_set_in_place_to_a_value_of_its_kind(old, text, new):
    notebook = new_notebook(cells=[parameters(old)])
    try:
        set_parameters([notebook], {"X": text})
    except LectureError as error:
        assert new in str(error)
    else:
        assert notebook.cells[0].source == new


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("x += 1; assert x < 2", "AssertionError"),
        ("import sys; sys.exit()", "SystemExit"),
        ("%nonsense", "UsageError: Line magic"),
        ("import ipywidgets; ipywidgets.interact(lambda x=1: 1 / 0);", "ZeroDivisionError"),
        (f"SEED, POLE = 0, 2\n{FIGURE}", "ZeroDivisionError"),  # at one slider position only
    ],
)
def test_a_failure_names_its_notebook_its_cell_and_the_cause(cell, cause, tmp_path):
    path = write(tmp_path / "deep/a.ipynb", "x = 0", "x += 1; assert x < 2", cell, "x")
    with pytest.raises(LectureError, match=rf"deep.a\.ipynb, cell 3 .*{cause}"):
        execute(read(path), path, "import lecture_utils.lab.outputs as o; o.exporting = True")


def test_a_run_ends_however_often_widgets_and_replies_cross(tmp_path):
    code = "with ipywidgets.Output():\n    for i in range({}): display(i)"
    path = write(tmp_path / "a.ipynb", "import ipywidgets", *map(code.format, [*range(8)] * 80))
    done = asyncio.run(asyncio.wait_for(executing(read(path), path), 200))
    assert done.cells[-1].execution_count == 641


def test_dead_links_are_listed_and_only_an_exports_own_files_are_replaced(tmp_path):
    source, out = tmp_path / "source", tmp_path / "out"
    (tmp_path / "private.txt").touch()
    dead = "[a](gone.ipynb) [b](#Nowhere) [c](../private.txt) ![d](attachment:d.png) [e](link.txt)"
    old = write(source / "old.ipynb", new_markdown_cell("# T"), new_markdown_cell(dead))
    (source / "link.txt").symlink_to(tmp_path / "private.txt")
    done = export(source)
    assert done.returncode == 1 and done.stderr.count("old.ipynb, cell 2") == 5 and not out.exists()
    assert export(source, "--drop-dead-links").returncode == 0 and not list(out.rglob("*.txt"))

    (out / "taken.html").write_text("mine")
    good = contents(out)
    old.unlink()
    for name, cell, message in ("taken", "1", "not from an export"), ("new", "1 / 0", "Zero"):
        path = write(source / f"{name}.ipynb", cell)
        assert message in export(source).stderr and contents(out) == good
        path.unlink()
    write(source / "new.ipynb", "1")
    assert export(source).returncode == 0
    assert {path.name for path in out.glob("*.html")} == {"index.html", "new.html", "taken.html"}


def test_a_broken_notebook_is_named_with_the_cause(tmp_path):
    (tmp_path / "broken.ipynb").write_text("{")
    with pytest.raises(LectureError, match=r"broken\.ipynb is not a valid notebook: Expecting"):
        read(tmp_path / "broken.ipynb")


def test_a_browser_is_found_where_windows_puts_it(tmp_path, monkeypatch):
    edge = tmp_path / "Microsoft/Edge/Application/msedge.exe"
    edge.parent.mkdir(parents=True)
    edge.touch(0o755)
    monkeypatch.setattr(os, "environ", {"PATH": "", "PROGRAMFILES(X86)": str(tmp_path)})
    assert pdf.find_browser() == str(edge)


@pytest.mark.parametrize("command", [["refresh", "."], ["export", "../out", "--from", "."]])
def test_ctrl_c_ends_it_and_its_kernel_in_mid_cell(command, tmp_path):
    path = write(
        tmp_path / "in/a.ipynb",
        "import os, time; open(f'../{os.getpid()}.pid', 'w'); time.sleep(999)",
    )
    before = path.read_bytes()
    process = subprocess.Popen(
        [lab.BIN / "lecture", *command], cwd=path.parent, stderr=subprocess.PIPE, text=True
    )
    while not (found := list(tmp_path.glob("*.pid"))):
        assert process.poll() is None
        time.sleep(0.1)
    process.send_signal(signal.SIGINT)
    complaints = process.communicate(timeout=60)[1]
    assert complaints.endswith("lecture: interrupted\n") and "Traceback" not in complaints
    assert path.read_bytes() == before
    with pytest.raises(ProcessLookupError):
        os.kill(int(found[0].stem), 0)


def test_refresh_keeps_links_modes_skipped_outputs_and_an_edit_made_meanwhile(tmp_path):
    skipped = new_code_cell("1 / 0", metadata={"tags": ["skip-execution"]})
    skipped.outputs = [new_output("stream", text="precious")]
    banner = new_markdown_cell("An Exception", metadata={"tags": ["papermill-error-cell-tag"]})
    real, link = (
        write(tmp_path / "real.ipynb", banner, skipped, "print(6 * 7)"),
        tmp_path / "a.ipynb",
    )
    link.symlink_to(real)
    real.chmod(0o600)
    assert refresh(link) and link.is_symlink() and real.stat().st_mode & 0o777 == 0o600
    assert [cell.outputs[0].text for cell in read(real).cells[1:]] == ["precious", "42\n"]
    assert not refresh(link)

    real.chmod(0o400)
    with pytest.raises(LectureError, match="read-only"):
        refresh(link)
    edited = write(tmp_path / "b.ipynb", "print('my edit', file=open('b.ipynb', 'w'), flush=True)")
    with pytest.raises(LectureError, match="saved while it ran"):
        refresh(edited)
    assert edited.read_text() == "my edit\n" and not list(tmp_path.glob(".*"))


# Last, since the browser's event loop would get in the way of `execute`.
def test_it_arrives_whole_with_its_pdfs(course, browser):
    assert export(course, "--seed", "5", "--pdf").returncode == 0
    out = course.with_name("out")
    page, problems = visit(browser, out / "leçon 1.html")
    assert page.title() == "Steps α_t & more · <My> course" and "I · 2027-01-05" in page.inner_text(
        "body"
    )
    widths = page.locator("main img").evaluate_all("all => all.map(image => image.naturalWidth)")
    assert widths[:3] == [3, 3, 3] and widths[3] > 300 and not (out / "unlinked.png").exists()
    text = page.inner_text("main")
    assert "a<b c" in text and "width = 3" in text and "interactive(" not in text
    assert page.get_by_text("The derivation.").is_hidden() and "SEED = 0" not in page.content()
    page.get_by_role("link", name="below").click()
    assert page.locator("h2:target").inner_text().startswith("Exercises")
    figure = lab.Player(page.locator(".lecture-player"))
    figure.nudge("End")
    assert figure.settle().caption() == "</script>seed 5, -0.14" and "<i>H</i>" in text
    assert all(file.exists() for file in linked_files(page)) and problems == []
    assert pdf_links(out / "leçon 1.pdf") == {out / "notes.pdf", out / "more/b.pdf"}
    assert (out / "handout.pdf").exists()


def test_formulas_are_typeset_from_any_starting_point_and_output_stays_text(tmp_path, browser):
    texts = [
        "# T",
        r"$\newcommand{\R}{\mathbb{R}}$",
        r"$\require{nonsense}$",
        "filler\n\n" * 200,
        r"""## End
$\R$, $\require{cancel}\cancel{x}$, $\boldsymbol{\theta}$, $\color{blue}{y}$, $a<b$
\begin{align} a &= b \\ c &= d \end{align}""",
    ]
    write(tmp_path / "in/a.ipynb", *map(new_markdown_cell, texts), "print('$5 and $6')")
    assert export(tmp_path / "in").returncode == 0
    page = browser.new_page()
    page.goto(f"{(tmp_path / 'out/a.html').as_uri()}#End")
    page.wait_for_selector("body.typeset")
    last = page.locator("section:has(#End)")
    assert last.locator(".MathJax").count() == 6 and not last.locator(BAD_FORMULA).count()
    assert page.locator("pre").last.inner_text() == "$5 and $6\n"
