from bvdesk.gui.present.scene_controls import SceneControls as SceneControls  # FORWARD
