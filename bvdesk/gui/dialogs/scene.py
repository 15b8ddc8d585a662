from bvdesk.gui.dialogs.scene_script import SceneDialog as SceneDialog  # FORWARD
