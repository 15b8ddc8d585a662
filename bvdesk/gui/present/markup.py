"""A scene's question and its text as HTML, with the terms' names in their colours."""

import html
import re
from collections.abc import Callable

from bvdesk.document import Scene
from bvdesk.document.narration import fill_placeholders

ColourLookup = Callable[[str], str]  # from a colour's name in the theme to its code, such as "#0b6bb3"

WORD_COLOURS = {"bias²": "bias", "bias": "bias", "variance": "variance", "truth": "truth", "noise": "noise"}
_COLOURED_WORD = re.compile(r"\b(bias²|bias\b|variance\b|truth\b|noise\b)", re.IGNORECASE)


def question_html(scene: Scene, colour_of: ColourLookup) -> str:
    return f"<b>Predict.</b> {_mark_up(scene.script.question, scene, colour_of)}"


def text_html(scene: Scene, prediction: int | None, colour_of: ColourLookup) -> str:
    """Write the scene's text and task. They open by saying if the prediction, a choice counted from 1, was right."""
    script = scene.script
    if not (prediction and script.answer):
        feedback = ""
    elif prediction == script.answer:
        feedback = "<b>Yes.</b> "
    else:
        answer = _mark_up(script.choices[script.answer - 1].rstrip("."), scene, colour_of)
        feedback = f"<b>Not quite. The answer: {answer}.</b> "
    has_own_content = script.text or script.title or scene.pad
    text = script.text if has_own_content else scene.study.options.description
    paragraphs = [feedback + _mark_up(text, scene, colour_of)]
    if script.task:
        paragraphs.append(f"<b>▶ Try it:</b> {_mark_up(script.task, scene, colour_of)}")
    return "".join(f'<p style="margin: 0 0 5px 0">{paragraph}</p>' for paragraph in paragraphs if paragraph)


def _mark_up(text: str, scene: Scene, colour_of: ColourLookup) -> str:
    """Fill in the numbers and colour the terms' names. The author's own text is never read as markup."""

    def colour_word(match: re.Match[str]) -> str:
        return f'<b style="color: {colour_of(WORD_COLOURS[match[0].lower()])}">{match[0]}</b>'

    return _COLOURED_WORD.sub(colour_word, html.escape(fill_placeholders(text, scene))).replace("\n", "<br>")
