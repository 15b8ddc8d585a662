import compileall
import gc
import os
import pkgutil
from importlib import import_module
from pathlib import Path

import matplotlib
import pytest
from hypothesis import HealthCheck, settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if os.name == "nt":  # where Qt finds no fonts without a screen
    os.environ.setdefault("QT_QPA_FONTDIR", str(Path(matplotlib.get_data_path(), "fonts", "ttf")))

settings.register_profile(
    "quick", derandomize=True, deadline=None, max_examples=40, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


def pytest_sessionstart(session):
    """Many tests start a process. Where Python is told to write no bytecode, each would compile bvdesk afresh."""
    compileall.compile_dir(session.config.rootpath / "bvdesk", quiet=1)
    _load_kernel_modules()


def _load_kernel_modules():
    """A test that patches one must get the module, and not its stand-in."""
    for module in pkgutil.iter_modules(import_module("bvdesk.kernels").__path__):
        import_module(f"bvdesk.kernels.{module.name}")


def pytest_collection_finish():
    """The collector need not search the imported libraries and the tests again and again."""
    gc.collect()
    gc.freeze()


@pytest.fixture(autouse=True, scope="session")
def data_folder_of_shared_fixtures(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BVDESK_DATA", str(tmp_path_factory.mktemp("user-data")))
        yield


@pytest.fixture(autouse=True)
def own_data_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("BVDESK_DATA", str(tmp_path / "user-data"))


@pytest.fixture(autouse=True, scope="session")
def distances_measured_afresh(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("bvdesk.kernels.array_cache.KERNEL_CACHE_FOLDER", tmp_path_factory.mktemp("kept"))
        yield
