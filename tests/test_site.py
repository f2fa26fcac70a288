"""The site and the PDFs of the shipped notebooks."""

import re

import pytest
from pypdf import PdfReader

from lecture_utils.cli.execution import read
from tests import lab
from tests.site import BAD_FORMULA, lecture, linked_files, pdf_links, visit, weight
from tests.support import ROOT, each_notebook

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def site(tmp_path_factory, browser):
    done = lecture("export", folder := tmp_path_factory.mktemp("site"), "--pdf")
    assert done.returncode == 0, done.stderr
    return folder


@each_notebook
def test_a_page_works_from_disk_on_a_phone(path, browser, site):
    html = site / path.relative_to(ROOT / "notebooks").with_suffix(".html")
    assert html.with_name(f"{html.stem}_frames").is_dir() and weight(site, html) < 8e6

    page, problems = visit(browser, html)
    assert page.locator("details[open], details:not(:has(> summary + *))").count() == 0
    assert "from lecture_utils import" not in page.inner_text("main")
    figures = [lab.Player(node) for node in page.locator(".lecture-player").all()]
    assert len(figures) == path.read_text("utf-8").count("@explore(")
    for figure in figures:
        canvas = figure.node.locator("canvas")
        assert canvas.bounding_box()["width"] <= 390
        for slider in figure.sliders.all():
            seen = set()
            for key in "Home", "End":
                slider.press(key)
                seen.add(figure.settle().node.evaluate("node => node.player.shown.image.src"))
            assert len(seen) == 2

    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator("main details:not(.code, [open])").count() == 0
    page.evaluate("document.querySelectorAll('pre, code, .player').forEach(part => part.remove())")
    text = page.inner_text("main")
    assert re.findall(r"\$.{0,40}|\\[a-zA-Z]{2,}", text) == []
    assert re.findall(r"Run All|[Pp]ress Train|New sample|Download|Binder (?:dis|ke)", text) == []
    assert page.locator(".MathJax").count() > 5 and page.locator(BAD_FORMULA).count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    formulas = page.locator(".MathJax > svg:not(table *)")
    assert max(formulas.evaluate_all("all => all.map(f => f.getBoundingClientRect().right)")) <= 390
    assert html.with_suffix(".ipynb") in linked_files(page) and problems == []
    assert all(file.exists() for file in linked_files(page) | pdf_links(html.with_suffix(".pdf")))
    page.close()


def test_the_index_links_every_page_in_reading_order(browser, site):
    page, problems = visit(browser, site / "index.html")
    wanted = {*site.rglob("*.html"), *site.rglob("*.pdf")} - {site / "index.html"}
    assert linked_files(page) == wanted and problems == []
    start = "".join(cell.source for cell in read(ROOT / "notebooks/00_start_here.ipynb").cells)
    listed = re.findall(r'href="(extras/\w+)\.html', (site / "index.html").read_text("utf-8"))
    assert listed == re.findall(r"\((extras/\w+)\.ipynb", start)


def test_the_class_handout_is_short_numbered_and_keeps_each_box_with_its_blank(site):
    pages = PdfReader(site / "handout.pdf").pages
    assert 10 <= len(pages) <= 14
    texts = [page.extract_text() for page in pages]
    for number, text in enumerate(texts, 1):
        assert str(number) in text.split()[0] + text.split()[-1]
        assert all("Your answer" in rest for rest in text.split("★")[1:])
    assert "".join(texts).count("★") == 12 and "import" not in "".join(texts)
    assert sum(len(page.images) for page in pages) == 0
    assert all(file.exists() for file in pdf_links(site / "handout.pdf"))
