"""Gather the licence of everything that went into the packaged app."""

import re
import shutil
import subprocess
import sys
import sysconfig
from importlib import metadata
from pathlib import Path

NOTICE = re.compile(r"licen[cs]e|copying|notice|authors", re.IGNORECASE)
TEXTS = Path(__file__).resolve().parent / "licence-texts"  # those that libraries' wheels lack, and that others refer to
QT = [TEXTS / "common" / "LGPL-3.txt", TEXTS / "common" / "GPL-3.txt"]
SUPPLIED = {
    "pyside6_essentials": [*QT, *sorted(TEXTS.glob("Qt/*"))],
    "shiboken6": QT,
    "arro3_core": [TEXTS / "common" / "Apache-2.0.txt"],
    "arro3_io": [TEXTS / "common" / "Apache-2.0.txt"],
    "liac_arff": [TEXTS / "liac-arff" / "LICENSE.txt"],
}
PREFACE = """bvdesk is under the MIT licence, except for digits.npz, references.npz and held_out.npz, which are adapted from MNIST
and are under CC BY-SA 3.0 (see bvdesk/).

Qt and PySide6 are used under the GNU Lesser General Public License, version 3. They are unchanged shared libraries in the
app's PySide6 folder, which you may replace. Their source is at https://code.qt.io
The notices of Qt's parts, and of the libraries inside it, are as Debian 12 records them (see PySide6_Essentials/).

Where a notice refers to /usr/share/common-licenses, that text is in common/.

This app also holds the following, each with its licence in a folder of that name.
"""


def gather(bundled: set[Path], root: Path, out: Path) -> None:
    """`bundled` holds the source path of every file in the app. Exits if a library has no licence text."""
    found = {
        "Python": [Path(sysconfig.get_path("stdlib"), "LICENSE.txt"), *Path(sys.base_prefix).glob("LICENSE*.txt")],
        **{
            f"Python's {each.name}": sorted(each.rglob("*")) for each in Path(sys.base_prefix).glob("licences/*")
        },  # see wine.py
        **{name: [Path("/usr/share/doc", name, "copyright")] for name in debian_owners(bundled)},
    }
    lines = list(found)
    for package in metadata.distributions():
        files = [Path(str(file.locate())) for file in package.files or ()]
        if package.name != "bvdesk" and (package.name == "pyinstaller" or bundled.intersection(files)):
            found[package.name] = SUPPLIED.get(package.name.lower().replace("-", "_")) or list(filter(is_notice, files))
            name = package.metadata.get("License-Expression") or (package.metadata.get("License") or "").split("\n")[0]
            lines.append(f"{package.name} {package.version}  {name[:80]}")
    found["bvdesk"] = [root / "LICENSE", *sorted(root.glob("resources/*/CREDIT.md"))]
    found["common"] = sorted(TEXTS.glob("common/*"))
    for name, files in found.items():
        copy_texts(list(filter(Path.is_file, files)), out / name)
    (out / "README.txt").write_text("\n".join([PREFACE, *sorted(lines, key=str.lower), ""]), encoding="utf-8")


def is_notice(file: Path) -> bool:
    is_code = file.suffix in (".py", ".pyc", ".pyi", ".so", ".pyd")
    return bool(NOTICE.search(file.name) or "licenses" in file.parts) and not is_code


def copy_texts(files: list[Path], folder: Path) -> None:
    if not files:
        sys.exit(f"{folder.name} is in the app, but has no licence text. Add one to {TEXTS}.")
    folder.mkdir(parents=True)
    for number, file in enumerate(files):
        shutil.copyfile(file, folder / (f"{number}-{file.name}" if (folder / file.name).exists() else file.name))


def debian_owners(bundled: set[Path]) -> set[str]:
    patterns = [f"*/{path.name}" for path in bundled if path.parts[1:2] in (("lib",), ("usr",)) and ".so" in path.name]
    if not (patterns and shutil.which("dpkg-query")):
        return set()
    answer = subprocess.run(["dpkg-query", "--search", *patterns], capture_output=True, text=True, check=False)
    return {line.split(":")[0] for line in answer.stdout.splitlines() if not line.startswith("diversion")}
