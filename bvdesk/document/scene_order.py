"""Adding, moving and deleting a document's scenes. The scene that was added or moved becomes the current one."""

from dataclasses import replace

from bvdesk.core.errors import InputError
from bvdesk.document.edits import scenes_to_remember, show_charts
from bvdesk.document.pictures import Picture
from bvdesk.document.scenes import MAX_SCENES, Document, Scene
from bvdesk.document.script import Script
from bvdesk.engine.study.presets import preset
from bvdesk.engine.study.study import Study
from bvdesk.recognition.pad import Pad

PRESET_OF_A_BLANK_SCENE = "welcome"


def blank_scene() -> Scene:
    """Make the start of a scene without charts. It does not take another's study along, since that may hold a private table."""
    return Scene.of(preset(PRESET_OF_A_BLANK_SCENE))


def add_scene(document: Document, pad: Pad | None = None) -> Document:
    """Add a scene with the current one's study and view, and no words; or one that shows the drawing `pad`."""
    if pad is None:
        return _insert_after_current(document, replace(show_charts(document.scene), script=Script()))
    return _insert_after_current(document, replace(blank_scene(), pad=pad))


def add_words_scene(document: Document) -> Document:
    return _insert_after_current(document, replace(blank_scene(), words_only=True))


def add_picture_scene(document: Document, picture: Picture) -> Document:
    return _insert_after_current(document, replace(blank_scene(), picture=picture))


def add_study(document: Document, study: Study) -> Document:
    """Add a scene for the study, with the palette, overlays and pins of the current one."""
    current = document.scene
    return _insert_after_current(
        document, replace(Scene.of(study, style=current.view), remembered=scenes_to_remember(current))
    )


def duplicate_scene(document: Document) -> Document:
    return _insert_after_current(document, document.scene)


def move_scene(document: Document, index: int) -> Document:
    others = _other_scenes(document)
    index = min(max(index, 0), len(others))
    return Document((*others[:index], document.scene, *others[index:]), index)


def delete_scene(document: Document) -> Document:
    """Delete the current scene, unless it is the only one."""
    others = _other_scenes(document)
    return Document(others, min(document.current, len(others) - 1)) if others else document


def _other_scenes(document: Document) -> tuple[Scene, ...]:
    return document.scenes[: document.current] + document.scenes[document.current + 1 :]


def _insert_after_current(document: Document, scene: Scene) -> Document:
    if len(document.scenes) >= MAX_SCENES:
        raise InputError(f"A document may have at most {MAX_SCENES} scenes.")
    index = document.current + 1
    return Document((*document.scenes[:index], scene, *document.scenes[index:]), index)
