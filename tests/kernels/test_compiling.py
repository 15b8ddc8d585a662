import os
import subprocess
import sys
import time
from types import SimpleNamespace

import pytest

from bvdesk.kernels import cache

PROGRAM = """
import numpy as np
from bvdesk.kernels import compilations, votes
shares = np.empty((1, 2))
votes.decide(np.ones((1, 1)), shares)
print(shares[0, 1], compilations.has_compiled())
"""


def test_a_kernel_is_compiled_once_for_each_processor_and_again_if_its_file_is_damaged(tmp_path):
    def run(**settings):
        environment = os.environ | {"BVDESK_CACHE": str(tmp_path)} | settings
        return subprocess.check_output([sys.executable, "-c", PROGRAM], env=environment, text=True).strip()

    assert [run(), run(), run(NUMBA_CPU_NAME="generic")] == ["1.0 True", "1.0 False", "1.0 True"]
    for file in tmp_path.glob("*/*"):
        file.write_bytes(file.read_bytes()[:100])
    assert run() == "1.0 True"


def test_shipped_kernels_are_taken_only_if_the_processor_has_all_their_instructions(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "COMMON_CPUS", {"new": ("sse", "avx2", "fma"), "old": ("sse",)})
    for cpu in cache.COMMON_CPUS:
        (tmp_path / cpu / cache.KERNEL_CACHE_FOLDER.name).mkdir(parents=True)
    has_all = {"sse": True, "avx2": True, "fma": True}
    chosen = [cache.best_shipped_cpu(tmp_path, has_all | lacks) for lacks in ({}, {"fma": False}, {"sse": False})]
    assert (chosen, cache.best_shipped_cpu(tmp_path, {})) == (["new", "old", None], None)


def test_kernels_from_one_release_of_macos_are_found_on_another_and_on_no_other_system():
    def file_name(triple):
        codegen = SimpleNamespace(magic_tuple=lambda: (triple, "generic", ""))
        return cache.KernelCache(time.sleep, shipped=None)._file_name((), codegen)

    assert file_name("arm64-apple-darwin24.6.0") == file_name("arm64-apple-darwin23.4.0")
    assert file_name("arm64-apple-darwin24.6.0") != file_name("aarch64-unknown-linux-gnu")


@pytest.mark.parametrize(
    ("name", "days", "stays"),
    [
        (cache.KERNEL_CACHE_FOLDER.name, 90, True),
        ("kernels-0123456789ab-numba-0.62.1", 0, False),
        ("kernels-0.0.9-0123", 0, False),
        (f"kernels-{cache.__version__}-0123", 1, True),
        (f"kernels-{cache.__version__}-0123", 40, False),
        ("kernels-99.0.0-0123", 1, True),
        ("matplotlib", 400, True),
    ],
)
def test_only_older_caches_are_removed(tmp_path, monkeypatch, name, days, stays):
    monkeypatch.setattr(cache, "KERNEL_CACHE_FOLDER", tmp_path / cache.KERNEL_CACHE_FOLDER.name)
    (folder := tmp_path / name).mkdir()
    os.utime(folder, (time.time() - days * 86_400,) * 2)
    cache.remove_older_caches()
    assert folder.exists() == stays
