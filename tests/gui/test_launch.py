"""What is loaded when the window is first painted. Anything more would lengthen every launch."""

import os
import subprocess
import sys

import pytest

PROGRAM = """
import builtins, os, sys
from bvdesk.cli import main
from bvdesk.gui import app, gil
from bvdesk.gui.window.main_window import MainWindow

def report(_window, _event):
    print(builtins.__import__.__name__, *sys.modules, flush=True)
    os._exit(0)

gil.MAX_LAUNCH_PAUSE, app.COMPILER_DELAY = 600, 600_000  # on a busy machine, either could pass first
MainWindow.paintEvent = report
main()
"""
LATER_LIBRARIES = (
    *("numba", "llvmlite", "sklearn", "joblib", "matplotlib", "skimage", "filelock"),
    *("scipy.linalg", "scipy.special", "scipy.interpolate", "scipy.ndimage", "scipy.spatial", "scipy.stats"),
)
LATER_PARTS = (
    *("api", "coursework", "reproduction", "export.interactive", "diagnosis.rounds"),
    *("tables.reading", "tables.splitting", "gui.dialogs.gallery", "gui.dialogs.table_preview"),
)


@pytest.fixture(scope="module")
def launch(tmp_path_factory):
    """The name of the function that imports, and the names of the modules."""
    environment = os.environ | {"BVDESK_DATA": str(tmp_path_factory.mktemp("new-user"))}
    importer, *modules = subprocess.check_output([sys.executable, "-c", PROGRAM], env=environment, text=True).split()
    return importer, set(modules)


def test_the_window_is_painted_before_what_only_runs_and_dialogs_need_is_loaded(launch):
    _, modules = launch
    assert "bvdesk.gui.present.slide" in modules
    assert modules & {*LATER_LIBRARIES, *(f"bvdesk.{part}" for part in LATER_PARTS)} == set()


def test_pyside_does_not_read_the_source_of_each_module_that_is_imported(launch):
    importer, _ = launch
    assert "feature" not in importer
