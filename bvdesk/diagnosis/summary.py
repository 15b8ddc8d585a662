from bvdesk.diagnosis.breakdowns import summary_table as summary_table  # FORWARD
from bvdesk.diagnosis.breakdowns import summary_title as summary_title  # FORWARD
