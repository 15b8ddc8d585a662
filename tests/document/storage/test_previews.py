"""The previews that come with the lessons are what today's code gives. If not, run packaging/make_previews.py."""

import shutil
from dataclasses import replace

import numpy as np
import pytest

from bvdesk.charts.catalogue import ABSENT, build_panels
from bvdesk.charts.chart import Labels
from bvdesk.charts.focus import Focus
from bvdesk.diagnosis.results import trials_of
from bvdesk.document import edits
from bvdesk.document.lessons import lessons
from bvdesk.document.narration import WAITING, narrate
from bvdesk.document.storage.previews import FOLDER, find_preview, lesson_studies, run_preview
from bvdesk.document.storage.result_format import encode_result
from bvdesk.engine.study.study import Study

MAX_BYTES = 2_500_000
STUDIES = {path.stem: study for path, study in lesson_studies().items()}


def layout_of(result):
    """Which arrays each step has, and their shapes."""
    steps = [step for series in encode_result(result, np.shape)["series"] for step in series]
    return [(sorted(step), step["pointwise"], step["geometry"], step.get("against_truth")) for step in steps]


def terms_of(result):
    return [(step.terms.bias2.value, step.terms.variance.value) for steps in result.steps for step in steps]


def test_there_is_one_for_each_study_and_all_are_small():
    files = list(FOLDER.iterdir())
    assert {file.stem for file in files} == STUDIES.keys()
    assert sum(file.stat().st_size for file in files) < MAX_BYTES


@pytest.mark.parametrize("name", STUDIES)
def test_a_preview_is_what_a_run_gives(name):
    study = STUDIES[name]
    shipped, fresh = find_preview(study), run_preview(study)
    trains_networks = any(word in str(study.mapping()) for word in ("'network'", "'convolutional'"))
    tolerance = 0.2 if trains_networks else 1e-3  # training magnifies the last bits, in which CPUs differ
    assert (shipped.replicates, shipped.version, shipped.table.keys()) == (
        fresh.replicates,
        fresh.version,
        fresh.table.keys(),
    )
    assert layout_of(shipped) == layout_of(fresh)
    np.testing.assert_allclose(terms_of(shipped), terms_of(fresh), tolerance, atol=tolerance / 100)
    if not trains_networks:
        shown, exact = (result.steps[0][0].pointwise.bias2 for result in (shipped, fresh))
        np.testing.assert_allclose(shown, exact, atol=exact.max() / 50)
    if trials := trials_of(fresh):
        gains = {remedy.name: remedy.gain for remedy in trials_of(shipped).remedies}
        assert gains == pytest.approx({remedy.name: remedy.gain for remedy in trials.remedies}, abs=0.005)


@pytest.mark.parametrize("name", lessons())
def test_every_step_has_its_charts_and_its_numbers_from_its_preview(name):
    for scene in filter(lambda scene: scene.has_charts, lessons()[name].document().scenes):
        previewed = replace(scene, result=find_preview(scene.study))
        words = str(narrate(scene.script.text, previewed))
        assert words.count(WAITING) == scene.script.text.count(WAITING), scene.script.title
        for chart in build_panels(Focus(previewed.result, scene.view)).values():
            said = [label.text for layer in chart.layers if isinstance(layer, Labels) for label in layer.labels]
            assert ABSENT not in said, scene.script.title


def test_a_preview_serves_neither_other_settings_nor_another_table_of_the_same_name(tmp_path):
    scene = lessons()["lesson-4"].document().scene
    assert find_preview(edits.set_option(scene, "title", "Mine").study).complete
    assert find_preview(edits.set_option(scene, "seed", 1).study) is None
    shutil.copy(scene.study.data_files[0], tmp_path)
    assert find_preview(Study.parse(scene.study.public_mapping(), tmp_path)) is None
