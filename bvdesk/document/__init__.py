"""What a window shows and a .bvd file holds: immutable scenes, and the pure functions that edit them. Free of Qt."""

from bvdesk.document.scenes import Document, Scene

__all__ = ["Document", "Scene"]
