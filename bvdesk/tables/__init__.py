"""Users' tables, read in three steps. Each step records what it decided, and `ReadingOptions` can overrule it.

1. `formats`: a file becomes a grid of cells, by a library for its format.
2. `layout`: the grid becomes a header and a body.
3. `column_types`: the body becomes typed columns.

`assembly` then makes the columns into the `Frame` that a diagnosis runs on.
"""
