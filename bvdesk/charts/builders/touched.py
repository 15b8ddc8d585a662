from bvdesk.charts.builders.training_set import EditedSet as TouchedSet  # noqa  # FORWARD
