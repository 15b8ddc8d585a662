"""A study as the TOML that repeats it."""

from pathlib import Path

import tomli_w

from bvdesk.experiment.study import Study
from bvdesk.files import replacing
from bvdesk.version import __version__


def study_text(study: Study, folder: Path | None = None, version: str = __version__) -> str:
    """Data files inside `folder` get relative paths, so that the folder can be moved."""
    mapping = study.mapping()
    for series in mapping.get("series", [mapping]):
        if folder and "file" in series["dataset"] and Path(series["dataset"]["file"]).is_relative_to(folder):
            series["dataset"]["file"] = Path(series["dataset"]["file"]).relative_to(folder).as_posix()
    return f"# A study for bvdesk {' '.join(version.split())}\n" + tomli_w.dumps(mapping)


def save_study(study: Study, path: Path, version: str = __version__) -> None:
    with replacing(path) as file:
        file.write(study_text(study, path.absolute().parent, version).encode())
