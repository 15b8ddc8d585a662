import re

from bvdesk.core.assets import GLOSSARY
from bvdesk.gui.dialogs.glossary import read_glossary


def test_the_window_has_each_of_the_manual_s_words_above_the_rule():
    for_readers, _ = GLOSSARY.read_text(encoding="utf-8").split("\n---\n")
    words = [word for word in re.findall(r"^\| (.+?) \|", for_readers, re.MULTILINE) if word != "Word"]
    assert [definition.word for definition in read_glossary()] == words


def test_a_search_gives_the_word_itself_first_and_says_if_there_is_none(qtbot, window):
    next(action for action in window.findChildren(type(window.run_action)) if action.text() == "&Glossary").trigger()
    dialog = window.glossary
    assert dialog.isVisible()
    for typed, start in (
        ("regularization", "Regularisation"),
        ("bias2", "Bias²"),
        ("gain", "Mentioned under\nLearning rate"),
        ("<b>zebra", 'The glossary has nothing on "<b>zebra"'),
    ):
        dialog.search.setText(typed)
        assert re.sub(r"\n+", "\n", dialog.page.toPlainText()).strip().startswith(start)
