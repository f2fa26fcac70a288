"""`lecture export`: run the notebooks, and build a static site and its PDFs from them."""

import asyncio
import os
import tempfile
from collections.abc import Mapping
from pathlib import Path

from nbformat import NotebookNode
from tqdm import tqdm

from lecture_utils.cli.execution import executing, place, read
from lecture_utils.cli.export import answers, editions, folder, pdf, sheet
from lecture_utils.cli.export.parameters import set_parameters
from lecture_utils.cli.export.site import INDEX, Site
from lecture_utils.cli.files import notebooks_in

MOST_KERNELS = 4
UNMARKED = "left out, as it may hold an answer; tag it keep or answer"


def export(
    source: Path,
    target: Path,
    parameters: Mapping[str, str],
    *,
    blanks: bool,
    with_pdf: bool,
    drop_dead_links: bool,
) -> None:
    """Write the site to `target`, which is touched only once every page has been built."""
    paths = [path for path in notebooks_in(source) if not folder.is_exported(path, source)]
    notebooks = {path.relative_to(source): read(path) for path in paths}
    set_parameters(notebooks.values(), parameters)
    browser = pdf.find_browser() if with_pdf else None
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # the kernels already share out the cores

    with tempfile.TemporaryDirectory(dir=pdf.staging_place() if browser else None) as scratch:
        site = Site(source, Path(scratch, "site"), notebooks, drop_dead_links=drop_dead_links)
        pages = [name.with_suffix(".html") for name in notebooks]
        folder.refuse_to_overwrite(target, [INDEX, *pages, *notebooks])
        site.write_index(has_pdf=with_pdf)
        asyncio.run(_build(site, browser, blanks))
        folder.publish(site.folder, target)


async def _build(site: Site, browser: str | None, blanks: bool) -> None:
    cores, thread = asyncio.Semaphore(min(os.cpu_count() or 1, MOST_KERNELS)), {}

    async def build(name: Path, notebook: NotebookNode) -> None:
        presets = sheet.presets_of(notebook) if browser and name in site.lecture else None
        setup = f"import lecture_utils.lab.outputs as o; o.exporting, o.printed = True, {presets!r}"
        async with cores:
            executed = await executing(notebook, site.source / name, f"{setup}; del o")
            if blanks or presets is not None:
                thread[name] = editions.without_answers(executed, site.links.linked[name])
            for index in answers.suspects(executed) if blanks else []:
                tqdm.write(f"{place(site.source / name, index, executed.cells[index])}: {UNMARKED}")
            site.write_page(name, thread[name] if blanks else executed)
            if browser:
                await pdf.print_page(browser, site.folder, name.with_suffix(".html"))

    # The extras come last and take longest, so they start first.
    jobs = [asyncio.create_task(build(*entry)) for entry in reversed(site.notebooks.items())]
    try:
        for job in tqdm(asyncio.as_completed(jobs), "Exporting", len(jobs), unit="notebook"):
            await job
    finally:
        for task in jobs:
            task.cancel()
        await asyncio.gather(*jobs, return_exceptions=True)
    if browser:
        page = sheet.write(site, {name: thread[name] for name in site.lecture})
        await pdf.print_page(browser, site.folder, page)
        (site.folder / page).unlink()
