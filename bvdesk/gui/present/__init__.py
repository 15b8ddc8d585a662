"""The parts of the window that show a scene to a reader or an audience, and the strip that arranges the scenes.

`slide_words` says what a scene's slide reads, `slide_layout` where its parts go, and `slide` shows them. `scene_slide` is that
widget around the window's tabs, and `slide_preview` the same in small. `window_modes` switches between the laboratory
and the stage, and `presentation` takes the screens.
"""
