"""Open a lesson in a new user's window, and go on as soon as each step has its picture and its numbers.

With a second argument, the gallery is first open for so many seconds. It prints the seconds that each step took,
and runs on the last release too.
"""

import gc
import json
import sys
import time
from functools import partial

from PySide6.QtCore import QEventLoop, QTimer

from bvdesk.document import narration
from bvdesk.document.lessons import lessons
from bvdesk.gui.app import application, open_window

TURNS_TO_PAINT = 3  # of the event loop: to lay the charts out, and then to paint them

narrate = getattr(narration, "narrate", None) or narration.narrated  # as the release calls it


def wait(condition):
    loop = QEventLoop()
    timer = QTimer(interval=1)
    timer.timeout.connect(lambda: condition() and loop.quit())
    timer.start()
    loop.exec()


def lacks_numbers(scene):
    return str(narrate(scene.script.text, scene)).count("…") > scene.script.text.count("…")


def wait_for_picture(workspace):
    scene = workspace.scene
    if not getattr(scene, "has_charts", True):
        return
    while not workspace.scene.result or lacks_numbers(workspace.scene):
        wait(partial(lambda shown: workspace.scene.result is not shown, workspace.scene.result))


def time_step(window, go):
    start = time.perf_counter()
    go()
    wait_for_picture(window.workspace)
    for _ in range(TURNS_TO_PAINT):
        application().processEvents()
    return time.perf_counter() - start


def choose_in_gallery(window, seconds):
    window.show_gallery()
    end = time.perf_counter() + seconds
    wait(lambda: time.perf_counter() > end)
    window.gallery.close()


def main(name, gallery_seconds=None):
    gc.disable()  # as the command does
    application()
    window = open_window()
    sys.excepthook = sys.__excepthook__
    window.resize(1280, 720)
    wait(window.windowHandle().isExposed)
    window.session.stop()
    if gallery_seconds:
        choose_in_gallery(window, float(gallery_seconds))
    times = [time_step(window, partial(window.session.load_lesson, lessons()[name]))]
    for index in range(1, len(window.workspace.document.scenes)):
        times.append(time_step(window, partial(window.workspace.go_to, index)))
    print(json.dumps(times))
    window.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
