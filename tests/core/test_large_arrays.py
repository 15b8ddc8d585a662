"""Arrays on huge pages."""

import numpy as np
import pytest

from bvdesk.core.large_arrays import HUGE_PAGE_BYTES, empty_on_huge_pages


@pytest.mark.parametrize(("shape", "dtype"), [((3, 100_001), np.float64), ((2, 2**18), np.float32)])
def test_a_large_array_starts_on_a_huge_page(shape, dtype):
    array = empty_on_huge_pages(shape, dtype)
    assert (array.shape, array.dtype) == (shape, dtype)
    assert array.flags.c_contiguous and array.flags.writeable
    assert array.ctypes.data % HUGE_PAGE_BYTES == 0


def test_a_small_array_takes_no_more_than_its_size():
    assert empty_on_huge_pages((10, 10)).flags.owndata
