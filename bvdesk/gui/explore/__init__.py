"""The laboratory: the Dataset and Model panels, the Explore and Table tabs, and the status bar.

A step of the sweep's slider trains nothing, since the result already holds every value of the sweep:

1. `ViewControls.choose_step` gives `edits.choose_step` to `Workspace.edit`, which changes the scene's view as a step
   of Undo and emits `changed`.
2. `ExploreTab._refresh` asks `SceneCharts.plan_redraw` what that change makes out of date.
3. `SceneCharts` makes a `Focus`, the part of the result that the view selects, and builds the charts from it.
4. The `SheetView` of `gui.canvas` places those of the page in view, and paints those that have changed.

A change in the Dataset or Model panel edits the study instead, and `Session` answers that with a run.
"""
