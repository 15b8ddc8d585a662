"""A study as the TOML that repeats it."""

from pathlib import Path

import tomli_w

from bvdesk.experiment.study import Study
from bvdesk.files import replacing
from bvdesk.version import __version__


def study_text(study: Study, folder: Path | None = None, version: str = __version__) -> str:
    """Data files inside `folder` get relative paths, so that it can be moved. Without a folder, they get only their names."""
    mapping = study.public()
    if folder:
        mapping = study.with_files(
            lambda file: (file.relative_to(folder) if file.is_relative_to(folder) else file).as_posix()
        )
    return f"# A study for bvdesk {' '.join(version.split())}\n" + tomli_w.dumps(mapping)


def save_study(study: Study, path: Path, version: str = __version__) -> None:
    with replacing(path) as file:
        file.write(study_text(study, path.absolute().parent, version).encode())
