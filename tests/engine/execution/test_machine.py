"""Runs on computers unlike this one: many cores, a container's limits, and mixed CPUs."""

import builtins
import io
import itertools
import os
import sys
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from types import SimpleNamespace

import numpy as np
import psutil
import pytest

import bvdesk
from bvdesk.core.workers import WorkerPool
from bvdesk.engine.execution import machine, memory
from bvdesk.engine.execution.runner import Run
from bvdesk.engine.study.presets import find_study
from tests.engine.execution.watching import PATIENCE
from tests.making import study

MB = 1_000_000
SMALL = study("knn", {"kind": "sinusoid", "grid": 24})


WITH_COLONS = pytest.mark.skipif(sys.platform == "win32", reason="a folder there cannot hold a colon")


@pytest.fixture
def cores(monkeypatch):
    """Pretend to have so many cores, and a container's quota if one is given."""

    def pretend(count, quota="max 100000"):
        path, real_open, real_exists = "/sys/fs/cgroup/cpu.max", open, os.path.exists
        monkeypatch.setattr(os, "cpu_count", lambda: count)
        monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(count)), raising=False)
        monkeypatch.setattr(os.path, "exists", lambda name: name == path or real_exists(name))
        monkeypatch.setattr(
            builtins, "open", lambda name, *a, **k: io.StringIO(quota) if name == path else real_open(name, *a, **k)
        )

    return pretend


@pytest.fixture
def container(tmp_path, monkeypatch):
    """Pretend to be in these control groups, on a computer with 64 GB free."""

    def pretend(memberships, files):
        for name, text in {"memberships": memberships, **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")

    monkeypatch.setattr(machine, "MEMBERSHIPS", tmp_path / "memberships")
    monkeypatch.setattr(machine, "CONTROL_GROUPS", tmp_path)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=64_000 * MB))
    return pretend


@pytest.fixture
def table_study(tmp_path):
    rows = np.random.default_rng(0).normal(size=(60, 2))
    np.savetxt(tmp_path / "t.csv", rows, delimiter=",", header="x,y", comments="")
    table = {"kind": "table", "file": tmp_path / "t.csv", "target": "y"}
    return find_study(study("knn", table, replicates=2, remedy_seconds=0))


def version_1(folder, limit, used, cached=0):
    return {
        f"memory/{folder}memory.limit_in_bytes": limit,
        f"memory/{folder}memory.usage_in_bytes": used,
        f"memory/{folder}memory.stat": f"inactive_file 1\ntotal_active_file 0\ntotal_inactive_file {cached}",
    }


def version_2(folder, limit, used, cached=0):
    return {
        f"{folder}memory.max": limit,
        f"{folder}memory.current": used,
        f"{folder}memory.stat": f"anon 1\nactive_file {cached // 2}\ninactive_file {cached // 2}",
    }


@pytest.mark.skipif(sys.platform == "win32", reason="joblib counts at most 61 cores there")
@pytest.mark.parametrize("workers", [None, 384])
def test_more_than_256_cores_can_be_used(cores, container, workers):
    cores(384)
    assert bvdesk.run(SMALL, workers).table["total"] == bvdesk.run(SMALL, 1).table["total"]
    with pytest.raises(bvdesk.InputError, match="workers: must be a whole number from 1 to"):
        bvdesk.run(SMALL, 385)


@pytest.mark.parametrize(("quota", "usable"), [("max 100000", 48), ("400000 100000", 4), ("50000 100000", 1)])
def test_a_containers_cpu_quota_limits_the_cores(cores, quota, usable):
    cores(48, quota)
    assert machine.usable_cores() == usable


@pytest.mark.parametrize(
    ("memberships", "files", "free"),
    [
        pytest.param("0::/", version_2("", 900 * MB, 500 * MB, 200 * MB), 600, id="v2"),
        pytest.param("0::/", version_2("", "max", 500 * MB), 64_000, id="v2, no limit"),
        pytest.param("0::/", version_2("", 900 * MB, 901 * MB), 0, id="v2, over the limit"),
        pytest.param(
            "0::/job/step",
            version_2("job/", 900 * MB, 800 * MB) | version_2("job/step/", 700 * MB, 100 * MB),
            100,
            id="v2, a tighter group above",
        ),
        pytest.param(
            "3:cpu:/\n2:memory:/a:b\n0::/",
            version_1("a:b/", 900 * MB, 500 * MB, 200 * MB),
            600,
            id="v1",
            marks=WITH_COLONS,
        ),
        pytest.param("2:memory:/docker/abc", version_1("", 900 * MB, 500 * MB), 400, id="v1, mounted as the root"),
        pytest.param("2:memory:/", version_1("", 2**63 - 4096, 500 * MB), 64_000, id="v1, no limit"),
        pytest.param("0::/", {}, 64_000, id="not mounted"),
    ],
)
def test_free_memory_is_within_a_containers_limit(container, memberships, files, free):
    container(memberships, files)
    assert machine.free_bytes() == free * MB


def test_without_control_groups_the_computers_memory_is_free(container):
    assert machine.free_bytes() == 64_000 * MB


def test_a_study_too_large_for_its_container_is_refused(container):
    container("0::/", version_2("", 500 * MB, 300 * MB))
    with pytest.raises(bvdesk.InputError, match=r"^dataset.grid: lower it.* 0.20 GB is free"):
        bvdesk.run(study("knn", {"kind": "sinusoid", "grid": 1200}, replicates=20))


def test_worker_processes_count_and_threads_do_not(container, table_study):
    container("0::/", version_2("", 1000 * MB, 0))
    assert Run(table_study).execute(8).complete
    with pytest.raises(bvdesk.InputError, match=r"^workers: lower it"):
        Run(table_study, pool=WorkerPool()).execute(8)
    with ProcessPoolExecutor(8) as pool, pytest.raises(bvdesk.InputError, match=r"^workers: lower it"):
        bvdesk.run(table_study, executor=pool)


def test_processes_that_are_already_running_are_not_counted_twice(container, table_study):
    container("0::/", version_2("", 100 * MB, 0))
    assert memory.workers_that_fit(table_study, 8, memory.Processes(started=3)) == 3


def test_by_default_only_as_many_processes_work_as_fit(cores, container, table_study):
    class Counting(WorkerPool):
        def share(self, function):
            return partial(self.counted, function)

        def counted(self, function, task):
            busy.append(task)
            counts.append(len(busy))
            if len(busy) > 1:
                two_are_busy.set()
            two_are_busy.wait(PATIENCE)
            try:
                return function(task)
            finally:
                busy.remove(task)

    busy, counts, two_are_busy = [], [], threading.Event()
    cores(16)
    container("0::/", version_2("", 500 * MB, 0))
    with ThreadPoolExecutor(16) as threads:
        assert Run(table_study, pool=Counting()).execute(threads=threads).complete
    assert max(counts) == 2


@pytest.mark.parametrize(("cpus", "noted"), [(["znver3", "skylake"], True), (["znver3"], False)])
def test_a_run_on_mixed_cpus_says_so_also_when_reopened(tmp_path, monkeypatch, cpus, noted):
    monkeypatch.setattr("bvdesk.kernels.jit.cpu_kind", itertools.cycle(cpus).__next__)
    with ThreadPoolExecutor(1) as pool:
        bvdesk.run(SMALL | {"replicates": 20}, executor=pool).save(tmp_path / "r.bvd")
    notes = " ".join(bvdesk.load(tmp_path / "r.bvd").notes)
    assert ("different kinds of CPU" in notes, "(skylake, znver3)" in notes) == (noted, noted)
