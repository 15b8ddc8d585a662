from bvdesk.recognition.drawing import draw_with_pen as widened  # noqa  # FORWARD
