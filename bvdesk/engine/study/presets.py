"""Study files: the built-in ones, and users' own."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

from bvdesk.core.assets import RESOURCES
from bvdesk.core.errors import InputError, SettingError
from bvdesk.core.files import MEGABYTE, read_text
from bvdesk.core.formatting import describe_unknown, format_value
from bvdesk.engine.study.options import Options
from bvdesk.engine.study.study import Sources, Study, is_same_run

StudySource = str | PathLike[str] | Mapping[str, Any] | Study


@cache
def gallery() -> dict[str, dict[str, str]]:
    """Return the presets' names, each with a sentence, by section and in the order in which they are taught."""
    return tomllib.loads((RESOURCES / "gallery.toml").read_text(encoding="utf-8"))


def preset_files() -> dict[str, Path]:
    return {name: RESOURCES / "presets" / f"{name}.toml" for names in gallery().values() for name in names}


@cache
def preset(name: str) -> Study:
    return Study.parse(_preset_settings(name)).with_sweeps_proposed()


def preset_titles() -> dict[str, str]:
    """Return the presets' titles by name. It builds none of their studies, which takes ten times as long."""
    return {name: _preset_settings(name)["title"] for name in preset_files()}


def is_preset(study: Study) -> bool:
    """Tell whether the gallery has a study that gives the same numbers."""
    return any(is_same_run(study, preset(name)) for name in preset_files())


def without_preset_prose(options: Options) -> Options:
    """Clear a preset's title and description from an edited study, whose numbers they no longer describe."""
    for key in ("title", "description"):
        text = getattr(options, key)
        if text and text in _preset_prose():
            options = options.model_copy(update={key: ""})
    return options


def _preset_settings(name: str) -> dict[str, Any]:
    return tomllib.loads(preset_files()[name].read_text(encoding="utf-8"))


@cache
def _preset_prose() -> set[str]:
    return {settings[key] for settings in map(_preset_settings, preset_files()) for key in ("title", "description")}


def read_study(path: Path) -> Study:
    """Read a study file. Raises InputError, naming the file."""
    text = read_text(path, MEGABYTE)
    try:
        return replace(Study.parse(tomllib.loads(text), path.parent), sources=Sources(study_file=path.absolute()))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path.name} is not valid TOML: {error}.") from None
    except SettingError as error:
        raise InputError(f"{path.name}: {error}") from None


def find_study(source: StudySource) -> Study:
    """Return the study that a preset's name, a path or a mapping stands for."""
    if isinstance(source, Study):
        return source
    if isinstance(source, Mapping):
        return Study.parse(source)
    if not isinstance(source, str | PathLike):
        raise InputError(f"A study is a preset's name, a path or a mapping, not {format_value(source)}.")
    if isinstance(source, str):
        # "Fig 8" means "figure-08".
        name = re.sub(r"^fig(?:ure)?[-_ ]?(\d+)", lambda match: f"figure-{match[1]:0>2}", source.lower())
        if name in preset_files():
            return preset(name)
        if not Path(source).suffix and not Path(source).exists():
            raise InputError("There is no such file, and an " + describe_unknown("preset", source, preset_files()))
    return read_study(Path(source))
