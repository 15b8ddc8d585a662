"""Looking at worker processes as the system shows them."""

import time
from contextlib import suppress

import psutil

PATIENCE = 60  # seconds
EARLIER_WORKERS = set()  # which `no_earlier_workers` hides


def running_workers():
    """This process's living workers. On POSIX, multiprocessing also keeps a resource tracker, which is not one."""
    found = []
    for child in psutil.Process().children():
        with suppress(psutil.Error, OSError):  # it may be starting or ending
            if child.name().startswith("python") if psutil.WINDOWS else "--multiprocessing-fork" in child.cmdline():
                found.append(child)
    return [child for child in found if child not in EARLIER_WORKERS]


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def eventually(holds):
    deadline = time.monotonic() + PATIENCE
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.01)
