"""The spread of what a self-tuning learner chose."""

import numpy as np

from bvdesk.charts.axis import Axis, tick_text
from bvdesk.charts.chart import Band, Chart, Probe
from bvdesk.charts.view import Focus, View


def choices(focus: Focus) -> Chart | None:
    """That of the series in view or, failing that, of the first series that chooses."""
    result = focus.result
    last_steps = (Focus(result, View(number, len(steps) - 1)) for number, steps in enumerate(result.steps))
    chooser = next((each for each in (focus, *last_steps) if each.step.choices), None)
    if chooser is None or chooser.step.choices is None:
        return None
    chosen = chooser.step.choices
    spec = chooser.case.learner.numeric_specs().get(f"learner.{chosen.setting}")
    name, values, counts = spec.word if spec else chosen.setting, chosen.values, chosen.counts
    percent, places = 100 * counts / counts.sum(), np.arange(len(values))
    edges = (places[:, None] + np.array([-0.42, -0.42, 0.42, 0.42])).ravel()
    bars = Band(edges, np.zeros(len(edges)), np.outer(percent, [0, 1, 1, 0]).ravel(), "muted", 0.85)
    names = tuple(
        (float(place), tick_text(values[place])) for place in places[len(values) // 8 :: -(-len(values) // 3)]
    )

    def probe(x: float, _y: float) -> Probe:
        place = int(np.clip(round(x), 0, len(values) - 1))
        return Probe(
            f"{name} = {tick_text(values[place])} was chosen in {counts[place]:.0f} of {counts.sum():.0f} training sets"
        )

    x_axis, y_axis = (
        Axis(name, -1.2, len(values) + 0.2, names=names),
        Axis("% of training sets", 0, 1.08 * percent.max()),
    )
    return Chart("Chosen by cross-validation", x_axis, y_axis, (bars,), subject=chooser.subject(), probe=probe)
