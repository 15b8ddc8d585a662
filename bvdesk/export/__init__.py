"""Files made of results and scenes. Start at `formats`, which chooses by a file's suffix and writes the file.

=================  =============  ==========================================================================
Suffix             Module         What it holds
=================  =============  ==========================================================================
.png .svg .pdf     `figures`      one page of charts, which `matplotlib_renderer` draws with `fonts`
.pdf               `scenes`       a page for each scene, under the scene's words
.gif               `animation`    a scene's charts, through a sweep, the replicates or a network's training
.html              `web_pages`    a result's report, or a handout of scenes; also a notebook's output
.csv .xlsx .json   `tables`       the table of results; also the terminal's text
.tex               `latex`        the table of results
.npz               `arrays`       the terms at every point
.py                `script`       a table's model or a remedy, for pandas and scikit-learn
.toml              `study_file`   the study, which also goes beside a CSV
=================  =============  ==========================================================================

matplotlib, Pillow and XlsxWriter are slow to load, so they are imported only when they are needed.
"""
