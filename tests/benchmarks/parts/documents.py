"""A lecture of 100 scenes, and the steps of lessons in a new user's window, against the last release."""

import json
import tempfile

from tests.benchmarks.comparison import CURRENT, RELEASE_COMMIT, ROOT, Comparison, release

SCRIPTS = ROOT / "tests" / "benchmarks"
LECTURE_ROWS = {
    "title": ("The autosave, after a title is changed in a lecture of 100 scenes", "MB"),
    "saving": ("Saving that lecture", "s"),
    "opening": ("Opening it", "s"),
    "file": ("Its file", "MB"),
}
LESSONS = ("lesson-1", "lesson-2", "lesson-3", "lesson-4")  # those that the release has


def measure(checkout, script, *arguments):
    """Run a script for a new user, and read what it prints."""
    with tempfile.TemporaryDirectory() as folder:
        return json.loads(checkout.python("-P", SCRIPTS / script, *arguments, BVDESK_DATA=folder))


def slowest_step(checkout, lesson):
    return max(measure(checkout, "cold_lesson.py", lesson))


def comparisons():
    now, before = (measure(checkout, "large_lecture.py") for checkout in (CURRENT, release()))
    for key, (work, unit) in LECTURE_ROWS.items():
        yield Comparison(work, now[key], RELEASE_COMMIT, before[key], unit)

    for lesson in LESSONS:
        slowest_step(release(), lesson)  # which compiles the kernels that its steps wait for
        now, before = (slowest_step(checkout, lesson) for checkout in (CURRENT, release()))
        yield Comparison(f"The slowest step of `{lesson}`, opened cold", now, RELEASE_COMMIT, before)
