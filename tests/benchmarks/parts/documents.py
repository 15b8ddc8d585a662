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
GALLERY_SECONDS = 2


def measure(checkout, script, *arguments):
    """Run a script for a new user, and read what it prints."""
    with tempfile.TemporaryDirectory() as folder:
        return json.loads(checkout.python("-P", SCRIPTS / script, *arguments, BVDESK_DATA=folder))


def slowest_step(checkout, *arguments):
    return max(max(measure(checkout, "cold_lesson.py", lesson, *arguments)) for lesson in LESSONS)


def comparisons():
    now, before = (measure(checkout, "large_lecture.py") for checkout in (CURRENT, release()))
    for key, (work, unit) in LECTURE_ROWS.items():
        yield Comparison(work, now[key], RELEASE_COMMIT, before[key], unit)

    slowest_step(release())  # which compiles the kernels that its steps wait for
    for work, arguments in (
        (f"The slowest step of lessons 1 to 4, after {GALLERY_SECONDS} s in the gallery", [GALLERY_SECONDS]),
        ("The same, opened as soon as the window shows", []),
    ):
        now, before = (slowest_step(checkout, *arguments) for checkout in (CURRENT, release()))
        yield Comparison(work, now, RELEASE_COMMIT, before)
