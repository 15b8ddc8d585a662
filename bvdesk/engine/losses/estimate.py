from bvdesk.engine.losses.estimates import Estimate as Estimate  # FORWARD
