"""Running a study. It knows nothing of tables, drawings or charts.

`study` parses the settings. `evaluation` lists the tasks that measure them, in terms of the `losses`. `execution` decides
where and when the tasks run, and `results` holds what comes out.
"""
