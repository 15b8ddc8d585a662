"""Set bvdesk up from a checkout, then run it or test it. Needs nothing but Python 3.11 or later.

python3 dev.py run [ARGS]     open the window, or run any bvdesk command
python3 dev.py test [ARGS]    run the tests; ARGS go to pytest
python3 dev.py lowest [ARGS]  run the tests on the lowest versions that pyproject.toml allows, in .venv-lowest/
python3 dev.py build [ARGS]   make the packaged app and its installers in dist/; with --no-installers, the app alone
python3 dev.py setup          only install

On Windows, write py for python3.
"""

import hashlib
import importlib.util
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
LOWEST_VENV = ROOT / ".venv-lowest"
INTERPRETER = "Scripts/python.exe" if os.name == "nt" else "bin/python"
PYTHON = VENV / INTERPRETER
IN_PARALLEL = ("--numprocesses=logical", "--maxprocesses=4", "--dist=worksteal")  # each process needs about 1.5 GB
QT_PACKAGES = (ROOT / "packaging" / "debian-packages.txt").read_text().split()
WITHOUT_WHEELS = ("liac-arff", "odfpy")  # pure Python
BROWSER_PACKAGES = ["chromium", "chromium-driver"]  # for the tests of the interactive page
# Idle threads of BLAS and OpenMP sleep, where they would spin on the cores that other test processes need.
SHARING_CORES = {"OMP_WAIT_POLICY": "passive", "OPENBLAS_THREAD_TIMEOUT": "4"}


def call(*command: object, **options: object) -> None:
    if status := subprocess.call([str(part) for part in command], **options):  # type: ignore[call-overload]
        sys.exit(status)


def install_debian(wanted: list[str]) -> None:
    """On Debian and Ubuntu, install whichever of these packages are missing. Elsewhere, do nothing."""
    if not (shutil.which("apt-get") and shutil.which("dpkg-query")):
        return
    query = ["dpkg-query", "--show", "--showformat=${db:Status-Status} ${Package} ${Provides}\n"]
    lines = subprocess.run(query, capture_output=True, text=True, check=False).stdout.replace(",", " ").splitlines()
    present = {word for line in lines if line.startswith("installed ") for word in line.split()}
    if missing := [name for name in wanted if name not in present]:
        print("Installing system packages:", *missing, file=sys.stderr)
        if os.geteuid() and not shutil.which("sudo"):
            sys.exit(f"As root, run: apt-get install {' '.join(missing)}")
        apt = [*(["sudo"] if os.geteuid() else []), "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
        call(*apt, "update", stdout=sys.stderr)
        call(*apt, "install", "--yes", "--no-install-recommends", *missing, stdout=sys.stderr)


def install_browser() -> None:
    """Try to install Chromium on Debian. Ubuntu's package of that name holds no browser. Without one, its tests skip."""
    try:
        if platform.freedesktop_os_release()["ID"] == "debian":
            install_debian(BROWSER_PACKAGES)
    except OSError:
        pass  # not Linux
    except SystemExit:
        print("Could not install", *BROWSER_PACKAGES, "so the tests that need a browser skip.", file=sys.stderr)


def prepare_system() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("bvdesk needs Python 3.11 or later.")
    install_debian(QT_PACKAGES + ([] if importlib.util.find_spec("ensurepip") else ["python3-venv"]))


def set_up(extras: str) -> None:
    project = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()[:16]
    stamps = {each: VENV / f"installed-{project}{each}" for each in ("", "[dev]")}
    if not (stamps[extras].exists() or stamps["[dev]"].exists()):
        print("Installing bvdesk and its libraries into .venv; this takes a minute or two.", file=sys.stderr)
        call(sys.executable, "-m", "venv", VENV)
        # Any other library's source would start a compiler.
        only_wheels = ["--only-binary=:all:", f"--no-binary={','.join(WITHOUT_WHEELS)}"]
        install = [PYTHON, "-m", "pip", "install", "--quiet", *only_wheels]
        call(*install, "--editable", f".{extras}", cwd=ROOT, stdout=sys.stderr)
        stamps[extras].touch()


def test_lowest(arguments: list[str]) -> None:
    """Check that the declared lower bounds are true. pip cannot choose the lowest versions, and uv can."""
    python = LOWEST_VENV / INTERPRETER
    if not python.exists():
        call(sys.executable, "-m", "venv", LOWEST_VENV)
    call(python, "-m", "pip", "install", "--quiet", "uv>=0.5", stdout=sys.stderr)
    # Without --upgrade, uv would keep any installed version that the bounds allow.
    install = [python, "-m", "uv", "pip", "install", "--python", python, "--resolution", "lowest-direct", "--upgrade"]
    call(*install, "--editable", ".[dev]", cwd=ROOT, stdout=sys.stderr)
    call(python, "-m", "pytest", *IN_PARALLEL, *arguments, cwd=ROOT, env=os.environ | SHARING_CORES)


def main() -> None:
    command = (sys.argv[1:] or [""])[0]
    arguments = sys.argv[2:]
    if command not in ("run", "test", "lowest", "build", "setup"):
        sys.exit(__doc__)
    prepare_system()
    if command in ("test", "lowest"):
        install_browser()
    if command == "lowest":
        test_lowest(arguments)
        return
    set_up("" if command == "run" else "[dev]")
    if command == "run":
        call(PYTHON, "-m", "bvdesk", *arguments)
    elif command == "test":
        call(PYTHON, "-m", "pytest", *IN_PARALLEL, *arguments, cwd=ROOT, env=os.environ | SHARING_CORES)
    elif command == "build":
        # PyInstaller reads libraries with objdump, and needs Python as a shared library.
        packages = ["binutils", "xz-utils"]
        if sys.base_prefix == "/usr":
            packages.append(f"libpython3.{sys.version_info.minor}")
        install_debian(packages)
        call(PYTHON, ROOT / "packaging" / "build.py", *arguments)


if __name__ == "__main__":
    main()
