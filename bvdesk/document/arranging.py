"""The edits of a document's row of scenes. Each leaves the scene that it concerns in view."""

from dataclasses import replace

from bvdesk.core.errors import InputError
from bvdesk.document.edits import remembering
from bvdesk.document.scenes import MOST_SCENES, Document, Scene
from bvdesk.document.script import Script
from bvdesk.engine.study.presets import preset
from bvdesk.engine.study.study import Study
from bvdesk.recognition.pad import Pad

BEHIND_A_PAD = "welcome"


def add_scene(document: Document, pad: Pad | None = None) -> Document:
    """After the current one, with its study and view, and no words. A pad's scene takes no study along, which may be private."""
    if pad is None:
        return _inserted(document, replace(document.scene, script=Script(), pad=None))
    return _inserted(document, replace(Scene.of(preset(BEHIND_A_PAD)), pad=pad))


def add_study(document: Document, study: Study) -> Document:
    """As a scene after the current one, in its style."""
    current = document.scene
    return _inserted(document, replace(Scene.of(study, style=current.view), remembered=remembering(current)))


def duplicate_scene(document: Document) -> Document:
    return _inserted(document, document.scene)


def move_scene(document: Document, place: int) -> Document:
    others = _others(document)
    place = min(max(place, 0), len(others))
    return Document((*others[:place], document.scene, *others[place:]), place)


def delete_scene(document: Document) -> Document:
    """The last one stays."""
    others = _others(document)
    return Document(others, min(document.current, len(others) - 1)) if others else document


def _others(document: Document) -> tuple[Scene, ...]:
    return document.scenes[: document.current] + document.scenes[document.current + 1 :]


def _inserted(document: Document, scene: Scene) -> Document:
    if len(document.scenes) >= MOST_SCENES:
        raise InputError(f"A document may have at most {MOST_SCENES} scenes.")
    place = document.current + 1
    return Document((*document.scenes[:place], scene, *document.scenes[place:]), place)
