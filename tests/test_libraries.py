"""What pyproject.toml declares. `python3 dev.py lowest` checks its lower bounds, by running all the tests on them."""

import ast
import sys
import tomllib
import zipfile
from email import message_from_bytes
from importlib.metadata import packages_distributions
from pathlib import Path

import numpy as np
import pytest
from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
EXTRAS = PROJECT["optional-dependencies"]
OWN_MODULES = {"bvdesk", "tests", *(path.stem for path in (ROOT / "packaging").glob("*.py"))}
# Python has `compression` from 3.14, and needs its backport only before that.
STANDARD = sys.stdlib_module_names | ({"backports"} if sys.version_info >= (3, 14) else {"compression"})
# Modules that may change in any release of their library.
INTERNALS = ("numba.core", "llvmlite", "pyqtgraph.graphicsItems", "pyqtgraph.util")
DOCUMENTED = {"sklearn.utils._safe_indexing"}  # in its library's public reference, despite the underscore


def by_name(requirements):
    """A library's general requirement takes the place of those that only narrow its versions for one system."""
    general_last = sorted(map(Requirement, requirements), key=lambda each: each.marker is None)
    return {canonicalize_name(each.name): each for each in general_last}


def imports_in(*folders):
    """The dotted name of everything that is imported from a library, also inside functions."""
    names = set()
    for path in (path for folder in folders for path in (ROOT / folder).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                names.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                names.update(f"{node.module}.{alias.name}" for alias in node.names)
    return {name for name in names if name.split(".")[0] not in OWN_MODULES | STANDARD}


def undeclared(imports, declared):
    providers = packages_distributions()
    modules = {name.split(".")[0] for name in imports}
    return {module for module in modules if not declared & set(map(canonicalize_name, providers.get(module, [module])))}


RUNTIME = by_name(PROJECT["dependencies"] + EXTRAS["cluster"])
EVERYTHING = RUNTIME | by_name(EXTRAS["dev"] + EXTRAS["calibration"] + EXTRAS["peers"])


def test_every_library_that_is_imported_is_declared():
    assert undeclared(imports_in("bvdesk"), RUNTIME.keys()) == set()
    assert undeclared(imports_in("tests", "packaging"), EVERYTHING.keys()) == set()


def test_every_library_has_a_lower_bound():
    bounded = {name for name, each in EVERYTHING.items() if any(part.operator == ">=" for part in each.specifier)}
    assert EVERYTHING.keys() - bounded == {"bvdesk"}


def test_a_library_used_through_its_internals_has_an_upper_bound():
    internal = {name for name in imports_in("bvdesk") if name.startswith(INTERNALS) or "._" in name} - DOCUMENTED
    bounded = {name for name, each in RUNTIME.items() if any(part.operator == "<" for part in each.specifier)}
    assert internal
    assert undeclared(internal, bounded) == set()


@pytest.mark.parametrize(("library", "version"), [("numpy", "2.3.1"), ("pydantic", "2.10.0")])
def test_versions_that_are_known_to_be_faulty_are_ruled_out(library, version):
    assert version not in RUNTIME[library].specifier


def test_numpy_picks_the_right_cells_from_a_grid_of_text():
    """Before 2.3.2 this went wrong for a grid of one column, with cells of over 15 bytes."""
    cells = [[f"the long cell in row {row}"] for row in range(100)]
    grid = np.array(cells, np.dtypes.StringDType())
    assert grid[np.arange(100)[::-1]].tolist() == cells[::-1]


def test_the_wheel_states_the_licence_of_its_data(tmp_path):
    (path,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(path) as wheel:
        files = {name: wheel.read(name) for name in wheel.namelist()}
    (metadata,) = (message_from_bytes(data) for name, data in files.items() if name.endswith("/METADATA"))
    (credit,) = (data.decode() for name, data in files.items() if name.endswith("/licenses/resources/digits/CREDIT.md"))
    data_files = [Path(name).name for name in files if name.endswith(".npz")]
    assert metadata["License-Expression"] == "MIT AND CC-BY-SA-3.0 AND CC0-1.0"
    assert "references.npz" in data_files
    for name in data_files:
        assert name in credit
        assert name in metadata.get_payload()  # the README
