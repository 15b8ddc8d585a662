from bvdesk.export.web_pages import to_notebook_html as as_notebook_output  # noqa  # FORWARD
