from bvdesk.diagnosis.forecast import AllRows as AllRows  # noqa  # FORWARD
from bvdesk.diagnosis.forecast import Forecast as Forecast  # FORWARD
from bvdesk.diagnosis.forecast import VARIANCE_UNCERTAINTY as VARIANCE_DOUBT  # noqa  # FORWARD
