"""From the app's folder to what people download. Each file is put beside that folder."""

import os
import platform
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
VERSION = runpy.run_path(str(ROOT / "bvdesk" / "version.py"))["__version__"]

XZ = "xz --threads=0 --block-size=300MiB --x86 --lzma2=preset=6,dict=64MiB"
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


def described(file: Path) -> str:
    return f"{file.parent.name}/{file.name}: {file.stat().st_size / 1e6:.0f} MB"


def make_tarball(app: Path) -> Path:
    archive = app.with_name(f"bvdesk-{VERSION}-linux-{platform.machine()}.tar.xz")
    command = [
        "tar",
        "--create",
        "--owner=0",
        "--group=0",
        f"--use-compress-program={XZ}",
        "--file",
        archive,
        app.name,
    ]
    subprocess.run(command, cwd=app.parent, check=True)
    return archive


def make_deb(app: Path, build: Path) -> Path:
    tree = build / "deb"
    shutil.copytree(app, tree / "opt/bvdesk", symlinks=True)
    for source, target in {
        HERE / "bvdesk.desktop": "applications/bvdesk.desktop",
        HERE / "mime.xml": "mime/packages/bvdesk.xml",
        ROOT / "resources" / "icon.svg": "icons/hicolor/scalable/apps/bvdesk.svg",
        build / "bvdesk.png": "icons/hicolor/256x256/apps/bvdesk.png",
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
    package = app.with_name(f"bvdesk_{VERSION}_{architecture}.deb")
    subprocess.run(["dpkg-deb", "--root-owner-group", "-Zxz", "--build", tree, package], check=True)
    return package


def make_zip(app: Path) -> Path:
    return Path(shutil.make_archive(str(app.with_name(f"bvdesk-{VERSION}-windows-amd64")), "zip", app.parent, app.name))


def makensis() -> str:
    usual = Path(os.environ.get("PROGRAMFILES(X86)", ""), "NSIS")
    return shutil.which("makensis") or shutil.which("makensis", path=usual) or sys.exit("The installer needs NSIS.")


def make_setup(app: Path, build: Path, version: str = VERSION) -> Path:
    """The Windows installer. NSIS makes it on any system."""
    setup = app.with_name(f"bvdesk-{version}-windows-setup.exe")
    kilobytes = sum(file.stat().st_size for file in app.rglob("*")) // 1024
    given = {"VERSION": version, "APP": app, "ICON": build / "bvdesk.ico", "OUT": setup, "KILOBYTES": kilobytes}
    definitions = [f"-D{name}={value}" for name, value in given.items()]
    subprocess.run([makensis(), "-V2", "-WX", *definitions, HERE / "setup.nsi"], check=True)
    return setup


def make_disk_image(app: Path, build: Path) -> Path:
    """With a link to drag the app onto. `ditto` keeps the bundle's links and its signature."""
    contents = build / "image"
    image = app.with_name(f"bvdesk-{VERSION}-macos-{platform.machine()}.dmg")
    subprocess.run(["ditto", app, contents / app.name], check=True)
    (contents / "Applications").symlink_to("/Applications")
    subprocess.run(
        ["hdiutil", "create", "-volname", "bvdesk", "-srcfolder", contents, "-format", "ULMO", image], check=True
    )
    return image
