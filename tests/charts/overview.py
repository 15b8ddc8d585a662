"""The charts of a step's overview, whichever sheet they are on."""

from bvdesk.charts.arrangements import sheets_of


def overview_charts(focus):
    return {name: chart for sheet in sheets_of(focus) for name, chart in sheet.charts.items()}
