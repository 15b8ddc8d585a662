"""Make the packaged app: dist/bvdesk/bvdesk, an archive of it and, on Debian and Ubuntu, a .deb."""

import importlib.util
import os
import platform
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import licences

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
BUILD, DIST = ROOT / "build", ROOT / "dist"
APP, ICON = DIST / "bvdesk", ROOT / "resources" / "icon.svg"
VERSION = runpy.run_path(str(ROOT / "bvdesk" / "version.py"))["__version__"]

CONTROL = """Package: bvdesk
Version: {version}
Architecture: {architecture}
Maintainer: The bvdesk authors
Installed-Size: {size}
Depends: libc6 (>= {libc}), libxcb1, {depends}
Section: science
Priority: optional
Description: desktop laboratory for the bias/variance dilemma
 Runs the experiments of Geman, Bienenstock and Doursat (1992) live, reads
 drawn digits by elastic matching, and diagnoses models on your own tables.
"""


def draw_icon(path: Path) -> None:
    from PySide6.QtGui import QImage, QPainter
    from PySide6.QtSvg import QSvgRenderer

    image = QImage(256, 256, QImage.Format.Format_ARGB32)
    image.fill(0)
    with QPainter(image) as painter:
        QSvgRenderer(str(ICON)).render(painter)
    image.save(str(path))


def compile_kernels() -> None:
    """For each common processor that this one can stand in for, since compiling a kernel also runs it."""
    from llvmlite.binding import get_host_cpu_features

    from bvdesk.kernels.cache import COMMON_CPUS

    command, compilers = (
        [sys.executable, "-c", "from bvdesk.api.compiling import compile_kernels; compile_kernels()"],
        [],
    )
    for cpu, needs in COMMON_CPUS.items():
        if all(get_host_cpu_features().get(each) for each in needs):
            target = {"NUMBA_CPU_NAME": cpu, "NUMBA_CPU_FEATURES": "", "BVDESK_CACHE": str(BUILD / "compiled" / cpu)}
            compilers.append(subprocess.Popen(command, env=os.environ | target, cwd=ROOT))
    if any([compiler.wait() for compiler in compilers]):  # noqa: C419  (all must end)
        sys.exit("The kernels could not be compiled.")
    for file in (BUILD / "compiled").glob("*/*/*"):
        file.chmod(0o644)  # a cache is private


def freeze() -> None:
    command = [sys.executable, "-m", "PyInstaller", "--noconfirm", "--log-level=ERROR"]
    subprocess.run([*command, f"--distpath={DIST}", f"--workpath={BUILD}", HERE / "bvdesk.spec"], check=True)
    bundled = set(map(Path, (BUILD / "bundled.txt").read_text(encoding="utf-8").splitlines()))
    licences.gather(bundled, ROOT, APP / "licences")


def make_deb() -> Path:
    tree = BUILD / "deb"
    shutil.copytree(APP, tree / "opt/bvdesk", symlinks=True)
    for source, target in {
        HERE / "bvdesk.desktop": "applications/bvdesk.desktop",
        HERE / "mime.xml": "mime/packages/bvdesk.xml",
        ICON: "icons/hicolor/scalable/apps/bvdesk.svg",
        BUILD / "bvdesk.png": "icons/hicolor/256x256/apps/bvdesk.png",
        ROOT / "LICENSE": "doc/bvdesk/copyright",
    }.items():
        (tree / "usr/share" / target).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, tree / "usr/share" / target)
    for folder in ("usr/bin", "DEBIAN"):
        (tree / folder).mkdir()
    (tree / "usr/bin/bvdesk").symlink_to("/opt/bvdesk/bvdesk")
    architecture = subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip()
    control = CONTROL.format(
        version=VERSION,
        architecture=architecture,
        size=sum(file.lstat().st_size for file in tree.rglob("*")) // 1024,
        libc=platform.libc_ver()[1],
        depends=", ".join((HERE / "debian-packages.txt").read_text().split()),
    )
    (tree / "DEBIAN/control").write_text(control)
    subprocess.run(["chmod", "-R", "u+rwX,go=rX", tree], check=True)
    package = DIST / f"bvdesk_{VERSION}_{architecture}.deb"
    subprocess.run(["dpkg-deb", "--root-owner-group", "-Zxz", "-z1", "--build", tree, package], check=True)
    return package


def main() -> None:
    if not all(map(importlib.util.find_spec, ("PyInstaller", "bvdesk"))):
        sys.exit(
            subprocess.call([sys.executable, ROOT / "dev.py", "build"])
        )  # which installs them, and comes back here
    for folder in (BUILD, DIST):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
    draw_icon(BUILD / "bvdesk.png")
    compile_kernels()
    freeze()
    name = DIST / f"bvdesk-{VERSION}-{platform.system()}-{platform.machine()}".lower()
    made = [Path(shutil.make_archive(str(name), "zip" if sys.platform == "win32" else "gztar", DIST, "bvdesk"))]
    if sys.platform == "linux" and shutil.which("dpkg-deb"):
        made.append(make_deb())
    for file in made:
        print(f"{file.relative_to(ROOT)}: {file.stat().st_size / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
