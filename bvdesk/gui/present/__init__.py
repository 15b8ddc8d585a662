"""A scene as a reader or an audience sees it: its words, its few controls, and the way on."""
