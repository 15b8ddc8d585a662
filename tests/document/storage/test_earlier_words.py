"""The words of format versions 1 to 3 were plain text, and look as they did."""

import re
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bvdesk.document import SceneKind
from bvdesk.document.narration import narrate, narrate_line, plain_title
from bvdesk.document.storage.document_format import decode_script
from bvdesk.document.storage.migrations import version_3_to_4
from bvdesk.document.storage.saved import load_document
from bvdesk.prose.blocks import Paragraph, Text, plain_text, spans_of

SAMPLE = load_document(Path(__file__).parent / "saved" / "version-4.bvd")
PIECES = [
    *"*_`$\\-+.()#>[]<&!{}1 \t\n\r\xa0\x0cé²",
    "\n\n",
    "    ",
    "- ",
    "1. ",
    "12) ",
    "$$",
    "**",
    "a",
    "&amp;",
    "{size}",
    "{a_b}",
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.characters(exclude_characters="\0", codec="utf-8"), max_size=30).map(
    "".join
)


def migrated(text, **script):
    old = {"scenes": [{"text": "", "view": None, "remembered": [{"text": text, "view": None, "script": script}]}]}
    return decode_script(version_3_to_4(old, None, None)["scenes"][0]["remembered"][0])


def looks(text):
    """The words of each line. Every renderer has always shown a run of spaces as one, and no space at the start of a line."""
    return [line.split() for line in re.split(r"\r\n|\r|\n", text.rstrip())]


@settings(max_examples=200, deadline=None)
@given(TEXTS)
@example("\n  - a\n\n\n\t1. b\\\n    c\\ \n+\n2)")
@example(r"\(a\) \[b\]")
@example("a\r- b\n\xa0\nc\n\xa0- d")
def test_any_earlier_words_look_as_they_did_with_their_numbers_filled_in(text):
    script = migrated(text, title=text, task=text, question=text, choices=[text])
    lines = (script.title, script.task, script.question, *script.choices)
    for blocks in (narrate(script.text, SAMPLE.scenes[0]), *(narrate_line(line, SAMPLE.scenes[0]) for line in lines)):
        assert looks(plain_text(blocks)) == looks(text.replace("{size}", "12"))
        assert all(isinstance(block, Paragraph) for block in blocks)
        assert all(span == Text(span.text) for span in spans_of(blocks))


def test_words_that_could_not_be_markup_get_no_backslash():
    text = "In 1992. {train_error} of x_1 - a <b> #3 [c]\n1992. C:\\data, -1 and 3.5\n\n  indented\n-1\n3.5"
    assert migrated(text).text == text


@pytest.mark.parametrize("char", "*\\")
def test_words_at_the_earlier_length_limits_are_kept_whole(char):
    script = migrated(char * 20_000, title=char * 200, task=char * 2000, question=char * 2000)
    scene = replace(SAMPLE.scenes[0], script=script)
    assert (plain_title(scene), plain_text(narrate(script.text, scene))) == (char * 200, char * 20_000)


def test_a_file_of_version_4_opens_whole():
    charts, words, picture = SAMPLE.scenes
    assert [scene.kind for scene in SAMPLE.scenes] == [SceneKind.CHARTS, SceneKind.WORDS, SceneKind.PICTURE]
    assert plain_text(narrate(charts.script.text, charts)) == "A sample has n = 12 points."
    assert (words.script.text, words.script.notes) == ("- one\n- two\n$$\\sigma^2$$", "Speak *slowly*.")
    assert (picture.picture.alt_text, picture.picture.pixels()[0, 0].tolist()) == ("Red", [255, 0, 0, 255])
