"""What a window shows and a .bvd file holds: a document, which is an immutable row of scenes.

`scenes` defines the two types. An edit is a pure function that returns a changed copy: `edits` has those of a scene's study and
view, `touches` those made with the pointer, and `scene_order` those of the row. `narration` turns a scene's words
into blocks. `storage` writes and reads .bvd files and autosaves, and `privacy` decides which rows of a user's table go into them.
"""

from bvdesk.document.scenes import Document, Scene, SceneKind

__all__ = ["Document", "Scene", "SceneKind"]
