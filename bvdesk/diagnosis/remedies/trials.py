from bvdesk.diagnosis.records import Remedy as Remedy  # FORWARD
from bvdesk.diagnosis.records import Trials as Trials  # FORWARD
