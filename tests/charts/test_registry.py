"""The registry of panels: what one declaration gives a panel, and what is refused."""

import json
import subprocess
import sys
from types import SimpleNamespace

import pytest

import bvdesk
from bvdesk.charts import registry
from bvdesk.charts.builders.plane import PlaneMaps
from bvdesk.charts.catalogue import ABSENT, WAITING, build_panels, offered_panels
from bvdesk.charts.chart import message_chart
from bvdesk.charts.focus import Focus
from bvdesk.charts.registry import Panel, all_panels, panel_titles
from bvdesk.charts.view import View
from bvdesk.engine.study.presets import read_study
from tests.charts.reading import printed_on
from tests.making import command, study

PLANE = {"kind": "sinusoid", "grid": 24}
UNKNOWN = r'view\.panels: unknown panel "gapp"\. Did you mean "gap"\? Allowed: "truth", '


@pytest.fixture(scope="module")
def result():
    return bvdesk.run(study(dataset=PLANE, sweep=("k", [1, 3])))


def showing(result, *panels):
    return Focus(result, View(layout="chosen", panels=panels))


@pytest.fixture
def new_panel(monkeypatch):
    """One more builder module, with a panel called "count"."""
    panel = Panel(
        "count", "Count", lambda focus: focus.kept_count > 0, lambda focus: message_chart(f"{focus.kept_count} kept")
    )
    monkeypatch.setitem(sys.modules, "bvdesk.charts.builders.count", SimpleNamespace(PANELS=[panel]))
    monkeypatch.setattr(registry, "BUILDER_MODULES", (*registry.BUILDER_MODULES, "count"))
    all_panels.cache_clear()
    yield
    all_panels.cache_clear()


def test_a_new_panel_is_offered_named_in_a_study_saved_and_exported(new_panel, result, tmp_path):
    assert offered_panels(Focus(result, View()))[-1] == "count"
    assert panel_titles()["count"] == "Count"
    result.export(tmp_path / "by-name.svg", plot="count")
    bvdesk.run(study(dataset=PLANE, view={"panels": ["count"]})).save(tmp_path / "r.bvd")
    bvdesk.load(tmp_path / "r.bvd").export(tmp_path / "as-saved.svg")
    for name in ("by-name.svg", "as-saved.svg"):
        assert "6 kept" in (tmp_path / name).read_text(encoding="utf-8")


def test_an_unknown_panel_is_refused_when_its_study_is_loaded(tmp_path):
    path = tmp_path / "s.toml"
    path.write_text('dataset.kind = "curve"\nlearner.kind = "knn"\nview.panels = ["gapp"]\n')
    with pytest.raises(bvdesk.InputError, match=r"s\.toml: " + UNKNOWN):
        read_study(path)
    with pytest.raises(bvdesk.SettingError, match=UNKNOWN):
        bvdesk.run(study(view={"panels": ["gapp"]}))
    outcome = command("run", path)
    assert outcome.exit_code != 0 and 'unknown panel "gapp"' in outcome.stderr


def test_panels_are_checked_before_anything_has_imported_the_charts():
    settings = json.dumps(study(view={"panels": ["gapp"]}))
    script = f"from bvdesk.engine.study.study import Study; Study.parse({settings})"
    assert (
        'unknown panel "gapp"' in subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    )


def test_too_many_panels_are_refused_and_repeats_do_not_count():
    assert registry.check_panel_names(["fit", "gap"] * 4) == ("fit", "gap")
    with pytest.raises(bvdesk.SettingError, match="at most 6"):
        registry.check_panel_names(list(panel_titles())[:7])


def test_the_declarations_of_one_name_have_one_title():
    assert {(panel.name, panel.title) for panel in all_panels()} == set(panel_titles().items())


def test_maps_that_are_shown_together_are_prepared_once(result, monkeypatch):
    prepared = []
    initialise = PlaneMaps.__init__
    monkeypatch.setattr(PlaneMaps, "__init__", lambda maps, focus: prepared.append(initialise(maps, focus)))
    charts = build_panels(showing(result, "fit", "curves", "bias2", "variance"))
    assert len(prepared) == 1
    assert charts["bias2"].colour_bar.high == charts["variance"].colour_bar.high


def test_a_panel_waits_for_its_refit_and_an_absent_one_says_so(result):
    focus = showing(result, "folds", "gap")
    assert [printed_on(chart).strip() for chart in build_panels(focus).values()] == [WAITING, ABSENT]
    assert build_panels(focus.refitted())["folds"].title.startswith("5 folds")
    assert showing(result, "fit").refitting is None


@pytest.mark.parametrize(("other", "marks"), [("curves", 0), ("point", 1), ("dartboard", 2)])
def test_maps_mark_as_many_points_as_the_other_panels_inspect(result, other, marks):
    pointers = build_panels(showing(result, "mean", other))["mean"].pointers
    assert sum(len(pointer.x) for pointer in pointers) == marks
