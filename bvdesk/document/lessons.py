"""The lessons and worksheets: documents that are written out as TOML, and get their results when they are opened."""

import tomllib
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from bvdesk.charts.view import View
from bvdesk.core.assets import RESOURCES
from bvdesk.core.windows_paths import openable_path
from bvdesk.document.scene_order import blank_scene
from bvdesk.document.scenes import Document, Scene
from bvdesk.document.script import Script
from bvdesk.engine.study.opening import Opening
from bvdesk.engine.study.presets import preset
from bvdesk.engine.study.study import Study
from bvdesk.recognition.pad import Pad

FOLDER = RESOURCES / "lessons"
SECTIONS = {"lesson": "Lessons", "worksheet": "Worksheets"}  # by how their names start


@dataclass(frozen=True)
class Lesson:
    """A lesson or a worksheet that comes with bvdesk."""

    name: str

    @property
    def title(self) -> str:
        return str(_read_toml(self.name)["title"])

    @property
    def summary(self) -> str:
        return str(_read_toml(self.name)["summary"])

    @property
    def section(self) -> str:
        """Its heading in the gallery."""
        return SECTIONS[self.name.partition("-")[0]]

    @property
    def scripts(self) -> tuple[Script, ...]:
        return tuple(map(_parse_script, _read_toml(self.name)["scenes"]))

    def document(self, style: View | None = None) -> Document:
        """Build the lesson's scenes. Those that name the same study share it, and so its result."""
        source = _read_toml(self.name)
        studies = {name: Study.parse(settings, FOLDER) for name, settings in source.get("studies", {}).items()}
        scenes = tuple(_parse_scene(entry, studies, style) for entry in source["scenes"])
        return Document(scenes, varies=tuple(source.get("varies", ())))


@cache
def lessons() -> dict[str, Lesson]:
    """List the lessons and then the worksheets by name, such as "lesson-1" and "worksheet-1"."""
    names = sorted(path.stem for path in FOLDER.glob("*.toml"))
    return {name: Lesson(name) for name in names}


@cache
def _read_toml(name: str) -> dict[str, Any]:
    return tomllib.loads((FOLDER / f"{name}.toml").read_text(encoding="utf-8"))


def _parse_scene(entry: dict[str, Any], studies: dict[str, Study], style: View | None) -> Scene:
    """Build one scene of a lesson.

    The entry's `study` names one of the lesson's `studies`, or a preset. Its `view` is as in a study file, and its `pad` is a
    drawing to show. The other keys are its script. Without a study, the scene has only words.
    """
    if "study" not in entry:
        return replace(blank_scene(style or View()), words_only=True, script=_parse_script(entry))
    study = studies.get(entry["study"]) or preset(entry["study"])
    study = replace(
        study.with_names(study.names._replace(title="", description="")), opening=Opening.parse(entry.get("view", {}))
    )
    pad = Pad.model_validate(entry["pad"]) if "pad" in entry else None
    return replace(Scene.of(study, style=style), pad=pad, script=_parse_script(entry))


def _parse_script(entry: dict[str, Any]) -> Script:
    return Script.parse({key: value for key, value in entry.items() if key not in ("study", "view", "pad")})


def lesson_named(source: Path) -> Lesson | None:
    """Find the lesson or worksheet that stands in place of a .bvd file, unless there is a file of that name."""
    return None if openable_path(source).is_file() else lessons().get(str(source).lower())
