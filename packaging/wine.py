"""Build and try the Windows app on Debian or Ubuntu, under Wine. It needs root, and micromamba on the path.

python3 packaging/wine.py                  set up, build into dist-windows/, install, and run the installed app's self-test
python3 packaging/wine.py test [ARGS]      run the tests; ARGS go to pytest
python3 packaging/wine.py run PROGRAM ...  run a Windows program, such as python. The checkout is Z:\\bvdesk
"""

import hashlib
import json
import os
import runpy
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import installers

ROOT = Path(__file__).resolve().parent.parent
DEV = runpy.run_path(str(ROOT / "dev.py"))
SYSTEM = Path.home() / ".cache" / "bvdesk-wine"  # a Debian 13, since the Wine of Debian 12 cannot start Qt
PYTHON = SYSTEM / "python"
DRIVE_C = SYSTEM / "prefix" / "drive_c"
DIST = ROOT / "dist-windows"
INSTALLED = r"C:\users\root\AppData\Local\Programs\bvdesk"
PATIENCE = 3 * 3600  # seconds

DEBIAN_PACKAGES = (
    "wine wine64 fonts-dejavu-core libfontconfig1 libxrender1 libxi6 libxrandr2 libxcursor1 libxfixes3 libxcomposite1"
)
# pip takes its markers from this system, and so leaves out what only Windows needs. A later Qt needs an ICU that Wine lacks.
FOR_WINDOWS = ("pip", "cffi", "colorama", "tzdata", "pefile", "pywin32-ctypes", "PySide6-Essentials==6.8.*")
ENVIRONMENT = {
    "PATH": "/usr/sbin:/usr/bin",
    "HOME": "/root",
    "LANG": "C.UTF-8",
    "WINEPREFIX": "/prefix",
    "WINEDEBUG": "-all",
    "WINEPATH": r"Z:\python;Z:\python\Library\bin",
    "WINEDLLOVERRIDES": "mscoree,mshtml,winedbg.exe=;ucrtbase=n,b",  # a crash would wait in the debugger
    "PYTHONPATH": r"Z:\bvdesk",
    "PYTHONPYCACHEPREFIX": r"C:\pycache",
}


def call(*command: object) -> None:
    if status := subprocess.call([str(part) for part in command], stdin=subprocess.DEVNULL, timeout=PATIENCE):
        sys.exit(status)


def wine(*command: object, **more: str) -> None:
    """The mounts belong to this one command, and end with it."""
    mounts = {"/proc": "proc", "/dev": "dev", "/tmp/.X11-unix": "tmp/.X11-unix", ROOT: "bvdesk"}
    for place in mounts.values():
        (SYSTEM / place).mkdir(exist_ok=True)
    mounting = [shlex.join(["mount", "--rbind", str(source), str(SYSTEM / place)]) for source, place in mounts.items()]
    variables = ENVIRONMENT | {"DISPLAY": os.environ["DISPLAY"]} | more
    inside = ["env", "-i", "-C", "/bvdesk", *(f"{name}={value}" for name, value in variables.items()), "wine", *command]
    call("unshare", "--mount", "sh", "-ec", "; ".join([*mounting, 'exec "$@"']), "sh", "chroot", SYSTEM, *inside)


def set_up() -> None:
    """Each step is left out if it has been done."""
    if not (SYSTEM / "usr/lib/wine").exists():
        SYSTEM.parent.mkdir(exist_ok=True)
        call("mmdebstrap", "--quiet", "--variant=apt", f"--include={DEBIAN_PACKAGES}", "trixie", SYSTEM)
    version = f"3.{sys.version_info.minor}"
    if not (PYTHON / "python.exe").exists():
        channel = ("--override-channels", "--channel=conda-forge", "--platform=win-64")
        call("micromamba", "create", "--quiet", "--yes", "--prefix", PYTHON, *channel, f"python={version}")
        copy_licences_of_python()
    project = (ROOT / "pyproject.toml").read_bytes()
    if not (stamp := PYTHON / f"installed-{hashlib.sha256(project).hexdigest()[:16]}").exists():
        install_libraries(tomllib.loads(project.decode())["project"], version)
        stamp.touch()
    if not (stamp := DRIVE_C / "ready").exists():
        wine("wineboot", "--init")
        (runtime := DRIVE_C / "windows/system32/ucrtbase.dll").unlink()
        shutil.copyfile(PYTHON / "ucrtbase.dll", runtime)  # numpy calls crealf, which Wine's own lacks
        stamp.touch()


def copy_licences_of_python() -> None:
    """Those of the libraries that it came with, such as OpenSSL. Under Wine, micromamba's own folders are out of reach."""
    for record in (PYTHON / "conda-meta").glob("*.json"):
        package = json.loads(record.read_bytes())
        if (texts := Path(package["extracted_package_dir"], "info", "licenses")).is_dir():
            shutil.copytree(texts, PYTHON / "licences" / package["name"], dirs_exist_ok=True)


def install_libraries(project: dict, version: str) -> None:
    extras = project["optional-dependencies"]
    wheels = SYSTEM / "wheels"
    wanted = [each for each in (*project["dependencies"], *extras["cluster"], *extras["dev"]) if "bvdesk" not in each]
    pip = (sys.executable, "-m", "pip", "--quiet")
    call(*pip, "wheel", "--no-deps", "--wheel-dir", wheels, *DEV["WITHOUT_WHEELS"])
    target = ("--platform=win_amd64", f"--python-version={version}", "--target", PYTHON / "Lib/site-packages")
    call(
        *pip,
        "install",
        "--upgrade",
        "--no-compile",
        "--only-binary=:all:",
        "--find-links",
        wheels,
        *target,
        *wanted,
        *FOR_WINDOWS,
    )


def build_and_try() -> None:
    wine("python", "packaging/build.py", "--for-wine", "--no-installers")  # the NSIS of Linux makes the installer
    setup = installers.make_setup(DIST / "bvdesk", ROOT / "build" / "win32")
    print(installers.described(setup))
    wine(setup.relative_to(ROOT), "/S")
    wine(INSTALLED + r"\bvdesk.com", "self-test", WINEPATH="", PYTHONPATH="")


def main() -> None:
    command, *arguments = sys.argv[1:] or ["build"]
    if command not in ("build", "test", "run") or os.geteuid() or not shutil.which("micromamba"):
        sys.exit(__doc__)
    DEV["install_debian"](["mmdebstrap", "debian-archive-keyring", "nsis", "xvfb", "xauth"])
    if "DISPLAY" not in os.environ:  # a cookie would be out of Wine's reach, so this display asks for none
        call(
            "xvfb-run",
            "--auto-servernum",
            "--server-args=-screen 0 1280x720x24 -ac -nolisten tcp",
            sys.executable,
            *sys.argv,
        )
        return
    set_up()
    if command == "build":
        build_and_try()
    else:
        wine(*(["python", "-m", "pytest"] if command == "test" else []), *arguments)


if __name__ == "__main__":
    main()
