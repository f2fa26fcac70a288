"""Print pages through Chrome, Chromium or Edge."""

import asyncio
import logging
import os
import posixpath
import shutil
import tempfile
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit
from urllib.request import url2pathname

from pypdf import PdfWriter
from pypdf.generic import NameObject, TextStringObject

from lecture_utils.cli.files import LectureError

ON_PATH = ("chromium", "chromium-browser", "google-chrome", "chrome", "microsoft-edge")
ON_MACOS = ("Google Chrome", "Chromium", "Microsoft Edge")
ON_WINDOWS = ("Google/Chrome/Application/chrome.exe", "Microsoft/Edge/Application/msedge.exe")
QUIET_CHROMIUM = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


def find_browser() -> str:
    """The browser's path."""
    applications = Path("/Applications"), Path.home() / "Applications"
    programs = filter(
        None, map(os.environ.get, ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA"))
    )
    places = [f / f"{app}.app/Contents/MacOS/{app}" for f in applications for app in ON_MACOS]
    places += [Path(folder, program) for folder in programs for program in ON_WINDOWS]
    for name in (*ON_PATH, *map(str, places)):
        if path := shutil.which(name):
            return path
    raise LectureError(f"--pdf needs Chrome, Edge, or on PATH one of: {', '.join(ON_PATH)}")


def staging_place() -> Path | None:
    """A snap has a /tmp of its own, but can read what is not hidden in the home folder."""
    return Path.home() if os.access(Path.home(), os.W_OK) else None


async def print_page(browser: str, site: Path, page: Path) -> None:
    """Write the page's PDF beside it, with every fold open."""
    site = site.resolve()
    pdf = site / page.with_suffix(".pdf")
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    with tempfile.TemporaryDirectory(dir=site.parent, ignore_cleanup_errors=True) as profile:
        process = await asyncio.create_subprocess_exec(
            browser, "--headless", "--disable-gpu", *QUIET_CHROMIUM,
            *(["--no-sandbox"] if is_root else []),  # Chromium refuses root otherwise
            f"--user-data-dir={profile}", "--no-pdf-header-footer",
            "--virtual-time-budget=120000",  # wait for the figures and the maths
            f"--print-to-pdf={pdf}", (site / page).as_uri(),
            stdout=asyncio.subprocess.DEVNULL, stderr=asyncio.subprocess.PIPE,
        )  # fmt: skip
        try:
            _, complaints = await process.communicate()
        finally:
            if process.returncode is None:
                process.kill()
                await process.wait()
    if process.returncode or not pdf.exists():
        reason = complaints.decode(errors="replace").strip().rpartition("\n")[2]
        raise LectureError(f"the browser could not print {page}: {reason}")
    _make_links_relative(pdf, site)


def _make_links_relative(pdf: Path, site: Path) -> None:
    """The browser points them into the staging folder. A notebook's page becomes its PDF."""
    logging.getLogger("pypdf").setLevel(logging.ERROR)  # it frets over numbers that it mends
    writer: Any = PdfWriter(clone_from=pdf)
    for page in writer.pages:
        for note in page.annotations or []:
            action = note.get_object().get("/A", {})
            if (url := urlsplit(action.get("/URI", ""))).scheme == "file":
                file = Path(url2pathname(url.path))
                is_page = file.suffix == ".html" and file.is_relative_to(site)
                file = file.with_suffix(".pdf") if is_page else file
                relative = posixpath.relpath(file.as_posix(), pdf.parent.as_posix())
                action[NameObject("/URI")] = TextStringObject(quote(relative))
    writer.write(pdf)
