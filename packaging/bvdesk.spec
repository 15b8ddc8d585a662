# PyInstaller's recipe. Run it through build.py.
import re
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_submodules

sys.path.insert(0, SPECPATH)
import installers
import licences

root, build = Path(SPECPATH).parent, Path(workpath).parent

analysis = Analysis(
    [str(root / "packaging" / "entry.py")],
    pathex=[str(root)],
    datas=[
        (str(root / "resources"), "bvdesk/resources"),
        (str(root / "docs" / "glossary.md"), "bvdesk/resources"),
        (str(build / "compiled"), "bvdesk/kernels/compiled"),
    ],
    hiddenimports=[
        *collect_submodules("bvdesk"),
        *(f"scipy.{part}" for part in ("interpolate", "linalg", "ndimage", "sparse.csgraph", "spatial", "special")),  # loaded on first use
        "numba._devicearray",  # which numba imports from C
        "scipy.linalg.cython_blas",
        "scipy.linalg.cython_lapack",
        "matplotlib.backends.backend_pdf",
        "matplotlib.backends.backend_svg",
    ],
    hooksconfig={"matplotlib": {"backends": ["Agg"]}},
    excludes=[
        *("tkinter", "IPython", "pytest", "_pytest", "hypothesis", "mypy", "setuptools", "pip", "pygments", "rich", "yaml"),
        *("pandas", "mlxtend", "openpyxl", "odf", "dask", "distributed", "tornado", "jinja2", "readline", "networkx", "imageio", "tifffile"),
        *("pyqtgraph.opengl", "pyqtgraph.examples", "PySide6.QtNetwork", "PySide6.QtQml", "PySide6.QtQuick", "PySide6.QtDBus"),
        *("PySide6.QtTest", "PySide6.QtUiTools", "PIL.AvifImagePlugin", "PIL._avif", "PIL._imagingtk", "sqlite3", "curses"),
        *("ssl", "_ssl", "_hashlib", "pydoc_data"),  # the app uses no network, and Python has hashes of its own
        *("skimage.data", "skimage.io", "skimage.feature", "skimage.graph", "skimage.restoration", "skimage.segmentation"),
        *("skimage.filters.rank", "scipy.signal", "certifi", "cffi", "numba.cuda"),
        *(f"numba.np.ufunc.{pool}" for pool in ("tbbpool", "omppool", "workqueue")),  # no kernel starts threads
    ],
    # Exported scripts quote bvdesk's sources, and the folder of compiled kernels is named by a hash of theirs.
    module_collection_mode={"bvdesk": "pyz+py", "bvdesk.kernels": "py"},
)

UNUSED = (
    r"PySide6/(Qt/)?translations/",
    r"plugins/(egldeviceintegrations|generic|networkinformation|tls|xcbglintegrations)/|virtualkeyboard",
    r"q(pdf|eglfs|linuxfb|vnc|minimal|minimalegl|vkkhrdisplay|direct2d|icns|tga|tiff|wbmp|webp)\.(so|dll|dylib)$",
    r"Qt6?(Network|Pdf|Qml|Quick|EglF[Ss])|opengl32sw",
    r"libqgtk3",  # a theme that needs GTK
    r"^(sklearn/datasets/(data|descr|images)|skimage/data|matplotlib/mpl-data/(sample_data|images))/",
    r"/tests/|\.(h|hpp|c|cpp|pxd|pyx|pxi|tp|lib|a|build)$",
)
# Of Linux's own libraries, those that a desktop may lack or name otherwise. It has the rest, and its drivers need its own.
BROUGHT_ALONG = ["libxcb-*", "libxkbcommon*", "libffi*", "libbz2*", "liblzma*", "libuuid*", "libexpat*"]


def needed(entries):
    return [entry for entry in entries if not re.search("|".join(UNUSED), entry[0].replace("\\", "/"))]


if sys.platform == "linux":
    analysis.exclude_system_libraries(list_of_exceptions=BROUGHT_ALONG)
analysis.binaries, analysis.datas = needed(analysis.binaries), needed(analysis.datas)
bundled = {Path(entry[1]) for entry in [*analysis.binaries, *analysis.pure, *analysis.datas] if entry[1]}
licences.gather(bundled, root, build / "licences")
modules = PYZ(analysis.pure)


def program(name, **options):
    return EXE(modules, analysis.scripts, exclude_binaries=True, name=name, strip=False, upx=False, **options)


if sys.platform == "win32":
    # One program opens no console, and the other prints to one. Both read their code from bvdesk.pkg; see build.py.
    shared = {"icon": str(build / "bvdesk.ico"), "append_pkg": False}
    programs = [program("bvdesk", console=False, **shared), program("console", console=True, **shared)]
else:
    programs = [program("bvdesk", console=sys.platform != "darwin")]
folder = COLLECT(*programs, analysis.binaries, analysis.datas, name="bvdesk", strip=False, upx=False)

if sys.platform == "darwin":  # PyInstaller signs the bundle, so nothing may be added afterwards
    BUNDLE(
        folder,
        Tree(str(build / "licences"), prefix="licences"),
        name="bvdesk.app",
        icon=str(build / "bvdesk.icns"),
        bundle_identifier="org.bvdesk.bvdesk",
        version=installers.VERSION,
        info_plist={
            "NSPrincipalClass": "NSApplication",
            "LSMinimumSystemVersion": "14.4",  # Qt's
            "LSApplicationCategoryType": "public.app-category.education",
            "CFBundleDocumentTypes": [
                {
                    "CFBundleTypeName": "bvdesk document",
                    "CFBundleTypeIconFile": "bvdesk.icns",
                    "CFBundleTypeRole": "Editor",
                    "LSHandlerRank": "Owner",
                    "LSItemContentTypes": ["org.bvdesk.document"],
                }
            ],
            "UTExportedTypeDeclarations": [
                {
                    "UTTypeIdentifier": "org.bvdesk.document",
                    "UTTypeDescription": "bvdesk document",
                    "UTTypeConformsTo": ["public.data"],
                    "UTTypeTagSpecification": {"public.filename-extension": ["bvd"]},
                }
            ],
        },
    )
