"""The notebooks as they were shipped, and copies of them that overwrite nothing."""

import io
import json
import subprocess
import tempfile
import zipfile
from collections.abc import Collection, Iterator
from itertools import count
from pathlib import Path

from lecture_utils.cli.files import LectureError, notebooks_in, shipped_folder, top_level


def originals() -> dict[Path, bytes]:
    """Each notebook's content. A clone's files may hold a reader's answers, so git is asked."""
    folder = shipped_folder()
    if not (folder.parent / ".git").exists():
        return {path.relative_to(folder): path.read_bytes() for path in notebooks_in(folder)}
    command = ["git", "archive", "--format=zip", "-0", f"HEAD:{folder.name}"]
    done = subprocess.run(command, cwd=folder.parent, capture_output=True)
    if done.returncode:
        raise LectureError(f"git cannot read the shipped notebooks: {done.stderr.decode().strip()}")
    archive = zipfile.ZipFile(io.BytesIO(done.stdout))
    return {
        Path(name): archive.read(name) for name in archive.namelist() if name.endswith(".ipynb")
    }


def lecture_folder(start: Path, shipped: Collection[Path]) -> Path | None:
    """The copy of the `shipped` notebooks that `start` is, or is a folder of."""
    names = top_level(shipped)
    folders = start, start.resolve().parent
    inside = {name.parts[0] for name in shipped}
    for folder in folders if start.resolve().name in inside else folders[:1]:
        if any((folder / name).exists() for name in names):
            return folder
    return None


def copy_missing(folder: Path) -> Iterator[str]:
    """Copy each shipped notebook that `folder` lacks. Yields a line for each that is of note."""
    shipped = originals()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()  # a student must be able to save here
        for name, content in shipped.items():
            if not (target := folder / name).exists():
                _create(target, content)
                yield f"Copied {name}"
            elif (theirs := target.read_bytes()) != content:
                where = " in its outputs only" if _cells(theirs) == _cells(content) else ""
                yield f"Kept your {name}, which differs from the shipped one{where}"
    except OSError as error:
        raise LectureError(f"cannot write to {folder}: {error.strerror}") from None


def fresh_copy(name: str) -> None:
    """Put the shipped notebook whose name begins with `name`, such as "02", beside your own."""
    shipped = originals()
    found = [path for path in shipped if path.name.startswith(Path(str(name)).name)]
    if len(found) != 1:
        raise ValueError(f"name must begin just one of: {', '.join(path.stem for path in shipped)}")
    target = wanted = (lecture_folder(Path(), shipped) or Path()) / found[0]
    for number in count(1):
        if not target.exists():
            break
        target = wanted.with_stem(f"{wanted.stem}_fresh{number}")
    _create(target, shipped[found[0]])
    print(f"Wrote {target}. Open it from the file browser.")


def _create(target: Path, content: bytes) -> None:
    target.parent.mkdir(exist_ok=True)
    file = target.open("xb")
    try:
        with file:
            file.write(content)
    except OSError:
        target.unlink()  # half a file would pass for the student's own, and never be restored
        raise


def _cells(content: bytes) -> list[str] | None:
    try:
        return ["".join(cell["source"]) for cell in json.loads(content)["cells"]]
    except (ValueError, KeyError, TypeError):
        return None
