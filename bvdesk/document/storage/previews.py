"""Results that come with the lessons, so that a step has its picture as soon as it opens.

A preview is the first replicates of a lesson's study, which the run then overtakes. A diagnosis has its floor and its remedies
only at the end, and is small, so it comes whole. packaging/make_previews.py writes them, and a test runs each again.
"""

import hashlib
import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from bvdesk.core.assets import is_shipped
from bvdesk.core.errors import InputError
from bvdesk.core.safe_write import ANYONE
from bvdesk.core.samples import Array
from bvdesk.diagnosis.study_tables import tables_of
from bvdesk.document import lessons
from bvdesk.document.storage.archive import read_archive, write_archive
from bvdesk.document.storage.result_format import decode_result, encode_result
from bvdesk.document.storage.stacks import Arrays
from bvdesk.engine.execution.runner import Run
from bvdesk.engine.results.result import Result
from bvdesk.engine.study.opening import Opening
from bvdesk.engine.study.study import Names, Study

FOLDER = lessons.FOLDER / "previews"
REPLICATES = 2  # the fewest that have a variance
COMPRESSION_LEVEL = 19
MAX_EXACT_SIZE = 100  # of an array that is not rounded
MIN_MAP_POINTS = 500
MAP_BITS = 6  # of a map's largest value, which gives 64 shades
CURVE_BITS = 12  # of each value of any other array, which is finer than a pixel


def find_preview(study: Study) -> Result | None:
    """Read the preview of a study, if one came with bvdesk."""
    if all(map(is_shipped, study.data_files)):
        with suppress(InputError), read_archive(preview_file(study)) as (index, get):
            preview = decode_result(index["content"], study, get)
            return replace(preview, is_rounded=not preview.complete)
    return None


def preview_file(study: Study) -> Path:
    """Name a study's preview by all the settings that its numbers depend on, so that it serves no other study."""
    unnamed = replace(study.with_names(Names("", "", ("",) * len(study.series))), opening=Opening())
    settings = json.loads(json.dumps(unnamed.public_mapping()), parse_int=float)  # so that 60 and 60.0 are the same
    digest = hashlib.sha256(json.dumps(settings, sort_keys=True).encode())
    return FOLDER / f"{digest.hexdigest()[:16]}.zip"


def lesson_studies() -> dict[Path, Study]:
    """List the studies that lessons and worksheets show, by the files of their previews."""
    scenes = [scene for lesson in lessons.lessons().values() for scene in lesson.document().scenes]
    return {preview_file(scene.study): scene.study for scene in scenes if scene.has_charts}


def run_preview(study: Study) -> Result:
    shortened = study if tables_of(study) else study.cut_to(REPLICATES)
    return replace(Run(shortened).execute(), study=study)


def write_preview(preview: Result) -> None:
    """Write a preview. Unless it is the whole result, its arrays are kept only as finely as a picture shows them."""
    arrays = Arrays(COMPRESSION_LEVEL)
    index = {"content": encode_result(preview, arrays.put)}
    if not preview.complete:
        map_points = {step.pointwise.bias2.size for steps in preview.steps for step in steps}
        map_points = {points for points in map_points if points >= MIN_MAP_POINTS}
        for stack in arrays.stacks.values():
            assert isinstance(stack, list)
            stack[:] = [_rounded(array, is_map=not map_points.isdisjoint(array.shape)) for array in stack]
    write_archive(preview_file(preview.study), index, arrays, inputs=(), permissions=ANYONE)


def _rounded(array: Array, is_map: bool) -> Array:
    """Round an array to a few bits, which makes it several times smaller once it is compressed."""
    if array.dtype.kind != "f" or array.size <= MAX_EXACT_SIZE:
        return array
    if is_map:
        last_bit = np.frexp(np.abs(array).max(initial=0, where=np.isfinite(array)))[1] - MAP_BITS
    else:
        last_bit = np.frexp(array)[1] - CURVE_BITS
    return np.ldexp(np.ldexp(array, -last_bit).round(), last_bit)
