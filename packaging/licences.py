"""Gather the licence of everything that went into the packaged app."""

import re
import shutil
import subprocess
import sys
import sysconfig
from importlib import metadata
from pathlib import Path

NOTICE = re.compile(r"licen[cs]e|copying|notice|authors", re.IGNORECASE)
COMMON = Path("/usr/share/common-licenses")
PREFACE = """bvdesk is under the MIT licence (bvdesk/LICENSE), except for digits.npz, references.npz and held_out.npz, which are
adapted from MNIST and are under CC BY-SA 3.0 (bvdesk/CREDIT.md).

Qt and PySide6 are used under the GNU Lesser General Public License, version 3: https://www.gnu.org/licenses/lgpl-3.0.html
They are unchanged shared libraries in _internal/PySide6, which you may replace. Their source is at https://code.qt.io

This app also holds the following, each with its licence in a folder of that name.
"""


def gather(bundled: set[Path], root: Path, out: Path) -> None:
    """`bundled` holds the source path of every file in the app."""
    found = {
        "bvdesk": [root / "LICENSE", *sorted(root.glob("resources/*/CREDIT.md"))],
        "Python": [Path(sysconfig.get_path("stdlib"), "LICENSE.txt"), Path(sys.base_prefix, "LICENSE.txt")],
        "common": sorted(COMMON.glob("*")),  # the texts that Debian's notices refer to, the LGPL among them
    }
    lines = []
    for package in metadata.distributions():
        files = [Path(str(file.locate())) for file in package.files or ()]
        if package.name != "bvdesk" and (package.name == "pyinstaller" or bundled.intersection(files)):
            texts = [file for file in files if NOTICE.search(file.name) or "licenses" in file.parts]
            found[package.name] = [file for file in texts if file.suffix not in (".py", ".pyc", ".so")] or [
                file for file in files if file.name == "METADATA"
            ]
            name = package.metadata.get("License-Expression") or (package.metadata.get("License") or "").split("\n")[0]
            lines.append(f"{package.name} {package.version}  {name[:80]}")
    for name in debian_owners(bundled):
        found[name] = [Path("/usr/share/doc", name, "copyright")]
        lines.append(name)
    for name, files in found.items():
        (out / name).mkdir(parents=True)
        for number, file in enumerate(filter(Path.is_file, files)):
            shutil.copyfile(
                file, out / name / (f"{number}-{file.name}" if (out / name / file.name).exists() else file.name)
            )
    (out / "README.txt").write_text("\n".join([PREFACE, *sorted(lines, key=str.lower), ""]), encoding="utf-8")


def debian_owners(bundled: set[Path]) -> set[str]:
    patterns = [f"*/{path.name}" for path in bundled if path.parts[1:2] in (("lib",), ("usr",)) and ".so" in path.name]
    if not (patterns and shutil.which("dpkg-query")):
        return set()
    answer = subprocess.run(["dpkg-query", "--search", *patterns], capture_output=True, text=True, check=False)
    return {line.split(":")[0] for line in answer.stdout.splitlines() if not line.startswith("diversion")}
