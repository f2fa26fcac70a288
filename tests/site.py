"""Export with the real command, and look at what it wrote."""

import subprocess
from pathlib import Path
from urllib.parse import unquote, urlparse

from pypdf import PdfReader

from tests import lab

BAD_FORMULA = "[data-mjx-error], [data-mml-node='merror'], .MathJax [fill='red']"


def lecture(*arguments, **options):
    return subprocess.run(
        [lab.BIN / "lecture", *arguments], capture_output=True, text=True, **options
    )


def visit(browser, path, width=390):
    """The typeset page, and a list that gathers its errors and outside requests."""
    page = browser.new_page(viewport={"width": width, "height": 844})
    problems = []
    page.on("request", lambda r: r.url.startswith(("file:", "data:")) or problems.append(r.url))
    page.on("requestfailed", lambda r: problems.append(r.url))
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.goto(path.as_uri())
    page.wait_for_selector("body.typeset, body:not(:has(section))", timeout=120_000)
    page.wait_for_selector("body:not(:has(.player img))")
    return page, problems


def weight(site, page):
    """The bytes of a page, of its frames and of the files that all pages share."""
    files = [page, *page.parent.glob(f"{page.stem}_frames/*"), *site.glob("assets/**/*.*")]
    return sum(file.stat().st_size for file in files)


def linked_files(page):
    links = page.locator("a[href]").evaluate_all("links => links.map(link => link.href)")
    return {Path(unquote(urlparse(link).path)) for link in links}


def pdf_links(path):
    notes = [note.get_object() for page in PdfReader(path).pages for note in page.annotations or []]
    return {path.parent / unquote(note["/A"]["/URI"]) for note in notes if "/A" in note}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
