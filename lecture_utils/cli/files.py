"""Where notebooks are."""

from collections.abc import Collection
from pathlib import Path

START_PAGE = "00_start_here.ipynb"


class LectureError(Exception):
    """A failure that the command reports in one line."""


def shipped_folder() -> Path:
    """The notebooks that came with this package: inside a wheel, or beside it in a checkout."""
    package = Path(__file__).resolve().parents[1]
    return (
        package / "notebooks" if (package / "notebooks").is_dir() else package.parent / "notebooks"
    )


def notebooks_in(folder: Path) -> list[Path]:
    """The notebooks below `folder`, top level first, without checkpoints or other hidden ones."""
    found = [
        path
        for path in folder.rglob("*.ipynb")
        if not any(part.startswith(".") for part in path.relative_to(folder).parts)
    ]
    if not found:
        raise LectureError(f"{folder} holds no notebooks")
    return sorted(found, key=lambda path: (len(path.parts), path))


def top_level(paths: Collection[Path]) -> list[Path]:
    """The lecture itself: the notebooks that lie least deep."""
    depth = min(len(path.parts) for path in paths)
    return [path for path in paths if len(path.parts) == depth]
