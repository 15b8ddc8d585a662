"""A study as the TOML that repeats it."""

import tomllib
from pathlib import Path

import tomli_w

from bvdesk.core.errors import InputError
from bvdesk.core.files import MEGABYTE, read_text
from bvdesk.core.safe_write import Inputs, write
from bvdesk.engine.study.study import Study
from bvdesk.version import __version__


def study_text(study: Study, folder: Path | None = None, version: str = __version__) -> str:
    """Data files inside `folder` get relative paths, so that it can be moved. Without a folder, they get only their names."""
    mapping = study.public()
    if folder:
        mapping = study.with_files(
            lambda file: (file.relative_to(folder) if file.is_relative_to(folder) else file).as_posix()
        )
    return f"# A study for bvdesk {' '.join(version.split())}\n" + tomli_w.dumps(mapping)


def save_study(study: Study, path: Path, other_inputs: Inputs = ()) -> None:
    text = study_text(study, path.absolute().parent)
    write(path, text.encode(), [*study.inputs(saving="study"), *other_inputs])


def holds_settings(path: Path, text: str) -> bool:
    """Whether the study file at `path` says what `text` says, comments and layout aside."""
    try:
        return tomllib.loads(read_text(path, MEGABYTE)) == tomllib.loads(text)
    except (InputError, tomllib.TOMLDecodeError, RecursionError):
        return False
