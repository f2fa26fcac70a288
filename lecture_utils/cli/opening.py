"""`lecture open` and `lecture present`: start JupyterLab on a folder of notebooks."""

import os
import tempfile
import time
from pathlib import Path

from jupyter_core.paths import jupyter_data_dir

from lecture_utils import lab
from lecture_utils.cli.files import START_PAGE, notebooks_in, top_level
from lecture_utils.cli.originals import lecture_folder, originals

DEFAULT_FOLDER = "stochastic-approximation"


def split_folder(arguments: list[str]) -> tuple[Path, list[str]]:
    """The folder, and JupyterLab's options. In `--port 8890`, 8890 is not the folder."""
    for index, argument in enumerate(arguments):
        if not argument.startswith("-") and not (index and _takes_a_value(arguments[index - 1])):
            return Path(argument).expanduser(), arguments[:index] + arguments[index + 1 :]
    return lecture_folder(Path(), originals()) or Path(DEFAULT_FOLDER), arguments


def launch(folder: Path, options: list[str], *, present: bool) -> None:
    """Run JupyterLab until it is stopped, with its own defaults: a token, and localhost."""
    from jupyterlab.labapp import LabApp
    from traitlets.config import Config

    # The user's own Jupyter settings are neither read nor written.
    private = Path(jupyter_data_dir(), "lecture_utils")
    os.environ["JUPYTER_CONFIG_DIR"] = str(private)
    config = Config()
    lab.configure(config)
    config.LabApp.user_settings_dir = str(private / "settings")
    config.ServerApp.root_dir = str(folder.resolve())
    if present:
        paths = [path.relative_to(folder).as_posix() for path in top_level(notebooks_in(folder))]
        asked = {"paths": paths, "live": paths, "launch": time.time()}
        config.ServerApp.tornado_settings = {"page_config_data": {"lecturePresent": asked}}
    elif (folder / START_PAGE).exists():
        config.LabApp.default_url = f"/lab/tree/{START_PAGE}"
    with tempfile.TemporaryDirectory() as scratch:  # a talk begins with no other tab open
        config.LabApp.workspaces_dir = scratch if present else str(private / "workspaces")
        LabApp.initialize_server(options, config=config).start()


def _takes_a_value(argument: str) -> bool:
    if not argument.startswith("-") or "=" in argument:
        return False
    from jupyterlab.labapp import LabApp  # two seconds, so only when it is needed

    return argument.lstrip("-") not in LabApp.flags
