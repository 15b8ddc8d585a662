"""What the window shows at its first paint, and what is loaded by then. Anything more would lengthen every launch."""

import json
import os
import subprocess
import sys

import PySide6
import pytest

PROGRAM = """
import builtins, json, os, sys
from PySide6.QtWidgets import QApplication
from bvdesk.cli import main
from bvdesk.gui import first_paint, gil
from bvdesk.gui.window.main_window import MainWindow

moments = {}

def note(moment, window):
    moments.setdefault(moment, {
        "importer": builtins.__import__.__name__,
        "modules": list(sys.modules),
        "title": window.windowTitle(),
        "is_styled": bool(QApplication.instance().styleSheet()),
        "learner": window.model.kind.currentText(),
        "charts": list(window.explore.maps.views),
    })

def report(app):
    note("ready", next(window for window in app.topLevelWidgets() if isinstance(window, MainWindow)))
    print(json.dumps(moments), flush=True)
    os._exit(0)

gil.MAX_LAUNCH_PAUSE, first_paint.MAX_WAIT_MS = 600, 600_000  # on a busy machine, either could pass first
MainWindow.paintEvent = lambda window, _event: note("painted", window)
QApplication.exec = report
main()
"""
LATER_LIBRARIES = (
    *("numba", "llvmlite", "sklearn", "joblib", "matplotlib", "skimage", "filelock", "pyqtgraph"),
    *("scipy.linalg", "scipy.special", "scipy.interpolate", "scipy.ndimage", "scipy.spatial", "scipy.stats"),
)
LATER_PARTS = (
    *("api", "coursework", "reproduction", "export.interactive", "diagnosis.rounds"),
    *("tables.reading", "tables.splitting", "gui.dialogs.gallery", "gui.dialogs.table_preview"),
)


def launch(data_folder):
    """Describe the window when it is first "painted", and when it is "ready" for the user's input."""
    environment = os.environ | {"BVDESK_DATA": str(data_folder)}
    return json.loads(subprocess.check_output([sys.executable, "-c", PROGRAM], env=environment))


@pytest.fixture(scope="module")
def new_user(tmp_path_factory):
    return launch(tmp_path_factory.mktemp("new-user"))


@pytest.fixture(scope="module")
def returning_user(tmp_path_factory):
    folder = tmp_path_factory.mktemp("returning-user")
    (folder / "window.ini").write_text("[General]\ntheme=dark\n")
    return launch(folder)


@pytest.mark.parametrize("user", ["new_user", "returning_user"])
def test_the_window_is_painted_before_what_only_charts_runs_and_dialogs_need_is_loaded(request, user):
    painted = request.getfixturevalue(user)["painted"]
    assert painted["is_styled"] and "bvdesk.gui.present.slide" in painted["modules"]
    assert set(painted["modules"]) & {*LATER_LIBRARIES, *(f"bvdesk.{part}" for part in LATER_PARTS)} == set()


def test_a_lesson_is_painted_first_and_its_charts_and_the_forms_behind_it_come_before_any_input(new_user):
    painted, ready = new_user["painted"], new_user["ready"]
    assert painted["title"].startswith("One sample") and not painted["charts"] and not painted["learner"]
    assert ready["charts"] and ready["learner"] == "Polynomial"


def test_forms_that_are_in_view_are_filled_for_the_first_paint(returning_user):
    assert returning_user["painted"]["learner"]


@pytest.mark.skipif(PySide6.__version_info__ < (6, 9), reason="this PySide puts its hook back, which only costs time")
def test_pyside_does_not_read_the_source_of_each_module_that_is_imported(new_user):
    assert "feature" not in new_user["painted"]["importer"]
