"""The parts of the window that show a scene to a reader or an audience, and the strip that arranges the scenes."""
