from bvdesk.engine.results.step import Measures as Measures  # FORWARD
