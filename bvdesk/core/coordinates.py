from bvdesk.core.number_lists import is_finite_number as is_number  # noqa  # FORWARD
from bvdesk.core.number_lists import parse_coordinates as coordinates  # noqa  # FORWARD
from bvdesk.core.number_lists import round_coordinate as to_the_eye  # noqa  # FORWARD
