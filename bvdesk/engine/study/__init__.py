"""What to run: series of a dataset, a learner and a sweep, with their options."""
