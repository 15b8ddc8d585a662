"""The edits. Each takes a scene and gives another, or raises InputError for a value that its setting cannot take.

An edit of a dataset, learner or sweep applies to the series in view. None touches the result.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from bvdesk.charts.view import Focus, Place, usual_layout
from bvdesk.charts.zoom import WHOLE
from bvdesk.core.errors import InputError
from bvdesk.core.settings import specs
from bvdesk.datasets import Dataset
from bvdesk.datasets.curve.dataset import Curve
from bvdesk.diagnosis.findings import trials_of
from bvdesk.diagnosis.remedies.trials import Remedy
from bvdesk.diagnosis.rereading import tables_of, trusting
from bvdesk.diagnosis.table import Table
from bvdesk.document.scenes import Scene
from bvdesk.document.script import Script
from bvdesk.document.series_edits import on_dataset, proposed_sweep, with_learner, with_main_sweep, with_sweep_following
from bvdesk.engine.study.opening import Layout, Opening, known_panels
from bvdesk.engine.study.options import Options, losses_for, usual_loss
from bvdesk.engine.study.presets import without_preset_prose
from bvdesk.engine.study.series import Series
from bvdesk.engine.study.study import Study, build_dataset
from bvdesk.engine.study.sweep import Sweep
from bvdesk.engine.study.what_if import WhatIf
from bvdesk.learners import LEARNERS
from bvdesk.recognition.pad import Pad

MOST_PINNED = 4
OPTIONS_OF_A_DATASET = ("loss", "floor", "corrected", "seeds", "remedy_seconds")  # which come back with it


# The view


def change_view(scene: Scene, **changes: Any) -> Scene:
    """`changes` are fields of View."""
    return replace(scene, view=replace(scene.view, **changes))


def set_pad(scene: Scene, pad: Pad | None) -> Scene:
    """Show this drawing in place of the result; or, with None, the result again."""
    return replace(scene, pad=pad)


def new_sample(scene: Scene, kept: int) -> Scene:
    """The next of the `kept` training sets."""
    return choose_replicate(scene, (min(scene.view.replicate, kept - 1) + 1) % kept)


def choose_replicate(scene: Scene, replicate: int) -> Scene:
    return change_view(scene, replicate=replicate, what_if=WhatIf())


def choose_step(scene: Scene, step: int) -> Scene:
    """A what-if stays, unless the step has another training set."""
    if scene.result and scene.view.what_if:
        focus = Focus(scene.result, scene.view)
        if focus.at(focus.number, step).case.dataset != focus.case.dataset:
            scene = change_view(scene, what_if=WhatIf())
    return change_view(scene, step=step)


def choose_layout(scene: Scene, layout: Layout) -> Scene:
    """A heat map needs two axes, and is given those that the series lacks."""
    if layout == "heat-map" and scene.series.sweep is None:
        scene = choose_sweep(scene, next(iter(scene.series.sweepable)))
    sweep = scene.series.sweep
    if layout == "heat-map" and sweep and not sweep.against:
        others = [name for name in scene.series.sweepable if name != sweep.parameter]
        if not others:
            raise InputError("A heat map needs two numeric settings, and this model and dataset have only one.")
        scene = choose_second_axis(scene, "size" if "size" in others else others[0])
    return change_view(scene, layout=layout)


def choose_panels(scene: Scene, panels: Sequence[str]) -> Scene:
    """With none, the layout is the overview."""
    return change_view(scene, panels=known_panels(tuple(panels)), layout="chosen" if panels else "overview")


def set_script(scene: Scene, script: Script) -> Scene:
    return replace(scene, script=script)


def pile_up(scene: Scene, count: int) -> Scene:
    """The first so many fits, of which the last is in view."""
    return change_view(choose_replicate(scene, count - 1), pile=count)


def pin(scene: Scene) -> Scene:
    """Keep the result's curves on the plot. The oldest pin makes way if there are too many."""
    if scene.result is None or scene.result.id in (each.id for each in scene.view.pinned):
        return scene
    return change_view(scene, pinned=(*scene.view.pinned, scene.result)[-MOST_PINNED:])


def unpin(scene: Scene) -> Scene:
    return change_view(scene, pinned=())


# The whole study


def load_study(scene: Scene, study: Study) -> Scene:
    """Another study, where it opens. The style, the pins and the text stay, and so does the result until the next."""
    return replace(Scene.of(study, scene.result, scene.view), script=scene.script, remembered=remembering(scene))


def set_option(scene: Scene, name: str, value: object) -> Scene:
    options = scene.study.options.changed(name, value)
    if options == scene.study.options:
        return scene
    edited = _with_options(scene, options.changed("stop_early", False) if name == "replicates" else options)
    edited = change_view(edited, what_if=WhatIf()) if name == "seed" else edited
    return edited if name in ("replicates", "stop_early", "seed") else _as_users_own(edited)


def suitable_losses(study: Study) -> list[str]:
    """Those that suit every series, the usual one first."""
    first, *others = (losses_for(dataset) for dataset in study.datasets)
    return [name for name in first if all(name in other for other in others)]


# Datasets


def choose_dataset(scene: Scene, kind: str) -> Scene:
    """Go to another kind of dataset: as it was left, or with its defaults if this is the first visit.

    A table has no defaults, so it can be chosen only if `recalled` finds one.
    """
    if kind == scene.series.dataset.kind:
        return scene
    earlier = recalled(scene, kind)
    dataset = earlier.series.dataset if earlier else build_dataset({"kind": kind})
    to_or_from_table = isinstance(dataset, Table) or isinstance(scene.series.dataset, Table)
    start = replace(scene, one_dataset=scene.one_dataset or to_or_from_table)
    if not start.one_dataset:
        moved = _with_one_series_moved(start, dataset, earlier)
    elif earlier:
        moved = _as_left(start, earlier)
    else:
        moved = _on_first_visit(start, dataset)
    if to_or_from_table:  # a table's replicates are rounds of many fits
        rounds = {
            "replicates": earlier.study.options.replicates if earlier else dataset.usual_replicates,
            "stop_early": earlier.study.options.stop_early if earlier else isinstance(dataset, Table),
        }
        moved = _with_options(moved, moved.study.options.model_copy(update=rounds))
    study = replace(moved.study, opening=Opening())
    return _as_users_own(replace(moved, study=study, remembered=remembering(scene)))


def recalled(scene: Scene, kind: str) -> Scene | None:
    """The scene as it was when that kind of dataset was last left."""
    return next((earlier for earlier in scene.remembered if earlier.series.dataset.kind == kind), None)


def remembering(scene: Scene) -> tuple[Scene, ...]:
    """What is remembered once the scene's present dataset is left."""
    left = Scene(scene.study, view=replace(scene.view, pinned=()), one_dataset=scene.one_dataset)
    others = [earlier for earlier in scene.remembered if earlier.series.dataset.kind != scene.series.dataset.kind]
    return (*others, left)


def set_dataset(scene: Scene, name: str, value: object) -> Scene:
    """Choosing to make the truth by hand brings up the layout for that."""
    edited = use_dataset(scene, scene.series.dataset.changed(name, value))
    by_hand = (name, value) in (("function", "sketch"), ("function", "formula"), ("shape", "painted"))
    return change_view(edited, layout="hands-on") if by_hand else edited


def share_dataset(scene: Scene, shared: bool) -> Scene:
    return use_dataset(replace(scene, one_dataset=shared), scene.series.dataset)


def use_dataset(scene: Scene, dataset: Dataset) -> Scene:
    """For the series in view, or for all if they share one."""
    all_series = list(scene.study.series)
    for number, series in enumerate(all_series):
        if (scene.one_dataset or number == scene.series_number) and series.dataset != dataset:
            label = series.label if scene.one_dataset else ""
            all_series[number] = on_dataset(replace(series, label=label), dataset)
    moved = _with_all_series(scene, all_series)
    return moved if moved.study == scene.study else _as_users_own(_with_suitable_loss(moved))


def renew_datasets(scene: Scene, fresh: Mapping[Dataset, Dataset]) -> Scene:
    """Put in tables that were read again. It is not the user's doing, so a preset's text stays."""
    renewed = (
        with_sweep_following(series, replace(series, dataset=fresh[series.dataset]))
        if series.dataset in fresh
        else series
        for series in scene.study.series
    )
    return _with_all_series(scene, renewed)


def trust_files(scene: Scene, files: Collection[Path | None]) -> Scene:
    """Let its received tables be read from these files, as the user has agreed."""
    trusted = [table for table in tables_of(scene.study) if table.is_received and table.file in files]
    return replace(scene, study=trusting(scene.study, trusted)) if trusted else scene


def _on_first_visit(scene: Scene, dataset: Dataset) -> Scene:
    options = scene.study.options
    if isinstance(scene.series.dataset, Table):
        options = Options(seed=options.seed, title=options.title, description=options.description)
    options = options.changed("loss", losses_for(dataset)[0])
    moved = use_dataset(_with_options(scene, options), dataset)
    step = scene.view.step if moved.series.sweep == scene.series.sweep else None
    layout = "hands-on" if isinstance(dataset, Curve) else usual_layout(moved.series)
    return change_view(moved, step=step, point=None, zoom=WHOLE, layout=layout, compared=())


def _as_left(scene: Scene, earlier: Scene) -> Scene:
    own_options = {name: getattr(earlier.study.options, name) for name in OPTIONS_OF_A_DATASET}
    moved = _with_options(scene, scene.study.options.model_copy(update=own_options))
    moved = _with_all_series(moved, earlier.study.series)
    view = replace(earlier.view, pinned=scene.view.pinned, **scene.view.style())
    return replace(moved, view=view, one_dataset=earlier.one_dataset)


def _with_one_series_moved(scene: Scene, dataset: Dataset, earlier: Scene | None) -> Scene:
    """The others stay, and so does their loss, unless the dataset that is left had allowed no other."""
    series = earlier.series if earlier else on_dataset(scene.series, dataset)
    moved = change_view(_with_series(scene, replace(series, label="")), point=None, zoom=WHOLE)
    if len(losses_for(scene.series.dataset)) == 1:
        loss = earlier.study.options.loss if earlier else losses_for(dataset)[0]
        moved = _with_options(moved, moved.study.options.changed("loss", loss))
    return _with_suitable_loss(moved)


def _with_suitable_loss(scene: Scene) -> Scene:
    losses, options = suitable_losses(scene.study), scene.study.options
    return _with_options(scene, options.changed("loss", losses[0])) if losses and options.loss not in losses else scene


# Learners


def choose_learner(scene: Scene, kind: str) -> Scene:
    """A wrapper takes in the learner that was there, if that has a setting to tune and does not tune itself."""
    series = scene.series
    present = getattr(series.learner, "learner", series.learner)
    wraps = "learner" in specs(LEARNERS[kind])
    tunable = present.offered_to_users and present.proposed_sweeps(series.dataset.domain) and not present.candidates()
    inside = {"learner": present.mapping()} if wraps and tunable else {}
    scene = _with_series(scene, with_learner(series, kind, **inside))
    for name, value in scene.series.learner.dataset_defaults(series.dataset).items():
        scene = set_dataset(scene, name, value)
    return scene


def set_learner(scene: Scene, name: str, value: object) -> Scene:
    """A `name` such as "learner.k" reaches into a wrapper, and "learner.kind" gives it another learner."""
    series = scene.series
    if name == "learner.kind":
        return _with_series(scene, with_learner(series, series.learner.kind, learner={"kind": value}))
    changed = replace(series, learner=series.learner.changed(name, value))
    if name.endswith("penalty") and changed.learner != series.learner:
        return _with_series(scene, with_main_sweep(changed))
    return _with_series(scene, with_sweep_following(series, changed))


# Series


def choose_series(scene: Scene, number: int) -> Scene:
    """The one that edits apply to and the maps show, counted from 0."""
    chosen = change_view(scene, series=number)
    return chosen if chosen.series.dataset == scene.series.dataset else change_view(chosen, what_if=WhatIf())


def add_series(scene: Scene) -> Scene:
    """A copy of the one in view, to be changed."""
    added = _with_all_series(scene, [*scene.study.series, replace(scene.series, label="")])
    return _as_users_own(change_view(added, series=len(scene.study.series), compared=()))


def try_remedy(scene: Scene, remedy: Remedy) -> Scene:
    """As a new series, on the data of the model that it was tried on."""
    assert scene.result and remedy.learner
    trials = trials_of(scene.result)
    assert trials
    tried_on = scene.result.study.series[trials.series]
    label = (
        f"{remedy.learner.describe()}, {remedy.name}" if remedy.learner.kind == tried_on.learner.kind else remedy.name
    )
    tried = Series(label[:100], tried_on.dataset, remedy.learner, sweep=None)
    if tried in scene.study.series:
        return choose_series(scene, scene.study.series.index(tried))
    added = _with_all_series(scene, [*scene.study.series, tried])
    return _as_users_own(change_view(added, series=len(scene.study.series), step=None))


def remove_series(scene: Scene) -> Scene:
    """The last one stays."""
    others = [series for number, series in enumerate(scene.study.series) if number != scene.series_number]
    if not others:
        return scene
    removed = replace(_with_all_series(scene, others), one_dataset=scene.one_dataset or len(others) == 1)
    return _as_users_own(change_view(removed, series=removed.series_number, compared=()))


def rename_series(scene: Scene, label: str) -> Scene:
    """The result takes the new name, also where it is pinned."""
    renamed = _replacing_series(scene, replace(scene.series, label=label.strip()))
    if scene.result and renamed.result:
        return replace(renamed, view=renamed.view.with_pin_replaced(scene.result, renamed.result))
    return renamed


# Sweeps


def choose_sweep(scene: Scene, parameter: str | None) -> Scene:
    """Choosing the second axis swaps the two."""
    sweep = scene.series.sweep
    if sweep and sweep.against and parameter == sweep.against.parameter:
        sweep = replace(sweep.against, against=replace(sweep, against=None, follow=None))
    else:
        sweep = proposed_sweep(scene.series, parameter) if parameter else None
    return _with_series(scene, replace(scene.series, sweep=sweep))


def set_sweep(scene: Scene, name: str, value: object) -> Scene:
    """`name` is a key of a study's [sweep]."""
    sweep = scene.series.sweep
    assert sweep
    settings = sweep.mapping() | {name: value}
    if name == "values":
        if Sweep.parse(_with_other_values(settings), scene.series.sweepable).values == sweep.values and sweep.names:
            return scene
        settings = _with_other_values(settings)
    changed = replace(Sweep.parse(settings, scene.series.sweepable), proposed=sweep.proposed and name != "values")
    if sweep.against and changed.values != sweep.values:  # the step's number would now mean another pair
        scene = change_view(scene, step=None)
    return _with_series(scene, replace(scene.series, sweep=changed))


def choose_second_axis(scene: Scene, parameter: str) -> Scene:
    """With those of its usual values that suit all of the first axis. "" takes it away."""
    if not parameter:
        return change_view(set_sweep(scene, "against", None), step=None)
    proposed = proposed_sweep(replace(scene.series, sweep=None), parameter).values
    values = [value for value in proposed if _can_run(scene, parameter, value)] or list(proposed)
    edited = set_sweep(scene, "against", {"parameter": parameter, "values": values})
    return change_view(edited, step=None, layout="heat-map")


def _can_run(scene: Scene, parameter: str, value: float) -> bool:
    try:
        set_sweep(scene, "against", {"parameter": parameter, "values": [value]}).series.check(scene.study.options)
    except InputError:
        return False
    return True


def set_second_axis(scene: Scene, values: str) -> Scene:
    """No values take it away."""
    sweep = scene.series.sweep
    assert sweep and sweep.against
    against = _with_other_values(sweep.against.mapping() | {"values": values}) if values.strip() else None
    edited = set_sweep(scene, "against", against)
    return edited if edited.series == scene.series else change_view(edited, step=None)


def _with_other_values(sweep: dict[str, Any]) -> dict[str, Any]:
    """The names were those of the old ones, and the kind of axis is chosen afresh."""
    return {key: value for key, value in sweep.items() if key not in ("log", "names")}


def choose_follower(scene: Scene, parameter: str) -> Scene:
    """It starts as it is now at the present training size, and goes with √N: up for a count, else down."""
    if not parameter:
        return set_sweep(scene, "follow", None)
    series = scene.series
    power = 0.5 if series.sweepable[parameter].type is int else -0.5
    scale = (series.learner.value_of(parameter) or 1) / series.dataset.domain.size**power
    return set_sweep(scene, "follow", {"parameter": parameter, "scale": float(f"{scale:.2g}"), "power": power})


def set_follower(scene: Scene, name: str, value: object) -> Scene:
    sweep = scene.series.sweep
    assert sweep and sweep.follow
    return set_sweep(scene, "follow", sweep.follow.changed(name, value).mapping())


# What they share


def _with_series(scene: Scene, series: Series) -> Scene:
    edited = _replacing_series(scene, series)
    return edited if series == scene.series else _as_users_own(edited)


def _replacing_series(scene: Scene, series: Series) -> Scene:
    all_series = list(scene.study.series)
    all_series[scene.series_number] = series
    return _with_all_series(scene, all_series)


def _with_all_series(scene: Scene, all_series: Iterable[Series]) -> Scene:
    """The files of datasets that it had stay among the study's inputs, which no output may replace."""
    study = scene.study
    data_files = tuple(dict.fromkeys([*study.sources.data_files, *study.data_files]))
    sources = replace(study.sources, data_files=data_files)
    edited = replace(study, series=tuple(all_series), sources=sources)
    if study.options.loss == _usual_loss(study) and edited.datasets[0].kind == study.datasets[0].kind:
        edited = replace(edited, options=study.options.model_copy(update={"loss": _usual_loss(edited)}))
    changed = replace(scene, study=edited)
    if changed.series.dataset != scene.series.dataset:  # its points are gone
        changed = change_view(changed, what_if=WhatIf())
    if changed.series.sweep != scene.series.sweep:  # its steps mean other values
        compared = (
            Place(number, None if number == scene.series_number else step) for number, step in scene.view.compared
        )
        places = tuple(dict.fromkeys(compared))
        changed = change_view(changed, compared=places if len(places) > 1 else ())
    return changed


def _usual_loss(study: Study) -> str:
    """It follows the learners, unless the user chose another: one without probabilities cannot have a Brier score."""
    return usual_loss(study.datasets[0], (series.learner for series in study.series))


def _with_options(scene: Scene, options: Options) -> Scene:
    return replace(scene, study=replace(scene.study, options=options))


def _as_users_own(scene: Scene) -> Scene:
    """Once edited, a preset loses the text and the opening that spoke of its own numbers."""
    study = scene.study
    opening = Opening(terms=study.opening.terms)
    return replace(scene, study=replace(study, options=without_preset_prose(study.options), opening=opening))
