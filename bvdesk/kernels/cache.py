"""Where compiled kernels are stored: in the packaged app for common processors, and otherwise in the user's cache folder."""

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
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from bvdesk.core.assets import cache_folder
from bvdesk.core.errors import InputError
from bvdesk.core.safe_write import write_atomic
from bvdesk.version import __version__

_X86_V2 = ("cx16", "sahf", "popcnt", "sse3", "ssse3", "sse4.1", "sse4.2")
_X86_V3 = (*_X86_V2, "avx", "avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe", "xsave")
_IS_X86 = platform.machine().lower() in ("x86_64", "amd64")
# LLVM's names, the best first, each with the instructions that it requires.
COMMON_CPUS: Mapping[str, tuple[str, ...]] = (
    {"x86-64-v3": _X86_V3, "x86-64-v2": _X86_V2} if _IS_X86 else {"generic": ()}
)
MAX_UNUSED_SECONDS = 30 * 86_400  # after which another installation's cache is taken to be left over

# A compiled kernel contains those that it calls, whatever their file, so the folder is named by all the sources.
_SOURCES = hashlib.sha256(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))))
_NAME = f"kernels-{__version__}-{_SOURCES.hexdigest()[:12]}-numba-{numba.__version__}-{sys.implementation.cache_tag}"
SHIPPED_FOLDER = Path(__file__).parent / "compiled"
KERNEL_CACHE_FOLDER = cache_folder() / _NAME


def best_shipped_cpu(shipped: Path, features: Mapping[str, bool]) -> str | None:
    """Name the best CPU that has kernels in `shipped` and whose every instruction is among the `features`."""
    for cpu, instructions in COMMON_CPUS.items():
        if all(map(features.get, instructions)) and (shipped / cpu / _NAME).is_dir():
            return cpu
    return None


def adopt_shipped_cpu() -> Path | None:
    """Have numba target the processor that the shipped kernels were built for, and return their folder."""
    if not SHIPPED_FOLDER.is_dir() or numba.config.CPU_NAME is not None:
        return None
    try:
        features = get_host_cpu_features()
    except RuntimeError:  # LLVM cannot tell on every system
        features = {}
    cpu = best_shipped_cpu(SHIPPED_FOLDER, features)
    if cpu is None:
        return None
    numba.config.CPU_NAME = cpu
    numba.config.CPU_FEATURES = ""
    return SHIPPED_FOLDER / cpu / _NAME


def remove_older_caches() -> None:
    """Remove the caches of earlier versions, and any other that nobody has used for a month."""
    with suppress(OSError):
        if KERNEL_CACHE_FOLDER.is_dir():
            os.utime(KERNEL_CACHE_FOLDER)
        for folder in KERNEL_CACHE_FOLDER.parent.glob("kernels-*"):
            is_older = _parse_version(folder.name.split("-")[1]) < _parse_version(__version__)
            if is_older or folder.stat().st_mtime < time.time() - MAX_UNUSED_SECONDS:
                shutil.rmtree(folder, ignore_errors=True)


def _parse_version(version: str) -> list[int]:
    return [int(part) for part in version.split(".") if part.isdecimal()] if "." in version else []


def write_cache_file(path: Path, content: bytes) -> None:
    """Write a file atomically. A failure is ignored: without a writable folder, each launch makes the content afresh."""
    with suppress(OSError, InputError):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomic(path, content, inputs=())


class KernelCache(NullCache):
    """The cache of one kernel, with a file for each signature and processor.

    numba's own cache has an index, which two processes can write at cross purposes.
    """

    def __init__(self, function: Callable[..., Any], shipped: Path | None) -> None:
        self._name = f"{function.__module__.rpartition('.')[2]}.{function.__name__}"
        self._folders = [shipped, KERNEL_CACHE_FOLDER] if shipped else [KERNEL_CACHE_FOLDER]

    def load_overload(self, sig: Any, target_context: Any) -> CompileResult | None:
        rtsys.initialize(target_context)  # all that compiled code needs; numba's own cache loads the whole compiler
        file_name = self._file_name(sig, target_context.codegen())
        for folder in self._folders:
            with suppress(OSError, EOFError, pickle.UnpicklingError):  # it is then compiled afresh
                stored = pickle.loads((folder / file_name).read_bytes())
                return CompileResult._rebuild(target_context, *stored)
        return None

    def save_overload(self, sig: Any, cres: CompileResult) -> None:
        if cres.library.has_dynamic_globals:  # it holds addresses of this process
            return
        write_cache_file(KERNEL_CACHE_FOLDER / self._file_name(sig, cres.codegen), dumps(cres._reduce()))

    def _file_name(self, signature: Any, codegen: Any) -> str:
        triple, cpu, features = codegen.magic_tuple()
        system = triple.rstrip("0123456789.")  # a Mac's ends in its release, as in arm64-apple-darwin24.1.0
        key = f"{[str(argument_type) for argument_type in signature]} {system} {cpu} {features}"
        return f"{self._name}-{hashlib.sha256(key.encode()).hexdigest()[:16]}"
