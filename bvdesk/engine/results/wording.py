from bvdesk.engine.results.columns import describe_loss as loss_text  # noqa  # FORWARD
