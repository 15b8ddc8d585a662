from bvdesk.diagnosis.forecast import extrapolate as with_all_rows  # noqa  # FORWARD
from bvdesk.diagnosis.forecast import Extrapolation as CarriedForward  # noqa  # FORWARD
