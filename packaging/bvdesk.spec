# PyInstaller's recipe. Run it through build.py.
import re
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_submodules

root = Path(SPECPATH).parent

analysis = Analysis(
    [str(root / "packaging" / "entry.py")],
    pathex=[str(root)],
    datas=[(str(root / "resources"), "bvdesk/resources"), (str(root / "build" / "compiled"), "bvdesk/kernels/compiled")],
    hiddenimports=[
        *collect_submodules("bvdesk"),
        *(f"scipy.{part}" for part in ("interpolate", "linalg", "ndimage", "sparse.csgraph", "spatial", "special")),  # loaded on first use
        "scipy.linalg.cython_blas",
        "scipy.linalg.cython_lapack",
        "matplotlib.backends.backend_pdf",
        "matplotlib.backends.backend_svg",
    ],
    hooksconfig={"matplotlib": {"backends": ["Agg"]}},
    excludes=[
        *("tkinter", "IPython", "pytest", "_pytest", "hypothesis", "mypy", "setuptools", "pip", "pygments", "rich", "yaml"),
        *("pandas", "mlxtend", "openpyxl", "odf", "dask", "distributed", "tornado", "jinja2", "readline", "networkx", "imageio", "tifffile"),
        *("pyqtgraph.opengl", "pyqtgraph.examples", "PySide6.QtNetwork", "PySide6.QtQml", "PySide6.QtQuick"),
    ],
    # The folder of compiled kernels is named by a hash of their sources.
    module_collection_mode={"bvdesk.kernels": "py"},
)

unused = re.compile(
    r"Qt/translations/|libqpdf|egldeviceintegrations|libq(eglfs|linuxfb|vnc|minimalegl|vkkhrdisplay)"
    r"|libqgtk3|^lib(gtk|gdk|atk|atspi|cairo|pango|epoxy|pixman|thai|datrie)"  # a GTK theme, and what it brings along
)
analysis.binaries, analysis.datas = (
    [entry for entry in entries if not unused.search(entry[0].replace("\\", "/"))]
    for entries in (analysis.binaries, analysis.datas)
)
(root / "build" / "bundled.txt").write_text(
    "\n".join(str(entry[1]) for entry in [*analysis.binaries, *analysis.pure, *analysis.datas]), encoding="utf-8"
)

program = EXE(
    PYZ(analysis.pure),
    analysis.scripts,
    exclude_binaries=True,
    name="bvdesk",
    console=True,  # the subcommands need one; on Windows it is hidden if the app was started by a click
    hide_console="hide-early" if sys.platform == "win32" else None,
    icon=str(root / "build" / "bvdesk.png") if sys.platform == "win32" else None,
    strip=False,
    upx=False,
)
COLLECT(program, analysis.binaries, analysis.datas, name="bvdesk", strip=False, upx=False)
