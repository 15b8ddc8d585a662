"""From starting the packaged app to its painted window, and to its first picture. It needs a display of its own."""

import os
import subprocess
import tempfile
import time
from typing import NamedTuple

import numpy as np
from PIL import ImageGrab
from PySide6.QtGui import QGuiApplication

from tests.benchmarks.comparison import CURRENT, RELEASE_COMMIT, Comparison, release
from tests.benchmarks.packaged import packaged_app

TRIES = 5
MAX_SECONDS = 60
POLL_SECONDS = 0.01
STRIDE = 2  # between the pixels that are looked at
WINDOW_SHARE = 0.2  # of the screen, which the window changes by being painted
FIT_COLOUR = (0xD5, 0x5E, 0)
FIT_PIXELS = 100  # which a legend alone does not reach


class Launch(NamedTuple):
    """The seconds until the screen shows each."""

    window: float
    picture: float


def screen():
    return np.asarray(ImageGrab.grab().convert("RGB"))[::STRIDE, ::STRIDE]


def time_launch(command, cache, **environment):
    """Watch the screen while a new user starts the app, which opens on the first lesson."""
    empty = screen()
    with tempfile.TemporaryDirectory() as data:
        start = time.perf_counter()
        variables = os.environ | {"BVDESK_CACHE": cache, "BVDESK_DATA": data} | environment
        with subprocess.Popen(command, env=variables) as process:

            def seconds_until(is_shown):
                while not is_shown(screen()):
                    assert process.poll() is None and time.perf_counter() < start + MAX_SECONDS
                    time.sleep(POLL_SECONDS)
                return time.perf_counter() - start

            try:
                return Launch(
                    window=seconds_until(lambda now: (now[..., 1] != empty[..., 1]).mean() > WINDOW_SHARE),
                    picture=seconds_until(lambda now: count_fit_pixels(now) > FIT_PIXELS),
                )
            finally:
                process.kill()


def count_fit_pixels(pixels):
    red, green, blue = (pixels[..., channel] == level for channel, level in enumerate(FIT_COLOUR))
    return np.count_nonzero(red & green & blue)


def comparisons():
    _client = QGuiApplication([])  # or Xvfb would start afresh whenever the app has ended
    ours, theirs = [], []
    apps = (packaged_app(CURRENT), packaged_app(release()))
    with tempfile.TemporaryDirectory() as our_cache, tempfile.TemporaryDirectory() as their_cache:
        for _ in range(TRIES):
            for app, cache, launches in zip(apps, (our_cache, their_cache), (ours, theirs), strict=True):
                launches.append(time_launch([app], cache))
                time.sleep(0.2)  # for the window to leave the screen
    ours, theirs = (Launch(*np.median(launches, axis=0)) for launches in (ours, theirs))
    yield Comparison("The packaged app, to its window", ours.window, RELEASE_COMMIT, theirs.window)
    yield Comparison("The packaged app, to its first picture", ours.picture, RELEASE_COMMIT, theirs.picture)
