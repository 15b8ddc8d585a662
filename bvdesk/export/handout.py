"""Scenes as one web page, to hand out. It loads nothing from outside, and users' text is escaped."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from bvdesk.charts.equation import equation_text
from bvdesk.charts.pages import Heading
from bvdesk.charts.view import Focus
from bvdesk.core.cancel import checkpoint
from bvdesk.document import Scene
from bvdesk.document.narration import narrated
from bvdesk.export.figures import Size
from bvdesk.export.html import element, picture, web_page
from bvdesk.export.scenes import Report, origin_of_scene, scene_page, unreported
from bvdesk.recognition.few_references import held_out
from bvdesk.version import __version__


def as_handout(scenes: Sequence[Scene], report: Report = unreported, dpi: float = 160) -> str:
    """A question comes first, with its answer folded away below it."""
    body = []
    for number, scene in enumerate(scenes):
        checkpoint()
        report(f"Drawing scene {number + 1}", number / len(scenes))
        script = scene.script
        body.append(element("h2", f"{number + 1}. {_title(scene)}"))
        answer = "\n".join(_answer(scene, dpi))
        if script.question:
            choices = "".join(element("li", narrated(choice, scene)) for choice in script.choices)
            body += [element("p", narrated(script.question, scene), "finding"), f'<ol type="A">{choices}</ol>']
            answer = f"<details><summary>The answer</summary>{answer}</details>"
        body.append(answer)
    return web_page(_title(scenes[0]), [*body, element("p", f"Made by bvdesk {__version__}.", "muted")])


def _title(scene: Scene) -> str:
    return narrated(scene.script.title, scene) or scene.usual_title


def _answer(scene: Scene, dpi: float) -> Iterator[str]:
    script, result = scene.script, scene.result
    if script.question and script.answer:
        yield element("p", narrated(script.choices[script.answer - 1], scene), "finding")
    description = "" if scene.pad else scene.study.options.description
    for paragraph in (script.text or description).splitlines():
        yield element("p", narrated(paragraph, scene))
    focus, size = Focus(result, scene.view) if result and not scene.pad else None, Size(width=9, dpi=dpi)
    if focus and "advice" in script.controls:
        yield element("p", str(focus.verdict(in_words=True) or ""))
    if focus or scene.pad:
        yield picture(replace(scene_page(scene, size), heading=Heading()), size, origin_of_scene(scene), _title(scene))
    if scene.pad:
        yield element("p", held_out().sentence(scene.pad.references), "muted")
    elif focus and "equation" in script.controls and focus.layout != "side-by-side":
        yield element("p", equation_text(focus), "muted")
    yield element("p", narrated(script.task, scene), "task")
