"""What an ensemble gains by averaging: its members' terms, less their diversity."""

from dataclasses import replace

from bvdesk.charts.builders.bars import Bar, bar_chart
from bvdesk.charts.builders.terms import TERMS, term_name
from bvdesk.charts.chart import Chart
from bvdesk.charts.view import Focus
from bvdesk.core.settings import figure_text


def members(focus: Focus) -> Chart | None:
    """Each bar starts where the last one ended. None unless the model in view is an ensemble."""
    measures = focus.step.measures
    if not (measures.member_bias2 and measures.member_variance and measures.diversity):
        return None
    bias2, variance, diversity = (
        max(measures.member_bias2.value, 0),
        measures.member_variance.value,
        measures.diversity.value,
    )
    total = measures.total.value
    bars = (
        Bar(term_name(focus.result, "bias2"), bias2, figure_text(bias2), TERMS["bias2"].pen.ink),
        Bar("+ variance", variance, figure_text(variance), TERMS["variance"].pen.ink, foot=bias2),
        Bar("− diversity", -diversity, figure_text(diversity), TERMS["diversity"].pen.ink, foot=bias2 + variance),
        Bar("= sum", total, figure_text(total), TERMS["total"].pen.ink),
    )
    size = f"with {measures.training_size.value:,.0f} training rows" if measures.training_size else ""
    return replace(bar_chart("From one member to their mean", bars, focus.result.loss), subject=size or focus.subject())
