from bvdesk.charts.builders.digits import tile_digits as tiles  # noqa  # FORWARD
