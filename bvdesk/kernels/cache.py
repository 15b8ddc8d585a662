"""Where compiled kernels are kept: in the packaged app for common processors, and otherwise in the user's cache folder."""

import hashlib
import os
import pickle
import platform
import shutil
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from llvmlite.binding import get_host_cpu_features
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps

from bvdesk.core.assets import cache_folder
from bvdesk.core.errors import InputError
from bvdesk.core.safe_write import write
from bvdesk.version import __version__

_X86_V2 = ("cx16", "sahf", "popcnt", "sse3", "ssse3", "sse4.1", "sse4.2")
_X86_V3 = (*_X86_V2, "avx", "avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe", "xsave")
_IS_X86 = platform.machine().lower() in ("x86_64", "amd64")
# LLVM's names, the best first, each with the instructions that it takes for granted.
COMMON_CPUS: Mapping[str, tuple[str, ...]] = (
    {"x86-64-v3": _X86_V3, "x86-64-v2": _X86_V2} if _IS_X86 else {"generic": ()}
)
UNUSED = 30 * 86_400  # seconds, after which another installation's cache is taken to be left over

# A kernel holds those that it calls, whatever their file, so the folder is named by all the sources.
_SOURCES = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))))
_NAME = f"kernels-{__version__}-{_SOURCES.hexdigest()[:12]}-numba-{numba.__version__}-{sys.implementation.cache_tag}"
SHIPPED, OWN = Path(__file__).parent / "compiled", cache_folder() / _NAME


def fitting_cpu(shipped: Path, features: Mapping[str, bool]) -> str | None:
    """The best of those with shipped kernels whose every instruction this processor has."""
    fitting = (cpu for cpu, needs in COMMON_CPUS.items() if all(map(features.get, needs)))
    return next((cpu for cpu in fitting if (shipped / cpu / _NAME).is_dir()), None)


def adopt_shipped_cpu() -> Path | None:
    """Have numba target the processor that the shipped kernels were built for, and give their folder."""
    if not SHIPPED.is_dir() or numba.config.CPU_NAME is not None:
        return None
    try:
        features = get_host_cpu_features()
    except RuntimeError:  # LLVM cannot tell on every system
        features = {}
    if (cpu := fitting_cpu(SHIPPED, features)) is None:
        return None
    numba.config.CPU_NAME, numba.config.CPU_FEATURES = cpu, ""
    return SHIPPED / cpu / _NAME


def remove_older_caches() -> None:
    """Those of earlier versions, and those of this one that nobody has used for a month."""
    with suppress(OSError):
        if OWN.is_dir():
            os.utime(OWN)
        for folder in OWN.parent.glob("kernels-*"):
            version = _numbers(folder.name.split("-")[1])
            if version < _numbers(__version__) or folder.stat().st_mtime < time.time() - UNUSED:
                shutil.rmtree(folder, ignore_errors=True)


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".") if part.isdecimal()] if "." in version else []


def store(path: Path, content: bytes) -> None:
    """No other process sees the file until it is whole. Without a writable folder, each launch makes it afresh."""
    with suppress(OSError, InputError):
        path.parent.mkdir(parents=True, exist_ok=True)
        write(path, content, inputs=())


class KernelCache(NullCache):
    """A file for each signature and processor. numba's own cache has an index, which two processes can write at cross purposes."""

    def __init__(self, function: Callable[..., Any], shipped: Path | None) -> None:
        self._name = f"{function.__module__.rpartition('.')[2]}.{function.__name__}"
        self._folders = [*filter(None, [shipped]), OWN]

    def load_overload(self, sig: Any, target_context: Any) -> CompileResult | None:
        target_context.refresh()
        for folder in self._folders:
            with suppress(OSError, EOFError, pickle.UnpicklingError):  # it is then compiled afresh
                stored = pickle.loads((folder / self._file(sig, target_context.codegen())).read_bytes())
                return CompileResult._rebuild(target_context, *stored)
        return None

    def save_overload(self, sig: Any, cres: CompileResult) -> None:
        if cres.library.has_dynamic_globals:  # it holds addresses of this process
            return
        store(OWN / self._file(sig, cres.codegen), dumps(cres._reduce()))

    def _file(self, signature: Any, codegen: Any) -> str:
        key = f"{[str(kind) for kind in signature]} {codegen.magic_tuple()}"
        return f"{self._name}-{hashlib.sha256(key.encode()).hexdigest()[:16]}"
