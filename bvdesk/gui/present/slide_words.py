"""What a scene's slide reads, before and after its question is answered."""

from typing import NamedTuple

from bvdesk.charts.heading import Blocks
from bvdesk.controllers.stage import NO_CHOICE
from bvdesk.document import Scene, SceneKind
from bvdesk.document.narration import narrate, narrate_choice, narrate_description, narrate_line, narrate_title
from bvdesk.prose.blocks import labelled, plain, restyled

KINDS_WITHOUT_CHARTS = (SceneKind.WORDS, SceneKind.PICTURE)


class Words(NamedTuple):
    """What stands below a slide's title at one time."""

    text: Blocks
    choices: tuple[Blocks, ...] = ()


def title_of(scene: Scene) -> Blocks:
    """Return the author's title. Without one, charts are named after what they show."""
    default = "" if scene.kind in KINDS_WITHOUT_CHARTS else scene.default_title
    return restyled(narrate_title(scene) or plain(default), is_bold=True)


def words_of(scene: Scene, prediction: int | None) -> Words:
    """Return the open question; or, once a prediction has been made, the right choice, the text and the task."""
    script = scene.script
    if script.question and prediction is None:
        choices = tuple(narrate_choice(scene, index) for index in range(len(script.choices))) or (
            plain("Show the answer"),
        )
        return Words(labelled("Predict.", narrate_line(script.question, scene)), choices)
    text = narrate(script.text, scene) if script.text or script.title else narrate_description(scene)
    if script.question and script.answer:
        text = _with_feedback(text, scene, prediction)
    if script.task:
        text += labelled("▶ Try it:", narrate_line(script.task, scene))
    return Words(text)


def all_words_of(scene: Scene) -> set[Words]:
    """Collect all that the slide may come to read, so that it can keep room for the longest."""
    predictions = [None, NO_CHOICE, *range(1, len(scene.script.choices) + 1)] if scene.script.question else [None]
    return {words_of(scene, prediction) for prediction in predictions}


def _with_feedback(text: Blocks, scene: Scene, prediction: int | None) -> Blocks:
    answer = scene.script.answer
    if prediction == answer:
        return labelled("Yes.", text)
    label = "The answer:" if prediction == NO_CHOICE else "Not quite. The answer:"
    return labelled(label, narrate_choice(scene, answer - 1)) + text
