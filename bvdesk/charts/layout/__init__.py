"""Where everything goes around the data of a chart, and where the charts of a sheet go on a page.

A renderer says how it measures text, in `Metrics`, and paints the boxes that it gets back. Lengths are in the
renderer's unit: pixels on the screen, points in exports. The origin is at the top left, and y grows downwards.

`chart` places the parts of one chart, and `sheet` several charts. It takes these steps, a module for each:

- `stand_in` and `outline` reduce each chart to what does not change while a slider moves;
- `search` tries rows, columns and mixtures of them, which `blocks` fits into the frame, and keeps the best;
- `pagination` moves charts to further pages if the best is still too crowded or too empty;
- `sharing` takes a common legend and subject off the charts, and `placement` gives each the margins that remain.

`brush` keeps a canvas out of the search. Where only the width is given, `natural` chooses rows in place of the search.
`page` sets sheets and an author's words on the pages of an export.
"""
