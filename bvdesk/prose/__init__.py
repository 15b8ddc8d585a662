"""An author's words: emphasis, lists and formulas, the same on the screen, in a PDF and on a web page.

`parsing` turns a text into the records of `blocks`. `placeholders` puts values into them, and `terms` colours the names of the
terms. `lines` breaks blocks into lines for a renderer that paints, and `web` writes them as HTML. Both take typeset
formulas from `formulas`, which has `latex` translate them for matplotlib, and `outlines` put their lines together.
"""
