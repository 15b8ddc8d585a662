"""A model-made table with markers in single rows, and a search for them in any file that bvdesk writes."""

import io
import zipfile

import numpy as np

from bvdesk.document.storage.packed import zstd

WORD, INPUT, TARGET = "Zebediah", 8642.1357, 97531.246
ROWS = 80


def staff(path, marked=True, seed=0):
    """Its target is pay. If it is `marked`, one row has an odd input and target, and two have a rare team."""
    age, noise = np.random.default_rng(seed).random((2, ROWS))
    rows = [[f"{age[row]:.4f}", ("red", "blue")[row % 2], f"{3 * age[row] + noise[row]:.4f}"] for row in range(ROWS)]
    if marked:
        rows[7] = [str(INPUT), WORD, str(TARGET)]
        rows[30][1] = WORD.upper()  # which the notes quote as another spelling
    path.parent.mkdir(exist_ok=True)
    path.write_text("age,team,pay\n" + "".join(",".join(row) + "\n" for row in rows))
    return path


def staff_study(path, advice=True, **options):
    dataset = {"kind": "table", "file": str(path), "target": "pay", "advice": advice}
    return {"dataset": dataset, "learner": {"kind": "lasso"}, "replicates": 5, "remedy_seconds": 0} | options


def holds_marker(path):
    return _is_marked(path.read_bytes())


def _is_marked(content):
    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return any(_is_marked(archive.read(name)) for name in archive.namelist())
    if content.startswith(b"\x28\xb5\x2f\xfd"):
        return _is_marked(zstd.decompress(content))
    if content.startswith(b"\x93NUMPY"):
        array = np.load(io.BytesIO(content))
        if array.dtype.kind == "f":
            return any(np.isclose(array, marker, rtol=1e-3).any() for marker in (INPUT, TARGET))
        content = str(array.tolist()).encode()
    return any(text.encode() in content.lower() for text in (WORD.lower(), "8642.1", "97531.2"))
