"""Running a study on threads, worker processes or a cluster."""
