"""Folders that hold installed plug-ins, and the examples in the manual."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from bvdesk.datasets import DATASETS
from bvdesk.learners import LEARNERS

ROOT = Path(__file__).parents[2]


def read_examples(page):
    """Return the files on a page of the manual, by the name in their first line, and the output shown after each."""
    files, outputs = {}, {}
    for language, text in re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.S):
        if language == "text":
            outputs[list(files)[-1]] = text
        else:
            first_line, _, content = text.partition("\n")
            files[first_line.removeprefix("# ")] = content
    return files, outputs


def python(site, *arguments):
    """Run another Python that sees the site, and return what it prints."""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(site), str(ROOT)])}
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8", cwd=site, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def pip_install(files, source, site):
    for name, content in files.items():
        (source / name).write_text(content, "utf-8")
    offline = ("--no-index", "--no-build-isolation", "--no-deps", "--disable-pip-version-check")
    python(source, "-m", "pip", "install", *offline, "--target", site, source)


def declare(site, group, modules):
    """Install modules without pip. Each is given by its name, as (source, the name of its class)."""
    folder = site / "trial-1.0.dist-info"
    folder.mkdir()
    (folder / "METADATA").write_text("Metadata-Version: 2.1\nName: trial\nVersion: 1.0\n")
    lines = [f"[{group}]"]
    for name, (source, class_name) in modules.items():
        (site / f"{name}.py").write_text(source, "utf-8")
        lines.append(f"{name} = {name}:{class_name}")
    (folder / "entry_points.txt").write_text("\n".join(lines))


@contextmanager
def installed(site):
    """Let this process discover the site's plug-ins, and forget them afterwards."""
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(site)
        for registry in (LEARNERS, DATASETS):
            patch.setattr(registry, "_classes", dict(registry._classes))
            patch.setattr(registry, "_problems", [])
            patch.setattr(registry, "_has_searched", False)
        try:
            yield
        finally:
            for module in site.glob("*.py"):
                sys.modules.pop(module.stem, None)
