"""Read notebooks, and run them on this interpreter."""

import asyncio
import copy
from pathlib import Path
from typing import Any

import nbformat
import zmq
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError
from nbformat import NotebookNode

from lecture_utils.cli.files import LectureError
from lecture_utils.lab.outputs import WIDGET_VIEW

WIDGET_STATE = "application/vnd.jupyter.widget-state+json"


class _Client(NotebookClient):
    def process_message(self, *arguments: Any) -> NotebookNode | None:
        output = super().process_message(*arguments)
        # Answering an Output widget can swallow the signal that the cell's reply has come, and
        # then the run never ends. Asking for the socket's events raises that signal again.
        assert self.kc
        self.kc.shell_channel.socket.get(zmq.EVENTS)
        return output


def read(path: Path) -> NotebookNode:
    """The notebook at `path`."""
    try:
        notebook = nbformat.reads(path.read_text("utf-8-sig"), as_version=4)
        for cell in notebook.cells:
            cell.source.strip(), cell.metadata.get("tags"), cell.cell_type
    except (ValueError, AttributeError, TypeError, nbformat.ValidationError) as error:
        cause = str(error.__cause__ or error).partition("\n")[0]
        raise LectureError(f"{path} is not a valid notebook: {cause}") from None
    return notebook


def place(path: Path, index: int, cell: NotebookNode) -> str:
    """A cell, as a message names it."""
    first_line = cell.source.strip().partition("\n")[0]
    return f"{path}, cell {index + 1} ({first_line:.60})"


def execute(notebook: NotebookNode, path: Path, setup: str = "") -> NotebookNode:
    """An executed copy of `notebook`, run in the folder of `path` after the code `setup`."""
    return asyncio.run(executing(notebook, path, setup))


async def executing(notebook: NotebookNode, path: Path, setup: str = "") -> NotebookNode:
    """`execute`, as a task. Cancelling it kills the kernel."""
    # Installed kernel specs may point at a Python without this package.
    kernel = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    client = _Client(copy.deepcopy(notebook), km=kernel, coalesce_streams=True, timeout=None)
    quiet = ["--IPKernelApp.log_level=ERROR", "--HistoryManager.enabled=False"]
    try:
        await kernel.start_kernel(cwd=path.parent, extra_arguments=quiet)
        await client.async_start_new_kernel_client()
        assert client.kc
        await client.async_wait_for_reply(client.kc.execute(setup, silent=True))
        for index, cell in enumerate(client.nb.cells):
            if cause := await _failure(client, cell, index):
                raise LectureError(f"{place(path, index, cell)}: {cause}")
        client.set_widgets_metadata()
    finally:
        if client.kc:
            client.kc.stop_channels()
        if kernel.has_kernel:
            await kernel.shutdown_kernel(now=True)
    return client.nb


def widgets_in(output: NotebookNode, states: dict[str, dict]) -> list[dict]:
    """The state of each widget that an output shows, those inside boxes too."""

    def walk(model_id: str) -> list[dict]:
        state = states.get(model_id.removeprefix("IPY_MODEL_"), {})
        children = [widget for child in state.get("children", []) for widget in walk(child)]
        return children if "children" in state else [state]

    view = output.get("data", {}).get(WIDGET_VIEW)
    return walk(view["model_id"]) if view else []


async def _failure(client: NotebookClient, cell: NotebookNode, index: int) -> str | None:
    try:
        await client.async_execute_cell(cell, index, execution_count=client.code_cells_executed + 1)
    except CellExecutionError as error:
        return f"{error.ename}: {error.evalue}"
    except DeadKernelError:
        if (task := asyncio.current_task()) and task.cancelling():  # nbclient confuses the two
            raise asyncio.CancelledError from None
        return "the kernel died, here or in the cell before"
    # `interact` and `Output` swallow their exceptions.
    widgets = [w for out in cell.get("outputs", []) for w in widgets_in(out, client.widget_state)]
    errors = [out for widget in widgets for out in widget.get("outputs", []) if "ename" in out]
    return f"{errors[0]['ename']}: {errors[0]['evalue']}" if errors else None
