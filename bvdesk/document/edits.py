"""The edits of a scene. Each returns a changed copy, or raises InputError for a value that its setting cannot take.

An edit of a dataset, learner or sweep applies to the series in view. No edit touches the result.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from bvdesk.charts.builders.estimation.common import ESTIMATE_CURVES, ESTIMATION_PANELS, opening_panels
from bvdesk.charts.focus import Focus
from bvdesk.charts.registry import check_panel_names
from bvdesk.charts.view import ChangeFrom, Layout, StepKey, default_layout
from bvdesk.charts.zoom import NO_ZOOM
from bvdesk.core.errors import InputError
from bvdesk.core.samples import Domain
from bvdesk.datasets import Dataset, build_dataset
from bvdesk.datasets.curve.dataset import Curve
from bvdesk.diagnosis.records import Remedy
from bvdesk.diagnosis.results import trials_of
from bvdesk.diagnosis.study_tables import tables_of, with_trusted_tables
from bvdesk.diagnosis.table import Table
from bvdesk.document.learner_defaults import with_setting
from bvdesk.document.pictures import MAX_ALT_TEXT_LENGTH, Picture
from bvdesk.document.scenes import Scene
from bvdesk.document.script import Script
from bvdesk.document.series_edits import (
    main_setting,
    on_dataset,
    proposed_sweep,
    with_data_swept_alike,
    with_learner,
    with_main_sweep,
    with_sweep_following,
    with_wrapper_changed,
)
from bvdesk.engine.results.result import Result
from bvdesk.engine.study.opening import Opening
from bvdesk.engine.study.options import Options, default_loss, suitable_losses
from bvdesk.engine.study.presets import without_preset_prose
from bvdesk.engine.study.series import Series
from bvdesk.engine.study.study import MAX_LABEL_LENGTH, Study
from bvdesk.engine.study.sweep import Sweep
from bvdesk.engine.study.what_if import WhatIf
from bvdesk.learners import LEARNERS, Learner
from bvdesk.learners.builtin.reference.learner import ReferenceModel
from bvdesk.learners.wrapper import Wrapper
from bvdesk.recognition.pad import Pad

MAX_PINNED = 4
# These are restored on returning to a dataset.
OPTIONS_OF_A_DATASET = ("loss", "quantile", "floor", "corrected", "seeds", "remedy_seconds", "estimate_error")
# The choices of a dataset's settings that mean making its truth by hand.
HAND_MADE_TRUTHS = (("function", "sketch"), ("function", "formula"), ("shape", "painted"), ("shape", "formula"))


# The view


def change_view(scene: Scene, **changes: Any) -> Scene:
    return replace(scene, view=replace(scene.view, **changes))


def set_pad(scene: Scene, pad: Pad | None) -> Scene:
    """Show this drawing in place of the result; or, with None, the result again."""
    return replace(show_charts(scene), pad=pad)


def set_picture(scene: Scene, picture: Picture) -> Scene:
    """Show this picture in place of the result."""
    return replace(show_charts(scene), picture=picture)


def set_alt_text(scene: Scene, alt_text: str) -> Scene:
    """Describe the scene's picture, for those who cannot see it."""
    assert scene.picture
    if len(alt_text) > MAX_ALT_TEXT_LENGTH:
        raise InputError(f"A picture's description may have at most {MAX_ALT_TEXT_LENGTH:,} characters.")
    return replace(scene, picture=replace(scene.picture, alt_text=alt_text))


def show_words_only(scene: Scene) -> Scene:
    return replace(show_charts(scene), words_only=True)


def show_charts(scene: Scene) -> Scene:
    """Show the result, in place of a drawing, a picture or words alone."""
    return replace(scene, pad=None, picture=None, words_only=False)


def new_sample(scene: Scene, kept: int) -> Scene:
    """Show the next of the `kept` training sets, and the first again after the last."""
    current = min(scene.view.replicate, kept - 1)
    return choose_replicate(scene, (current + 1) % kept)


def choose_replicate(scene: Scene, replicate: int) -> Scene:
    return change_view(scene, replicate=replicate, what_if=WhatIf())


def choose_step(scene: Scene, step: int) -> Scene:
    """Show this step of the sweep. A what-if is kept, unless the step has another training set."""
    if scene.result and scene.view.what_if:
        focus = Focus(scene.result, scene.view)
        if focus.at(focus.series_index, step).case.dataset != focus.case.dataset:
            scene = change_view(scene, what_if=WhatIf())
    return change_view(scene, step=step)


def choose_layout(scene: Scene, layout: Layout) -> Scene:
    if layout == "heat-map":
        scene = _with_two_axes(scene)
    return change_view(scene, layout=layout, enlarged="", turned_to="")


def _with_two_axes(scene: Scene) -> Scene:
    """Give the series whichever of a heat map's two axes it lacks."""
    if scene.series.sweep is None:
        scene = choose_sweep(scene, next(iter(scene.series.sweepable)))
    sweep = scene.series.sweep
    if sweep is None or sweep.against:
        return scene
    others = [name for name in scene.series.sweepable if name != sweep.parameter]
    if not others:
        raise InputError("A heat map needs two numeric settings, and this model and dataset have only one.")
    return choose_second_axis(scene, "size" if "size" in others else others[0])


def choose_panels(scene: Scene, panels: Sequence[str]) -> Scene:
    """Show these panels; or the overview, if there are none."""
    return choose_layout(change_view(scene, panels=check_panel_names(panels)), "chosen" if panels else "overview")


def set_script(scene: Scene, script: Script) -> Scene:
    """Replace the scene's words. A response to another kind of question goes."""
    if script.question and script.kind == scene.script.kind:
        return replace(scene, script=script)
    return replace(scene, script=script, response="", posed_study=None)


def pile_up(scene: Scene, count: int) -> Scene:
    """Draw the first `count` fits, and show the last of them."""
    return change_view(choose_replicate(scene, count - 1), pile=count)


def pin(scene: Scene) -> Scene:
    """Keep the result's curves on the plot. The oldest pin makes way if there are too many."""
    result = scene.exact_result
    if result is None or result.id in (pinned.id for pinned in scene.view.pinned):
        return scene
    return _with_pins(scene, (*scene.view.pinned, result)[-MAX_PINNED:])


def unpin(scene: Scene) -> Scene:
    return _with_pins(scene, ())


def _with_pins(scene: Scene, pinned: tuple[Result, ...]) -> Scene:
    """Replace the pins. A choice of one of them to compare with ends, since it names the pin by its place."""
    chosen = scene.view.change_from
    return change_view(scene, pinned=pinned, change_from=chosen if chosen and chosen.pin is None else None)


# The whole study


def load_study(scene: Scene, study: Study) -> Scene:
    """Replace the study, and show it as its `view` table says. The style, pins and words stay, and for now the result."""
    return replace(Scene.of(study, scene.result, scene.view), script=scene.script, remembered=scenes_to_remember(scene))


def set_option(scene: Scene, name: str, value: object) -> Scene:
    options = scene.study.options.changed(name, value)
    if options == scene.study.options:
        return scene
    if name == "replicates":
        options = options.changed("stop_early", False)
    edited = _with_options(scene, options)
    if name == "seed":  # the training sets are other ones now
        edited = change_view(edited, what_if=WhatIf())
    if name == "estimate_error":
        edited = _with_estimation_panels(edited)
    is_same_experiment = name in ("replicates", "stop_early", "seed")
    return edited if is_same_experiment else _without_preset_text(edited)


def _with_estimation_panels(scene: Scene) -> Scene:
    """Show the estimates of the test error if the study makes them, and take their panels away if it does not."""
    if scene.study.options.estimate_error:
        return choose_panels(scene, opening_panels(scene.study, scene.series_index))
    others = tuple(name for name in scene.view.panels if name not in (*ESTIMATION_PANELS, *ESTIMATE_CURVES))
    layout = default_layout(scene.series) if scene.view.layout == "chosen" and not others else scene.view.layout
    return scene if others == scene.view.panels else choose_layout(change_view(scene, panels=others), layout)


def losses_of_study(study: Study) -> list[str]:
    """List the losses that suit every series, with the default first."""
    first, *others = (suitable_losses(dataset) for dataset in study.datasets)
    return [name for name in first if all(name in other for other in others)]


# Datasets


def choose_dataset(scene: Scene, kind: str) -> Scene:
    """Go to another kind of dataset: as it was left, or with its defaults if this is the first visit.

    A table has no defaults, so it can be chosen only if `find_remembered` finds one.
    """
    if kind == scene.series.dataset.kind:
        return scene
    earlier = find_remembered(scene, kind)
    dataset = earlier.series.dataset if earlier else build_dataset({"kind": kind})
    to_or_from_table = isinstance(dataset, Table) or isinstance(scene.series.dataset, Table)
    start = replace(scene, one_dataset=scene.one_dataset or to_or_from_table)
    if not start.one_dataset:
        moved = _move_one_series(start, dataset, earlier)
    elif earlier:
        moved = _return_to_dataset(start, earlier)
    else:
        moved = _start_on_dataset(start, dataset)
    if to_or_from_table:  # a table's replicates are rounds of many fits
        rounds = {
            "replicates": earlier.study.options.replicates if earlier else dataset.default_replicates,
            "stop_early": earlier.study.options.stop_early if earlier else isinstance(dataset, Table),
        }
        moved = _with_options(moved, moved.study.options.model_copy(update=rounds))
    study = replace(moved.study, opening=Opening())
    return _without_preset_text(replace(moved, study=study, remembered=scenes_to_remember(scene)))


def find_remembered(scene: Scene, kind: str) -> Scene | None:
    """Find the scene as it was when that kind of dataset was last left."""
    return next((earlier for earlier in scene.remembered if earlier.series.dataset.kind == kind), None)


def scenes_to_remember(scene: Scene) -> tuple[Scene, ...]:
    """List the scenes to remember once the current dataset is left: one for each kind of dataset."""
    left = Scene(scene.study, view=replace(scene.view, pinned=()), one_dataset=scene.one_dataset)
    others = [earlier for earlier in scene.remembered if earlier.series.dataset.kind != scene.series.dataset.kind]
    return (*others, left)


def set_dataset(scene: Scene, name: str, value: object) -> Scene:
    """Change one setting of the dataset. Choosing to make the truth by hand also brings up the layout for that."""
    edited = use_dataset(scene, scene.series.dataset.changed(name, value))
    return change_view(edited, layout="hands-on") if (name, value) in HAND_MADE_TRUTHS else edited


def share_dataset(scene: Scene, shared: bool) -> Scene:
    return use_dataset(replace(scene, one_dataset=shared), scene.series.dataset)


def use_dataset(scene: Scene, dataset: Dataset) -> Scene:
    """Put the series in view on this dataset; or all series, if they share one."""
    all_series = list(scene.study.series)
    for index, series in enumerate(all_series):
        if (scene.one_dataset or index == scene.series_index) and series.dataset != dataset:
            label = series.label if scene.one_dataset else ""
            all_series[index] = on_dataset(replace(series, label=label), dataset)
    moved = _with_all_series(scene, all_series)
    return moved if moved.study == scene.study else _without_preset_text(_with_suitable_options(moved))


def change_tables(scene: Scene, **changes: object) -> Scene:
    """Change settings of every series' table, also if they do not share one."""
    all_series = [
        replace(series, dataset=series.dataset.with_settings(changes)) if isinstance(series.dataset, Table) else series
        for series in scene.study.series
    ]
    changed = _with_all_series(scene, all_series)
    return scene if changed.study == scene.study else _without_preset_text(_with_suitable_options(changed))


def renew_datasets(scene: Scene, fresh: Mapping[Dataset, Dataset]) -> Scene:
    """Put in tables that were read again. That is not the user's edit, so a preset's text stays."""
    renewed = []
    for series in scene.study.series:
        if series.dataset in fresh:
            renewed.append(with_sweep_following(series, replace(series, dataset=fresh[series.dataset])))
        else:
            renewed.append(series)
    return _with_all_series(scene, renewed)


def trust_files(scene: Scene, files: Collection[Path | None]) -> Scene:
    """Let the scene's received tables be read from these files, as the user has agreed."""
    trusted = [table for table in tables_of(scene.study) if table.is_received and table.file in files]
    return replace(scene, study=with_trusted_tables(scene.study, trusted)) if trusted else scene


def _start_on_dataset(scene: Scene, dataset: Dataset) -> Scene:
    """Move every series to a kind of dataset that the scene has not had before."""
    options = scene.study.options
    if isinstance(scene.series.dataset, Table):
        options = Options(seed=options.seed, title=options.title, description=options.description)
    options = options.changed("loss", suitable_losses(dataset)[0])
    moved = use_dataset(_with_options(scene, options), dataset)
    step = scene.view.step if moved.series.sweep == scene.series.sweep else None
    layout = "hands-on" if isinstance(dataset, Curve) else default_layout(moved.series)
    return change_view(moved, step=step, point=None, zoom=NO_ZOOM, layout=layout, compared=(), change_from=None)


def _return_to_dataset(scene: Scene, earlier: Scene) -> Scene:
    """Restore the series, options and view that the `earlier` scene had."""
    restored = {name: getattr(earlier.study.options, name) for name in OPTIONS_OF_A_DATASET}
    moved = _with_options(scene, scene.study.options.model_copy(update=restored))
    moved = _with_all_series(moved, earlier.study.series)
    view = replace(earlier.view, pinned=scene.view.pinned, **scene.view.style())
    return replace(moved, view=view, one_dataset=earlier.one_dataset)


def _move_one_series(scene: Scene, dataset: Dataset, earlier: Scene | None) -> Scene:
    """Move only the series in view. The loss stays, unless the dataset that is left had allowed no other."""
    series = earlier.series if earlier else on_dataset(scene.series, dataset)
    moved = change_view(_edit_series(scene, replace(series, label="")), point=None, zoom=NO_ZOOM)
    if len(suitable_losses(scene.series.dataset)) == 1:
        loss = earlier.study.options.loss if earlier else suitable_losses(dataset)[0]
        moved = _with_options(moved, moved.study.options.changed("loss", loss))
    return _with_suitable_options(moved)


def _with_suitable_options(scene: Scene) -> Scene:
    if scene.study.options.estimate_error and not scene.study.can_estimate_error:
        scene = set_option(scene, "estimate_error", False)
    losses = losses_of_study(scene.study)
    options = scene.study.options
    if not losses or options.loss in losses:
        return scene
    return _with_options(scene, options.changed("loss", losses[0]))


# Learners


def choose_learner(scene: Scene, kind: str) -> Scene:
    """Change to another kind of learner. Putting a wrapper on, or taking it off, keeps the learner inside."""
    series = scene.series
    current = getattr(series.learner, "learner", series.learner)
    if kind == current.kind and current is not series.learner:
        changed = with_wrapper_changed(series, **current.mapping())
    elif _can_wrap(LEARNERS[kind], current, series.dataset.domain):
        changed = with_wrapper_changed(series, kind=kind, learner=current.mapping())
    else:
        changed = with_learner(series, kind)
    scene = _edit_series(scene, changed)
    for name, value in scene.series.learner.dataset_defaults(series.dataset).items():
        scene = set_dataset(scene, name, value)
    return scene


def _can_wrap(cls: type[Learner], learner: Learner, domain: Domain) -> bool:
    """Tell whether the class is a wrapper, and the learner one that it takes: with a setting to tune."""
    if not issubclass(cls, Wrapper) or (learner.candidates() and not cls.allows_tuning_on_test_set):
        return False
    return learner.offered_to_users and bool(learner.proposed_sweeps(domain))


def set_learner(scene: Scene, name: str, value: object) -> Scene:
    """Change one setting. A `name` such as "learner.k" reaches into a wrapper, and "learner.kind" replaces what it wraps."""
    series = scene.series
    if name == "learner.kind":
        outer = series.learner
        kept = outer.settings_for_any_inner() if isinstance(outer, Wrapper) else {"kind": outer.kind}
        return _edit_series(scene, with_learner(series, **kept, learner={"kind": value}))
    changed = replace(series, learner=with_setting(series.learner, name, value, series.dataset.domain))
    if main_setting(changed) != main_setting(series) or _has_lost_swept_setting(series, changed):
        return _edit_series(scene, with_main_sweep(changed))
    return _edit_series(scene, with_sweep_following(series, changed))


def _has_lost_swept_setting(before: Series, after: Series) -> bool:
    lost = before.sweepable.keys() - after.sweepable.keys()
    return before.sweep is not None and before.sweep.parameter in lost


# Series


def choose_series(scene: Scene, index: int) -> Scene:
    """Choose the series that edits apply to and the maps show."""
    chosen = change_view(scene, series=index)
    return chosen if chosen.series.dataset == scene.series.dataset else change_view(chosen, what_if=WhatIf())


def show_best_model(scene: Scene) -> Scene:
    """Show the result's best series, at its best step."""
    assert scene.result
    return change_view(choose_series(scene, scene.result.best_series), step=None)


def add_series(scene: Scene) -> Scene:
    """Add a copy of the series in view, and show it."""
    added = _with_all_series(scene, [*scene.study.series, replace(scene.series, label="")])
    return _without_preset_text(change_view(added, series=len(scene.study.series), compared=()))


def try_remedy(scene: Scene, remedy: Remedy) -> Scene:
    """Add a remedy as a new series, on the data of the model that it was tried on."""
    assert scene.result and remedy.learner
    trials = trials_of(scene.result)
    assert trials
    tried_on = scene.result.study.series[trials.series]
    label = remedy.name
    if remedy.learner.kind == tried_on.learner.kind and not isinstance(remedy.learner, ReferenceModel):
        label = f"{remedy.learner.describe()}, {remedy.name}"
    tried = Series(label[:MAX_LABEL_LENGTH], tried_on.dataset, remedy.learner, sweep=None)
    if tried in scene.study.series:
        return choose_series(scene, scene.study.series.index(tried))
    added = _with_all_series(scene, [*scene.study.series, tried])
    return _without_preset_text(change_view(added, series=len(scene.study.series), step=None))


def remove_series(scene: Scene) -> Scene:
    """Remove the series in view, unless it is the only one."""
    others = [series for index, series in enumerate(scene.study.series) if index != scene.series_index]
    if not others:
        return scene
    removed = replace(_with_all_series(scene, others), one_dataset=scene.one_dataset or len(others) == 1)
    return _without_preset_text(change_view(removed, series=removed.series_index, compared=(), change_from=None))


def rename_series(scene: Scene, label: str) -> Scene:
    """Rename the series in view. The result takes the new name too, also where it is pinned."""
    renamed = _with_series_in_view(scene, replace(scene.series, label=label.strip()))
    if scene.result and renamed.result:
        return replace(renamed, view=renamed.view.with_pin_replaced(scene.result, renamed.result))
    return renamed


# Sweeps


def choose_sweep(scene: Scene, parameter: str | None) -> Scene:
    """Sweep this setting over its proposed values, or nothing. Choosing the second axis' setting swaps the two axes."""
    sweep = scene.series.sweep
    if sweep and sweep.against and parameter == sweep.against.parameter:
        sweep = replace(sweep.against, against=replace(sweep, against=None, follow=None))
    else:
        sweep = proposed_sweep(scene.series, parameter) if parameter else None
    return _edit_sweep(scene, sweep)


def set_sweep(scene: Scene, name: str, value: object) -> Scene:
    """Change one key of the study's `sweep` table."""
    sweep = scene.series.sweep
    assert sweep
    settings = sweep.mapping() | {name: value}
    if name == "values":
        settings = _without_axis_style(settings)
        if Sweep.parse(settings, scene.series.sweepable).values == sweep.values and sweep.names:
            return scene
    changed = replace(Sweep.parse(settings, scene.series.sweepable), proposed=sweep.proposed and name != "values")
    if sweep.against and changed.values != sweep.values:  # the step's index would now mean another pair
        scene = change_view(scene, step=None)
    return _edit_sweep(scene, changed)


def _edit_sweep(scene: Scene, sweep: Sweep | None) -> Scene:
    """Replace the sweep of the series in view. Series that share its data follow a sweep of the data."""
    edited = _edit_series(scene, replace(scene.series, sweep=sweep))
    if not scene.one_dataset:
        return edited
    all_series = [
        series if index == scene.series_index else with_data_swept_alike(series, scene.series, edited.series)
        for index, series in enumerate(edited.study.series)
    ]
    return _with_all_series(edited, all_series)


def choose_second_axis(scene: Scene, parameter: str) -> Scene:
    """Sweep against this setting, over those proposed values that suit the whole first axis. "" removes the axis."""
    if not parameter:
        return change_view(set_sweep(scene, "against", None), step=None)
    proposed = proposed_sweep(replace(scene.series, sweep=None), parameter).values
    values = [value for value in proposed if _can_sweep_against(scene, parameter, value)] or list(proposed)
    edited = set_sweep(scene, "against", {"parameter": parameter, "values": values})
    return change_view(edited, step=None, layout="heat-map")


def _can_sweep_against(scene: Scene, parameter: str, value: float) -> bool:
    try:
        set_sweep(scene, "against", {"parameter": parameter, "values": [value]}).series.check(scene.study.options)
    except InputError:
        return False
    return True


def set_second_axis(scene: Scene, values: str) -> Scene:
    """Set the second axis' values, as typed. Empty text removes the axis."""
    sweep = scene.series.sweep
    assert sweep and sweep.against
    against = _without_axis_style(sweep.against.mapping() | {"values": values}) if values.strip() else None
    edited = set_sweep(scene, "against", against)
    return edited if edited.series == scene.series else change_view(edited, step=None)


def _without_axis_style(sweep: dict[str, Any]) -> dict[str, Any]:
    """Drop a sweep's `names` and `log`, which belonged to its old values."""
    return {key: value for key, value in sweep.items() if key not in ("log", "names")}


def choose_follower(scene: Scene, parameter: str) -> Scene:
    """Make a setting of the learner follow the training size N. "" stops that.

    It keeps its value at the current size. A count grows as √N, and anything else shrinks as 1/√N.
    """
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


# Steps that several edits share


def _edit_series(scene: Scene, series: Series) -> Scene:
    """Replace the series in view, as the user's own edit."""
    edited = _with_series_in_view(scene, series)
    return edited if series == scene.series else _without_preset_text(edited)


def _with_series_in_view(scene: Scene, series: Series) -> Scene:
    all_series = list(scene.study.series)
    all_series[scene.series_index] = series
    return _with_all_series(scene, all_series)


def _with_all_series(scene: Scene, all_series: Iterable[Series]) -> Scene:
    """Replace all the series, and bring the loss and the view in line with them.

    The files of the earlier datasets stay among the study's inputs, which no output may replace.
    """
    study = scene.study
    data_files = tuple(dict.fromkeys([*study.sources.data_files, *study.data_files]))
    sources = replace(study.sources, data_files=data_files)
    edited = replace(study, series=tuple(all_series), sources=sources)
    if study.options.loss == _default_loss(study) and edited.datasets[0].kind == study.datasets[0].kind:
        edited = replace(edited, options=study.options.model_copy(update={"loss": _default_loss(edited)}))
    changed = replace(scene, study=edited)
    if changed.series.dataset != scene.series.dataset:  # its points are gone
        changed = change_view(changed, what_if=WhatIf())
    if changed.series.sweep != scene.series.sweep:  # its steps mean other values
        changed = change_view(changed, compared=_columns_without_steps(scene), change_from=_change_from_kept(scene))
    return changed


def _columns_without_steps(scene: Scene) -> tuple[StepKey, ...]:
    """The side-by-side columns, with those of the series in view set to its best step. Empty if fewer than two differ."""
    columns = (StepKey(series, None if series == scene.series_index else step) for series, step in scene.view.compared)
    distinct = tuple(dict.fromkeys(columns))
    return distinct if len(distinct) > 1 else ()


def _change_from_kept(scene: Scene) -> ChangeFrom | None:
    """The model that is compared with, unless it is one step of the series in view."""
    chosen = scene.view.change_from
    is_lost = chosen and (chosen.pin, chosen.series) == (None, scene.series_index) and isinstance(chosen.step, int)
    return None if is_lost else chosen


def _default_loss(study: Study) -> str:
    """The default loss follows the learners: one that gives no probabilities cannot have a Brier score."""
    return default_loss(study.datasets[0], (series.learner for series in study.series))


def _with_options(scene: Scene, options: Options) -> Scene:
    return replace(scene, study=replace(scene.study, options=options))


def _without_preset_text(scene: Scene) -> Scene:
    """Drop the description and the opening view of an edited preset, which spoke of its own numbers."""
    study = scene.study
    opening = study.opening.only("terms")
    return replace(scene, study=replace(study, options=without_preset_prose(study.options), opening=opening))
