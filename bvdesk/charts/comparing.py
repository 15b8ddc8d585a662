from bvdesk.charts.comparison import compared_columns as columns_of  # noqa  # FORWARD
