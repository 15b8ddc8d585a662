"""A noisy function of one variable, whose truth is a formula or a sketch."""
