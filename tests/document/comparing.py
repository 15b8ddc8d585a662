"""A document by value, since results are compared by identity."""

import hashlib
from dataclasses import replace

import numpy as np

from bvdesk.diagnosis.results import verdict_text
from bvdesk.document.storage.result_format import encode_result


def contents(document):
    """Equal for documents with the same settings, numbers and arrays, that share their results in the same way."""
    results = list(dict.fromkeys(result for scene in document.scenes for result in scene.results))
    scenes = [
        (
            study_contents(scene.study),
            scene.result and results.index(scene.result),
            replace(scene.view, pinned=tuple(map(results.index, scene.view.pinned))),
            scene.script,
            scene.one_dataset,
            scene.pad,
            scene.picture,
            scene.words_only,
            scene.response,
        )
        for scene in document.scenes
    ]
    return document.current, scenes, [result_contents(result) for result in results]


def study_contents(study):
    return study, [series.sweep and series.sweep.proposed for series in study.series]


def result_contents(result):
    def digest(array):
        array = np.asarray(array)
        return f"{array.dtype} {array.shape} {hashlib.sha1(array.tobytes()).hexdigest()}"

    return (
        study_contents(result.study),
        encode_result(result, digest),
        repr(result.table),
        result.notes,
        verdict_text(result),
    )
