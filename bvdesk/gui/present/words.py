from bvdesk.gui.present.scene_header import SceneHeader as Words  # noqa  # FORWARD
