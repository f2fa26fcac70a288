"""Imports, exercise checks and the `lecture` command."""

import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from playwright.sync_api import Browser

from benchmarks.algorithms import modules_of
from benchmarks.report import Results, ms, seconds, table
from lecture_utils.exercises.checker import Exercise
from tests import deck, lab
from tests.lab import BIN
from tests.site import BAD_FORMULA, weight


def run(*command: object) -> None:
    subprocess.run(list(map(str, command)), check=True, capture_output=True)


IS_TYPESET = """() => document.readyState !== 'loading'
  && [...document.querySelectorAll('section > :not(details, .player)')]
  .filter(block => block.getBoundingClientRect().top < innerHeight)
  .every(block => !block.textContent.includes('$'))
  && performance.now()"""


def first_screen(browser: Browser, path: Path) -> float:
    page = browser.new_page(viewport={"width": 390, "height": 844})
    page.context.new_cdp_session(page).send("Emulation.setCPUThrottlingRate", {"rate": 4})
    page.goto(path.as_uri(), wait_until="commit")
    elapsed = page.wait_for_function(IS_TYPESET, polling=50).json_value() / 1000
    assert not page.locator(BAD_FORMULA).count(), f"{path} shows an error for a formula"
    page.close()
    return elapsed


def presenting(browser: Browser, home: Path) -> float:
    start = time.perf_counter()
    with (
        lab.lecture_server(home / "talk", home, "present") as info,
        lab.Tab(browser, info, "", route="lab") as tab,
    ):
        tab.page.wait_for_selector(f".lecture-deck:not([data-running]) {deck.SHOWN}")
        return time.perf_counter() - start


def measure(results: Results) -> None:
    rows = []
    for code in ("import numpy", "import lecture_utils", "from lecture_utils import explore"):
        rows.append(
            [f"`python -c '{code}'`", ms(*seconds(partial(run, sys.executable, "-c", code)))]
        )

    checks = sorted(
        (*seconds(partial(exercise.judge, exercise.answer), repeats=3), name)
        for module in modules_of("lecture_utils.exercises")
        for name, exercise in vars(module).items()
        if isinstance(exercise, Exercise)
    )
    rows.append(
        [f"Checking a right answer, median of {len(checks)}", ms(checks[len(checks) // 2][0])]
    )
    rows.append([f"The slowest check, `{checks[-1][1]}`", ms(checks[-1][0])])

    with tempfile.TemporaryDirectory() as scratch:
        mine, site = Path(scratch, "mine"), Path(scratch, "site")
        copy = partial(run, BIN / "lecture", "open", mine, "--no-launch")
        rows.append(["`lecture open --no-launch`", ms(*seconds(copy))])
        start = time.perf_counter()
        run(BIN / "lecture", "export", site, "--pdf")
        elapsed = time.perf_counter() - start
        results.target("`lecture export --pdf`", f"{elapsed:.0f} s", "180 s", elapsed < 180)
        with lab.chromium() as browser:
            pages = [page for page in site.rglob("*.html") if page.name != "index.html"]
            slowest = max(first_screen(browser, page) for page in pages)
            what = "The slowest page's first screen typeset, CPU slowed 4×"
            results.target(what, f"{slowest:.1f} s", "2 s", slowest < 2)
            elapsed = presenting(browser, Path(scratch))
            what = "`lecture present`, until every figure is live"
            results.target(what, f"{elapsed:.0f} s", "30 s", elapsed < 30)
        largest = max(weight(site, page) for page in pages)
        results.target(
            "The largest page with all it loads", f"{largest / 1e6:.1f} MB", "8 MB", largest < 8e6
        )
    print(table("Imports, checks and commands", ["What", "Time"], rows))
