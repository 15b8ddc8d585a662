"""Where and when a study's tasks run: on threads, worker processes or a cluster.

`runner` drives a run. `ordering` decides which task starts when, and puts the outcomes back in order. `scheduling` hands
tasks to `core.workers` or to a `cluster`, as many at once as `memory` allows. None of it can change a number.
"""
