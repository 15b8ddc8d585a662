"""Arrays come back from their stacks as they were, and numpy alone can read those."""

import io
import pickle
import zipfile

import numpy as np
import pytest

import bvdesk
from bvdesk.core.errors import InputError
from bvdesk.core.safe_write import ANYONE
from bvdesk.document.storage import archive, packed, stacks
from bvdesk.document.storage.archive import read_archive, write_archive
from bvdesk.document.storage.packed import zstd
from bvdesk.document.storage.stacks import Arrays
from tests.making import study

GRID = np.random.default_rng(0).random((30, 20))
ARRAYS = [
    *(GRID + number for number in range(5)),
    *(np.asfortranarray(GRID + number) for number in range(2)),
    GRID[::2, ::-1],
    GRID.astype(np.float32),
    GRID.astype(">f8"),
    GRID > 0.5,
    np.broadcast_to(np.nan, (7,)),
    np.zeros((0, 3), np.int64),
]


@pytest.fixture
def saved(tmp_path, monkeypatch):
    monkeypatch.setattr(stacks, "FULL_STACK_BYTES", 3 * GRID.nbytes)
    monkeypatch.setattr(packed, "CHUNK_BYTES", 1001)
    arrays = Arrays()
    write_archive(tmp_path / "a.bvd", {"names": list(map(arrays.put, ARRAYS))}, arrays, (), ANYONE)
    return tmp_path / "a.bvd"


@pytest.mark.parametrize("whole", [False, True])
def test_arrays_keep_their_values_type_and_order(saved, whole):
    with read_archive(saved, whole) as (index, get), zipfile.ZipFile(saved) as members:
        for name, array in zip(index["names"], ARRAYS, strict=True):
            member, item = name.split("#")
            by_numpy = np.load(io.BytesIO(zstd.decompress(members.read(member))))[int(item)]
            for read in (get(name), by_numpy):
                np.testing.assert_array_equal(read, array, strict=True)
                assert (np.isfortran(read), read.flags.writeable) == (np.isfortran(array), True)
        assert [name.split("#")[1] for name in index["names"][:5]] == list("01201")


def test_a_changed_byte_in_a_stack_is_found(saved):
    content = bytearray(saved.read_bytes())
    content[len(content) // 2] ^= 1
    saved.write_bytes(content)
    with pytest.raises(InputError, match="damaged"), read_archive(saved, whole=True):
        pass


def test_stacks_that_would_not_fit_in_memory_are_refused_unread(tmp_path, monkeypatch):
    arrays = Arrays()
    arrays.put(np.zeros(1_000_000))
    write_archive(tmp_path / "a.bvd", {}, arrays, (), ANYONE)
    monkeypatch.setattr(archive, "_memory_bytes", lambda: 1_000_000)
    with pytest.raises(InputError, match="unpacks to 8 MB"), read_archive(tmp_path / "a.bvd"):
        pass


def test_kept_fits_stay_packed_until_they_are_used_and_are_saved_either_way(tmp_path):
    result = bvdesk.run(study(dataset="curve", sweep=("k", [1, 3, 5])))
    result.save(tmp_path / "r.bvd")
    unused, used = (bvdesk.load(tmp_path / "r.bvd") for _ in range(2))
    (tmp_path / "r.bvd").unlink()
    assert used.steps[0][1].detail.kept.values.any()
    unused.save(tmp_path / "unused.bvd")
    used.save(tmp_path / "used.bvd")
    assert isinstance(vars(unused.steps[0][0].detail.kept)["values"].stack.content, bytes)

    copies = [bvdesk.load(tmp_path / name).steps for name in ("unused.bvd", "used.bvd")]
    for steps in (*copies, pickle.loads(pickle.dumps(unused.steps)), unused.steps):
        for step, original in zip(steps[0], result.steps[0], strict=True):
            np.testing.assert_array_equal(step.detail.kept.values, original.detail.kept.values, strict=True)
