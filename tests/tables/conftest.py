from pathlib import Path

import pytest

from bvdesk.datasets import build_dataset

CASES = Path(__file__).parent / "cases"  # all made up


@pytest.fixture
def read(tmp_path):
    """The frame of a file with this content or, given None, of one that is already there."""

    def frame_of(content, name="t.csv", target="y", **settings):
        if content is not None:
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return build_dataset({"kind": "table", "file": tmp_path / name, "target": target, **settings}).frame

    return frame_of


@pytest.fixture
def case(read):
    return lambda name, **settings: read((CASES / name).read_bytes(), name, **settings)


@pytest.fixture
def cases():
    return CASES
