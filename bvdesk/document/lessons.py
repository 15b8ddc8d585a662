"""The lessons: documents that are written out as TOML, and get their results when they are opened."""

import tomllib
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from bvdesk.charts.view import View
from bvdesk.core.assets import RESOURCES
from bvdesk.document.scenes import Document, Scene
from bvdesk.document.script import Script
from bvdesk.engine.study.opening import Opening
from bvdesk.engine.study.presets import preset, without_preset_prose
from bvdesk.engine.study.study import Study
from bvdesk.recognition.pad import Pad

FOLDER = RESOURCES / "lessons"


@dataclass(frozen=True)
class Lesson:
    name: str
    title: str
    summary: str

    @property
    def scripts(self) -> tuple[Script, ...]:
        return tuple(map(_script, _source(self.name)["scenes"]))

    def document(self, style: View | None = None) -> Document:
        """Scenes that name the same study share it, and so its result."""
        source = _source(self.name)
        own = {name: Study.parse(settings, FOLDER) for name, settings in source.get("studies", {}).items()}
        return Document(tuple(_scene(entry, own, style) for entry in source["scenes"]))


@cache
def lessons() -> dict[str, Lesson]:
    names = sorted(path.stem for path in FOLDER.glob("lesson-*.toml"))
    return {name: Lesson(name, _source(name)["title"], _source(name)["summary"]) for name in names}


@cache
def _source(name: str) -> dict[str, Any]:
    return tomllib.loads((FOLDER / f"{name}.toml").read_text(encoding="utf-8"))


def _scene(entry: dict[str, Any], own: dict[str, Study], style: View | None) -> Scene:
    """Its `study` names one of the lesson's own, or a preset. Its `view` is as in a study file, unless it has a
    `pad` to show. The rest is its script.
    """
    study = own.get(entry["study"]) or preset(entry["study"])
    study = replace(study, options=without_preset_prose(study.options), opening=Opening.parse(entry.get("view", {})))
    scene, pad = Scene.of(study, style=style), entry.get("pad")
    return replace(scene, pad=pad and Pad.model_validate(pad), script=_script(entry))


def _script(entry: dict[str, Any]) -> Script:
    return Script.parse({key: value for key, value in entry.items() if key not in ("study", "view", "pad")})
