"""The packaged app of a checkout, without its installers."""

import sys

BUILD_APP = """
import sys
sys.path.insert(0, "packaging")
import build
build.BUILD.mkdir(parents=True, exist_ok=True)
build.draw_icons()
build.compile_kernels()
build.freeze(build.ROOT / "dist")
"""
PROGRAMS = {"darwin": "bvdesk.app/Contents/MacOS/bvdesk", "win32": "bvdesk/bvdesk.exe"}


def packaged_app(checkout):
    """Return the program in the checkout's dist/. If there is none, it is built, which takes minutes."""
    program = checkout.folder / "dist" / PROGRAMS.get(sys.platform, "bvdesk/bvdesk")
    if not program.exists():
        checkout.python("-c", BUILD_APP)
    return program
