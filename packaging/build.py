"""Make the packaged app for this system, and its installers, in dist/."""

import argparse
import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

import installers

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
BUILD = ROOT / "build" / sys.platform
UNCOMPRESSED = {"PYINSTALLER_ZLIB_COMPRESSION_LEVEL": "0"}  # the installers compress Python's modules better
# On Linux these come with symbols for debugging. Others, whose paths were patched into a wheel, may break if stripped.
STRIPPED = (
    *("libpython*", "python3*/lib-dynload/*.so", "scipy/optimize/_highspy/*.so"),
    *(f"{library}/**/*.so" for library in ("llvmlite", "numba", "matplotlib", "contourpy", "kiwisolver", "fontTools")),
    *(f"{library}/**/*.so" for library in ("pyreadstat", "python_calamine", "chardet", "skimage", "PIL")),
)
# macOS calls an app with a broken signature damaged, and PyInstaller would only warn.
STRICT_SIGNING = {"PYINSTALLER_STRICT_BUNDLE_CODESIGN_ERROR": "1", "PYINSTALLER_VERIFY_BUNDLE_SIGNATURE": "1"}


def draw_icons() -> None:
    from PIL import ImageQt
    from PySide6.QtGui import QImage, QPainter
    from PySide6.QtSvg import QSvgRenderer

    drawn = QImage(1024, 1024, QImage.Format.Format_ARGB32)
    drawn.fill(0)
    with QPainter(drawn) as painter:
        QSvgRenderer(str(ROOT / "resources" / "icon.svg")).render(painter)
    icon = ImageQt.fromqimage(drawn)
    icon.resize((256, 256)).save(BUILD / "bvdesk.png")
    icon.save(BUILD / "bvdesk.ico")
    icon.save(BUILD / "bvdesk.icns")


def compile_kernels() -> None:
    """For each common processor that this one can stand in for, since compiling a kernel also runs it."""
    from llvmlite.binding import get_host_cpu_features

    from bvdesk.kernels.cache import COMMON_CPUS

    command = [sys.executable, "-c", "from bvdesk.controllers.kernel_warm_up import compile_kernels; compile_kernels()"]
    compilers = []
    for cpu, needs in COMMON_CPUS.items():
        if all(get_host_cpu_features().get(each) for each in needs):
            target = {"NUMBA_CPU_NAME": cpu, "NUMBA_CPU_FEATURES": "", "BVDESK_CACHE": str(BUILD / "compiled" / cpu)}
            compilers.append(subprocess.Popen(command, env=os.environ | target | {"OMP_NUM_THREADS": "1"}, cwd=ROOT))
    if any([compiler.wait() for compiler in compilers]):  # noqa: C419  (all must end)
        sys.exit("The kernels could not be compiled.")
    for file in (BUILD / "compiled").glob("*/*/*"):
        file.chmod(0o644)  # a cache is private


def freeze(dist: Path) -> Path:
    """Gives the app's folder."""
    command = [sys.executable, "-m", "PyInstaller", "--noconfirm", "--log-level=ERROR"]
    subprocess.run(
        [*command, f"--distpath={dist}", f"--workpath={BUILD}", HERE / "bvdesk.spec"],
        check=True,
        env=os.environ | STRICT_SIGNING | UNCOMPRESSED,
    )
    if sys.platform == "darwin":
        return dist / "bvdesk.app"
    app = dist / "bvdesk"
    shutil.copytree(BUILD / "licences", app / "licences")
    if sys.platform == "win32":  # a shell that is given "bvdesk" prefers .com to .exe
        (app / "console.exe").rename(app / "bvdesk.com")
        (app / "console.pkg").unlink()
    else:
        subprocess.run(["strip", *(file for each in STRIPPED for file in app.glob(f"_internal/{each}"))], check=True)
    return app


def make_installers(app: Path) -> list[Path]:
    if sys.platform == "darwin":
        return [installers.make_disk_image(app, BUILD)]
    if sys.platform == "win32":
        return [installers.make_zip(app), installers.make_setup(app, BUILD)]
    archive = installers.make_tarball(app, BUILD)
    return [archive, *([installers.make_deb(archive, app, BUILD)] if shutil.which("dpkg") else [])]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--no-installers", action="store_true", help="make the app alone, and compress nothing")
    parser.add_argument("--for-wine", action="store_true", help="use dist-windows/ in place of dist/")
    options = parser.parse_args()
    if not all(map(importlib.util.find_spec, ("PyInstaller", "bvdesk"))):
        # It installs them, and comes back here.
        sys.exit(subprocess.call([sys.executable, ROOT / "dev.py", "build", *sys.argv[1:]]))
    dist = ROOT / ("dist-windows" if options.for_wine else "dist")
    for folder in (BUILD, dist):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
    draw_icons()
    compile_kernels()
    app = freeze(dist)
    if not options.no_installers:
        for file in make_installers(app):
            print(installers.described(file))


if __name__ == "__main__":
    main()
