"""Running a study: its settings, its losses, its evaluation, where its tasks run, and its result."""
