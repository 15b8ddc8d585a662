"""From the app's folder to what people download. Each file is put beside that folder."""

import os
import platform
import runpy
import shutil
import subprocess
import sys
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
VERSION = runpy.run_path(str(ROOT / "bvdesk" / "version.py"))["__version__"]

# The dictionary reaches from numpy's copy of OpenBLAS and Fortran to scipy's. It takes 2 GB for each thread.
XZ = "xz --threads=0 --block-size=300MiB --x86 --lzma2=preset=6,dict=192MiB,pb=0,lc=4"
DISK_IMAGE_ATTEMPTS = 10  # hdiutil fails with "Resource busy" while the system's scanners look at a new volume
DISK_IMAGE_PAUSE = 15  # seconds
CONTROL = """Package: bvdesk
Version: {version}
Architecture: {architecture}
Maintainer: The bvdesk authors
Installed-Size: {size}
Depends: libc6 (>= {libc}), libstdc++6, libx11-xcb1, libxcb1, libzstd1, zlib1g, {depends}
Section: science
Priority: optional
Description: desktop laboratory for the bias/variance dilemma
 Runs the experiments of Geman, Bienenstock and Doursat (1992) live, reads
 drawn digits by elastic matching, and diagnoses models on your own tables.
"""


def described(file: Path) -> str:
    return f"{file.parent.name}/{file.name}: {file.stat().st_size / 1e6:.0f} MB"


def kilobytes_in(folder: Path) -> int:
    return sum(file.lstat().st_size for file in folder.rglob("*")) // 1024


def pack(folder: Path, name: str, archive: Path) -> None:
    options = [
        "--create",
        "--owner=0",
        "--group=0",
        "--mode=u+rwX,go=rX",
        "--sort=name",
        f"--use-compress-program={XZ}",
    ]
    subprocess.run(["tar", *options, "--file", archive, name], cwd=folder, check=True)


def make_tarball(app: Path, build: Path) -> Path:
    """The app with its command, menu entry and file type, as they lie in /usr. They work from any other folder too."""
    usr = build / "usr"
    shutil.copytree(app, usr / "lib/bvdesk", symlinks=True)
    for source, target in {
        HERE / "bvdesk.desktop": "applications/bvdesk.desktop",
        HERE / "mime.xml": "mime/packages/bvdesk.xml",
        ROOT / "resources" / "icon.svg": "icons/hicolor/scalable/apps/bvdesk.svg",
        build / "bvdesk.png": "icons/hicolor/256x256/apps/bvdesk.png",
        ROOT / "LICENSE": "doc/bvdesk/copyright",
    }.items():
        (usr / "share" / target).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, usr / "share" / target)
    (usr / "bin").mkdir()
    (usr / "bin/bvdesk").symlink_to("../lib/bvdesk/bvdesk")
    archive = app.with_name(f"bvdesk-{VERSION}-linux-{platform.machine()}.tar.xz")
    pack(build, usr.name, archive)
    return archive


def make_deb(archive: Path, app: Path, build: Path) -> Path:
    """A package is three files in an `ar` archive. The largest is the tarball as it is, so nothing is compressed again."""
    parts = build / "deb"
    parts.mkdir()
    architecture = subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip()
    control = CONTROL.format(
        version=VERSION,
        architecture=architecture,
        size=kilobytes_in(app),
        libc=platform.libc_ver()[1],
        depends=", ".join((HERE / "debian-packages.txt").read_text().split()),
    )
    (parts / "debian-binary").write_text("2.0\n")
    (parts / "control").write_text(control)
    pack(parts, "./control", parts / "control.tar.xz")
    shutil.copyfile(archive, parts / "data.tar.xz")
    package = app.with_name(f"bvdesk_{VERSION}_{architecture}.deb")
    subprocess.run(["ar", "qcD", package, "debian-binary", "control.tar.xz", "data.tar.xz"], cwd=parts, check=True)
    return package


def make_zip(app: Path) -> Path:
    return Path(shutil.make_archive(str(app.with_name(f"bvdesk-{VERSION}-windows-amd64")), "zip", app.parent, app.name))


def makensis() -> str:
    usual = Path(os.environ.get("PROGRAMFILES(X86)", ""), "NSIS")
    return shutil.which("makensis") or shutil.which("makensis", path=usual) or sys.exit("The installer needs NSIS.")


def make_setup(app: Path, build: Path, version: str = VERSION) -> Path:
    """The Windows installer. NSIS makes it on any system."""
    setup = app.with_name(f"bvdesk-{version}-windows-setup.exe")
    given = {"VERSION": version, "APP": app, "ICON": build / "bvdesk.ico", "OUT": setup, "KILOBYTES": kilobytes_in(app)}
    definitions = [f"-D{name}={value}" for name, value in given.items()]
    subprocess.run([makensis(), "-V2", "-WX", *definitions, HERE / "setup.nsi"], check=True)
    return setup


def make_disk_image(app: Path, build: Path) -> Path:
    """With a link to drag the app onto. `ditto` keeps the bundle's links and its signature."""
    contents = build / "image"
    image = app.with_name(f"bvdesk-{VERSION}-macos-{platform.machine()}.dmg")
    subprocess.run(["ditto", app, contents / app.name], check=True)
    (contents / "Applications").symlink_to("/Applications")
    command = ["hdiutil", "create", "-ov", "-volname", "bvdesk", "-srcfolder", contents, "-format", "ULMO", image]
    for _ in range(DISK_IMAGE_ATTEMPTS):
        if subprocess.call(command) == 0:
            return image
        time.sleep(DISK_IMAGE_PAUSE)
    sys.exit("hdiutil could not make the disk image.")
