"""A study as the TOML file that repeats it."""

import tomllib
from pathlib import Path

import tomli_w

from bvdesk.core.errors import InputError
from bvdesk.core.files import MEGABYTE, read_text
from bvdesk.core.safe_write import Inputs, write_atomic
from bvdesk.engine.study.study import Study
from bvdesk.version import __version__


def to_toml(study: Study, folder: Path | None = None, version: str = __version__) -> str:
    """Write a study for a file in `folder`.

    Data files inside the folder get relative paths, so that it can be moved. Without a folder, they get only their names.
    """
    settings = study.mapping_with_paths(lambda file: _path_from(folder, file)) if folder else study.public_mapping()
    return f"# A study for bvdesk {' '.join(version.split())}\n" + tomli_w.dumps(settings)


def _path_from(folder: Path, file: Path) -> str:
    return (file.relative_to(folder) if file.is_relative_to(folder) else file).as_posix()


def save_study(study: Study, path: Path, other_inputs: Inputs = ()) -> None:
    text = to_toml(study, path.absolute().parent)
    write_atomic(path, text.encode(), [*study.inputs(saving="study"), *other_inputs])


def has_same_settings(path: Path, toml: str) -> bool:
    """Tell whether the study file at `path` says what `toml` says, comments and layout aside."""
    try:
        return tomllib.loads(read_text(path, MEGABYTE)) == tomllib.loads(toml)
    except (InputError, tomllib.TOMLDecodeError, RecursionError):
        return False
