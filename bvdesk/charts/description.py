"""A chart in words, for screen readers and as the alt text of a picture."""

from bvdesk.charts.chart import Chart


def describe_chart(chart: Chart) -> str:
    """Say what a chart shows, in plain text."""
    return ", ".join(filter(None, (chart.title, chart.subject)))
